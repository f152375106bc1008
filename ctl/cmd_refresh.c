#include "ctl/migrate_options.h"
#include "ctl/output.h"
#include "ctl/queue.h"

static void print(const cJSON *report)
{
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(report, "objects")) {
        g_autofree char *name = row_name(object);
        if (json_flag(json_get(object, "detail"), "refreshed") &&
            text_equal(json_text(object, "outcome"), "ok"))
            say("%s had changed, and was brought up to date", name);
    }
}

static ExitCode run(Invocation *call)
{
    static const Queueing how = {.done = "up to date", .print = print};
    return queue_run(call, &how);
}

const Command cmd_refresh = {
    .name = "refresh",
    .usage = "SEL",
    .summary = "Bring copies, views and grants up to date",
    .details = "An unchanged source costs no write. New tables are reported, not migrated.",
    .group = GROUP_MIGRATE,
    .selects = SELECTS_ALWAYS,
    .queues = true,
    .options = OPTIONS({"discard-target-writes", NULL, "Replace a copy that others wrote to"},
                       OPTION_IGNORE_DENY),
    .run = run,
};
