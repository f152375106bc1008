/* Looking once more at a source and its target, and dropping the source. `notes.dropping` is set
 * from before the DROP is sent, and bars a rollback. */
#include "common/units.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/cutover/own_rows.h"
#include "daemon/engine/purge/purge.h"
#include "daemon/engine/steps/sync.h"
#include "daemon/store/estate.h"

static cJSON *findings_of(Task *task)
{
    return json_object_at(task->vars, "findings");
}

/* Hive can be told to delete an external table's files too. */
static bool deletes_files(const Facts *facts)
{
    if (facts_are_of_view(facts))
        return false;
    return !text_same(facts->type, "EXTERNAL") ||
           text_same(json_text(facts->properties, "external.table.purge"), "true");
}

static Verdict plan_open(Task *task, Action *action)
{
    json_unset(task->vars, "findings");
    if (json_flag(task->vars, "noted")) /* its own DROP was never sent, or had no effect */
        json_unset(task->object->notes, "dropping");
    if (task->object->cutover == CUTOVER_PURGED)
        return DONE;
    if (task->object->cutover != CUTOVER_COMMITTED)
        return task_fail(task, CODE_NOT_CUT_OVER, "its cutover has been rolled back");
    return NEXT;
}

static const Step step_open = {"open_purge", EFFECT_NONE, plan_open};

static Verdict plan_recognise(Task *task, Action *action)
{
    if (!task->object->proof.published)
        return NEXT;
    return (object_is_copy(task->object) ? &step_own_copy : &step_target_properties)
        ->plan(task, action);
}

static Verdict absorb_recognise(Task *task, const Outcome *outcome)
{
    const Object *object = task->object;
    bool copy = object_is_copy(object);
    Verdict verdict = (copy ? &step_own_copy : &step_target_properties)->absorb(task, outcome);
    if (!copy && verdict.kind == VERDICT_NEXT)
        verdict = (object->kind == KIND_VIEW ? &step_own_view : &step_own_sync)->plan(task, NULL);
    if (code_parse(task->row.failure.code) != CODE_NOT_OWN)
        return verdict;
    refusal_add(task, findings_of(task), CODE_NOT_OWN, "%s", task->row.failure.message);
    task_forgive(task);
    return NEXT;
}

static const Step step_recognise = {"recognise_target", EFFECT_READ, plan_recognise,
                                    absorb_recognise, true};

static const Step step_judge;

/* A synced target reads the source's own files, so no write can have passed it by. */
static Verdict plan_weigh(Task *task, Action *action)
{
    const Object *object = task->object;
    if (adopted_is_unseen(object))
        adopted_record(task);
    return source_needs_proof(object) || deletes_files(&object->facts) ? NEXT : GOTO(&step_judge);
}

static const Step step_weigh = {"weigh_purge", EFFECT_NONE, plan_weigh};

static void check_files(Task *task, cJSON *findings)
{
    const Object *object = task->object;
    const cJSON *made = json_get(task->vars, "made");
    TableName source = object_source(object);
    index_folder(task, &source, object->facts.location, "table");
    index_folder(task, &object->target, json_text(made, "location"), "table");
    g_autoptr(GString) sharers = g_string_new(NULL);
    g_autofree char *place = index_key(task, object->facts.location);
    g_autofree char *target = table_name_text(&object->target);
    Overlap overlap = index_sharers(task, &source, sharers);
    if (overlap == OVERLAP_LIKELY)
        refusal_add(task, findings, CODE_FILES_SHARED, "the drop would delete files of %s",
                    sharers->str);
    else if (text_same(json_text(made, "type"), "EXTERNAL") &&
             places_may_be_one(place, json_text(made, "location")))
        refusal_add(task, findings, CODE_FILES_SHARED,
                    "the drop may delete the files of %s (at %s)", target,
                    json_text(made, "location"));
    else if (overlap == OVERLAP_POSSIBLE)
        refusal_add(task, findings, CODE_MOUNT_UNKNOWN,
                    "through a mount, the drop may delete files of %s", sharers->str);
}

static void check_estate(Task *task, cJSON *findings, bool deletes)
{
    g_autofree char *readers = store_estate_readers(task->store, purge_id_of(task), task->object);
    g_autofree char *gaps = store_estate_gaps(task->store, purge_id_of(task), !deletes);
    if (readers)
        refusal_add(task, findings, CODE_VIEW_READS_SOURCE, "it is read by %s", readers);
    if (gaps)
        refusal_add(task, findings, CODE_ESTATE_UNREADABLE, "these could not be read: %s", gaps);
}

static void check_warnings(Task *task, cJSON *findings)
{
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, task->object->warnings)
        refusal_add(task, findings, code_parse(json_text(warning, "code")),
                    "a warning stands, which --accept %s waives: %s", json_text(warning, "code"),
                    json_text(warning, "message"));
}

static bool is_settled(Task *task)
{
    g_autoptr(Cutover) cutover =
        store_cutover(task->store, store_cutover_of_object(task->store, task->object->id));
    return cutover && cutover->course == COURSE_COMMITTED && cutover->task_id < 0;
}

static Verdict plan_judge(Task *task, Action *action)
{
    const Facts *facts = &task->object->facts;
    const char *change = json_text(task->vars, "changed");
    cJSON *findings = findings_of(task);
    bool deletes = deletes_files(facts);
    json_set_flag(findings, "deletes_files", deletes);
    json_set_text(findings, "location", facts->location);
    if (deletes)
        check_files(task, findings);
    if (change)
        refusal_add(task, findings, CODE_SOURCE_WRITTEN, "the source changed after its cutover: %s",
                    change);
    check_estate(task, findings, deletes);
    check_warnings(task, findings);
    const cJSON *problem = json_array_at(findings, "problems")->child;
    if (problem)
        return task_fail(task, code_parse(json_text(problem, "code")), "%s",
                         json_text(problem, "message"));
    return task_option(task, "dry_run") ? DONE : NEXT;
}

static const Step step_judge = {"judge_purge", EFFECT_NONE, plan_judge};

static Verdict plan_drop(Task *task, Action *action)
{
    Object *object = task->object;
    TableName source = object_source(object);
    if (!is_settled(task))
        return task_fail(task, CODE_BUSY, "its cutover is being finished or rolled back");
    /* It may have been rolled back and cut over again while the workspace was indexed. */
    int64_t now = warehouse_now(engine_warehouse(task->engine));
    if (time_parse(object->purge_after) > MAX(now, json_int(task->vars, "now", 0)))
        return task_fail(task, CODE_RETENTION, "it is kept until %s", object->purge_after);
    if (!json_flag(object->notes, "dropping"))
        json_set_flag(task->vars, "noted", true);
    json_set_flag(object->notes, "dropping", true);
    Kind kind = facts_are_of_view(&object->facts) ? KIND_VIEW : KIND_TABLE;
    return run_about_source(task, action, sql_format("DROP %s %T", sql_kind(kind), &source));
}

static Verdict dropped(Task *task)
{
    Object *object = task->object;
    object->cutover = CUTOVER_PURGED;
    object->gone = true;
    object_clear_error(object);
    json_unset(object->notes, "dropping");
    task_bind(task);
    return GOTO(&step_release_rights);
}

static Verdict absorb_drop(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED || outcome_code(outcome) == CODE_NOT_FOUND)
        return dropped(task);
    json_unset(task->object->notes, "dropping");
    return task_fail_outcome(task, outcome);
}

static Verdict absorb_find_drop(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome))
        return dropped(task);
    if (task->row.doubt == DOUBT_ENDED)
        json_unset(task->object->notes, "dropping");
    return AGAIN;
}

static const Step probe_drop = {"find_purge", EFFECT_READ, plan_describe, absorb_find_drop, true};
static const Step step_drop = {"drop_source", EFFECT_WRITE, plan_drop,       absorb_drop,
                               true,          &probe_drop,  .destroys = true};

/* Somebody else has dropped it, or an earlier purge whose end was never seen. */
static Verdict rescue(Task *task)
{
    if (code_parse(task->row.failure.code) != CODE_SOURCE_MISSING || !is_settled(task))
        return FAIL;
    json_set_flag(findings_of(task), "was_gone", true);
    return task_option(task, "dry_run") ? DONE : dropped(task);
}

static Result finish(Task *task, const Failure *failure)
{
    advise_rerun(&task->row.failure, "purge");
    if (task->step == &step_drop && task_was_never_sent(task))
        json_unset(task->object->notes, "dropping");
    if (failure && code_parse(failure->code) == CODE_SOURCE_WRITTEN) {
        failure_copy(&task->object->error, failure);
        json_set_text(task->object->notes, "upkeep", "verify");
    }
    return failure ? RESULT_FAILED : RESULT_OK;
}

const Flow flow_purge_source = {
    "purge",
    STEPS(&step_open, STEPS_FACTS, &step_inspect, &step_recognise, &step_weigh,
          &step_source_history, &step_source_rows, &step_judge, &step_drop, &step_release_rights),
    .rescue = rescue,
    .finish = finish,
    .must_go_on = task_is_bound,
};
