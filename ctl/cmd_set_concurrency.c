#include "ctl/command.h"
#include "ctl/output.h"

static void print(const cJSON *result)
{
    say("Concurrency is %d until the next reload or restart.",
        (int)json_int(result, "concurrency", 0));
}

static ExitCode run(Invocation *call)
{
    json_set_text(call->args, "concurrency", call->words[0]);
    return command_show(call, "set_concurrency", print);
}

const Command cmd_set_concurrency = {
    .name = "set concurrency",
    .usage = "N",
    .summary = "Change how many statements may be in flight",
    .min_words = 1,
    .max_words = 1,
    .group = GROUP_DAEMON,
    .run = run,
};
