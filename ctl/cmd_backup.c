#include "ctl/command.h"
#include "ctl/output.h"

static ExitCode run(Invocation *call)
{
    const char *path = call->words[0];
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) result = client_call(call->client, "backup", NULL, &error);
    if (!result || !client_save(call->client, result, path, &error))
        return command_fail(call, error);
    json_unset(result, "download");
    json_set_text(result, "file", path);
    if (call->json)
        print_json(result);
    else
        say("The store was copied to %s.", path);
    return EXIT_OK;
}

const Command cmd_backup = {
    .name = "backup",
    .usage = "FILE",
    .summary = "Save a consistent copy of the store while work goes on",
    .details = "To restore it, stop hoistd and put it in state_dir as hoist.db.",
    .group = GROUP_DAEMON,
    .min_words = 1,
    .max_words = 1,
    .run = run,
};
