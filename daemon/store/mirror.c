#include "daemon/store/mirror.h"

#include "common/text.h"
#include "daemon/store/db.h"

void store_mirror_aim(Store *store, const char *schema)
{
    g_autofree char *old = db_text(store, "SELECT schema FROM mirror", "");
    if (text_equal(old, schema))
        return;
    db_exec(store, "DELETE FROM mirror", "");
    db_exec(store, "DELETE FROM mirror_changes", "");
    if (schema)
        db_exec(store, "INSERT INTO mirror (schema) VALUES (?)", "s", schema);
}

cJSON *store_mirror_state(Store *store)
{
    return db_row(store,
                  "SELECT ready AS \"ready:flag\", failed AS \"failed:flag\", NOT stalled AND "
                  "(NOT ready OR backfill IS NOT NULL OR EXISTS (SELECT 1 FROM mirror_changes)) "
                  "AS \"due:flag\" FROM mirror",
                  "");
}

void store_mirror_set_ready(Store *store, bool ready)
{
    db_exec(store, "UPDATE mirror SET ready = ?, backfill = 0", "d", ready);
    if (ready)
        db_exec(store, "INSERT INTO mirror_change SELECT name, '' FROM source_databases", "");
}

void store_mirror_set_failed(Store *store, bool failed)
{
    db_exec(store, "UPDATE mirror SET failed = ?1, stalled = ?1 WHERE ?1 OR failed", "d", failed);
}

int64_t store_mirror_stamp(Store *store, int64_t now)
{
    db_exec(store, "UPDATE mirror SET stamp = max(stamp + 1, ?)", "i", now);
    return db_int(store, "SELECT stamp FROM mirror", "");
}

/* A page at a time, since all of a large estate at once would stall the loop. */
static void backfill(Store *store, int limit)
{
    int64_t after = db_int(store, "SELECT coalesce(backfill, -1) FROM mirror", "");
    if (after < 0)
        return;
    db_exec(store,
            "INSERT INTO mirror_change SELECT database, name FROM objects WHERE id > ? "
            "ORDER BY id LIMIT ?",
            "id", after, limit);
    db_exec(store,
            "UPDATE mirror SET backfill = "
            "(SELECT id FROM objects WHERE id > ? ORDER BY id LIMIT 1 OFFSET ?)",
            "id", after, limit - 1);
}

cJSON *store_mirror_changes(Store *store, bool databases, int limit)
{
    if (databases)
        return db_rows(store,
                       "SELECT rowid AS id, database, name FROM mirror_changes WHERE name = '' "
                       "ORDER BY rowid LIMIT ?",
                       "d", limit);
    backfill(store, limit);
    return db_rows(store,
                   "SELECT rowid AS id, database, name FROM mirror_changes WHERE name != '' "
                   "ORDER BY rowid LIMIT ?",
                   "d", limit);
}

void store_mirror_begin(Store *store)
{
    db_exec(store, "UPDATE mirror_changes SET sending = 0 WHERE sending", "");
}

void store_mirror_mark(Store *store, int64_t id)
{
    db_exec(store, "UPDATE mirror_changes SET sending = 1 WHERE rowid = ?", "i", id);
}

void store_mirror_sent(Store *store)
{
    db_exec(store, "DELETE FROM mirror_changes WHERE sending", "");
}
