#include "daemon/flows/cutover/adopted_access.h"

#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/looks/target_access.h"
#include "daemon/plan/lockout.h"
#include "daemon/targets/kind.h"

bool cutover_grants_on(Store *store, int64_t cutover_id, const Object *object)
{
    if (object->proof.published)
        return true;
    g_autoptr(Member) member = store_member(store, cutover_id, object->id);
    return member->carries_grants;
}

bool target_gets_grants(const Task *task)
{
    return cutover_grants_on(task->store, task->order->cutover_id, task->object);
}

/* ---- The check ---- */

/* An object that the cutover has yet to migrate may turn out to have a target to adopt. */
static Verdict plan_scope(Task *task, Action *action)
{
    if (target_is_adopted(task))
        return NEXT;
    if (!task->object->proof.published)
        json_set_flag(task->row.answer, "access_unchecked", true);
    return RETURN;
}

static const Step step_scope = {.name = "access_scope", .effect = EFFECT_NONE, .plan = plan_scope};

static Verdict plan_needs(Task *task, Action *action)
{
    cJSON_Delete(target_access(task)->needs);
    target_access(task)->needs = grants_needs(task->engine, task->object);
    return NEXT;
}

static const Step step_needs = {.name = "list_needs", .effect = EFFECT_NONE, .plan = plan_needs};

/* What carrying would have granted by the commit. NULL if it would fail. */
static cJSON *grants_to_carry(const Task *task)
{
    Object committed = *task->object;
    committed.cutover = CUTOVER_COMMITTED;
    g_autoptr(GrantPlan) plan = grants_plan(task->engine, &committed, false);
    return plan->denials || target_access(task)->unread ? NULL : lockout_rows_of(plan);
}

static void announce(Task *task, const cJSON *grants)
{
    cJSON *announced = json_array_at(task->row.answer, "carried_grants");
    for (const cJSON *row = grants->child; row; row = row->next) {
        g_autofree char *on = level_text(access_level(row), &task->object->target);
        cJSON *entry = json_append_object(announced);
        json_set_text(entry, "principal", json_text(row, "principal"));
        json_set_text(entry, "privilege", json_text(row, "action"));
        json_set_text(entry, "on", on);
    }
}

/* Where --carry-grants would not be enough. */
static const char *other_hint(const TargetAccess *access, const cJSON *grants)
{
    if (access->unread)
        return "Give Hoist MANAGE on the target, its schema and its catalog. If their grants are "
               "in order, add --accept LOCKED_OUT.";
    if (!grants)
        return "The source has a DENY, so Hoist cannot carry its grants. Grant on the target "
               "yourself, or add --accept LOCKED_OUT.";
    return "--carry-grants cannot give all of that. Grant on the target yourself, or map a "
           "workspace's group under [principals] and run `hoistctl reload`. Or add --accept "
           "LOCKED_OUT.";
}

static void refuse(Task *task, const cJSON *needs, const char *hint)
{
    const char *unread = target_access(task)->unread;
    g_autofree char *target = table_name_text(&task->object->target);
    g_autofree char *who = lockout_text(needs);
    if (unread)
        refusal_advise(task, task->row.answer, CODE_LOCKED_OUT, hint,
                       "the grants of the adopted %s cannot be read, and may lack those of %s: %s",
                       target, who, unread);
    else
        refusal_advise(task, task->row.answer, CODE_LOCKED_OUT, hint,
                       "the adopted %s lacks grants for users of the source: %s", target, who);
}

static Verdict plan_judge(Task *task, Action *action)
{
    const TargetAccess *access = target_access(task);
    if (!access->needs->child)
        return NEXT;
    g_autoptr(Cutover) cutover = cutover_of(task);
    g_autoptr(cJSON) grants = grants_to_carry(task);
    g_autoptr(cJSON) left = json_copy(access->needs);
    if (grants)
        lockout_strike(left, grants, access->groups);
    bool carries = cutover->options.carry_grants && grants;
    if (carries)
        announce(task, grants);
    if (left->child)
        refuse(task, carries ? left : access->needs, other_hint(access, grants));
    else if (!carries)
        refuse(task, access->needs, NULL);
    return NEXT;
}

static const Step step_judge = {.name = "judge_access", .effect = EFFECT_NONE, .plan = plan_judge};

/* A view that was made by hand may read what Hoist cannot. The last reading then stands. */
static Verdict do_without_beneath(Task *task)
{
    return task_failure_code(task) == CODE_CANCELLED ? FAIL : RETURN;
}

static const Sequence try_beneath = {
    .name = "try_grants_beneath",
    .lines = LINES({.look = &evidence_grants_beneath}),
    .rescue = do_without_beneath,
};

const Sequence check_adopted_access = {
    .name = "check_adopted_access",
    .lines = LINES({.step = &step_scope}, {.call = &try_beneath}, {.step = &step_needs},
                   {.call = &find_unserved_needs}, {.step = &step_judge}),
    .rescue = pass_if_target_gone, /* the proof reports a target that is gone */
};

/* ---- Opening the target ---- */

static cJSON *findings_of(const Task *task)
{
    return store_member_findings(task->store, task->order->cutover_id, task->object->id);
}

static bool is_unchecked(const Task *task)
{
    g_autoptr(cJSON) findings = findings_of(task);
    return json_flag(findings, "access_unchecked");
}

static Verdict plan_keep_findings(Task *task, Action *action)
{
    const cJSON *answer = task->row.answer, *item;
    const cJSON *problem = cJSON_GetArrayItem(json_get(answer, "problems"), 0);
    if (problem) {
        task_fail(task, CODE_LOCKED_OUT, "%s", json_text(problem, "message"));
        return task_advise(task, json_text(problem, "hint"));
    }
    g_autoptr(cJSON) findings = findings_of(task);
    json_unset(findings, "access_unchecked");
    for (const char *const *key = TEXT_LIST("accepted", "carried_grants"); *key; key++)
        cJSON_ArrayForEach (item, json_get(answer, *key))
            cJSON_AddItemToArray(json_array_at(findings, *key), json_copy(item));
    store_member_set_findings(task->store, task->order->cutover_id, task->object->id, findings);
    return NEXT;
}

static const Step step_keep_findings = {
    .name = "keep_access_findings", .effect = EFFECT_NONE, .plan = plan_keep_findings};

static const Sequence check_late = {
    .name = "check_newly_adopted",
    .lines = LINES({.look = &evidence_source_grants}, {.call = &check_adopted_access},
                   {.step = &step_keep_findings}),
};

/* From here on, an undo has grants to take back. */
static Verdict plan_begin(Task *task, Action *action)
{
    g_autoptr(cJSON) findings = findings_of(task);
    if (!json_get(findings, "carried_grants"))
        return DONE;
    g_autoptr(Cutover) cutover = cutover_of(task);
    g_autoptr(Member) member = member_of(task);
    member->carries_grants = true;
    member_save(task, member);
    g_autofree char *detail = g_strdup_printf("--carry-grants, given by %s", cutover->user);
    task_event(task, "begun", detail);
    return NEXT;
}

static const Step step_begin = {
    .name = "begin_carrying", .effect = EFFECT_NONE, .plan = plan_begin};

const Flow flow_open_adopted = {
    .name = "cutover_open_adopted",
    .lines = LINES({.call = &check_late, .when = is_unchecked}, {.step = &step_begin},
                   {.call = &carry_grants}),
};

const Flow *choose_adopted_opening(Task *task, const Cutover *cutover, Object *object)
{
    if (target_kind(object)->is_hoists || cutover_grants_on(task->store, cutover->id, object))
        return NULL;
    g_autoptr(cJSON) findings = store_member_findings(task->store, cutover->id, object->id);
    return json_get(findings, "carried_grants") || json_flag(findings, "access_unchecked")
               ? &flow_open_adopted
               : NULL;
}
