/* `vars.repairs` holds the statements still to send, and `vars.restated` says that some were.
 * `vars.recopies` counts the copies thrown away, and `vars.earlier_sum` is the source's checksum
 * at the last of them. */
#include "daemon/engine/steps/copy.h"

#include "daemon/dialect/checksum.h"
#include "daemon/dialect/sql.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/warnings.h"

bool copy_is_relaxed(const Object *object)
{
    return object_has_warning(object, CODE_VARCHAR_WIDENED);
}

char *copy_statement(Engine *engine, const Object *object, const TableName *to, int64_t version,
                     bool replace)
{
    g_autoptr(cJSON) properties = properties_for_copy(object, engine_workspace_id(engine));
    TableName source = object_source(object);
    Copy copy = {&source, to, &object->facts, properties, replace, copy_is_relaxed(object)};
    return object_is_delta(object) ? copy_clone_sql(&copy, version) : copy_ctas_sql(&copy);
}

static Verdict plan_zone(Task *task, Action *action)
{
    return facts_depend_on_zone(&task->object->facts)
               ? run_about_source(task, action, sql_format("SELECT current_timezone()"))
               : NEXT;
}

static Verdict absorb_zone(Task *task, const Outcome *outcome)
{
    text_set(&task->object->proof.time_zone, rows_cell(outcome->rows, 0, 0));
    warnings_review(task->object);
    return NEXT;
}

const Step step_zone = {"read_zone", EFFECT_READ, plan_zone, absorb_zone};

/* Starts over from the source's facts. */
static Verdict copy_again(Task *task, const char *why)
{
    Object *object = task->object;
    int64_t recopies = json_int(task->vars, "recopies", 0) + 1;
    if (recopies >= task->settings->max_attempts)
        return task_fail(task, CODE_SOURCE_CHANGING, "%s, in each of %d attempts", why,
                         (int)recopies);
    task_event(task, "again", why);
    task_forgive(task);
    json_set_int(task->vars, "recopies", recopies);
    for (const char *const *key = TEXT_LIST("made", "restated", "resumed", "changed", "scanned",
                                            "bound", "source_version", "target_version");
         *key; key++)
        json_unset(task->vars, *key);
    text_set(&object->staging, NULL);
    text_set(&object->twin, NULL);
    object->proof.built = false;
    return SWITCH(object->proof.published ? &flow_refresh : &flow_migrate, NULL);
}

static void warn_of_losses(Object *object, const cJSON *repairs)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const cJSON *repair;
    cJSON_ArrayForEach (repair, repairs)
        text_join(list, ", ", json_text(repair, "what"));
    object_unwarn(object, CODE_METADATA_LOST);
    if (list->len)
        object_warn(object, CODE_METADATA_LOST, "the target lacks %s", list->str);
}

static Verdict plan_review(Task *task, Action *action)
{
    Object *object = task->object;
    g_auto(Facts) made = {0};
    made_load(task, &made);
    g_autofree char *difference = copy_column_differences(&object->facts, &made)
                                      ?: copy_layout_differences(&object->facts, &made);
    if (difference)
        return task_fail(task, CODE_SCHEMA_MISMATCH, "%s", difference);

    /* A clone inherits its source's markers. */
    const char *const *unwanted =
        object->proof.published
            ? TEXT_LIST(PROPERTY_UPGRADED_TO)
            : TEXT_LIST(PROPERTY_UPGRADED_TO, PROPERTY_UPGRADED_FROM, PROPERTY_UPGRADED_WORKSPACE);
    g_autoptr(cJSON) properties = properties_for_copy(object, engine_workspace_id(task->engine));
    TableName name = made_name(object);
    g_autoptr(cJSON) repairs = copy_repairs(
        &(Copy){.to = &name, .facts = &object->facts, .properties = properties}, &made, unwanted);
    if (repairs->child && !json_flag(task->vars, "restated"))
        json_set(task->vars, "repairs", g_steal_pointer(&repairs));
    else
        warn_of_losses(object, repairs);
    return NEXT;
}

const Step step_review = {"review", EFFECT_NONE, plan_review};

static Verdict plan_restate(Task *task, Action *action)
{
    const cJSON *repairs = json_get(task->vars, "repairs");
    if (!repairs)
        return NEXT;
    task->object->proof.restating = task->object->proof.published;
    if (repairs->child)
        return run_sql(action, g_strdup(json_text(repairs->child, "sql")));
    json_unset(task->vars, "repairs");
    json_set_flag(task->vars, "restated", true);
    return GOTO(&step_identify);
}

/* What the warehouse refuses shows as still missing in the next review. */
static Verdict absorb_restate(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED && outcome_code(outcome) != CODE_STATEMENT_FAILED)
        return task_fail_outcome(task, outcome);
    cJSON_DeleteItemFromArray(json_get(task->vars, "repairs"), 0);
    return AGAIN;
}

const Step step_restate = {"restate", EFFECT_REPEATABLE, plan_restate, absorb_restate, true};

static Verdict plan_recheck(Task *task, Action *action)
{
    const Object *object = task->object;
    TableName source = object_source(object);
    if (json_flag(task->vars, "match"))
        return NEXT;
    if (json_flag(task->vars, "resumed"))
        return copy_again(task, "the source has changed since the kept copy was made");
    if (object_is_delta(object))
        return NEXT;
    if (object->facts.listing)
        return run_about_source(task, action, listing_sql(&source, object->facts.location));

    /* With no listing, only a source that reads the same around a whole copy has stood still. */
    const char *sum = json_text(task->vars, "source_sum");
    if (text_equal(sum, json_text(task->vars, "earlier_sum")) || task->settings->max_attempts < 2)
        return NEXT;
    json_set_text(task->vars, "earlier_sum", sum);
    return copy_again(task, "the source's rows changed during the copy");
}

static Verdict absorb_recheck(Task *task, const Outcome *outcome)
{
    g_autofree char *listing = listing_digest(outcome->rows);
    return text_equal(listing, task->object->facts.listing)
               ? NEXT
               : copy_again(task, "the source's files changed during the copy");
}

const Step step_recheck = {"recheck_source", EFFECT_SCAN, plan_recheck, absorb_recheck};

Verdict rescue_copy(Task *task)
{
    Object *object = task->object;
    const Failure *failure = &task->row.failure;
    Code code = code_parse(failure->code);
    bool first = !json_get(task->vars, "recopies") && task->settings->max_attempts > 1;
    bool verified = object->proof.published && object->proof.checksum;

    if (text_any(failure->message, text_mentions,
                 TEXT_LIST("EXCEED_CHAR_VARCHAR_LIMIT", "EXCEED_LIMIT_LENGTH",
                           "Exceeds char/varchar type length")) &&
        !copy_is_relaxed(object)) {
        object_warn(object, CODE_VARCHAR_WIDENED,
                    "some values are longer than their type allows, so CHAR and VARCHAR "
                    "columns are copied as STRING");
        json_set_int(task->vars, "recopies", json_int(task->vars, "recopies", 0) - 1);
        return copy_again(task, "some values are longer than their type allows");
    }
    /* The pinned version was cleaned up while the copy waited or ran. */
    bool moved = text_any(failure->message, text_mentions,
                          TEXT_LIST("DELTA_VERSION_NOT_FOUND", "DELTA_TRUNCATED_TRANSACTION_LOG"));
    if (first && (moved || (code == CODE_SCHEMA_MISMATCH && !verified) ||
                  (code == CODE_NOT_FOUND && json_flag(task->vars, "resumed"))))
        return copy_again(task, failure->message);
    if (code == CODE_TARGET_GONE && json_flag(task->vars, "migrating")) {
        object_forget_target(task->store, object);
        json_set_int(task->vars, "recopies", -1);
        return copy_again(task, failure->message);
    }
    return FAIL;
}
