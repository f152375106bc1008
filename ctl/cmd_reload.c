#include "ctl/command.h"
#include "ctl/output.h"

static void print_warnings(const cJSON *result)
{
    const cJSON *warnings = json_get(result, "warnings"), *warning;
    cJSON_ArrayForEach (warning, warnings) {
        int line = (int)json_int(warning, "line", 0);
        if (line)
            say("Warning, line %d of the mapping: %s", line, json_text(warning, "message"));
        else
            say("Warning: %s", json_text(warning, "message"));
    }
    int more = (int)json_int(result, "warning_count", 0) - cJSON_GetArraySize(warnings);
    if (more > 0)
        say("  and %d more", more);
}

static void print(const cJSON *result)
{
    const cJSON *name;
    print_warnings(result);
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
