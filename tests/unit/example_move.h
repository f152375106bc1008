/* The migration that the tests of the rewriters share. */
#pragma once

#include "common/refs/refs.h"

/* Hive's `shop` moves to uc.retail, with `orders` renamed. `arch` moves to uc.arch.
 * `data` is a RefName that holds the result. */
static const RefName *example_move(const RefName *name, void *data)
{
    RefName *target = data;
    bool shop = g_str_equal(name->schema, "shop");
    if (!g_str_equal(name->catalog, HIVE_CATALOG) || !(shop || g_str_equal(name->schema, "arch")))
        return NULL;
    bool renamed = shop && g_str_equal(name->table, "orders");
    *target = (RefName){"uc", shop ? "retail" : "arch", renamed ? "orders_v2" : name->table};
    return target;
}
