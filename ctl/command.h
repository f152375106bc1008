/* The commands of hoistctl. */
#pragma once

#include "common/error.h"
#include "common/json.h"
#include "common/text.h"
#include "ctl/client.h"

typedef enum { EXIT_OK, EXIT_REFUSED, EXIT_USAGE, EXIT_NO_DAEMON } ExitCode;

/* `--any-size` arrives as `args.any_size`: true, a string, or with `repeats` an array of them. */
typedef struct {
    const char *name;
    const char *value; /* what help calls its value; NULL for a flag */
    const char *help;
    bool repeats;
} Option;

#define OPTIONS(...) ((const Option[]){__VA_ARGS__, {0}})

/* Whether the words are selectors. They arrive as `all`, `select`, `workstream`, `state`, `code`.
 */
typedef enum { SELECTS_NOTHING, SELECTS_OPTIONALLY, SELECTS_ALWAYS } Selects;

/* The headings of `hoistctl help`. */
typedef enum { GROUP_LOOK, GROUP_MIGRATE, GROUP_MAPPING, GROUP_CUTOVER, GROUP_DAEMON } Group;

typedef struct Command Command;

typedef struct {
    const Command *command;
    Client *client; /* connects at its first call */
    char **words;   /* what follows the command's name, but for options and selectors */
    int count;
    cJSON *args; /* options and selectors */
    bool json, wait, yes;
} Invocation;

/* Define one as `const Command cmd_x = ...` in ctl/cmd_x.c, and run `make docs`. */
struct Command {
    const char *name;  /* one word, or two: "mapping set" */
    const char *usage; /* its words: "SEL", "ELEMENT TARGET"; may be NULL */
    const char *summary;
    const char *details; /* more for `hoistctl help NAME`; may be NULL */
    Group group;
    Selects selects;
    int min_words, max_words; /* unless it selects; a negative maximum is none */
    bool queues;              /* takes --wait */
    bool asks;                /* takes --yes, and --dry-run as `args.dry_run` */
    const Option *options;
    ExitCode (*run)(Invocation *call);
};

/* Prints the error with its hint, or as JSON, and returns the exit code that goes with it. */
ExitCode command_fail(const Invocation *call, const GError *error);
ExitCode command_refuse(const Invocation *call, Code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Sends `call->args` as `command`, joins the pages, and prints the result: as JSON, or by `print`.
 */
ExitCode command_show(Invocation *call, const char *command, void (*print)(const cJSON *result));

/* Asks a yes-or-no question, unless --yes was given. Anything but EXIT_OK has been explained. */
ExitCode command_confirm(const Invocation *call, const char *question);
