#include "daemon/flows/sync/sync.h"

#include <string.h>

#include "daemon/dialect/convert.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/mark.h"
#include "daemon/flows/shared/prepare.h"
#include "daemon/flows/shared/preview.h"
#include "daemon/flows/shared/withdraw.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/locations.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/source.h"
#include "daemon/looks/source_change.h"
#include "daemon/looks/target.h"
#include "daemon/plan/markers.h"
#include "daemon/store/places.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/synced.h"

#define COPY_HINT                                                                             \
    "If its writers can move to other files, copy it with `hoistctl enqueue DB.TABLE --copy " \
    "--wait`."

static char *sync_sql(const Object *object)
{
    return sql_format("SYNC TABLE %T FROM %T", &object->target, &object->source);
}

/* SYNC sets a property, which would fail a writer that is at work. */
static const char *why_deferred(const Task *task)
{
    if (task->order->cutover_id || !source_waits_for_cutover(task))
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

static const Step step_defer = {
    .name = "defer",
    .effect = EFFECT_NONE,
    .plan = plan_defer,
};

static Verdict plan_sync(Task *task, Action *action)
{
    text_set(&task->object->proof.location, NULL); /* the target may move with its source */
    return run_sql(action, sync_sql(task->object));
}

static Verdict synced(Task *task)
{
    g_autofree char *target = table_name_text(&task->object->target);
    json_set_text(task->object->facts.properties, PROPERTY_UPGRADED_TO, target);
    task->object->proof.unproven |= !task->object->proof.published;
    if (!task->object->proof.published)
        pieces_distrust(task->object);
    made_forget(task);
    text_set(&task->object->proof.shape, NULL);
    task->object->proof.published = task->object->proof.source_marked = true;
    task_learn(task, &evidence_own_target);
    task_bind(task);
    return NEXT;
}

/* A refusal is a row, and only the code for success counts as one. */
static Verdict absorb_sync(Task *task, const Outcome *outcome)
{
    const char *status = rows_get(outcome->rows, 0, "status_code");
    if (text_equal(status, "SUCCESS")) {
        if (!task->object->proof.published)
            note_new_target(task);
        return synced(task);
    }
    const char *description = rows_get(outcome->rows, 0, "description");
    Code code = failure_is_storage_refusal(status) || failure_is_storage_refusal(description)
                    ? CODE_STORAGE_REFUSED
                : text_mentions(status, "OVERLAP")           ? CODE_LOCATION_OVERLAP
                : text_equal(status, "TABLE_ALREADY_EXISTS") ? CODE_TARGET_EXISTS
                                                             : CODE_SYNC_REFUSED;
    task_fail(task, code, "SYNC answered %s: %s", status ?: "with no status", description ?: "");
    text_set(&task->row.failure.statement_id, outcome->statement_id);
    return FAIL;
}

/* The name was free just before, so a table there over the source's files is this SYNC's. */
static Verdict absorb_find_sync(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome) || task->object->proof.published)
        return AGAIN;
    Verdict verdict = absorb_inspect(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    if (synced_shares_files(task))
        return synced(task);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_EXISTS, "%s was made by someone else meanwhile", target);
}

static const Step probe_sync = {
    .name = "find_sync",
    .effect = EFFECT_READ,
    .plan = plan_inspect,
    .absorb = absorb_find_sync,
    .absorbs_failure = true,
};
static const Step step_sync = {
    .name = "sync",
    .effect = EFFECT_WRITE,
    .plan = plan_sync,
    .absorb = absorb_sync,
    .probe = &probe_sync,
    .needs = EVIDENCE(&evidence_target_is_free),
};
static const Step step_sync_again = {
    .name = "sync",
    .effect = EFFECT_WRITE,
    .plan = plan_sync,
    .absorb = absorb_sync,
    .probe = &probe_sync,
    .needs = EVIDENCE(&evidence_own_target),
};

static Verdict plan_record(Task *task, Action *action)
{
    proof_record(task);
    text_set(&task->object->proof.location, made_facts(task)->location);
    return NEXT;
}

static const Step step_record = {
    .name = "record_sync",
    .effect = EFFECT_NONE,
    .plan = plan_record,
};

static Verdict advise_and_withdraw(Task *task)
{
    Code code = task_failure_code(task);
    if (code == CODE_VERIFY_MISMATCH || code == CODE_SCHEMA_MISMATCH)
        task_advise(task,
                    "Some partitions may lie outside its folder, or be unregistered. " COPY_HINT);
    return withdraw_if_unproven(task);
}

static const Sequence sync_new_target = {
    .name = "sync_new_target",
    .lines =
        LINES({.look = &evidence_target_is_free},
              {.step = &step_unmark_source, .when = source_has_marker}, {.step = &step_sync},
              {.call = &prove_synced}, {.step = &step_record},
              {.step = &step_mark_target, .when = target_lacks_marker}, {.call = &carry_grants}),
    .rescue = advise_and_withdraw,
};

static void preview_location(Engine *engine, const Object *object, cJSON *preview)
{
    g_autofree char *url =
        location_to_create(engine_store(engine), json_int(preview, "request_id", -1), object);
    if (!url)
        return;
    preview_problem(preview, CODE_NO_EXTERNAL_LOCATION,
                    "no external location that Hoist can see covers %s", object->facts.location);
    const char *host = strstr(url, "://");
    g_autofree char *name = g_ascii_strdown(host ? host + strlen("://") : url, -1);
    g_autofree char *note = sql_format("to cover the folder, adapt: CREATE EXTERNAL LOCATION %N "
                                       "URL %L WITH (STORAGE CREDENTIAL my_credential)",
                                       g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '_'), url);
    preview_note(preview, note);
}

void preview_sync(Engine *engine, const Object *object, cJSON *preview)
{
    preview_location(engine, object, preview);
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
    .name = "sync",
    .lines = LINES({.step = &step_pin_source, .when = source_is_delta}, {.step = &step_defer},
                   {.call = &prepare_target}, {.call = &sync_new_target}),
};

#define NEEDS_CLUSTER "only a cluster can make a managed table external, and cluster_id is not set"

static Verdict plan_convert(Task *task, Action *action)
{
    if (text_equal_ignoring_case(task->object->facts.type, "EXTERNAL"))
        return NEXT;
    if (!warehouse_cluster_id(engine_warehouse(task->engine)))
        return task_fail(task, CODE_CLUSTER_NEEDED, NEEDS_CLUSTER);
    return run_on_cluster(action, "python", convert_program(&task->object->source));
}

static const Step step_convert = {
    .name = "convert",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_convert,
    .safe_because = "it moves no file, and a later drop of the table then deletes none",
};

/* Were it still managed, dropping the old name would delete the new table's files. */
static Verdict absorb_confirm(Task *task, const Outcome *outcome)
{
    g_auto(Facts) now = {0};
    record_init(facts_fields, &now);
    describe_parse(outcome->rows, &now);
    if (!text_equal_ignoring_case(now.type, "EXTERNAL") ||
        !text_equal(now.location, task->object->facts.location))
        return task_fail(task, CODE_SYNC_REFUSED, "after its conversion the table is %s, at %s",
                         now.type, now.location);
    text_set(&task->object->facts.type, now.type);
    return NEXT;
}

static const Step step_confirm = {
    .name = "confirm_external",
    .effect = EFFECT_READ,
    .plan = plan_describe_source,
    .absorb = absorb_confirm,
};

void preview_convert(Engine *engine, const Object *object, cJSON *preview)
{
    if (!warehouse_cluster_id(engine_warehouse(engine)))
        preview_problem(preview, CODE_CLUSTER_NEEDED, NEEDS_CLUSTER);
    preview_note(preview, "it is first made external in Hive, and stays so after a revert");
    preview_sync(engine, object, preview);
}

const Flow flow_convert = {
    .name = "convert",
    .lines = LINES({.step = &step_pin_source, .when = source_is_delta}, {.step = &step_defer},
                   {.call = &prepare_target}, {.step = &step_check_target_is_free},
                   {.step = &step_convert}, {.step = &step_confirm}, {.call = &sync_new_target}),
};

/* A Delta pair shares one log, so no write to the source leaves the target behind. */
static bool is_stale(const Task *task)
{
    const Object *object = task->object;
    const Proof *proof = &object->proof;
    if (!proof->shape || has_known_mismatch(task) || !synced_shares_files(task))
        return true;
    if (object_is_delta(object))
        return !text_equal(object->facts.delta_id, proof->source_id);
    g_autofree char *metadata = facts_metadata(&object->facts);
    return source_change_of(task)->how || !text_equal(metadata, proof->metadata) ||
           (object->facts.listing && !text_equal(object->facts.listing, proof->listing));
}

static Verdict plan_admit(Task *task, Action *action)
{
    if (why_deferred(task))
        return task_fail(task, CODE_WAITS_FOR_CUTOVER, "%s", why_deferred(task));
    note_refreshed(task);
    if (source_change_of(task)->sum) /* a scan has passed since */
        task_forget(task, &evidence_own_target);
    return NEXT;
}

static const Step step_admit_sync = {
    .name = "weigh_sync",
    .effect = EFFECT_NONE,
    .plan = plan_admit,
};

static const Sequence sync_again = {
    .name = "sync_again",
    .lines = LINES({.call = &find_source_commits, .when = source_is_delta},
                   {.step = &step_admit_sync}, {.step = &step_note_standing_grants},
                   {.step = &step_sync_again}, {.call = &prove_synced}, {.step = &step_record}),
};

const Flow flow_refresh_sync = {
    .name = "refresh_sync",
    .lines =
        LINES({.look = &evidence_own_target},
              {.call = &find_source_change, .when = synced_is_compared_whole},
              {.call = &find_source_commits, .when = goes_by_parts},
              {.call = &sync_again, .when = is_stale},
              {.step = &step_mark_target, .when = target_lacks_marker}, {.call = &carry_grants}),
    .rescue = advise_and_withdraw,
};
