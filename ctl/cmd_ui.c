#include "common/quantity.h"
#include "common/units.h"
#include "ctl/command.h"
#include "ctl/output.h"

static void print(const cJSON *result)
{
    say("%s", json_text(result, "url"));
    say_aside("The link works once, until %s.", json_text(result, "expires_at"));
}

static ExitCode run(Invocation *call)
{
    const char *expires = json_text(call->args, "expires");
    if (expires) {
        int64_t lifetime = 0;
        if (!duration_parse(expires, &lifetime))
            return command_refuse(call, CODE_USAGE, "--expires takes a duration, such as 30m");
        json_set_int(call->args, "seconds", lifetime / SECOND);
    }
    return command_show(call, "ui", print);
}

const Command cmd_ui = {
    .name = "ui",
    .summary = "Print a one-time link to the web page",
    .details = "What is changed on the page is recorded under your name.",
    .group = GROUP_DAEMON,
    .options = OPTIONS({"expires", "DURATION", "How long the link stays good (5m)"},
                       {"revoke", NULL, "First end every session and void every earlier link"}),
    .run = run,
};
