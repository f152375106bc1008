/* Staging tables and LIKE twins. One is abandoned once its object no longer names it. */
#pragma once

#include "daemon/store/store.h"

void store_scratch_add(Store *store, const TableName *name, int64_t object_id);

/* It became a target. */
void store_scratch_remove(Store *store, const char *name);

/* A statement of this object may still be running, and so may yet make one. */
void store_scratch_doubt(Store *store, int64_t object_id);

/* An abandoned one that this round has not dropped, of one object or (with -1) of any. */
bool store_scratch_next(Store *store, int64_t object_id, TableName *name);

/* Forgets it, unless it could not be dropped or may yet appear. */
void store_scratch_swept(Store *store, const char *name, bool dropped);

void store_scratch_new_round(Store *store);
