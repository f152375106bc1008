#include "daemon/flows/cutover/source.h"

#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/fence.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/flows/shared/mark.h"
#include "daemon/looks/source.h"
#include "daemon/plan/fence.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"
#include "daemon/targets/view.h"

static bool is_table(const Task *task)
{
    return task->object->kind == KIND_TABLE;
}

/* ---- The record ---- */

static Verdict plan_record(Task *task, Action *action)
{
    const Object *object = task->object;
    const char *prefix = task->settings->rename_prefix;
    g_autoptr(Member) member = member_of(task);
    member->recorded = true;
    cJSON_Delete(member->grants);
    member->grants = json_copy(grants_source(object));
    text_set(&member->created, facts_created(&object->facts));
    text_set(&member->delta_id, object->facts.delta_id);
    if (object->kind == KIND_VIEW)
        text_take(&member->definition, view_definition_digest(object));
    if (!text_empty(prefix) && is_table(task)) {
        g_autofree char *name = g_strconcat(prefix, object->source.name, NULL);
        text_take(&member->rename_to, g_utf8_strdown(name, -1));
    }
    member_save(task, member);
    return NEXT;
}

static const Step step_record = {
    .name = "record_grants",
    .effect = EFFECT_NONE,
    .plan = plan_record,
};

/* The record serves only the undo script. The fence reads the grants for itself. */
static bool check_is_too_old(const Task *task)
{
    return source_grants_are_old(task) || !cutover_runs_through(task);
}

const Flow flow_record_table = {
    .name = "cutover_record",
    .lines =
        LINES({.look = &evidence_cutover_is_current},
              {.look = &evidence_source_grants, .when = check_is_too_old}, {.step = &step_record}),
};

/* ---- The cutover's marker ---- */

char *mark_phase_sql(const Task *task, const TableName *name, MarkPhase phase)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    g_autofree char *mark = cutover_mark_text(phase, cutover->token, task->object);
    g_autoptr(cJSON) properties = cJSON_CreateObject();
    json_set_text(properties, PROPERTY_CUTOVER, mark);
    return set_properties_sql(task->object, name, properties);
}

static Verdict run_mark(Task *task, Action *action, MarkPhase phase)
{
    TableName source = object_source(task->object);
    return run_about_source(task, action, mark_phase_sql(task, &source, phase));
}

static bool lock_is_unmarked(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return !member->marked;
}

static Verdict plan_mark_locked(Task *task, Action *action)
{
    return run_mark(task, action, MARK_LOCKED);
}

static Verdict absorb_mark_locked(Task *task, const Outcome *outcome)
{
    g_autoptr(Member) member = member_of(task);
    member->marked = true;
    member_save(task, member);
    return NEXT;
}

static const Step step_mark_locked = {
    .name = "mark_locked",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_mark_locked,
    .absorb = absorb_mark_locked,
    .needs = EVIDENCE(&evidence_cutover_is_current),
};

bool commit_is_unmarked(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return member->marked && !member->marked_committed;
}

static Verdict plan_mark_committed(Task *task, Action *action)
{
    return run_mark(task, action, MARK_COMMITTED);
}

/* The writers must not stay paused for a source that others have dropped or replaced. */
static Verdict absorb_mark_committed(Task *task, const Outcome *outcome)
{
    bool is_other_kind =
        outcome->status == OUTCOME_FAILED &&
        outcome_says(outcome, TEXT_LIST("EXPECT_TABLE_NOT_VIEW", "EXPECT_VIEW_NOT_TABLE"));
    if (outcome->status != OUTCOME_SUCCEEDED && !outcome_is_missing(outcome) && !is_other_kind)
        return task_fail_outcome(task, outcome);
    g_autofree char *name = table_name_short(&task->object->source);
    if (is_other_kind)
        task_note(task, "%s is now another object, and is left open", name);
    g_autoptr(Member) member = member_of(task);
    member->marked_committed = true;
    member_save(task, member);
    return NEXT;
}

const Step step_mark_committed = {
    .name = "mark_committed",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_mark_committed,
    .absorb = absorb_mark_committed,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current),
};

/* The marker follows the lock, since setting a property fails a Delta table's writers. */
const Flow flow_lock_table = {
    .name = "cutover_lock",
    .lines = LINES({.call = &stop_writes, .when = is_table}, {.step = &step_mark_locked}),
};

/* ---- The name ---- */

static Verdict run_rename(Task *task, Action *action, const char *name)
{
    g_autoptr(Member) member = member_of(task);
    member->renames = true;
    fence_before_rename(&(Fence){.denied = member->denied, .hidden = member->hidden},
                        grants_source(task->object));
    member_save(task, member);

    TableName from = object_source(task->object), to = from;
    to.name = (char *)name;
    return run_about_source(task, action, sql_format("ALTER TABLE %T RENAME TO %T", &from, &to));
}

static Verdict renamed(Task *task, const char *name)
{
    text_set(&task->object->proof.renamed, name);
    task_forget(task, &evidence_source_grants);
    return NEXT;
}

static bool may_be_renamed(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return member->renames;
}

static Verdict plan_find_name(Task *task, Action *action)
{
    g_autoptr(Member) member = member_of(task);
    TableName name = task->object->source;
    name.name = member->rename_to;
    return run_about_source(task, action, sql_format("SHOW TBLPROPERTIES %T", &name));
}

/* The source is marked before it is renamed, which tells it from another table of that name. */
static Verdict absorb_find_name(Task *task, const Outcome *outcome)
{
    Object *object = task->object;
    if (outcome->status != OUTCOME_SUCCEEDED && !outcome_is_missing(outcome))
        return task_fail_outcome(task, outcome);
    g_autoptr(Member) member = member_of(task);
    g_autoptr(cJSON) properties = outcome->rows ? properties_parse(outcome->rows) : NULL;
    g_autofree char *target = table_name_text(&object->target);
    const char *marker = json_text(properties, PROPERTY_UPGRADED_TO);
    bool there = text_equal_ignoring_case(marker, target) || value_is_masked(marker) ||
                 (properties && object->proof.renamed);
    renamed(task, there ? member->rename_to : NULL);
    return task->row.doubt ? AGAIN : NEXT;
}

static const Step step_find_name = {
    .name = "find_name",
    .effect = EFFECT_READ,
    .plan = plan_find_name,
    .absorb = absorb_find_name,
    .absorbs_failure = true,
};

static bool is_to_be_renamed(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return member->rename_to && !task->object->proof.renamed;
}

static Verdict plan_rename(Task *task, Action *action)
{
    g_autoptr(Member) member = member_of(task);
    return run_rename(task, action, member->rename_to);
}

static Verdict absorb_rename(Task *task, const Outcome *outcome)
{
    g_autoptr(Member) member = member_of(task);
    return renamed(task, member->rename_to);
}

static const Step step_rename = {
    .name = "rename_source",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_rename,
    .absorb = absorb_rename,
    .probe = &step_find_name,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_source_grants),
};

static bool is_renamed(const Task *task)
{
    return task->object->proof.renamed;
}

static Verdict plan_restore_name(Task *task, Action *action)
{
    return run_rename(task, action, task->object->source.name);
}

static Verdict absorb_restore_name(Task *task, const Outcome *outcome)
{
    return renamed(task, NULL);
}

static const Step step_restore_name = {
    .name = "restore_name",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_restore_name,
    .absorb = absorb_restore_name,
    .probe = &step_find_name,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_source_grants),
};

/* ---- The comment, and UCX's marker ---- */

static Verdict plan_note_marker(Task *task, Action *action)
{
    g_autoptr(Member) member = member_of(task);
    member->marks |= !source_has_marker(task);
    member_save(task, member);
    return NEXT;
}

static const Step step_note_marker = {
    .name = "note_marker",
    .effect = EFFECT_NONE,
    .plan = plan_note_marker,
};

static Verdict run_comment(Task *task, Action *action, const char *comment)
{
    TableName source = object_source(task->object);
    return run_about_source(task, action,
                            comment ? sql_format("COMMENT ON TABLE %T IS %L", &source, comment)
                                    : sql_format("COMMENT ON TABLE %T IS NULL", &source));
}

/* A synced Delta table shares its log, so a comment would show on the target too. */
static bool takes_comment(const Task *task)
{
    return is_table(task) && (target_has_own_rows(task) || !source_is_delta(task));
}

static Verdict plan_comment(Task *task, Action *action)
{
    g_autoptr(Member) member = member_of(task);
    if (!member->commented)
        text_set(&member->comment, task->object->facts.comment);
    member->commented = true;
    member_save(task, member);
    g_autofree char *comment = deprecation_comment(task->object);
    return run_comment(task, action, comment);
}

static const Step step_comment = {
    .name = "comment_source",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_comment,
    .needs = EVIDENCE(&evidence_cutover_is_current),
};

static Verdict plan_restore_comment(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autoptr(Member) member = member_of(task);
    g_autofree char *name = table_name_short(&object->source);
    if (member->commented && comment_is_as_deprecated(object, member->comment))
        return run_comment(task, action, member->comment);
    if (member->commented && !text_equal(object->facts.comment, member->comment))
        task_note(task,
                  "the comment on %s has been changed since the cutover, and is left as it is",
                  name);
    return NEXT;
}

static Verdict absorb_restore_comment(Task *task, const Outcome *outcome)
{
    g_autoptr(Member) member = member_of(task);
    text_set(&task->object->facts.comment, member->comment);
    return NEXT;
}

static const Step step_restore_comment = {
    .name = "restore_comment",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_restore_comment,
    .absorb = absorb_restore_comment,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_source_definition),
};

static Verdict plan_restore_markers(Task *task, Action *action)
{
    const Object *object = task->object;
    TableName source = object_source(object);
    g_autoptr(Member) member = member_of(task);
    g_autoptr(GString) keys = g_string_new(NULL);
    if (member->marks && source_has_marker(task))
        text_join(keys, ", ", "'" PROPERTY_UPGRADED_TO "'");
    if (cutover_mark_read(object->facts.properties, object).phase != MARK_NONE)
        text_join(keys, ", ", "'" PROPERTY_CUTOVER "'");
    if (member->marks)
        task->object->proof.source_marked = false;
    if (!keys->len)
        return NEXT;
    return run_about_source(task, action,
                            sql_format("ALTER %s %T UNSET TBLPROPERTIES IF EXISTS (%s)",
                                       sql_kind(object->kind), &source, keys->str));
}

static Verdict absorb_restore_markers(Task *task, const Outcome *outcome)
{
    g_autoptr(Member) member = member_of(task);
    if (member->marks)
        json_unset(task->object->facts.properties, PROPERTY_UPGRADED_TO);
    json_unset(task->object->facts.properties, PROPERTY_CUTOVER);
    return NEXT;
}

static const Step step_restore_markers = {
    .name = "restore_marker",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_restore_markers,
    .absorb = absorb_restore_markers,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_source_definition),
};

/* ---- Deprecating it, and restoring it ---- */

/* The comment and the marker that are replaced are those that an undo puts back. And a view has no
 * lock, by which an undo could tell that the grants were taken from another. However short a hold
 * or a hook was, an admin may have used it. */
static bool facts_are_old(const Task *task)
{
    int64_t age = warehouse_now(engine_warehouse(task->engine)) - task->object->facts.read_at;
    bool matters = takes_comment(task) || !source_has_marker(task) || !is_table(task);
    return !cutover_runs_through(task) || (matters && age > task->settings->max_check_age);
}

/* The undo would not give another object its grants back. */
static Verdict plan_recognise(Task *task, Action *action)
{
    g_autoptr(Member) member = member_of(task);
    return source_is_another(task, member)
               ? task_fail(task, CODE_SOURCE_WRITTEN, "another object has taken the source's name")
               : NEXT;
}

static const Step step_recognise = {
    .name = "recognise_source",
    .effect = EFFECT_NONE,
    .plan = plan_recognise,
};

/* What an admin has taken away since the copy, as during a hold, is taken from the target too. */
static bool target_has_old_grants(const Task *task)
{
    return target_gets_grants(task) && source_grants_have_changed(task);
}

/* The fence comes last, since a rename may lose it. */
const Flow flow_deprecate_table = {
    .name = "cutover_deprecate",
    .lines = LINES(
        {.step = &step_find_name, .when = may_be_renamed},
        {.look = &evidence_source_definition, .when = facts_are_old}, {.step = &step_recognise},
        {.step = &step_mark_locked, .when = lock_is_unmarked}, {.look = &evidence_source_grants},
        {.call = &carry_grants, .when = target_has_old_grants}, {.step = &step_note_marker},
        {.step = &step_mark_source}, {.step = &step_comment, .when = takes_comment},
        {.step = &step_rename, .as_long_as = is_to_be_renamed}, {.call = &stop_reads}),
};

static Verdict note_lost_source(Task *task)
{
    Code code = task_failure_code(task);
    g_autofree char *name = table_name_short(&task->object->source);
    if (code == CODE_SOURCE_BROKEN)
        task_note(task, "%s cannot be read, so its comment and properties are not restored", name);
    else if (code == CODE_NOT_FOUND || code == CODE_SOURCE_MISSING)
        task_note(task, "%s has been dropped or renamed by others, so it is not restored", name);
    else
        return FAIL;
    return RETURN;
}

static Result finish_restoring(Task *task, const Failure *failure)
{
    if (!failure)
        object_unwarn(task->object, CODE_FENCE_MISMATCH);
    return finish_insisting(task, failure);
}

/* The cutover's marker goes last: as long as it stands, the source is Hoist's to restore. */
const Flow flow_restore_table = {
    .name = "cutover_restore",
    .lines = LINES({.step = &step_find_name, .when = may_be_renamed},
                   {.call = &read_source_if_there}, {.look = &evidence_cutover_is_current},
                   {.step = &step_restore_name, .as_long_as = is_renamed}, {.call = &lift_fence},
                   {.step = &step_restore_comment}, {.step = &step_restore_markers}),
    .rescue = note_lost_source,
    .finish = finish_restoring,
};
