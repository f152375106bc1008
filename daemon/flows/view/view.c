#include "daemon/flows/view/view.h"

#include "common/hint.h"
#include "daemon/base/findings.h"
#include "daemon/dialect/sql.h"
#include "daemon/dialect/types.h"
#include "daemon/dialect/view.h"
#include "daemon/flows/function/calls.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/grants/changes.h"
#include "daemon/flows/grants/readers.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/mark.h"
#include "daemon/flows/shared/prepare.h"
#include "daemon/flows/shared/preview.h"
#include "daemon/flows/shared/withdraw.h"
#include "daemon/flows/view/readiness.h"
#include "daemon/looks/target.h"
#include "daemon/looks/view_meaning.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/waivers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/view.h"

typedef struct {
    char *query; /* its text, with the targets' names */
    bool has_star;
    cJSON *types; /* of that query's columns */
} Rewritten;

static const RecordType rewritten_type = {.name = "rewritten",
                                          .size = sizeof(Rewritten),
                                          .fields = FIELDS(FIELD(Rewritten, query, TEXT),
                                                           FIELD(Rewritten, has_star, FLAG),
                                                           FIELD(Rewritten, types, ARRAY))};

static Rewritten *rewritten_of(const Task *task)
{
    return task_record(task, &rewritten_type);
}

static Verdict plan_await(Task *task, Action *action)
{
    Object *view = task->object;
    start_called_functions(task);
    switch (view_readiness(task->store, view)) {
    case VIEW_READY:
        return NEXT;
    case VIEW_IN_CYCLE:
        return task_fail(task, CODE_VIEW_CYCLE, "it reads itself through other views");
    case VIEW_SOON:
        return PARK(0);
    case VIEW_BLOCKED:
        break;
    }
    g_autofree char *blockers = view_blockers(task->store, view);
    if (view->proof.published)
        return task_fail(task, CODE_VIEW_WAITING, "it is waiting for %s", blockers);
    object_set_state(view, STATE_WAITING);
    object_set_error(view, "await", CODE_VIEW_WAITING, "it is waiting for %s", blockers);
    return DONE;
}

const Step step_await_reads = {
    .name = "await",
    .effect = EFFECT_NONE,
    .plan = plan_await,
};

static Verdict plan_rewrite(Task *task, Action *action)
{
    Object *view = task->object;
    g_autofree char *doubt = NULL;
    bool has_star = false;
    g_autofree char *query = view_rewrite(task->store, view, false, &doubt, &has_star);
    if (doubt && view->proof.published)
        return task_fail(task, CODE_VIEW_UNSURE, "%s", doubt);
    if (doubt) {
        view->strategy = STRATEGY_MANUAL;
        object_set_state(view, STATE_MANUAL);
        object_set_error(view, "rewrite", CODE_VIEW_UNSURE, "%s", doubt);
        return DONE;
    }
    text_set(&rewritten_of(task)->query, query);
    rewritten_of(task)->has_star = has_star;
    if (view_evolves(&view->facts))
        return NEXT;
    return run_sql(action, sql_format("DESCRIBE QUERY %s", query));
}

static Verdict absorb_rewrite(Task *task, const Outcome *outcome)
{
    Rewritten *rewritten = rewritten_of(task);
    g_autofree char *query = view_fit_query(&task->object->facts, rewritten->query,
                                            rewritten->has_star, outcome->rows, rewritten->types);
    if (!query)
        return task_fail(task, CODE_SCHEMA_MISMATCH,
                         "a column that its * stood for is not in the migrated tables");
    text_set(&rewritten_of(task)->query, query);
    return NEXT;
}

static const Step step_rewrite = {
    .name = "rewrite",
    .effect = EFFECT_READ,
    .plan = plan_rewrite,
    .absorb = absorb_rewrite,
};

static bool has_other_types(const Task *task)
{
    return view_casts_types(&task->object->facts, rewritten_of(task)->types);
}

/* Only what the old view casts too. Any other difference lies in the targets, and is a mismatch. */
static Verdict plan_cast(Task *task, Action *action)
{
    Rewritten *rewritten = rewritten_of(task);
    const FreshText *fresh = fresh_text_of(task);
    const cJSON *ours = rewritten->types->child, *hives = fresh->types->child;
    while (ours && hives &&
           (text_equal(ours->valuestring, hives->valuestring) ||
            types_agree(ours->valuestring, hives->valuestring))) {
        ours = ours->next;
        hives = hives->next;
    }
    if (fresh->query && !ours && !hives)
        text_take(&rewritten->query,
                  view_cast_query(&task->object->facts, rewritten->query, rewritten->types));
    return NEXT;
}

static const Step step_cast = {
    .name = "keep_types",
    .effect = EFFECT_NONE,
    .plan = plan_cast,
};

static const Sequence keep_view_types = {
    .name = "keep_view_types",
    .lines = LINES({.step = &step_describe_fresh_text}, {.step = &step_cast}),
};

static char *create_sql(Engine *engine, const Object *view, const char *query, const char *id)
{
    g_autoptr(cJSON) properties = properties_portable(view->facts.properties);
    markers_add_origin(properties, view, engine_workspace_id(engine));
    json_set_text(properties, VIEW_ID_PROPERTY, id);
    return view_create_sql(&view->target, &view->facts, properties, query, view->proof.published);
}

static Verdict plan_create(Task *task, Action *action)
{
    Proof *proof = &task->object->proof;
    if (!proof->target_id)
        text_take(&proof->target_id, g_uuid_string_random());
    text_set(&proof->shape, NULL);
    text_set(&proof->made_from, MADE_FROM_UNKNOWN);
    text_take(&proof->sent_text, view_text_digest(rewritten_of(task)->query));
    return run_sql(action, create_sql(task->engine, task->object, rewritten_of(task)->query,
                                      proof->target_id));
}

static Verdict created(Task *task)
{
    task->object->proof.unproven |= !task->object->proof.published;
    task->object->proof.published = true;
    text_set(&task->object->proof.target_text, NULL);
    text_take(&task->object->proof.made_from, view_definition_digest(task->object));
    note_definition_made(task);
    finding_clear(task->object, CODE_VIEW_MEANING_DIFFERS);
    task_learn(task, &evidence_own_target);
    task_bind(task);
    return NEXT;
}

static Verdict absorb_create(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED) {
        if (!task->object->proof.published)
            note_new_target(task);
        return created(task);
    }
    if (task->object->proof.published || !outcome_says(outcome, TEXT_LIST("ALREADY_EXISTS")))
        return task_fail_outcome(task, outcome);
    return task_fail_unless_done(task, outcome);
}

static Verdict absorb_find_view(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome) || task->object->proof.published)
        return AGAIN;
    Verdict verdict = absorb_target_properties(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    if (view_is_own(task->object, made_facts(task)->properties))
        return created(task);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_EXISTS, "%s was made by someone else meanwhile", target);
}

static const Step probe_create = {
    .name = "find_view",
    .effect = EFFECT_READ,
    .plan = plan_target_properties,
    .absorb = absorb_find_view,
    .absorbs_failure = true,
};
static const Step step_create = {
    .name = "create_view",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_create,
    .absorb = absorb_create,
    .absorbs_failure = true,
    .probe = &probe_create,
    .needs = EVIDENCE(&evidence_readers_gain_nothing),
};
static const Step step_replace = {
    .name = "create_view",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_create,
    .absorb = absorb_create,
    .absorbs_failure = true,
    .probe = &probe_create,
    .needs =
        EVIDENCE(&evidence_readers_gain_nothing, &evidence_own_target, &evidence_unaltered_view),
};

void preview_waiting(Engine *engine, const Object *view, cJSON *preview)
{
    g_autofree char *blockers =
        view_unselected(engine_store(engine), view, json_int(preview, "request_id", -1));
    if (store_in_cycle(engine_store(engine), view))
        preview_problem(preview, CODE_VIEW_CYCLE, "it reads itself through other views");
    else if (blockers)
        preview_problem(preview, CODE_VIEW_WAITING, "it would wait for %s", blockers);
}

void preview_view(Engine *engine, const Object *view, cJSON *preview)
{
    g_autofree char *query = view_rewrite(engine_store(engine), view, true, NULL, NULL);
    preview_waiting(engine, view, preview);
    preview_sql(preview, create_sql(engine, view, query, "ID"));
}

char *view_draft(Store *store, const Object *view)
{
    g_autofree char *query = view_rewrite(store, view, true, NULL, NULL);
    g_autoptr(cJSON) properties = properties_portable(view->facts.properties);
    return view_create_sql(&view->target, &view->facts, properties, query, false);
}

/* The view may have been changed since the cutover's check. */
static Verdict plan_guard(Task *task, Action *action)
{
    const Object *view = task->object;
    if (!task->order->cutover_id || !finding_stands(view, CODE_VIEW_MEANING_DIFFERS))
        return NEXT;
    g_autoptr(Cutover) cutover = store_cutover(task->store, task->order->cutover_id);
    g_autofree char *waived =
        store_waiver_facts(task->store, view->id, CODE_VIEW_MEANING_DIFFERS, cutover->request_id);
    return waived ? NEXT
                  : task_fail(task, CODE_VIEW_MEANING_DIFFERS, "%s", view_meaning_difference(task));
}

static const Step step_guard_cutover = {
    .name = "guard_meaning",
    .effect = EFFECT_NONE,
    .plan = plan_guard,
};

static Verdict advise_and_withdraw(Task *task)
{
    if (task_failure_code(task) == CODE_SCHEMA_MISMATCH)
        task_advise(task, "Bring the tables that it reads up to date, then run " HINT_RETRY
                          ". Or create the view by hand, and record it with `hoistctl adopt "
                          "DB.TABLE CATALOG.SCHEMA.TABLE`.");
    return withdraw_if_unproven(task);
}

const Flow flow_view = {
    .name = "view",
    .lines = LINES({.step = &step_await_reads}, {.call = &prepare_target},
                   {.step = &step_check_target_is_free}, {.step = &step_rewrite},
                   {.call = &keep_view_types, .when = has_other_types}, {.step = &step_create},
                   {.call = &review_view}, {.call = &check_view_meaning},
                   {.step = &step_view_verified}, {.call = &carry_grants},
                   {.call = &mark_source_if_quiet}, {.step = &step_guard_cutover}),
    .rescue = advise_and_withdraw,
};

static bool is_stale(const Task *task)
{
    const Object *view = task->object;
    g_autofree char *digest = view_definition_digest(view);
    return !text_equal(digest, view->proof.shape) || object_has_mismatch(view) ||
           finding_stands(view, CODE_TARGET_WRITTEN);
}

static Verdict plan_admit(Task *task, Action *action)
{
    note_refreshed(task);
    return NEXT;
}

static const Step step_admit_view = {
    .name = "weigh_view",
    .effect = EFFECT_NONE,
    .plan = plan_admit,
};

static const Sequence replace_view = {
    .name = "replace_view",
    .lines =
        LINES({.step = &step_admit_view}, {.step = &step_rewrite},
              {.call = &keep_view_types, .when = has_other_types},
              {.call = &revoke_lapsed_grants, .when = grants_are_claimed},
              {.step = &step_note_standing_grants}, {.step = &step_replace}, {.call = &review_view},
              {.call = &check_view_meaning}, {.step = &step_view_verified}),
};

const Flow flow_refresh_view = {
    .name = "refresh_view",
    .lines = LINES({.step = &step_await_reads}, {.look = &evidence_own_target},
                   {.call = &replace_view, .when = is_stale}, {.call = &carry_grants},
                   {.call = &mark_source_if_quiet}, {.step = &step_guard_cutover}),
    .rescue = advise_and_withdraw,
};
