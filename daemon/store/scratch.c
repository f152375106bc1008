#include "daemon/store/scratch.h"

#include "common/units.h"
#include "daemon/store/db.h"

/* Past the service's longest statement timeout, with a margin, nothing can still be running. */
static const int64_t LONGEST_STATEMENT = 3LL * DAY;

#define ABANDONED                                                                \
    "SELECT catalog, schema, name FROM scratch s WHERE NOT swept AND NOT EXISTS" \
    " (SELECT 1 FROM objects o WHERE o.id = s.object_id AND s.name IN (o.staging, o.twin))"

void store_scratch_add(Store *store, const TableName *name, int64_t object_id)
{
    db_exec(store,
            "INSERT OR IGNORE INTO scratch (name, catalog, schema, object_id, made_at)"
            " VALUES (?, ?, ?, ?, ?)",
            "sssii", name->name, name->catalog, name->schema, object_id, clock_wall());
}

void store_scratch_remove(Store *store, const char *name)
{
    db_exec(store, "DELETE FROM scratch WHERE name = ?", "s", name);
}

void store_scratch_doubt(Store *store, int64_t object_id)
{
    db_exec(store, "UPDATE scratch SET open = 1 WHERE object_id = ?", "i", object_id);
}

bool store_scratch_next(Store *store, int64_t object_id, TableName *name)
{
    g_autoptr(cJSON) row = object_id < 0
                               ? db_row(store, ABANDONED " LIMIT 1", "")
                               : db_row(store, ABANDONED " AND object_id = ?", "i", object_id);
    if (row)
        table_name_copy(name, &(TableName){(char *)json_text(row, "catalog"),
                                           (char *)json_text(row, "schema"),
                                           (char *)json_text(row, "name")});
    return row;
}

void store_scratch_swept(Store *store, const char *name, bool dropped)
{
    if (dropped)
        db_exec(store, "DELETE FROM scratch WHERE name = ? AND (NOT open OR made_at < ?)", "si",
                name, clock_wall() - LONGEST_STATEMENT);
    db_exec(store, "UPDATE scratch SET swept = 1 WHERE name = ?", "s", name);
}

void store_scratch_new_round(Store *store)
{
    db_exec(store, "UPDATE scratch SET swept = 0 WHERE swept", "");
}
