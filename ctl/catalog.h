/* The table of commands, and what is made from it: parsing, help and completion. */
#pragma once

#include "ctl/command.h"

/* Ends with NULL. */
extern const Command *const commands[];

/* The command that `words` start with, and how many of them name it. NULL if there is none. */
const Command *command_find(char **words, int *length);

/* Its own options, then those that come with its kind, as `const Option *`. */
GPtrArray *command_options(const Command *command);

/* "enqueue SEL" */
char *command_synopsis(const Command *command);

/* Moves the options among `*words` into `values`, under their names with underscores. With
 * `leading`, only those before the first other word. */
bool options_parse(const GPtrArray *options, bool leading, GStrv *words, cJSON *values,
                   GError **error);

/* All commands, or those whose first word is `family`. False if there are none. */
bool help_list(const char *family);
void help_command(const Command *command);

/* The table as JSON, from which the manual is checked. */
cJSON *help_describe(void);

/* Prints what the last of `words` could become, one a line. */
void complete(char **words, const char *default_socket);
