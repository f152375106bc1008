#include "daemon/store/places.h"

#include "daemon/store/db.h"

void store_place_set(Store *store, int64_t object_id, const char *key)
{
    if (key)
        db_exec(store, "INSERT OR REPLACE INTO places VALUES (?, ?)", "is", object_id, key);
    else
        db_exec(store, "DELETE FROM places WHERE object_id = ?", "i", object_id);
}

char *store_place_overlaps(Store *store, const Object *object)
{
    return db_text(store,
                   "WITH RECURSIVE own (key) AS (SELECT key FROM places WHERE object_id = ?1),"
                   " above (key) AS (SELECT key FROM own UNION SELECT"
                   "   rtrim(rtrim(key, '/'), replace(key, '/', '')) FROM above WHERE key != ''),"
                   " near (id) AS (SELECT object_id FROM above JOIN places USING (key) UNION"
                   "   SELECT object_id FROM own JOIN places p"
                   "   ON p.key > own.key AND p.key < own.key || char(1114111))"
                   " SELECT group_concat(name, ', ') FROM (SELECT database || '.' || name AS name"
                   "   FROM near JOIN objects USING (id) WHERE id != ?1 AND state != 'skipped'"
                   "   AND strategy IN ('sync', 'convert') ORDER BY 1 LIMIT 20)",
                   "i", object->id);
}
