/* Looking for late writes to the sources that are cut over and not purged. One task lives for as
 * long as there are any; the time of its last round is kept in the store, to outlast restarts. */
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/cutover/own_rows.h"
#include "daemon/engine/internal.h"
#include "daemon/store/objects.h"

static void start_interval(Store *store)
{
    g_autofree char *now = g_strdup_printf("%" G_GINT64_FORMAT, clock_wall());
    store_set_meta(store, "watched_at", now);
}

static bool has_sources(Store *store)
{
    g_autoptr(GArray) ids = store_cut_over_objects(store, 0, 1);
    return ids->len > 0;
}

static void look_at(Task *task, int64_t id)
{
    g_autoptr(Object) object = store_object(task->store, id);
    if (!object || !(source_needs_proof(object) || adopted_is_unseen(object)) ||
        store_task_of(task->store, id) >= 0)
        return;
    g_autoptr(cJSON) vars = cJSON_CreateObject();
    json_set_flag(vars, "watch", true);
    task_add(task->engine,
             &(NewTask){.flow = &flow_prove, .object = object, .rank = RANK_WORK, .vars = vars});
}

static Verdict plan_watch(Task *task, Action *action)
{
    if (!has_sources(task->store))
        return DONE;
    g_autofree char *last = store_meta(task->store, "watched_at");
    int64_t since = clock_wall() - text_to_int(last, 0), interval = task->settings->watch_interval;
    if (since >= 0 && since < interval)
        return PARK(interval - since);
    g_autoptr(GArray) ids =
        store_cut_over_objects(task->store, json_int(task->vars, "after", 0), SLICE);
    for (guint i = 0; i < ids->len; i++)
        look_at(task, g_array_index(ids, int64_t, i));
    if (ids->len == SLICE) {
        json_set_int(task->vars, "after", g_array_index(ids, int64_t, SLICE - 1));
        return SLEEP(1);
    }
    json_unset(task->vars, "after");
    start_interval(task->store);
    return PARK(MAX(interval, 1));
}

static const Step step_watch = {"watch", EFFECT_NONE, plan_watch};

const Flow flow_watch = {"watch", STEPS(&step_watch), .on_start = watch_start};

void watch_start(Engine *engine)
{
    int64_t id = store_task_in_flow(engine->store, flow_watch.name);
    if (id >= 0) {
        store_task_wake(engine->store, id); /* the interval may have changed */
        engine_poke(engine);
    } else if (has_sources(engine->store)) {
        start_interval(engine->store);
        task_add(engine, &(NewTask){.flow = &flow_watch, .rank = RANK_LOOK});
    }
}

bool object_clear_way(Engine *engine, const Object *object)
{
    int64_t id = store_task_of(engine->store, object->id);
    g_autoptr(Task) task = id < 0 ? NULL : task_load(engine, id);
    if (task && json_flag(task->vars, "watch") && !task->row.cancelled)
        task_cancel(engine, id);
    return !task;
}
