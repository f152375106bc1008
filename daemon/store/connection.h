/* The inside of a Store, shared by store.c and db.c. */
#pragma once

#include "daemon/store/db.h"

struct Store {
    sqlite3 *db;
    GHashTable *statements; /* by the address of their SQL */
    GError *spoilt;         /* the first failure since the last commit */
    bool corrupt;
    int lock;
    char *path, *reserve_path;
};

/* Records the connection's latest error as the transaction's. */
void store_spoil(Store *store);

/* Runs BEGIN or COMMIT, unless the transaction is spoilt. */
void store_transact(Store *store, const char *sql);
