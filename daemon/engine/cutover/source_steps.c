/* What a cutover does to a source, and its undo. `vars.fence` holds the statements still to send,
 * and `vars.in_vain` those whose principal has been deleted. */
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/cutover/own_rows.h"
#include "daemon/engine/internal.h"
#include "daemon/engine/steps/grant_rules.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/plan/fence.h"
#include "daemon/plan/markers.h"

/* Lifting takes two rounds, since a REVOKE takes a grant along with the denial. */
enum { MAX_ROUNDS = 4 };

static Verdict plan_grants(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    return run_sql(action, sql_show_grants(LEVEL_TABLE, &source));
}

static Verdict absorb_record(Task *task, const Outcome *outcome)
{
    Object *object = task->object;
    const char *prefix = task->settings->rename_prefix;
    grants_record(task->store, object, access_parse(outcome->rows));
    json_set_flag(grants_notes(object), "frozen", true);
    member_record_set(task, "grants", json_copy(grants_source(object)));
    if (!text_empty(prefix) && object->kind == KIND_TABLE) {
        g_autofree char *name = g_strconcat(prefix, object->source.name, NULL);
        g_autofree char *lower = g_utf8_strdown(name, -1);
        member_record_set(task, "rename_to", cJSON_CreateString(lower));
    }
    return NEXT;
}

static const Step step_record = {"record_grants", EFFECT_READ, plan_grants, absorb_record};

/* ---- The fence ---- */

static const Step step_uncomment;

/* NEXT while there are statements to send, and then `reached`. */
static Verdict read_fence(Task *task, const Outcome *outcome, Fence fence, Verdict reached)
{
    TableName source = object_source(task->object);
    g_autoptr(cJSON) record = member_record(task);
    g_autoptr(cJSON) now = access_parse(outcome->rows);
    cJSON *statements =
        fence_statements(fence, task->object->kind, &source, json_get(record, "grants"), now);
    json_set(task->vars, "fence", statements);
    for (int i = cJSON_GetArraySize(statements); i-- > 0;)
        if (json_contains(json_get(task->vars, "in_vain"),
                          cJSON_GetArrayItem(statements, i)->valuestring))
            cJSON_DeleteItemFromArray(statements, i);
    if (!statements->child)
        return reached;
    int64_t rounds = json_int(task->vars, "rounds", 0) + 1;
    json_set_int(task->vars, "rounds", rounds);
    if (rounds <= MAX_ROUNDS)
        return NEXT;
    return task_fail(task, CODE_FENCE_MISMATCH, "%s succeeds, but SHOW GRANTS does not show it",
                     statements->child->valuestring);
}

static Verdict absorb_locked(Task *task, const Outcome *outcome)
{
    return read_fence(task, outcome, FENCE_WRITES, DONE);
}

static Verdict absorb_closed(Task *task, const Outcome *outcome)
{
    return read_fence(task, outcome, FENCE_READS, DONE);
}

static Verdict absorb_lifted(Task *task, const Outcome *outcome)
{
    return read_fence(task, outcome, FENCE_LIFTED, GOTO(&step_uncomment));
}

#define READ_FENCE "read_fence"
static const Step step_is_locked = {READ_FENCE, EFFECT_READ, plan_grants, absorb_locked};
static const Step step_is_closed = {READ_FENCE, EFFECT_READ, plan_grants, absorb_closed};
static const Step step_is_lifted = {READ_FENCE, EFFECT_READ, plan_grants, absorb_lifted};

static Verdict plan_fence(Task *task, Action *action)
{
    const cJSON *next = json_array_at(task->vars, "fence")->child;
    return next ? run_sql(action, g_strdup(next->valuestring))
                : GOTO(flow_step_named(task->flow, READ_FENCE));
}

static Verdict absorb_fence(Task *task, const Outcome *outcome)
{
    cJSON *statements = json_array_at(task->vars, "fence");
    if (outcome->status != OUTCOME_SUCCEEDED) {
        if (!outcome_lacks_principal(outcome))
            return task_fail_outcome(task, outcome);
        task_note(task, "%s is left out: the principal no longer exists",
                  statements->child->valuestring);
        json_append_text(json_array_at(task->vars, "in_vain"), statements->child->valuestring);
    }
    cJSON_DeleteItemFromArray(statements, 0);
    return AGAIN;
}

/* The lock itself is never left out. */
static const Step step_lock = {"fence", EFFECT_REPEATABLE, plan_fence, absorb_fence};
static const Step step_fence = {"fence", EFFECT_REPEATABLE, plan_fence, absorb_fence, true};

/* ---- The marker and the comment ---- */

static Verdict plan_note_marker(Task *task, Action *action)
{
    if (!json_get(task->object->facts.properties, PROPERTY_UPGRADED_TO))
        member_record_set(task, "marks", cJSON_CreateTrue());
    return NEXT;
}

static const Step step_note_marker = {"note_marker", EFFECT_NONE, plan_note_marker};

/* The record says what was tried. Where its undo is refused, the change may have been refused too,
 * so the failure stands only if the next step finds the change. */
static Verdict look_before_failing(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        task_fail_outcome(task, outcome);
    return NEXT;
}

static Verdict run_if_refused(Task *task, Action *action, const char *read)
{
    TableName source = object_source(task->object);
    return task->row.failure.code
               ? run_about_source(task, action, sql_format("%s %T", read, &source))
               : NEXT;
}

static Verdict plan_unmark(Task *task, Action *action)
{
    g_autoptr(cJSON) record = member_record(task);
    if (!json_flag(record, "marks"))
        return NEXT;
    TableName source = object_source(task->object);
    return run_about_source(
        task, action,
        sql_format("ALTER %s %T UNSET TBLPROPERTIES IF EXISTS ('" PROPERTY_UPGRADED_TO "')",
                   sql_kind(task->object->kind), &source));
}

static Verdict absorb_unmark(Task *task, const Outcome *outcome)
{
    return outcome->status == OUTCOME_SUCCEEDED ? step_unmark_source.absorb(task, outcome)
                                                : look_before_failing(task, outcome);
}

static const Step step_unmark = {"restore_marker", EFFECT_REPEATABLE, plan_unmark, absorb_unmark,
                                 true};

static Verdict plan_find_marker(Task *task, Action *action)
{
    return run_if_refused(task, action, "SHOW TBLPROPERTIES");
}

static Verdict absorb_find_marker(Task *task, const Outcome *outcome)
{
    g_autoptr(cJSON) properties = properties_parse(outcome->rows);
    if (json_get(properties, PROPERTY_UPGRADED_TO))
        return FAIL;
    task_forgive(task);
    return step_unmark_source.absorb(task, outcome);
}

static const Step step_find_marker = {"find_marker", EFFECT_READ, plan_find_marker,
                                      absorb_find_marker};

static Verdict run_comment(Task *task, Action *action, const char *comment)
{
    TableName source = object_source(task->object);
    return run_about_source(task, action,
                            comment ? sql_format("COMMENT ON TABLE %T IS %L", &source, comment)
                                    : sql_format("COMMENT ON TABLE %T IS NULL", &source));
}

/* A synced Delta table shares its log, so a comment would show on the target too. */
static Verdict plan_comment(Task *task, Action *action)
{
    const Object *object = task->object;
    const char *earlier = object->facts.comment;
    if (object->kind == KIND_VIEW || (object_is_delta(object) && !target_has_own_rows(object)))
        return NEXT;
    member_record_set(task, "comment", earlier ? cJSON_CreateString(earlier) : NULL);
    g_autofree char *target = table_name_text(&object->target);
    g_autofree char *comment =
        g_strconcat("Deprecated: use ", target, ".", earlier ? " " : "", earlier, NULL);
    return run_comment(task, action, comment);
}

static const Step step_comment = {"comment_source", EFFECT_REPEATABLE, plan_comment};

static Verdict plan_uncomment(Task *task, Action *action)
{
    g_autoptr(cJSON) record = member_record(task);
    if (!json_get(record, "comment"))
        return NEXT;
    text_set(&task->object->facts.comment, json_text(record, "comment"));
    return run_comment(task, action, json_text(record, "comment"));
}

static const Step step_uncomment = {"restore_comment", EFFECT_REPEATABLE, plan_uncomment,
                                    look_before_failing, true};

static Verdict plan_find_comment(Task *task, Action *action)
{
    return run_if_refused(task, action, "DESCRIBE TABLE EXTENDED");
}

static Verdict absorb_find_comment(Task *task, const Outcome *outcome)
{
    g_auto(Facts) now = {0};
    record_init(facts_fields, &now);
    describe_parse(outcome->rows, &now);
    if (!text_equal(now.comment ?: "", task->object->facts.comment ?: ""))
        return FAIL;
    task_forgive(task);
    return NEXT;
}

static const Step step_find_comment = {"find_comment", EFFECT_READ, plan_find_comment,
                                       absorb_find_comment};

/* ---- The name ---- */

static Verdict run_rename(Task *task, Action *action, const char *name)
{
    TableName from = object_source(task->object), to = from;
    to.name = (char *)name;
    return run_about_source(task, action, sql_format("ALTER TABLE %T RENAME TO %T", &from, &to));
}

static Verdict plan_find_name(Task *task, Action *action)
{
    g_autoptr(cJSON) record = member_record(task);
    if (!json_flag(record, "renames"))
        return NEXT;
    TableName renamed = task->object->source;
    renamed.name = (char *)json_text(record, "rename_to");
    return run_about_source(task, action, sql_format("SHOW TBLPROPERTIES %T", &renamed));
}

/* The source is marked before it is renamed, which tells it from another table of that name. */
static Verdict absorb_find_name(Task *task, const Outcome *outcome)
{
    Object *object = task->object;
    if (outcome->status != OUTCOME_SUCCEEDED && !outcome_is_missing(outcome))
        return task_fail_outcome(task, outcome);
    g_autoptr(cJSON) record = member_record(task);
    g_autoptr(cJSON) properties = outcome->rows ? properties_parse(outcome->rows) : NULL;
    g_autofree char *target = table_name_text(&object->target);
    const char *marker = json_text(properties, PROPERTY_UPGRADED_TO);
    bool there = text_same(marker, target) || value_is_masked(marker) ||
                 (properties && object->proof.renamed);
    text_set(&object->proof.renamed, there ? json_text(record, "rename_to") : NULL);
    return task->row.doubt ? AGAIN : NEXT;
}

static const Step step_find_name = {"find_name", EFFECT_READ, plan_find_name, absorb_find_name,
                                    true};

static Verdict plan_rename(Task *task, Action *action)
{
    g_autoptr(cJSON) record = member_record(task);
    if (!json_text(record, "rename_to") || task->object->proof.renamed)
        return NEXT;
    member_record_set(task, "renames", cJSON_CreateTrue());
    return run_rename(task, action, json_text(record, "rename_to"));
}

static Verdict absorb_rename(Task *task, const Outcome *outcome)
{
    g_autoptr(cJSON) record = member_record(task);
    text_set(&task->object->proof.renamed, json_text(record, "rename_to"));
    return NEXT;
}

static const Step step_rename = {"rename_source", EFFECT_REPEATABLE, plan_rename, absorb_rename,
                                 .probe = &step_find_name};

static Verdict plan_unrename(Task *task, Action *action)
{
    return task->object->proof.renamed ? run_rename(task, action, task->object->source.name) : NEXT;
}

static Verdict absorb_unrename(Task *task, const Outcome *outcome)
{
    text_set(&task->object->proof.renamed, NULL);
    return NEXT;
}

static const Step step_unrename = {"restore_name", EFFECT_REPEATABLE, plan_unrename,
                                   absorb_unrename, .probe = &step_find_name};

static Verdict rescue_restore(Task *task)
{
    if (code_parse(task->row.failure.code) != CODE_NOT_FOUND)
        return FAIL;
    g_autofree char *name = table_name_short(&task->object->source);
    task_note(task, "%s has been dropped or renamed by others, so it is not restored", name);
    return DONE;
}

static Result finish_restore(Task *task, const Failure *failure)
{
    Object *object = task->object;
    if (code_parse(object->error.code) == CODE_CUTOVER_STALLED)
        object_clear_error(object);
    if (failure) {
        object_set_error(object, failure->step, CODE_CUTOVER_STALLED, "%s", failure->message);
        return RESULT_FAILED;
    }
    json_unset(grants_notes(object), "frozen");
    return RESULT_OK;
}

const Flow flow_record_table = {"cutover_record", STEPS(&step_record)};
const Flow flow_lock_table = {"cutover_lock", STEPS(&step_is_locked, &step_lock)};

/* The fence comes last, since a rename may lose it. */
const Flow flow_deprecate_table = {"cutover_deprecate",
                                   STEPS(&step_note_marker, &step_mark_source, &step_comment,
                                         &step_rename, &step_is_closed, &step_fence)};

const Flow flow_restore_table = {
    "cutover_restore",
    STEPS(&step_find_name, &step_unrename, &step_is_lifted, &step_fence, &step_uncomment,
          &step_find_comment, &step_unmark, &step_find_marker),
    .rescue = rescue_restore,
    .finish = finish_restore,
};
