#include "daemon/dialect/access.h"
#include "daemon/engine/answer.h"
#include "daemon/engine/step.h"
#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/check.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/estimate.h"
#include "daemon/flows/cutover/given_jobs.h"
#include "daemon/flows/cutover/preparation.h"
#include "daemon/flows/cutover/streams.h"
#include "daemon/flows/function/calls.h"
#include "daemon/flows/grants/census.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/preview.h"
#include "daemon/flows/view/readiness.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/reread.h"
#include "daemon/looks/source.h"
#include "daemon/looks/source_change.h"
#include "daemon/looks/uses.h"
#include "daemon/looks/view_meaning.h"
#include "daemon/plan/uses.h"
#include "daemon/store/cutovers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

/* A stream that has committed within this long is taken to be running. */
enum { STREAM_IDLE = HOUR };

/* A table that was written within this long is expected to need another copy. */
enum { BUSY_WITHIN = DAY };

static int64_t age_of(const Task *task, const cJSON *use)
{
    int64_t at = time_parse(json_text(use, "at"));
    return at < 0 ? 0 : warehouse_now(engine_warehouse(task->engine)) - at;
}

static void review_writer_job(Task *task, const Order *options, cJSON *findings, const cJSON *use)
{
    const char *id = json_text(use, "id");
    cJSON *jobs = json_array_at(findings, "writer_jobs");
    if (age_of(task, use) > USES_RECENT || json_contains(jobs, id))
        return;
    json_append_text(jobs, id);
    if (!take_as_writer(task, options, id))
        refusal_add(task, findings, CODE_WRITER_NOT_GIVEN, "job %s wrote to it at %s (seen in %s)",
                    id, json_text(use, "at") ?: "an unknown time", json_text(use, "origin"));
}

/* --stop-runs stops only the runs of the cutover's own writers. */
static bool will_be_stopped(Task *task, const Order *options, const cJSON *use)
{
    return options->stop_runs && text_equal(json_text(use, "kind"), "job") &&
           take_as_writer(task, options, json_text(use, "id"));
}

/* Returns whether it is being written. */
static bool review_writers(Task *task, const Order *options, cJSON *findings)
{
    const char *owner = access_owner(grants_source(task->object));
    int64_t verified = time_parse(task->object->verified_at);
    bool busy = false;
    cJSON *use = NULL;
    cJSON_ArrayForEach (use, json_get(findings, "uses")) {
        if (!text_equal(json_text(use, "access"), "writes"))
            continue;
        bool is_job = text_equal(json_text(use, "kind"), "job");
        busy |= age_of(task, use) < BUSY_WITHIN &&
                (is_job || time_parse(json_text(use, "at")) > verified);
        if (owner && text_equal_ignoring_case(json_text(use, "user"), owner))
            json_set_flag(use, "passes_lock", true);
        if (is_job)
            review_writer_job(task, options, findings, use);
        if (json_flag(use, "stream") && age_of(task, use) < STREAM_IDLE &&
            !will_be_stopped(task, options, use))
            refusal_add(task, findings, CODE_STREAM_RUNNING, "a stream of %s %s committed at %s",
                        json_text(use, "kind"), json_text(use, "id"), json_text(use, "at"));
    }
    json_set_text(findings, "owner", owner);
    return busy;
}

static bool source_has_moved(const Task *task)
{
    const Object *object = task->object;
    return source_change_of(task)->how || !text_equal(object->facts.listing, object->proof.listing);
}

/* `prepare` makes a first copy. */
static bool is_stale(const Task *task)
{
    const Object *object = task->object;
    return code_parse(object->error.code) == CODE_SOURCE_CHANGING ||
           (object->proof.published && source_has_moved(task));
}

/* That is no refusal, since a hook may bring the target up to date. */
static bool adopted_is_behind(const Task *task)
{
    return target_is_adopted(task) && target_has_own_rows(task) && task->object->verified_at &&
           source_has_moved(task);
}

/* A refresh compares a copy anew, but nothing in a cutover would disprove these. */
static void review_findings(Task *task, cJSON *findings)
{
    const Object *object = task->object;
    const cJSON *finding;
    cJSON_ArrayForEach (finding, object->notes.findings) {
        Code code = code_parse(finding->string);
        bool is_rechecked =
            code == CODE_TARGET_GONE || code == CODE_NOT_OWN || code == CODE_TARGET_WRITTEN;
        if (code == CODE_VIEW_MEANING_DIFFERS)
            continue;
        if (code != CODE_VIEW_ROWS_DIFFER && (target_is_hoists(task) || is_rechecked))
            continue;
        refusal_add(task, findings, code, "%s", json_text(finding, "message"));
    }
}

static bool is_view(const Task *task)
{
    return facts_are_of_view(&task->object->facts);
}

static void review_meaning(Task *task, cJSON *findings)
{
    g_autofree char *beneath = view_meaning_difference_beneath(task->store, task->object);
    const char *difference = view_meaning_difference(task) ?: beneath;
    if (difference)
        refusal_add(task, findings, CODE_VIEW_MEANING_DIFFERS, "%s", difference);
}

/* These would fail `prepare` or `copy`, so accepting them would gain nothing. */
static void review_certainties(Task *task, cJSON *findings)
{
    Object *object = task->object;
    cJSON *problems = json_array_at(findings, "problems");
    if (object->state == STATE_ADOPTED)
        return;
    if (object->proof.unsettled)
        refusal_advise(task, findings, CODE_OUTCOME_UNKNOWN, HINT_SETTLE_WRITE, UNSETTLED_WRITE);
    cJSON_Delete(grants_preview(task->engine, object, false, problems));
    if (object->kind != KIND_VIEW || object_is_migrated(object))
        return;
    g_autoptr(Cutover) cutover = cutover_of(task);
    g_autofree char *blockers = view_unselected(task->store, object, cutover->request_id);
    if (blockers)
        preview_problem(findings, CODE_VIEW_WAITING, "it reads %s, which is not migrated",
                        blockers);
}

static Verdict plan_review(Task *task, Action *action)
{
    Object *object = task->object;
    cJSON *findings = task->row.answer;
    g_autoptr(Cutover) cutover = cutover_of(task);
    bool written = review_writers(task, &cutover->options, findings);
    review_known_jobs(task, &cutover->options, findings);
    bool needs_scan = !object_is_delta(object) && !object->facts.listing;
    bool shares_log = object_is_delta(object) && !object_is_copy(object);
    json_set_flag(findings, "busy",
                  object->kind == KIND_TABLE && !shares_log &&
                      (written || needs_scan || is_stale(task)));
    /* SYNC sets a property, which would fail the writers that are still at work. */
    json_set_flag(findings, "deferred",
                  shares_log && !object_is_migrated(object) && !object->proof.published);
    json_set_flag(findings, "prepared", needs_no_preparing(task));
    if (adopted_is_behind(task))
        json_set_flag(findings, "behind", true);
    add_freeze_forecast(task, cutover, findings);
    review_findings(task, findings);
    review_meaning(task, findings);
    review_certainties(task, findings);
    answer_advise(findings, object, "cutover", false);

    /* The first problem's {code, message, hint} stand for the table's in the answer. */
    const cJSON *field = NULL;
    cJSON_ArrayForEach (field, json_array_at(findings, "problems")->child)
        json_set(findings, field->string, json_copy(field));
    store_member_set_findings(task->store, cutover->id, object->id, findings);
    return DONE;
}

static const Step step_review = {
    .name = "review_table",
    .effect = EFFECT_NONE,
    .plan = plan_review,
};

const Flow flow_check_table = {
    .name = "cutover_check",
    .lines = LINES(
        {.call = &reread_source}, {.call = &try_target}, {.look = &evidence_cutover_is_current},
        {.step = &step_list_files}, {.call = &find_source_commits},
        {.call = &list_for_forecast, .when = goes_by_parts}, {.call = &try_source},
        {.step = &step_grant_census}, {.step = &step_check_called_functions},
        {.step = &step_read_grants}, {.call = &find_uses},
        {.call = &check_view_meaning, .when = is_view}, {.call = &check_writer_checkpoints},
        {.call = &check_adopted_access}, {.step = &step_review}),
};
