#include "daemon/flows/cutover/estimate.h"

#include "daemon/engine/pace.h"
#include "daemon/flows/copy/owed_proof.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/looks/forecast.h"
#include "daemon/looks/freeze_cost.h"
#include "daemon/looks/parts.h"
#include "daemon/looks/pieces.h"
#include "daemon/plan/freeze_load.h"

const Sequence list_for_forecast = {
    .name = "list_for_forecast",
    .lines = LINES({.call = &list_source_pieces}),
    .rescue = stop_parts,
};

void add_freeze_forecast(Task *task, const Cutover *cutover, cJSON *findings)
{
    const Object *object = task->object;
    bool is_busy = json_flag(findings, "busy");
    if (goes_by_parts(task)) {
        is_busy |= was_written_lately(task->engine, object);
        json_set_flag(findings, "busy", is_busy);
        json_set_flag(findings, "catches_up", is_busy);
        json_set_int(findings, "prepare_ms", forecast_refresh(task).time);
    }
    bool proof_waits = proof_can_wait(task) && text_equal(cutover->options.proof, "after");
    if (proof_can_wait(task) && is_busy && !proof_waits)
        json_set_flag(findings, "proof_can_wait", true);

    FreezeWork work =
        freeze_work(task->engine, object, goes_by_parts(task), is_busy && !proof_waits);
    int64_t rereads = cutover_runs_through(task) ? 0 : freeze_rereads(object, goes_by_parts(task));
    json_set_int(findings, "freeze_statements",
                 freeze_statements(task->engine, object, goes_by_parts(task), is_busy) + rereads);
    json_set_int(findings, "freeze_bytes", work.bytes);
    json_set_int(findings, "freeze_ms", work.time);
    json_set_int(findings, "freeze_slot_ms", work.slot_time);
}

int64_t add_cutover_forecast(Task *task, const Cutover *cutover, cJSON *check)
{
    g_autoptr(cJSON) sums = store_member_forecasts(task->store, cutover->id);
    FreezeLoad load = {.tables = json_int(sums, "tables", 0),
                       .routine = json_int(sums, "statements", 0) * pace_of_reads(task->engine),
                       .work = json_int(sums, "freeze_slot_ms", 0),
                       .longest = json_int(sums, "freeze_ms", 0)};
    /* An assumed rate is too little ground for refusing the copy of a whole table. */
    if (json_int(sums, "whole_bytes", 0) == 0 || engine_rates(task->engine).table_measured)
        json_set_int(check, "expected_freeze_ms",
                     freeze_load_time(load, engine_slots(task->engine)));
    if (json_int(sums, "prepare_ms", -1) >= 0)
        json_set_int(check, "expected_prepare_ms", json_int(sums, "prepare_ms", 0));
    json_set_flag(check, "proof_can_wait", json_int(sums, "proofs_that_can_wait", 0) > 0);
    return json_int(sums, "bytes", 0);
}
