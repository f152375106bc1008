#include "ctl/command.h"
#include "ctl/output.h"

static void print(const cJSON *result)
{
    say("Paused. %d statements are left to end by themselves.",
        cJSON_GetArraySize(json_get(result, "running")));
}

static ExitCode run(Invocation *call)
{
    return command_show(call, "pause", print);
}

const Command cmd_pause = {
    .name = "pause",
    .summary = "Send no further statement of a migration",
    .details = "The pause outlives a restart. Looking, and the undo of a cutover, still run.",
    .group = GROUP_DAEMON,
    .run = run,
};
