#include "ctl/catalog.h"

#include <string.h>

#define ENTRY(name) extern const Command name;
#include "commands.inc"
#undef ENTRY

const Command *const commands[] = {
#define ENTRY(name) &name,
#include "commands.inc"
#undef ENTRY
    NULL};

static const Option global_options[] = {
    {"socket", "PATH", "The daemon's socket; by default $HOIST_SOCKET, or the packaged one"},
    {"json", NULL, "Print the whole result as JSON"},
    {"help", NULL, "Show help"},
    {"version", NULL, "Show the version"},
    {0},
};

static const Option selecting[] = {
    {"all", NULL, "Select every database"},
    {"workstream", "NAME", "Only managed, external, views or functions", true},
    {"state", "STATE", "Only objects in this state, such as failed", true},
    {"code", "CODE", "Only objects with this error or warning", true},
    {0},
};

static const Option queueing[] = {
    {"wait", NULL, "Show progress until the work ends; interrupting cancels nothing"},
    {0},
};

static const Option asking[] = {
    {"dry-run", NULL, "Say what would happen, and change nothing"},
    {"yes", NULL, "Do not ask first"},
    {0},
};

const Command *command_find(char **words, int *length)
{
    g_autofree char *two = words[0] && words[1] ? g_strjoin(" ", words[0], words[1], NULL) : NULL;
    for (const Command *const *command = commands; *command; command++) {
        *length = strchr((*command)->name, ' ') ? 2 : 1;
        if (text_equal((*command)->name, *length == 2 ? two : words[0]))
            return *command;
    }
    return NULL;
}

static void add_options(GPtrArray *all, const Option *options, bool wanted)
{
    for (; wanted && options && options->name; options++)
        g_ptr_array_add(all, (void *)options);
}

GPtrArray *command_options(const Command *command)
{
    GPtrArray *all = g_ptr_array_new();
    if (command) {
        add_options(all, command->options, true);
        add_options(all, asking, command->asks);
        add_options(all, queueing, command->queues);
        add_options(all, selecting, command->selects != SELECTS_NOTHING);
    }
    add_options(all, global_options, true);
    return all;
}

char *command_synopsis(const Command *command)
{
    return g_strjoin(" ", command->name, text_empty(command->usage) ? NULL : command->usage, NULL);
}
