/* What commands read. Rows are JSON objects, and no query reads every object. */
#pragma once

#include "daemon/base/name_range.h"
#include "daemon/store/store.h"

/* {state, objects, bytes} for each state that has any, from the tallies. */
cJSON *store_state_totals(Store *store);

/* The databases, skipped ones aside, whose tables are not known or could not be listed again. */
int64_t store_unlisted_database_count(Store *store);

/* The objects that are listed, and have yet to be assessed. */
int64_t store_unassessed_count(Store *store);

/* {command, pending} for each command that has an unfinished request. */
cJSON *store_work_under_way(Store *store);

/* The row of the `service` view. */
cJSON *store_service(Store *store);

/* The first of those that a range touches, as {database}. */
cJSON *store_databases_in(Store *store, const NameRange *range, int limit);

/* A row of the `databases` view without its messages, and with `objects_queued`, `objects_running`
 * and `needs_person`. */
cJSON *store_database_row(Store *store, const char *database);
/* Every such row, with only what `hoistctl status` shows. NULL if there are more than `most`. */
cJSON *store_databases_at_a_glance(Store *store, int most);

/* The first entries of its `upgrade_messages`, and how many there are. */
cJSON *store_database_messages(Store *store, const char *database, int limit);
int64_t store_database_message_count(Store *store, const char *database);

/* A page of what a selection needs to know, in order of name: {database, name, workstream, state,
 * error_code, warnings}. */
cJSON *store_objects_in(Store *store, const NameRange *range, int limit);

/* A row of the `tables` view; NULL if there is none. */
cJSON *store_table_row(Store *store, const char *database, const char *name);

/* The current message of an object, or with a NULL `name` of a database; NULL if there is none. */
cJSON *store_message(Store *store, const char *database, const char *name);

/* An object's last events, oldest first. */
cJSON *store_latest_events(Store *store, const char *database, const char *name, int limit);

/* A page of what a request selected, in order of `id`. `counts_as` is the `outcome`, or else
 * `manual` or `too_large` where that state is all that stopped the object. */
cJSON *store_request_rows(Store *store, int64_t request_id, int64_t after_id, int limit);

/* {counts_as, objects} for the whole request. It reads each of its objects. */
cJSON *store_request_totals(Store *store, int64_t request_id);

/* {name} of the databases, or with a `database` of its objects, that start with `prefix`. */
cJSON *store_names_starting(Store *store, const char *database, const char *prefix, int limit);
