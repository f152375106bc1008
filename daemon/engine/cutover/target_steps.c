/* Handing a target over after the commit, and taking it back. An adopted one is left as it is. */
#include "daemon/dialect/checksum.h"
#include "daemon/dialect/history.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/cutover/own_rows.h"
#include "daemon/engine/steps/grant_rules.h"
#include "daemon/engine/steps/grants.h"

static const Step step_given;

/* The last version that holds only the source's rows; -1 if the target has no log of its own. */
static Verdict set_base(Task *task, int64_t version)
{
    int64_t id = cutover_id_of(task);
    member_record_set(task, "base_version", cJSON_CreateNumber((double)version));
    g_autoptr(cJSON) findings = store_member_findings(task->store, id, task->object->id);
    if (findings && version >= 0) {
        g_autofree char *detail = g_strdup_printf("startingVersion %" G_GINT64_FORMAT, version + 1);
        json_set_int(findings, "starting_version", version + 1);
        store_member_set_findings(task->store, id, task->object->id, findings);
        task_event(task, "committed", detail);
    }
    return task->object->proof.published ? NEXT : GOTO(&step_given);
}

static Verdict run_listing(const Task *task, Action *action)
{
    return run_sql(action, listing_sql(&task->object->target, target_plain_folder(task->object)));
}

static Verdict plan_base(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autoptr(cJSON) record = member_record(task);
    if (json_get(record, "base_version"))
        return object->proof.published ? NEXT : GOTO(&step_given);
    if (!target_has_own_rows(object))
        return set_base(task, -1);
    if (object->proof.published)
        return set_base(task, object->proof.target_version);
    if (target_plain_folder(object))
        return run_listing(task, action);
    return run_sql(action, sql_format("DESCRIBE HISTORY %T LIMIT 1", &object->target));
}

/* The writers must not stay paused for this, so it is the rollback that a failure holds back. */
static Verdict absorb_base(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED) {
        g_autofree char *target = table_name_text(&task->object->target);
        task_note(task, "%s could not be read, so a rollback will need --keep-target: %s", target,
                  outcome->message);
        member_record_set(task, "base_unknown", cJSON_CreateTrue());
    } else if (target_plain_folder(task->object)) {
        g_autofree char *listing = listing_digest(outcome->rows);
        member_record_set(task, "base_listing", cJSON_CreateString(listing));
    } else {
        return set_base(task, history_latest(outcome->rows));
    }
    return set_base(task, -1);
}

static const Step step_base = {"find_base_version", EFFECT_READ, plan_base, absorb_base, true};

static const char *self_of(const Task *task)
{
    return warehouse_user(engine_warehouse(task->engine));
}

static bool grants_self_select(const Task *task, const GrantPlan *plan)
{
    for (guint i = 0; i < plan->grants->len; i++) {
        const Grant *grant = &g_array_index(plan->grants, Grant, i);
        if (grant->level == LEVEL_TABLE && text_equal(grant->privilege, "SELECT") &&
            text_same(grant->principal, self_of(task)))
            return true;
    }
    return false;
}

/* A rollback and a purge must still reach the target once it is another's. */
static Verdict plan_keep(Task *task, Action *action)
{
    Object *object = task->object;
    g_autoptr(GrantPlan) plan = grants_plan(task->engine, object, NULL, false);
    if (!plan->owner || text_same(plan->owner, self_of(task)))
        return GOTO(&step_given);
    const char *rights = grants_self_select(task, plan) ? "MANAGE" : "MANAGE, SELECT";
    json_set_text(object->notes, "kept_rights", rights);
    member_record_set(task, "owner", cJSON_CreateString(plan->owner));
    return run_sql(action, sql_grant(rights, LEVEL_TABLE, &object->target, self_of(task)));
}

/* The writers must not stay paused for the sake of an owner. */
static Verdict absorb_give(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return NEXT;
    object_warn(task->object, CODE_NO_OWNER, "the target could not be handed over: %s",
                outcome->message);
    member_record_set(task, "owner", NULL);
    return GOTO(&step_given);
}

static Verdict absorb_keep(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        json_unset(task->object->notes, "kept_rights");
    return absorb_give(task, outcome);
}

static const Step step_keep = {"keep_rights", EFFECT_REPEATABLE, plan_keep, absorb_keep, true};

static Verdict plan_give(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autoptr(cJSON) record = member_record(task);
    return run_sql(action,
                   sql_set_owner(object->kind, &object->target, json_text(record, "owner")));
}

static const Step step_give = {"give_ownership", EFFECT_REPEATABLE, plan_give, absorb_give, true};

static Verdict plan_given(Task *task, Action *action)
{
    member_record_set(task, "handed_over", cJSON_CreateTrue());
    return DONE;
}

static const Step step_given = {"handed_over", EFFECT_NONE, plan_given};

/* Neither of these would end by trying again. */
static Verdict rescue(Task *task)
{
    Code code = code_parse(task->row.failure.code);
    bool gone = code == CODE_NOT_FOUND || code == CODE_CATALOG_MISSING;
    if (!gone && code != CODE_DENY_NOT_PORTABLE)
        return FAIL;
    g_autofree char *target = table_name_text(&task->object->target);
    task_note(task, "%s: %s", target, gone ? "it no longer exists" : task->row.failure.message);
    task_forgive(task);
    if (task->flow != &flow_hand_over)
        return DONE;
    return GOTO(gone ? &step_given : &step_keep);
}

static Result finish(Task *task, const Failure *failure)
{
    Object *object = task->object;
    if (code_parse(object->error.code) == CODE_CUTOVER_STALLED)
        object_clear_error(object);
    if (failure && code_parse(failure->code) != CODE_CANCELLED)
        object_set_error(object, failure->step, CODE_CUTOVER_STALLED, "%s", failure->message);
    return failure ? RESULT_FAILED : RESULT_OK;
}

const Flow flow_hand_over = {"cutover_hand_over",
                             STEPS(&step_base, STEPS_GRANT, &step_keep, &step_give, &step_given),
                             rescue, finish};

static Verdict plan_take(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autoptr(cJSON) record = member_record(task);
    if (!json_text(record, "owner"))
        return NEXT;
    return run_sql(action, sql_set_owner(object->kind, &object->target, self_of(task)));
}

static const Step step_take = {"take_ownership", EFFECT_REPEATABLE, plan_take};

static Verdict plan_release(Task *task, Action *action)
{
    const Object *object = task->object;
    const char *rights = json_text(object->notes, "kept_rights");
    if (!rights)
        return NEXT;
    /* A view reads with its owner's rights. */
    if (object->cutover == CUTOVER_PURGED && store_own_view_reads(task->store, object))
        rights = "MANAGE";
    return run_sql(action, sql_revoke(rights, LEVEL_TABLE, &object->target, self_of(task)));
}

/* Sent a second time after a purge, it fails for want of the right that it gave up. */
static Verdict absorb_release(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED && task->flow == &flow_reclaim_target)
        return task_fail_outcome(task, outcome);
    json_unset(task->object->notes, "kept_rights");
    return NEXT;
}

const Step step_release_rights = {"release_rights", EFFECT_REPEATABLE, plan_release, absorb_release,
                                  true};

/* The object no longer counts as committed, so the grants' steps withdraw what the commit gave. */
const Flow flow_reclaim_target = {
    "cutover_reclaim", STEPS(&step_take, &step_release_rights, STEPS_GRANT), rescue, finish};

/* ---- Whether a rollback would strand rows ---- */

static Verdict plan_source(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    if (task_option(task, "keep_target"))
        return DONE;
    return run_about_source(task, action, sql_format("SHOW TBLPROPERTIES %T", &source));
}

static Verdict absorb_source(Task *task, const Outcome *outcome)
{
    if (!outcome_is_missing(outcome))
        return NEXT;
    task_fail(task, CODE_SOURCE_MISSING, "its source has been dropped or renamed by others");
    text_set(&task->row.failure.hint, "Bring it back; or roll back with --keep-target, which "
                                      "points the jobs at it all the same.");
    return FAIL;
}

static const Step step_source = {"recall_source", EFFECT_READ, plan_source, absorb_source, true};

static Verdict strands(Task *task, const char *how)
{
    g_autofree char *target = table_name_text(&task->object->target);
    task_fail(task, CODE_TARGET_WRITTEN, "%s %s", target, how);
    text_set(&task->row.failure.hint, "Carry those rows to the source, or do without them; then "
                                      "roll back with --keep-target.");
    return FAIL;
}

#define WRITTEN "was written after the commit: "

static Verdict plan_files(Task *task, Action *action)
{
    g_autoptr(cJSON) record = member_record(task);
    if (json_flag(record, "base_unknown"))
        return strands(task, "may have been written: it could not be read at the commit");
    return json_text(record, "base_listing") ? run_listing(task, action) : NEXT;
}

static Verdict absorb_files(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return outcome_is_missing(outcome) ? DONE : task_fail_outcome(task, outcome);
    g_autoptr(cJSON) record = member_record(task);
    g_autofree char *listing = listing_digest(outcome->rows);
    return text_equal(listing, json_text(record, "base_listing"))
               ? DONE
               : strands(task, WRITTEN "its files changed");
}

static const Step step_files = {"recall_listing", EFFECT_READ, plan_files, absorb_files, true};

static int64_t base_of(const Task *task)
{
    const Object *object = task->object;
    g_autoptr(cJSON) record = member_record(task);
    bool own_copy = object->proof.published && object_is_copy(object);
    return json_int(record, "base_version", own_copy ? object->proof.target_version : -1);
}

static Verdict plan_same(Task *task, Action *action)
{
    if (base_of(task) < 0 || task_option(task, "keep_target"))
        return DONE;
    return task->object->proof.published ? step_identify.plan(task, action) : NEXT;
}

static Verdict absorb_same(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome))
        return DONE;
    Verdict verdict = step_own_copy.absorb(task, outcome);
    return code_parse(task->row.failure.code) == CODE_NOT_OWN
               ? strands(task, WRITTEN "it was replaced")
               : verdict;
}

static const Step step_same = {"recall_identify", EFFECT_READ, plan_same, absorb_same, true};

static Verdict plan_writes(Task *task, Action *action)
{
    return run_history(task, action, &task->object->target);
}

static Verdict absorb_writes(Task *task, const Outcome *outcome)
{
    if (history_falls_short(task, outcome->rows, base_of(task)))
        return AGAIN;
    g_autofree char *writes = history_writes(outcome->rows, base_of(task), INT64_MAX);
    g_autofree char *how = g_strconcat(WRITTEN, writes, NULL);
    return writes ? strands(task, how) : DONE;
}

static const Step step_writes = {"recall_history", EFFECT_READ, plan_writes, absorb_writes};

const Flow flow_check_target = {"cutover_recall_check",
                                STEPS(&step_source, &step_files, &step_same, &step_writes)};
