#include "daemon/store/status.h"

#include "common/function_name.h"
#include "daemon/store/db.h"
#include "daemon/store/functions.h"

cJSON *store_state_totals(Store *store)
{
    return db_rows(store,
                   "SELECT state, sum(objects) AS objects, sum(bytes) AS bytes FROM tallies "
                   "WHERE objects > 0 GROUP BY state",
                   "");
}

int64_t store_unlisted_database_count(Store *store)
{
    return db_int(store,
                  "SELECT count(*) FROM source_databases WHERE NOT skipped AND NOT ucx_skip "
                  "AND (listed_at IS NULL OR error_code IS NOT NULL)",
                  "");
}

int64_t store_unassessed_count(Store *store)
{
    return db_int(store,
                  "SELECT coalesce(sum(objects), 0) FROM tallies "
                  "WHERE class = 'unknown' AND state IN ('assessed', 'queued', 'running')",
                  "");
}

cJSON *store_work_under_way(Store *store)
{
    return db_rows(store,
                   "SELECT command, sum(pending) AS pending FROM requests "
                   "WHERE phase != 'refused' AND (phase != 'running' OR pending > 0) "
                   "GROUP BY command",
                   "");
}

cJSON *store_service(Store *store)
{
    return db_row(store, "SELECT * FROM service", "");
}

cJSON *store_databases_in(Store *store, const NameRange *range, int limit)
{
    return db_rows(store,
                   "SELECT name AS database FROM source_databases WHERE name BETWEEN ? AND ? "
                   "ORDER BY name LIMIT ?",
                   "ssd", range->first.database, range->last.database, limit);
}

#define NEEDS_OF_DATABASE                                                                 \
    "(SELECT coalesce(sum(objects), 0) FROM need_tallies WHERE database = d.database) + " \
    "(SELECT count(*) FROM database_needs WHERE database = d.database) AS needs_person "

cJSON *store_databases_at_a_glance(Store *store, int most)
{
    if (db_int(store, "SELECT 1 FROM source_databases LIMIT 1 OFFSET ?", "d", most) == 1)
        return NULL;
    return db_rows(store,
                   "SELECT database, upgrade_assessment, target_catalog, target_database, "
                   "upgrade_status, objects, objects_done, objects_failed, "
                   "bytes_left, " NEEDS_OF_DATABASE "FROM databases d ORDER BY database",
                   "");
}

cJSON *store_database_row(Store *store, const char *database)
{
    return db_row(
        store,
        "SELECT database, upgrade_assessment, target_catalog, target_database, "
        "workspace_id, views, upgrade_status, objects, objects_done, objects_failed, "
        "bytes_left, target_datbase, "
        "(SELECT coalesce(sum(objects), 0) FROM tallies "
        " WHERE database = ?1 AND state = 'queued') AS objects_queued, "
        "(SELECT coalesce(sum(objects), 0) FROM tallies "
        " WHERE database = ?1 AND state = 'running') AS objects_running, " NEEDS_OF_DATABASE
        "FROM databases d WHERE database = ?1",
        "s", database);
}

cJSON *store_database_messages(Store *store, const char *database, int limit)
{
    return db_rows(store,
                   "SELECT name AS \"table\", step, code, message, hint, statement_id, at "
                   "FROM messages WHERE database = ? LIMIT ?",
                   "sd", database, limit);
}

int64_t store_database_message_count(Store *store, const char *database)
{
    return db_int(store, "SELECT count(*) FROM messages WHERE database = ?", "s", database);
}

cJSON *store_objects_in(Store *store, const NameRange *range, int limit)
{
    return db_rows(store,
                   "SELECT database, name, workstream, state, error_code, "
                   "warnings AS \"warnings:json\" FROM objects WHERE " IN_NAME_RANGE
                   " ORDER BY database, name LIMIT ?",
                   "ssssd", NAME_RANGE(range), limit);
}

cJSON *store_table_row(Store *store, const char *database, const char *name)
{
    cJSON *function = name_is_function(name) ? store_function_row(store, database, name) : NULL;
    if (function)
        return function;
    return db_row(store,
                  "SELECT database, name, kind, format, size_bytes, workstream, strategy, target, "
                  "state, state_since, activity, attempts, source_rows, target_rows, verified_at, "
                  "error_code, error, warnings AS \"warnings:json\", cutover, purge_after "
                  "FROM tables WHERE database = ? AND name = ?",
                  "ss", database, name);
}

cJSON *store_message(Store *store, const char *database, const char *name)
{
    return db_row(store, "SELECT * FROM messages WHERE database = ? AND name IS ?", "ss", database,
                  name);
}

cJSON *store_latest_events(Store *store, const char *database, const char *name, int limit)
{
    return db_rows(store,
                   "SELECT * FROM (SELECT * FROM events WHERE database = ? AND name = ? "
                   "ORDER BY id DESC LIMIT ?) ORDER BY id",
                   "ssd", database, name, limit);
}

#define COUNTS_AS                                                       \
    "iif(r.detail ->> 'code' IN ('MANUAL', 'VIEW_UNSURE', 'TOO_LARGE')" \
    "    AND o.state IN ('manual', 'too_large'), o.state, r.outcome) AS counts_as "

cJSON *store_request_rows(Store *store, int64_t request_id, int64_t after_id, int limit)
{
    return db_rows(store,
                   "SELECT o.id, o.database, o.name, o.kind, o.format, o.size_bytes, o.workstream, "
                   "o.strategy, "
                   "o.target_catalog || '.' || o.target_schema || '.' || o.target_name AS target, "
                   "o.state, o.cutover, o.warnings AS \"warnings:json\", r.outcome, "
                   "r.detail AS \"detail:json\", " COUNTS_AS
                   "FROM request_objects r JOIN objects o ON o.id = r.object_id "
                   "WHERE r.request_id = ? AND r.object_id > ? ORDER BY r.object_id LIMIT ?",
                   "iid", request_id, after_id, limit);
}

cJSON *store_request_totals(Store *store, int64_t request_id)
{
    return db_rows(store,
                   "SELECT count(*) AS objects, " COUNTS_AS
                   "FROM request_objects r JOIN objects o ON o.id = r.object_id "
                   "WHERE r.request_id = ? GROUP BY counts_as",
                   "i", request_id);
}

cJSON *store_names_starting(Store *store, const char *database, const char *prefix, int limit)
{
    if (!database)
        return db_rows(store,
                       "SELECT name FROM source_databases "
                       "WHERE name BETWEEN ?1 AND ?1 || char(1114111) ORDER BY name LIMIT ?2",
                       "sd", prefix, limit);
    return db_rows(store,
                   "SELECT name FROM objects WHERE database = ?1 AND kind != 'function' "
                   "AND name BETWEEN ?2 AND ?2 || char(1114111) ORDER BY name LIMIT ?3",
                   "ssd", database, prefix, limit);
}
