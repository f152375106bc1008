#include "ctl/command.h"
#include "ctl/output.h"

static void print(const cJSON *result)
{
    const cJSON *name;
    print_mapping_findings(result, "warnings", "warning_count", "Mapping warning", INT_MAX);
    say("The settings and the mapping were read again.");
    cJSON_ArrayForEach (name, json_get(result, "needs_restart"))
        say("The change to %s takes effect at the next restart.", name->valuestring);
}

static ExitCode run(Invocation *call)
{
    return command_show(call, "reload", print);
}

const Command cmd_reload = {
    .name = "reload",
    .summary = "Read the settings and the mapping again",
    .details = "If either is bad, nothing changes.",
    .group = GROUP_DAEMON,
    .run = run,
};
