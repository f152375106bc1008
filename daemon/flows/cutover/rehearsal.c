#include "daemon/flows/cutover/rehearsal.h"

#include "daemon/engine/answer.h"
#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/hook.h"
#include "daemon/flows/cutover/recall.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/flows/upkeep/prove.h"
#include "daemon/plan/grants.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/objects.h"
#include "daemon/targets/phase.h"

static void answer(Store *store, int64_t request_id, const Cutover *cutover, const Failure *refusal)
{
    g_autoptr(cJSON) each = cJSON_CreateObject();
    g_autoptr(cJSON) first = cJSON_CreateObject();
    json_set_int(each, "cutover_id", cutover->id);
    json_set_text(each, "course", course_names.names[cutover->course]);
    if (refusal) {
        answer_failure(json_object_at(each, "cause"), refusal);
        answer_failure(first, refusal);
    }
    store_members_answer(store, cutover->id, request_id, !refusal, each, first);
}

/* ---- One table of a held cutover ---- */

static Verdict plan_check_denials(Task *task, Action *action)
{
    g_autoptr(GrantPlan) plan = grants_plan(task->engine, task->object, false);
    g_autofree char *message = plan->denials ? grants_denial_message(task->object, plan) : NULL;
    return message ? task_fail(task, CODE_DENY_NOT_PORTABLE, "%s", message) : NEXT;
}

static const Step step_check_denials = {
    .name = "check_denials",
    .effect = EFFECT_NONE,
    .plan = plan_check_denials,
};

const Flow flow_rehearse_commit = {
    .name = "cutover_rehearse_commit",
    .lines = LINES({.look = &evidence_cutover_is_current}, {.look = &evidence_source_grants},
                   {.step = &step_check_denials, .when = target_gets_grants},
                   {.call = &flow_prove_both}),
};

/* ---- The whole cutover ---- */

typedef struct {
    int64_t after; /* the last member that has its look */
} Round;

static const RecordType round_type = {
    .name = "rehearsal", .size = sizeof(Round), .fields = FIELDS(FIELD(Round, after, COUNT))};

/* NULL where the real command would look at nothing before it goes ahead. */
static const Flow *look_for(const char *command, const Cutover *cutover)
{
    if (text_equal(command, "commit"))
        return cutover->course == COURSE_HELD ? &flow_rehearse_commit : NULL;
    if (cutover->course == COURSE_HELD)
        return &flow_confirm_member;
    return cutover->course == COURSE_COMMITTED ? &flow_check_target : NULL;
}

/* The looks are helpers, so that they keep nothing else off their objects. */
static Verdict plan_start_looks(Task *task, Action *action)
{
    Round *round = task_record(task, &round_type);
    g_autoptr(Cutover) cutover = cutover_of(task);
    g_autoptr(Request) request = store_request(task->store, task->order->selection_of);
    const Flow *flow = request ? look_for(request->command, cutover) : NULL;
    g_autoptr(GArray) ids = store_members(task->store, cutover->id, round->after, flow ? SLICE : 0);
    for (guint i = 0; i < ids->len; i++) {
        round->after = g_array_index(ids, int64_t, i);
        g_autoptr(Object) object = store_object(task->store, round->after);
        task_add(task->engine, &(NewTask){.flow = flow,
                                          .object = object,
                                          .helper = true,
                                          .rank = (Rank)task->row.rank,
                                          .parent_id = task->row.id,
                                          .order = task->order});
    }
    return ids->len == SLICE ? AGAIN : NEXT;
}

static Verdict plan_answer(Task *task, Action *action)
{
    if (store_task_has_children(task->store, task->row.id))
        return PARK(0);
    g_autoptr(Cutover) cutover = cutover_of(task);
    Failure *refusal = &task->row.runner.child_failure;
    g_autoptr(Object) culprit =
        refusal->code ? store_object(task->store, task->row.runner.failed_child_object) : NULL;
    g_autofree char *name = culprit ? table_name_short(&culprit->source) : NULL;
    if (name)
        text_take(&refusal->message, g_strdup_printf("%s: %s", name, refusal->message));
    g_autoptr(Request) request = store_request(task->store, task->order->selection_of);
    if (request)
        advise_rerun(refusal, request->command);
    answer(task->store, task->order->selection_of, cutover, refusal->code ? refusal : NULL);
    return NEXT;
}

static const Step step_start_looks = {
    .name = "start_looks",
    .effect = EFFECT_NONE,
    .plan = plan_start_looks,
};
static const Step step_answer = {
    .name = "answer_rehearsal",
    .effect = EFFECT_NONE,
    .plan = plan_answer,
};

const Flow flow_rehearse = {
    .name = "cutover_rehearse",
    .lines = LINES({.step = &step_start_looks}, {.step = &step_answer}),
};

void rehearsal_start(Engine *engine, const Request *request, const Cutover *cutover)
{
    Store *store = engine_store(engine);
    if (!look_for(request->command, cutover)) {
        answer(store, request->id, cutover, NULL);
        return;
    }
    if (store_has_rehearsal(store, cutover->id, request->id))
        return;
    Order order = {.dry_run = true,
                   .cutover_id = cutover->id,
                   .selection_of = request->id,
                   .keep_target = json_flag(request->options, "keep_target")};
    task_add(engine, &(NewTask){.flow = &flow_rehearse, .rank = RANK_UNDO, .order = &order});
}
