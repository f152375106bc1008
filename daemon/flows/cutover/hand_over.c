#include "daemon/flows/cutover/hand_over.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/access.h"
#include "daemon/dialect/sql.h"
#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/fence.h"
#include "daemon/flows/cutover/revocations.h"
#include "daemon/flows/cutover/source.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/grants/changes.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/looks/target.h"
#include "daemon/plan/grants.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/targets/adopted.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

static const char *self_of(const Task *task)
{
    return warehouse_user(engine_warehouse(task->engine));
}

Verdict note_lost_target(Task *task)
{
    Code code = task_failure_code(task);
    g_autofree char *target = table_name_text(&task->object->target);
    if (code == CODE_NOT_OWN)
        task_note(task, "%s; its grants and its owner are left as they are",
                  task->row.failure.message);
    else if (code == CODE_TARGET_GONE || code == CODE_NOT_FOUND || code == CODE_CATALOG_MISSING)
        task_note(task, "%s: it no longer exists", target);
    else
        return FAIL;
    if (task->root == &flow_hand_over && code_is_finding(code))
        object_record_failure(task->object, &task->row.failure);
    return RETURN;
}

/* ---- Where the target's own writes begin ---- */

static bool has_no_base(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return !member->based;
}

/* The writers must not stay paused for this, so it is the rollback that a failure holds back. */
static Verdict do_without_base(Task *task)
{
    if (task_failure_code(task) == CODE_CANCELLED)
        return FAIL;
    g_autoptr(Member) member = member_of(task);
    g_autofree char *target = table_name_text(&task->object->target);
    task_note(task, "%s could not be read, so a rollback will need --keep-target: %s", target,
              task->row.failure.message);
    adopted_forget_baseline(task->object);
    member->base_unknown = true;
    member_save(task, member);
    return RETURN;
}

static const Sequence find_adopted_base = {
    .name = "find_adopted_base",
    .lines = LINES({.call = &take_adopted_baseline}),
    .rescue = do_without_base,
};

static Verdict plan_note_base(Task *task, Action *action)
{
    int64_t id = task->order->cutover_id, version = task->object->proof.target_version;
    g_autoptr(Member) member = member_of(task);
    member->based = true;
    member_save(task, member);

    g_autoptr(cJSON) findings = store_member_findings(task->store, id, task->object->id);
    if (findings && version >= 0 && target_has_own_rows(task)) {
        g_autofree char *detail = g_strdup_printf("startingVersion %" G_GINT64_FORMAT, version + 1);
        json_set_int(findings, "starting_version", version + 1);
        /* The cutover's marker is that version. A target that gets none has to be written first. */
        json_set_flag(findings, "starting_version_exists",
                      member->marked && target_takes_marker(task));
        store_member_set_findings(task->store, id, task->object->id, findings);
        task_event(task, "committed", detail);
    }
    return NEXT;
}

static const Step step_note_base = {
    .name = "note_base",
    .effect = EFFECT_NONE,
    .plan = plan_note_base,
};

static const Sequence find_base = {
    .name = "find_base",
    .lines =
        LINES({.call = &find_adopted_base, .when = target_is_adopted}, {.step = &step_note_base}),
};

/* ---- The target's marker ---- */

static bool is_to_be_sealed(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return member->marked && !member->sealed && !member->marked_committed &&
           target_takes_marker(task);
}

static Verdict absorb_seal(Task *task, const Outcome *outcome)
{
    g_autoptr(Member) member = member_of(task);
    member->sealed = true;
    member_save(task, member);
    return NEXT;
}

/* A restored store finds it there, on a target that may be in use and no longer Hoist's. */
static Verdict plan_seal(Task *task, Action *action)
{
    if (phase_target_is_sealed(task))
        return absorb_seal(task, NULL);
    return run_sql(action, mark_phase_sql(task, &task->object->target, MARK_COMMITTED));
}

static const Step step_seal = {
    .name = "seal_target",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_seal,
    .absorb = absorb_seal,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_own_target),
};

static Verdict plan_unseal(Task *task, Action *action)
{
    const Object *object = task->object;
    if (!target_takes_marker(task) || !json_get(made_facts(task)->properties, PROPERTY_CUTOVER))
        return NEXT;
    return run_sql(action,
                   sql_format("ALTER %s %T UNSET TBLPROPERTIES IF EXISTS ('" PROPERTY_CUTOVER "')",
                              sql_kind(object->kind), &object->target));
}

static bool is_owner(const Task *task, const char *principal)
{
    const char *owner = made_facts(task)->owner;
    return !owner || text_equal_ignoring_case(owner, principal);
}

/* On a target that an admin has given away, the marker may have to stay. */
static Verdict absorb_unseal(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED || !is_owner(task, self_of(task)))
        return NEXT;
    return task_fail_outcome(task, outcome);
}

static const Step step_unseal = {
    .name = "unseal_target",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_unseal,
    .absorb = absorb_unseal,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_own_target),
};

/* ---- Its grants ---- */

/* The denied grants are held back, and the rest stand. */
static Verdict note_denial(Task *task)
{
    if (task_failure_code(task) != CODE_DENY_NOT_PORTABLE)
        return FAIL;
    g_autofree char *target = table_name_text(&task->object->target);
    task_note(task, "%s: %s", target, task->row.failure.message);
    object_record_failure(task->object, &task->row.failure);
    return RETURN;
}

/* What the target should have follows from whether the object counts as committed. */
static const Sequence adjust_grants = {
    .name = "adjust_grants",
    .lines = LINES({.call = &carry_grants}),
    .rescue = note_denial,
};

static bool lacks_write_grants(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return !member->marked_committed;
}

/* ---- Its owner ---- */

static void set_member_owner(Task *task, const char *owner)
{
    g_autoptr(Member) member = member_of(task);
    member->owner_unsent |= !member->owner;
    text_set(&member->owner, owner);
    member_save(task, member);
}

static Verdict leave_admins_owner(Task *task)
{
    g_autofree char *target = table_name_text(&task->object->target);
    task_note(task, "%s has been given to %s, and stays theirs", target, made_facts(task)->owner);
    return NEXT;
}

static bool grants_self_select(const Task *task, const GrantPlan *plan)
{
    for (guint i = 0; i < plan->grants->len; i++) {
        const Grant *grant = &g_array_index(plan->grants, Grant, i);
        if (grant->level == LEVEL_TABLE && text_equal(grant->privilege, "SELECT") &&
            text_equal_ignoring_case(grant->principal, self_of(task)))
            return true;
    }
    return false;
}

static bool has_new_owner(const Task *task)
{
    g_autoptr(GrantPlan) plan = grants_plan(task->engine, task->object, false);
    return plan->owner && !text_equal_ignoring_case(plan->owner, self_of(task));
}

/* A rollback and a purge must still reach the target once it is another's. */
static Verdict plan_keep(Task *task, Action *action)
{
    Object *object = task->object;
    if (!has_new_owner(task))
        return NEXT;
    g_autoptr(GrantPlan) plan = grants_plan(task->engine, object, false);
    text_set(&object->notes.kept_rights,
             grants_self_select(task, plan) ? "MANAGE" : "MANAGE, SELECT");
    set_member_owner(task, plan->owner);
    return run_sql(
        action, sql_grant(object->notes.kept_rights, LEVEL_TABLE, &object->target, self_of(task)));
}

/* The writers must not stay paused for the sake of an owner. */
static Verdict absorb_give(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return NEXT;
    object_warn(task->object, CODE_NO_OWNER, "the target could not be handed over: %s",
                outcome->message);
    set_member_owner(task, NULL);
    return NEXT;
}

static Verdict absorb_keep(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        text_set(&task->object->notes.kept_rights, NULL);
    return absorb_give(task, outcome);
}

static const Step step_keep_rights = {
    .name = "keep_rights",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_keep,
    .absorb = absorb_keep,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_own_target, &evidence_source_grants,
                      &evidence_grants_beneath),
};

bool ownership_was_given(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    return member->owner;
}

static Verdict plan_give(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autoptr(Member) member = member_of(task);
    if (!is_owner(task, self_of(task)))
        return is_owner(task, member->owner) ? NEXT : leave_admins_owner(task);
    member->owner_unsent = false;
    member_save(task, member);
    return run_sql(action, sql_set_owner(object->kind, &object->target, member->owner));
}

const Step step_give_ownership = {
    .name = "give_ownership",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_give,
    .absorb = absorb_give,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_target_owner),
};

static Verdict plan_take(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autoptr(Member) member = member_of(task);
    if (member->owner_unsent || !is_owner(task, member->owner))
        return is_owner(task, self_of(task)) ? NEXT : leave_admins_owner(task);
    member->owner_taken = true;
    member_save(task, member);
    return run_sql(action, sql_set_owner(object->kind, &object->target, self_of(task)));
}

static Verdict absorb_take(Task *task, const Outcome *outcome)
{
    text_set(&made_facts(task)->owner, self_of(task));
    return NEXT;
}

const Step step_take_ownership = {
    .name = "take_ownership",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_take,
    .absorb = absorb_take,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_own_target, &evidence_target_owner),
};

bool has_kept_rights(const Task *task)
{
    return task->object->notes.kept_rights;
}

/* Hoist goes on needing them on a target that stays another's. */
static bool kept_rights_are_spare(const Task *task)
{
    return has_kept_rights(task) && is_owner(task, self_of(task));
}

static Verdict plan_release(Task *task, Action *action)
{
    const Object *object = task->object;
    const char *rights = object->notes.kept_rights;
    /* A view reads with its owner's rights. */
    if (object->cutover == CUTOVER_PURGED && store_own_view_reads(task->store, object))
        rights = "MANAGE";
    return run_sql(action, sql_revoke(rights, LEVEL_TABLE, &object->target, self_of(task)));
}

/* Sent a second time after a purge, it fails for want of the right that it gave up. */
static Verdict absorb_release(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED && task->object->cutover != CUTOVER_PURGED)
        return task_fail_outcome(task, outcome);
    text_set(&task->object->notes.kept_rights, NULL);
    return NEXT;
}

const Step step_release_rights = {
    .name = "release_rights",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_release,
    .absorb = absorb_release,
    .absorbs_failure = true,
    .safe_because = "it only takes rights from Hoist itself",
};

/* ---- What the writers need not wait for ---- */

/* Once the hand-over has stalled, the thaw may be far off, and nothing is left for it. */
static bool thaw_is_near(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    return cutover_runs_through(task) && cutover->thawed_at < 0 && !cutover->trouble;
}

/* A target that bears the marker already tells a restored store of the commit. */
static bool source_is_marked_at_once(const Task *task)
{
    g_autoptr(Member) member = member_of(task);
    bool can_wait = member->sealed && task->object->kind == KIND_TABLE && thaw_is_near(task);
    return commit_is_unmarked(task) && !can_wait;
}

bool hand_over_can_wait(Task *task, const Object *object)
{
    const SourceGrants *grants = &object->notes.grants;
    /* With another owner beneath it, who may read it is known only at the hand-over. */
    return target_kind(object)->id == TARGET_VIEW && !grants->beneath->child &&
           (!grants->owner || text_equal_ignoring_case(grants->owner, self_of(task))) &&
           thaw_is_near(task);
}

const Flow flow_mark_commit = {
    .name = "cutover_mark_commit",
    .lines = LINES({.look = &evidence_cutover_is_current},
                   {.step = &step_mark_committed, .when = commit_is_unmarked}),
    .finish = finish_insisting,
};

/* ---- The two flows ---- */

static const Sequence open_target = {
    .name = "open_target",
    .lines = LINES({.step = &step_seal, .when = is_to_be_sealed},
                   {.call = &adjust_grants, .when = lacks_write_grants},
                   {.step = &step_mark_committed, .when = source_is_marked_at_once},
                   {.step = &step_keep_rights, .when = has_new_owner},
                   {.step = &step_give_ownership, .when = ownership_was_given}),
    .rescue = note_lost_target,
};

static Verdict plan_handed_over(Task *task, Action *action)
{
    g_autoptr(Member) member = member_of(task);
    member->handed_over = true;
    member_save(task, member);
    return NEXT;
}

static const Step step_handed_over = {
    .name = "handed_over",
    .effect = EFFECT_NONE,
    .plan = plan_handed_over,
};

const Flow flow_hand_over = {
    .name = "cutover_hand_over",
    .lines =
        LINES({.look = &evidence_cutover_is_current}, {.call = &find_base, .when = has_no_base},
              {.call = &open_target, .when = target_gets_grants},
              {.call = &read_fence_back, .when = fence_is_in_doubt},
              {.step = &step_mark_committed, .when = source_is_marked_at_once},
              {.step = &step_handed_over}),
    .finish = finish_insisting,
};

const Flow flow_reclaim_target = {
    .name = "cutover_reclaim",
    .lines = LINES(
        {.look = &evidence_own_target},
        {.step = &step_keep_revocations, .when = grants_are_claimed},
        {.step = &step_take_ownership, .when = ownership_was_given}, {.step = &step_unseal},
        {.step = &step_release_rights, .when = kept_rights_are_spare}, {.call = &adjust_grants}),
    .rescue = note_lost_target,
    .finish = finish_insisting,
};
