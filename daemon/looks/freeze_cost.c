#include "daemon/looks/freeze_cost.h"

#include "daemon/dialect/access.h"
#include "daemon/engine/pace.h"
#include "daemon/looks/forecast.h"
#include "daemon/looks/pinned.h"
#include "daemon/plan/fence.h"

/* ---- The routine ---- */

/* What the flows send for one object between the lock and the thaw, if nobody has a right on it.
 * tests/e2e/test_freeze_estimate.py holds the counts to them. */
typedef struct {
    int statements;
    int listings; /* of all its files. A clone's target is listed while its parts run */
} Routine;

typedef struct {
    Routine idle, busy;
    int rereads; /* more statements, if a hold or a hook lets others act in between */
} Routines;

static const Routines of_view = {{5, 0}, {5, 0}, 7};
static const Routines of_view_over_others = {{10, 0}, {10, 0}, 2};
static const Routines of_shared_log = {{7, 0}, {7, 0}, 7};
static const Routines of_shared_files = {{10, 1}, {17, 1}, 4};
static const Routines of_clone = {{10, 0}, {25, 0}, 12};
static const Routines of_copy = {{10, 2}, {18, 2}, 6};
static const Routines of_clone_in_parts = {{17, 0}, {26, 1}, 9};
static const Routines of_copy_in_parts = {{14, 3}, {21, 4}, 6};
static const Routines of_shared_in_parts = {{13, 1}, {16, 3}, 4};

/* Opening the target to the writers; keeping its grants through a copy; giving it to its owner. */
enum { GRANT_STATEMENTS = 1, REGRANT_STATEMENTS = 2, OWNER_STATEMENTS = 3 };
enum { USUAL_ACCESS_STATEMENTS = 3 };

static const Routines *routines_of(const Object *object, bool by_parts)
{
    if (object->kind != KIND_TABLE)
        return object->notes.grants.beneath->child ? &of_view_over_others : &of_view;
    if (object_is_delta(object))
        return !object_is_copy(object) ? &of_shared_log : by_parts ? &of_clone_in_parts : &of_clone;
    if (object_is_copy(object))
        return by_parts ? &of_copy_in_parts : &of_copy;
    return by_parts ? &of_shared_in_parts : &of_shared_files;
}

static Routine routine_of(const Object *object, bool by_parts, bool is_busy)
{
    const Routines *routines = routines_of(object, by_parts);
    return is_busy ? routines->busy : routines->idle;
}

static int64_t access_statements(Engine *engine, const Object *object, bool is_busy)
{
    const cJSON *grants = object->notes.grants.source;
    g_autoptr(cJSON) denied = cJSON_CreateArray();
    g_autoptr(cJSON) hidden = cJSON_CreateArray();
    g_autoptr(cJSON) fence = fence_statements(&(Fence){.denied = denied, .hidden = hidden},
                                              FENCE_READS, object->kind, &object->source, grants);
    int64_t count = cJSON_GetArraySize(fence);
    const char *owner = access_owner(grants);
    bool changes_owner =
        owner && !text_equal_ignoring_case(owner, warehouse_user(engine_warehouse(engine)));
    int grant_statements = GRANT_STATEMENTS + (is_busy ? REGRANT_STATEMENTS : 0);
    return count + (count > 1 ? grant_statements : 0) + (changes_owner ? OWNER_STATEMENTS : 0);
}

int64_t freeze_statements(Engine *engine, const Object *object, bool by_parts, bool is_busy)
{
    return routine_of(object, by_parts, is_busy).statements +
           access_statements(engine, object, is_busy);
}

int64_t freeze_rereads(const Object *object, bool by_parts)
{
    return routines_of(object, by_parts)->rereads;
}

int64_t freeze_usual_statements(bool is_busy, bool has_hook)
{
    return (is_busy ? of_clone.busy : of_clone.idle).statements + USUAL_ACCESS_STATEMENTS +
           (has_hook ? of_clone.rereads : 0);
}

/* ---- The work ---- */

/* A clone takes only new files. So does a pinned table, and then only its target is read whole. */
static double time_per_byte(Engine *engine, const Object *object)
{
    Rates rates = engine_rates(engine);
    if (object_is_pinned(engine_settings(engine), object))
        return rates.comparing / 2;
    return object->strategy == STRATEGY_CTAS ? rates.per_byte : rates.comparing;
}

FreezeWork freeze_work(Engine *engine, const Object *object, bool by_parts, bool is_busy)
{
    Remainder rows = {0};
    if (is_busy && by_parts) {
        rows = forecast_remainder(engine, object);
    } else if (is_busy) {
        rows.bytes = MAX(object->size_bytes, 0);
        rows.time = rows.slot_time = (int64_t)(time_per_byte(engine, object) * (double)rows.bytes);
    }
    int64_t listing =
        routine_of(object, by_parts, is_busy).listings * MAX(object->notes.pace.listing, 0);
    return (FreezeWork){rows.bytes, rows.time + listing, rows.slot_time + listing};
}
