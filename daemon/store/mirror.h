/* Which rows of the status tables the mirror in `status_schema` lacks. Triggers note each change.
 */
#pragma once

#include "daemon/store/store.h"

/* Starts afresh if `schema` is another than before. NULL stops the tracking. */
void store_mirror_aim(Store *store, const char *schema);

/* {ready, failed, due}; NULL while there is no schema. */
cJSON *store_mirror_state(Store *store);

/* Once the mirror's tables stand, every row is to be sent. Not ready: they must be made again. */
void store_mirror_set_ready(Store *store, bool ready);

/* After a failure nothing is due until something changes, or this is called with false. */
void store_mirror_set_failed(Store *store, bool failed);

/* `now`, or just after the last stamp if that is later. */
int64_t store_mirror_stamp(Store *store, int64_t now);

/* The oldest changes of `databases`, or else of `tables`, as {id, database, name}. */
cJSON *store_mirror_changes(Store *store, bool databases, int limit);

/* A batch is the changes marked since `store_mirror_begin`. Once it is sent they are forgotten,
 * but for those that changed again meanwhile. */
void store_mirror_begin(Store *store);
void store_mirror_mark(Store *store, int64_t id);
void store_mirror_sent(Store *store);
