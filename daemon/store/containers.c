#include "daemon/store/containers.h"

#include "daemon/store/db.h"

Container store_container(Store *store, const char *catalog, const char *schema)
{
    return (Container)db_int(store, "SELECT made FROM containers WHERE catalog = ? AND schema = ?",
                             "ss", catalog, schema ? schema : "");
}

void store_container_set(Store *store, const char *catalog, const char *schema, Container known)
{
    if (known == CONTAINER_UNKNOWN)
        db_exec(store, "DELETE FROM containers WHERE catalog = ? AND schema = ?", "ss", catalog,
                schema ? schema : "");
    else
        db_exec(store,
                "INSERT INTO containers VALUES (?, ?, ?)"
                " ON CONFLICT DO UPDATE SET made = max(made, excluded.made)",
                "ssd", catalog, schema ? schema : "", known);
}

void store_containers_clear(Store *store)
{
    db_exec(store, "DELETE FROM containers", "");
}
