#include "ctl/command.h"
#include "ctl/output.h"

static void print(const cJSON *result)
{
    const char *reason = json_text(result, "paused_reason");
    say("Resumed%s%s.", reason ? ", but still held up: " : "", reason ?: "");
}

static ExitCode run(Invocation *call)
{
    return command_show(call, "resume", print);
}

const Command cmd_resume = {
    .name = "resume",
    .summary = "End a pause",
    .group = GROUP_DAEMON,
    .run = run,
};
