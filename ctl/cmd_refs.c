#include "ctl/output.h"
#include "ctl/queue.h"

static void print_object(const cJSON *object)
{
    g_autofree char *name = row_name(object);
    const cJSON *findings = json_get(object, "detail");
    const cJSON *uses = json_get(findings, "uses");
    if (!uses)
        return;
    say("%s%s", name, uses->child ? "" : ": no use was found");
    if (uses->child)
        print_table(COLUMNS({"KIND", "kind"}, {"ID", "id"}, {"NAME", "name", .optional = true},
                            {"ACCESS", "access"}, {"LAST", "at", .optional = true},
                            {"AS", "user", .optional = true}, {"STATE", "state", .optional = true},
                            {"SEEN IN", "origin"}),
                    uses);
    for (const cJSON *use = uses->child; use; use = use->next)
        if (json_flag(use, "stream"))
            say("  %s %s writes as a stream", json_text(use, "kind"), json_text(use, "id"));
    const cJSON *gap = NULL;
    cJSON_ArrayForEach (gap, json_get(findings, "unknown"))
        say("  unknown (%s): %s", json_text(gap, "origin"), json_text(gap, "reason"));
    say_nothing();
}

static void print(const cJSON *report)
{
    const cJSON *object = NULL;
    cJSON_ArrayForEach (object, json_get(report, "objects"))
        print_object(object);
    say("No source is complete: code that reads a table, or writes its files by path, may be in "
        "none of them.");
}

static ExitCode run(Invocation *call)
{
    static const Queueing how = {.done = "looked up", .always_waits = true, .print = print};
    return queue_run(call, &how);
}

const Command cmd_refs = {
    .name = "refs",
    .usage = "SEL",
    .summary = "List the views, jobs and recent writers that use a table",
    .details =
        "Each use is shown with where it was seen, and each source that cannot tell is named.",
    .group = GROUP_CUTOVER,
    .selects = SELECTS_ALWAYS,
    .queues = true,
    .run = run,
};
