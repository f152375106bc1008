/* The workspace for a program that has no loop of its own: `hoistd --init` and `--check`. */
#pragma once

#include "daemon/warehouse/warehouse.h"

/* Sends nothing yet. Free with `warehouse_free`. */
Warehouse *warehouse_open(const Settings *settings, GError **error);

/* Signs in and finds the SQL warehouse, or says why not. `warehouse_user` tells how far it got. */
bool warehouse_connect(Warehouse *warehouse, GError **error);

/* Sends a read, and waits for its outcome. A passing failure is tried again, twice. */
Outcome *warehouse_read(Warehouse *warehouse, const Action *action);

/* Whether the query history shows any statement of Hoist's by its tag, within `wait`. */
bool warehouse_find_own_history(Warehouse *warehouse, int64_t wait, GError **error);
