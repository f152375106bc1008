/* Moving a table in place: the target is a second name for the source's files. */
#include "daemon/engine/steps/sync.h"
#include "common/units.h"
#include "daemon/dialect/convert.h"
#include "daemon/dialect/copy.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/plan/markers.h"
#include "daemon/store/places.h"

#define COPY_HINT "Enqueue it with --copy to give it files of its own, if its writers can follow."

static char *sync_sql(const Object *object)
{
    return sql_format("SYNC TABLE %T FROM %T", &object->target, &object->source);
}

/* SYNC sets a property, which would fail a writer that is at work. */
static const char *why_deferred(const Task *task)
{
    if (json_flag(task->vars, "cutover") || !source_waits_for_cutover(task))
        return NULL;
    return task->object->facts.streamed ? "its last write is a stream's"
                                        : "mark_sources is set to cutover";
}

static Verdict plan_defer(Task *task, Action *action)
{
    if (!why_deferred(task))
        return NEXT;
    object_set_state(task->object, STATE_WAITING);
    object_set_error(task->object, "sync", CODE_WAITS_FOR_CUTOVER, "%s", why_deferred(task));
    return DONE;
}

static const Step step_defer = {"defer", EFFECT_NONE, plan_defer};

static Verdict plan_sync(Task *task, Action *action)
{
    text_set(&task->object->proof.location, NULL); /* the target may move with its source */
    return run_sql(action, sync_sql(task->object));
}

static Verdict synced(Task *task)
{
    g_autofree char *target = table_name_text(&task->object->target);
    json_set_text(task->object->facts.properties, PROPERTY_UPGRADED_TO, target);
    json_set_flag(task->vars, "unproven", !task->object->proof.published);
    json_unset(task->vars, "made");
    text_set(&task->object->proof.shape, NULL);
    task->object->proof.published = task->object->proof.source_marked = true;
    task_bind(task);
    return NEXT;
}

/* A refusal is a row, and only the code for success counts as one. */
static Verdict absorb_sync(Task *task, const Outcome *outcome)
{
    const char *status = rows_get(outcome->rows, 0, "status_code");
    if (text_equal(status, "SUCCESS"))
        return synced(task);
    Code code = text_mentions(status, "OVERLAP")             ? CODE_LOCATION_OVERLAP
                : text_equal(status, "TABLE_ALREADY_EXISTS") ? CODE_TARGET_EXISTS
                                                             : CODE_SYNC_REFUSED;
    task_fail(task, code, "SYNC answered %s: %s", status ?: "with no status",
              rows_get(outcome->rows, 0, "description") ?: "");
    text_set(&task->row.failure.statement_id, outcome->statement_id);
    return FAIL;
}

/* The name was free just before, so a table there over the source's files is this SYNC's. */
static Verdict absorb_find_sync(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome) || task->object->proof.published)
        return AGAIN;
    Verdict verdict = step_inspect.absorb(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    if (sync_shares_files(task))
        return synced(task);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_EXISTS, "%s was made by someone else meanwhile", target);
}

static const Step probe_sync = {"find_sync", EFFECT_READ, plan_inspect, absorb_find_sync, true};
static const Step step_sync = {"sync",      EFFECT_WRITE,         plan_sync,
                               absorb_sync, .probe = &probe_sync, .destroys = true};

static Verdict plan_record(Task *task, Action *action)
{
    proof_record(task);
    text_set(&task->object->proof.location, json_text(json_get(task->vars, "made"), "location"));
    json_unset(task->vars, "unproven");
    return NEXT;
}

static const Step step_record = {"record_sync", EFFECT_NONE, plan_record};

#define STEPS_SYNC &step_sync, STEPS_PROVE_SYNC, &step_record, &step_mark_target, STEPS_GRANT

static Verdict rescue(Task *task)
{
    Failure *failure = &task->row.failure;
    Code code = code_parse(failure->code);
    if (code == CODE_VERIFY_MISMATCH || code == CODE_SCHEMA_MISMATCH)
        text_set(&failure->hint,
                 "Some partitions may lie outside its folder, or be unregistered. " COPY_HINT);
    return rescue_in_place(task);
}

static void preview_sync(Engine *engine, const Object *object, cJSON *preview)
{
    g_autofree char *others = store_place_overlaps(engine_store(engine), object);
    if (others)
        preview_problem(preview, CODE_LOCATION_OVERLAP,
                        "%s overlaps the folders of %s, and only one of them can be synced",
                        object->facts.location, others);
    if (json_get(object->facts.details, "Bucket Columns"))
        preview_problem(preview, CODE_SYNC_REFUSED, "SYNC does not take a bucketed table");
    if (object_is_delta(object) && engine_settings(engine)->mark_sources == AT_CUTOVER)
        preview_note(preview, "it is synced at cutover");
    preview_sql(preview, sync_sql(object));
}

const Flow flow_sync = {
    "sync",
    STEPS(&step_source_version, &step_defer, STEPS_PREPARE, &step_look, &step_unmark_source,
          STEPS_SYNC),
    .rescue = rescue,
    .finish = finish_object,
    .must_go_on = task_is_bound,
    .preview = preview_sync,
    .checks.step = &step_look,
};

#define NEEDS_CLUSTER "only a cluster can make a managed table external, and cluster_id is not set"

static Verdict plan_convert(Task *task, Action *action)
{
    if (text_same(task->object->facts.type, "EXTERNAL"))
        return NEXT;
    if (!warehouse_cluster_id(engine_warehouse(task->engine)))
        return task_fail(task, CODE_CLUSTER_NEEDED, NEEDS_CLUSTER);
    return run_on_cluster(action, "python", convert_program(&task->object->source));
}

static const Step step_convert = {"convert", EFFECT_REPEATABLE, plan_convert};

/* Were it still managed, dropping the old name would delete the new table's files. */
static Verdict absorb_confirm(Task *task, const Outcome *outcome)
{
    g_auto(Facts) now = {0};
    record_init(facts_fields, &now);
    describe_parse(outcome->rows, &now);
    if (!text_same(now.type, "EXTERNAL") || !text_equal(now.location, task->object->facts.location))
        return task_fail(task, CODE_SYNC_REFUSED, "after its conversion the table is %s, at %s",
                         now.type, now.location);
    text_set(&task->object->facts.type, now.type);
    return NEXT;
}

static const Step step_confirm = {"confirm_external", EFFECT_READ, plan_describe, absorb_confirm};

static Verdict plan_go_on(Task *task, Action *action)
{
    return SWITCH(&flow_sync, &step_look);
}

static const Step step_go_on = {"converted", EFFECT_NONE, plan_go_on};

static void preview_convert(Engine *engine, const Object *object, cJSON *preview)
{
    if (!warehouse_cluster_id(engine_warehouse(engine)))
        preview_problem(preview, CODE_CLUSTER_NEEDED, NEEDS_CLUSTER);
    preview_note(preview, "it is first made external in Hive, and stays so after a revert");
    preview_sync(engine, object, preview);
}

const Flow flow_convert = {
    "convert",
    STEPS(&step_source_version, &step_defer, STEPS_PREPARE, &step_glance, &step_convert,
          &step_confirm, &step_go_on),
    .finish = finish_object,
    .preview = preview_convert,
};

/* A Delta pair shares one log, so no write to the source leaves the target behind. */
static bool is_stale(const Task *task)
{
    const Object *object = task->object;
    const Proof *proof = &object->proof;
    if (!proof->shape || proof->disproved || !sync_shares_files(task))
        return true;
    if (object_is_delta(object))
        return !text_equal(object->facts.delta_id, proof->source_id);
    g_autofree char *metadata = facts_metadata(&object->facts);
    return json_get(task->vars, "changed") || !text_equal(metadata, proof->metadata) ||
           (object->facts.listing && !text_equal(object->facts.listing, proof->listing));
}

static Verdict plan_weigh(Task *task, Action *action)
{
    if (!is_stale(task))
        return GOTO(&step_mark_target);
    if (why_deferred(task))
        return task_fail(task, CODE_WAITS_FOR_CUTOVER, "%s", why_deferred(task));
    json_set_flag(json_object_at(task->vars, "findings"), "refreshed", true);
    return NEXT;
}

static const Step step_weigh = {"weigh_sync", EFFECT_NONE, plan_weigh};

const Flow flow_refresh_sync = {
    "refresh_sync",
    STEPS(STEPS_OWN_SYNC, &step_source_history, &step_source_checksum, &step_weigh, STEPS_SYNC),
    .rescue = rescue,
    .finish = finish_object,
    .must_go_on = task_is_bound,
};

static Verdict plan_verified(Task *task, Action *action)
{
    text_take(&task->object->verified_at, time_now());
    return DONE;
}

static const Step step_verified = {"sync_verified", EFFECT_NONE, plan_verified};

/* New partitions reach the target only with the next SYNC. */
static Verdict rescue_verify(Task *task)
{
    const Object *object = task->object;
    Failure *failure = &task->row.failure;
    Code code = code_parse(failure->code);
    g_autofree char *shape = facts_shape(&object->facts);
    g_autofree char *message = g_strdup(failure->message);
    bool moved_on = !text_equal(shape, object->proof.shape) ||
                    !text_equal(object->facts.listing, object->proof.listing);
    if (object->proof.shape && moved_on &&
        (code == CODE_VERIFY_MISMATCH || code == CODE_SCHEMA_MISMATCH))
        return task_fail(task, CODE_SOURCE_CHANGED, "%s", message);
    return FAIL;
}

const Flow flow_verify_sync = {
    "verify_sync",
    STEPS(STEPS_PROVE_SYNC, &step_verified),
    .rescue = rescue_verify,
    .finish = finish_object,
};
