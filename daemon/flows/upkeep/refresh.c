#include "daemon/flows/upkeep/refresh.h"

#include "common/hint.h"
#include "daemon/engine/operation.h"
#include "daemon/flows/copy/copy.h"
#include "daemon/flows/flows.h"
#include "daemon/flows/function/calls.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/waivers.h"
#include "daemon/flows/sync/sync.h"
#include "daemon/flows/upkeep/level.h"
#include "daemon/flows/view/readiness.h"
#include "daemon/flows/view/view.h"
#include "daemon/looks/request.h"
#include "daemon/looks/reread.h"
#include "daemon/looks/source.h"
#include "daemon/looks/survey.h"
#include "daemon/plan/strategy.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

/* Only a person can tell that such a write has ended, and says so by asking for a refresh. */
static Verdict plan_check_settled(Task *task, Action *action)
{
    if (task->object->proof.unsettled && task->order->cutover_id)
        return task_fail(task, CODE_OUTCOME_UNKNOWN, UNSETTLED_WRITE);
    task->object->proof.unsettled = false;
    return NEXT;
}

static const Step step_check_settled = {
    .name = "check_settled",
    .effect = EFFECT_NONE,
    .plan = plan_check_settled,
};

static Verdict plan_check_kind(Task *task, Action *action)
{
    Object *object = task->object;
    bool is_view = facts_are_of_view(&object->facts);
    if (is_view != (object->kind == KIND_VIEW) || (!is_view && !facts_have_files(&object->facts))) {
        task_fail(task, CODE_MANUAL,
                  "the source is no longer the kind of object that was migrated");
        return task_advise(task, HINT_START_AGAIN);
    }
    if (is_view)
        view_assess(task->store, object);
    else if (object_is_copy(object))
        object->strategy = object_is_delta(object) ? STRATEGY_CLONE : STRATEGY_CTAS;
    return NEXT;
}

static const Step step_check_kind = {
    .name = "choose_refresh",
    .effect = EFFECT_NONE,
    .plan = plan_check_kind,
};

static const Flow *pick_update(const Task *task)
{
    static const Flow *const updates[] = {
        [TARGET_COPY] = &flow_refresh_copy,
        [TARGET_SYNCED] = &flow_refresh_sync,
        [TARGET_VIEW] = &flow_refresh_view,
    };
    return updates[target_kind(task->object)->id];
}

static const Choice update_target = {.name = "update", .pick = pick_update};

/* The cutover has looked at the target and carried the grants before its lock, and does both again
 * for its commit. */
static Verdict plan_spare_freeze(Task *task, Action *action)
{
    g_autoptr(Cutover) cutover = task_cutover(task);
    return cutover && cutover->locked_at >= 0 && source_is_level(task) ? RETURN : NEXT;
}

static const Step step_spare_freeze = {
    .name = "spare_freeze",
    .effect = EFFECT_NONE,
    .plan = plan_spare_freeze,
};

const Sequence refresh_target = {
    .name = "refresh_target",
    .lines =
        LINES({.step = &step_check_settled}, {.call = &reread_source}, {.step = &step_list_files},
              {.call = &check_source_phase}, {.step = &step_spare_freeze}, {.call = &survey_source},
              {.step = &step_find_called_functions}, {.step = &step_check_kind},
              {.choose = &update_target}),
};

const Flow flow_refresh = {
    .name = "refresh",
    .lines = LINES({.call = &take_waivers, .when = has_waivers_to_take},
                   {.call = &refresh_target, .when = target_is_hoists}),
    .finish = finish_refresh,
};

Result refresh_start(Engine *engine, const Request *request, Object *object, GError **error)
{
    Order order = {.discard_target_writes = json_flag(request->options, "discard_target_writes")};
    if (!object_is_free(engine, object, error))
        return RESULT_FAILED;
    ask_to_ignore_denials(request, object);
    return operation_start(engine, request, object, &flow_refresh,
                           first_rank(object, &order, RANK_WORK), &order, error);
}
