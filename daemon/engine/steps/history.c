/* What has happened to a source, and to its copy, since they were compared. */
#include "daemon/dialect/history.h"
#include "daemon/dialect/checksum.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/steps.h"
#include "daemon/plan/markers.h"

/* More commits than the second number would not fit a reply, and count as a gap. */
enum { COMMITS_AT_FIRST = 100, COMMITS_AT_MOST = 20000 };

Verdict run_history(Task *task, Action *action, const TableName *table)
{
    return run_sql(action, sql_format("DESCRIBE HISTORY %T LIMIT %i", table,
                                      json_int(task->vars, "commits", COMMITS_AT_FIRST)));
}

bool history_falls_short(Task *task, const Rows *history, int64_t version)
{
    bool falls_short = !json_get(task->vars, "commits") && version >= 0 &&
                       rows_count(history) == COMMITS_AT_FIRST && !history_covers(history, version);
    json_unset(task->vars, "commits");
    if (falls_short)
        json_set_int(
            task->vars, "commits",
            CLAMP(history_latest(history) - version + COMMITS_AT_FIRST, 1, COMMITS_AT_MOST));
    return falls_short;
}

static Verdict plan_source_version(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    return object_is_delta(task->object) ? run_history(task, action, &source) : NEXT;
}

static Verdict absorb_source_version(Task *task, const Outcome *outcome)
{
    Facts *facts = &task->object->facts;
    facts->version = history_latest(outcome->rows);
    facts->streamed = history_ends_in_stream(outcome->rows);
    json_set_int(task->vars, "source_version", facts->version);
    return NEXT;
}

const Step step_source_version = {"pin_source", EFFECT_READ, plan_source_version,
                                  absorb_source_version};

static Verdict note_change(Task *task, const char *how)
{
    if (!json_get(task->vars, "changed"))
        json_set_text(task->vars, "changed", how);
    return NEXT;
}

static Verdict plan_source_history(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autofree char *shape = facts_shape(&object->facts);
    if (object->proof.shape && !text_equal(shape, object->proof.shape))
        note_change(task, "its columns or its format changed");
    else if (object->proof.shape && !text_equal(object->facts.delta_id, object->proof.source_id))
        note_change(task, "another table has taken its name");
    return plan_source_version(task, action);
}

static Verdict absorb_source_history(Task *task, const Outcome *outcome)
{
    Proof *proof = &task->object->proof;
    if (history_falls_short(task, outcome->rows, proof->source_version))
        return AGAIN;
    absorb_source_version(task, outcome);
    if (proof->source_version < 0)
        return NEXT;
    g_autofree char *writes = history_writes(outcome->rows, proof->source_version, INT64_MAX);
    if (writes)
        return note_change(task, writes);
    /* The same rows, at a version that the history will remember for longer. */
    if (!json_get(task->vars, "changed"))
        proof->source_version = task->object->facts.version;
    return NEXT;
}

const Step step_source_history = {"source_history", EFFECT_READ, plan_source_history,
                                  absorb_source_history};

static Verdict plan_source_checksum(Task *task, Action *action)
{
    const Object *object = task->object;
    TableName source = object_source(object);
    if (json_get(task->vars, "changed") || object_is_delta(object) || task_has_scanned(task) ||
        (object->facts.listing && text_equal(object->facts.listing, object->proof.listing)))
        return NEXT;
    char *sql = checksum_sql(object->facts.columns, (Side){&source, -1}, (Side){0});
    return sql ? run_on_source(task, action, sql) : note_change(task, "its types changed");
}

static Verdict absorb_source_checksum(Task *task, const Outcome *outcome)
{
    Object *object = task->object;
    g_autofree char *checksum = checksum_of(outcome->rows, "source");
    task_scanned(task);
    if (!object->proof.checksum)
        json_set_text(task->vars, "source_sum", checksum);
    else if (!text_equal(checksum, object->proof.checksum))
        return note_change(task, "its rows differ from those that were verified");
    else /* rewritten or moved files, with the same rows */
        text_set(&object->proof.listing, object->facts.listing);
    return NEXT;
}

const Step step_source_checksum = {"source_checksum", EFFECT_SCAN, plan_source_checksum,
                                   absorb_source_checksum};

/* A replace may change the id. One whose end was never seen is known by its build id. */
static Verdict absorb_own_copy(Task *task, const Outcome *outcome)
{
    const Proof *proof = &task->object->proof;
    Verdict verdict = step_identify.absorb(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    g_auto(Facts) made = {0};
    made_load(task, &made);
    bool replaced = proof->replacing &&
                    text_equal(json_text(made.properties, PROPERTY_BUILD), proof->replacing);
    json_set_flag(task->vars, "replaced", replaced);
    if (replaced || text_equal(made.delta_id, proof->target_id))
        return NEXT;
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_NOT_OWN, "%s has the id %s, but the table that Hoist made had %s",
                     target, made.delta_id ?: "of no Delta table", proof->target_id);
}

const Step step_own_copy = {"check_owner", EFFECT_READ, plan_identify, absorb_own_copy, true};

static Verdict plan_target_history(Task *task, Action *action)
{
    return run_history(task, action, &task->object->target);
}

/* Moves the proof on to Hoist's own replace, and says what that replaced unawares. */
static void take_replace(Task *task, const Rows *history)
{
    Object *object = task->object;
    Proof *proof = &object->proof;
    const char *user = warehouse_user(engine_warehouse(task->engine));
    int64_t version = history_replace_after(history, proof->target_version, user);
    if (version < 0)
        return;
    g_autofree char *lost = history_writes(history, proof->target_version, version);
    if (lost)
        object_warn(object, CODE_TARGET_OVERWRITTEN, "a refresh replaced %s", lost);
    proof->target_version = version;
    text_set(&proof->target_id, json_text(json_get(task->vars, "made"), "delta_id"));
    text_set(&proof->replacing, NULL);
    text_set(&proof->checksum, NULL);
}

static Verdict absorb_target_history(Task *task, const Outcome *outcome)
{
    Proof *proof = &task->object->proof;
    const Rows *history = outcome->rows;
    if (history_falls_short(task, history, proof->target_version))
        return AGAIN;
    if (json_flag(task->vars, "replaced"))
        take_replace(task, history);
    json_unset(task->vars, "replaced");
    if (proof->restating)
        proof->target_version = history_past_metadata(history, proof->target_version);
    proof->restating = false;

    g_autofree char *writes = history_writes(history, proof->target_version, INT64_MAX);
    if (writes && !json_flag(json_get(task->vars, "options"), "discard_target_writes")) {
        g_autofree char *target = table_name_text(&task->object->target);
        return task_fail(task, CODE_TARGET_WRITTEN, "%s was written by others: %s", target, writes);
    }
    if (writes)
        text_set(&proof->checksum, NULL);
    proof->target_version = history_latest(history);
    json_set_int(task->vars, "target_version", proof->target_version);
    return NEXT;
}

const Step step_target_history = {"target_history", EFFECT_READ, plan_target_history,
                                  absorb_target_history};
