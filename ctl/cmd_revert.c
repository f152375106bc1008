#include "ctl/output.h"
#include "ctl/queue.h"

static void print(const cJSON *report)
{
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(report, "objects")) {
        g_autofree char *name = row_name(object);
        if (json_flag(report, "dry_run") && text_equal(json_text(object, "outcome"), "ok"))
            say("Would drop %s, and clear the marker on %s", json_text(object, "target"), name);
    }
}

static char *question(const cJSON *report)
{
    g_autofree char *count = count_format(queue_count(report, "ok"), "target");
    return g_strdup_printf("Drop %s?", count);
}

static ExitCode run(Invocation *call)
{
    static const Queueing how = {.done = "reverted", .print = print, .question = question};
    return queue_run(call, &how);
}

const Command cmd_revert = {
    .name = "revert",
    .usage = "SEL",
    .summary = "Undo a migration that was not cut over",
    .details =
        "It drops Hoist's own target, unless the source is gone or others wrote to the copy.",
    .group = GROUP_MIGRATE,
    .selects = SELECTS_ALWAYS,
    .queues = true,
    .asks = true,
    .run = run,
};
