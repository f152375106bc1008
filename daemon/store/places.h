/* Where each assessed table's files are, by `place_key`. */
#pragma once

#include "daemon/store/store.h"

void store_place_set(Store *store, int64_t object_id, const char *key);

/* For people: the other tables to be synced whose folder is, holds or lies in this one's. NULL if
 * there are none. */
char *store_place_overlaps(Store *store, const Object *object);
