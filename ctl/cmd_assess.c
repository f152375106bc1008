#include "ctl/output.h"
#include "ctl/queue.h"

static void print(const cJSON *report)
{
    const cJSON *objects = json_get(report, "objects"), *row;
    if (objects->child)
        print_table(COLUMNS({"OBJECT", "name", CELL_NAME}, {"FORMAT", "format"},
                            {"SIZE", "size_bytes", CELL_SIZE}, {"WORKSTREAM", "workstream"},
                            {"STRATEGY", "strategy"}, {"STATE", "state"},
                            {"WARNINGS", "warnings", .optional = true}),
                    objects);
    cJSON_ArrayForEach (row, json_get(json_get(report, "result"), "unlisted"))
        print_problem(json_text(row, "database"), row);
    cJSON_ArrayForEach (row, objects) {
        g_autofree char *name = row_name(row);
        if (text_equal(json_text(row, "outcome"), "failed"))
            print_problem(name, json_get(row, "detail"));
    }
}

static ExitCode run(Invocation *call)
{
    static const Queueing how = {
        .done = "assessed", .always_waits = true, .informs = true, .print = print};
    return queue_run(call, &how);
}

const Command cmd_assess = {
    .name = "assess",
    .usage = "SEL",
    .summary = "Read tables and views, and pick a strategy for each",
    .details = "It writes nothing to the warehouse.",
    .group = GROUP_LOOK,
    .selects = SELECTS_ALWAYS,
    .queues = true,
    .run = run,
};
