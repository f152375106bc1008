#include "daemon/warehouse/blocking.h"

#include <inttypes.h>

#include "daemon/warehouse/internal.h"

enum { TRIES = 3 };

Warehouse *warehouse_open(const Settings *settings, GError **error)
{
    struct event_base *base = event_base_new();
    Warehouse *warehouse = warehouse_new(base, settings, error);
    if (warehouse)
        warehouse->owns_base = true;
    else
        event_base_free(base);
    return warehouse;
}

static void run_for(Warehouse *warehouse, int64_t delay)
{
    struct timeval wait = timeval_of(delay);
    event_base_loopexit(warehouse->base, &wait);
    event_base_dispatch(warehouse->base);
}

bool warehouse_connect(Warehouse *warehouse, GError **error)
{
    for (int tries = 1;; tries++) {
        while (!gate_is_held(warehouse->gate) && !warehouse_ready(warehouse))
            event_base_loop(warehouse->base, EVLOOP_ONCE);
        if (!gate_is_held(warehouse->gate))
            return true;
        Code code;
        const char *reason = warehouse_trouble(warehouse, &code);
        if (tries == TRIES || (code != CODE_THROTTLED && code != CODE_UNAVAILABLE))
            return error_set(error, code, "%s", reason);
        while (gate_is_held(warehouse->gate))
            event_base_loop(warehouse->base, EVLOOP_ONCE);
    }
}

static void keep_outcome(void *slot, Outcome *outcome)
{
    *(Outcome **)slot = outcome;
}

static Outcome *read_once(Warehouse *warehouse, const Action *action)
{
    g_autofree char *tag = g_uuid_string_random();
    Outcome *outcome = NULL;
    Flight *call =
        flight_start(warehouse, action, &(Attempt){tag, NULL, warehouse_now(warehouse), SECOND},
                     (FlightEvents){NULL, keep_outcome, &outcome});
    while (!outcome)
        event_base_loop(warehouse->base, EVLOOP_ONCE);
    flight_free(call);
    return outcome;
}

Outcome *warehouse_read(Warehouse *warehouse, const Action *action)
{
    for (int tries = 1;; tries++) {
        g_autoptr(Outcome) outcome = read_once(warehouse, action);
        if (tries == TRIES || outcome->status == OUTCOME_SUCCEEDED ||
            outcome->status == OUTCOME_FAILED)
            return g_steal_pointer(&outcome);
        run_for(warehouse, gate_delay(warehouse->gate));
    }
}

static bool shows_a_tag(const cJSON *page)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(page, "res")) {
        g_autofree char *tag = history_row_tag(row);
        if (tag)
            return true;
    }
    return false;
}

bool warehouse_find_own_history(Warehouse *warehouse, int64_t wait, GError **error)
{
    g_autoptr(GString) path = g_string_new("/api/2.0/sql/history/queries?max_results=500");
    query_add(path, "filter_by.warehouse_ids", warehouse_id(warehouse));
    g_string_append_printf(path, "&filter_by.query_start_time_range.start_time_ms=%" PRId64,
                           warehouse_now(warehouse) - HOUR);
    for (int64_t end = clock_monotonic() + wait;; run_for(warehouse, SECOND)) {
        g_autoptr(Outcome) page =
            warehouse_read(warehouse, &(Action){ACTION_REST, path->str, .method = "GET"});
        if (page->status != OUTCOME_SUCCEEDED)
            return error_set(error, CODE_PROTOCOL, "it cannot be read: %s", page->message);
        if (shows_a_tag(page->reply))
            return true;
        if (clock_monotonic() >= end)
            return error_set(error, CODE_PROTOCOL,
                             "it shows neither the tags nor the text of "
                             "Hoist's statements, or shows them late");
    }
}
