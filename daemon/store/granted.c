#include "daemon/store/granted.h"

#include "daemon/store/db.h"

/* With a bare ?3, SQLite would plan the statement anew for each name, to see if granted_kept fits.
 */
#define SAME_GRANT \
    "catalog = ?1 AND schema = ?2 AND name = +?3 AND principal = ?4 AND privilege = +?5"
#define KEY(c)                                                                           \
    (c)->catalog, (c)->schema, (c)->name, (c)->principal, (c)->privilege, (c)->database, \
        (c)->object_id

cJSON *store_claims(Store *store, const Claim *where)
{
    return db_rows(store,
                   "SELECT principal, privilege, object_id, sole AS \"sole:flag\", seen_by, "
                   "at_risk AS \"at_risk:flag\", confirmed_at IS NOT NULL AS \"confirmed:flag\" "
                   "FROM granted INDEXED BY granted_by_claimant WHERE database = ? "
                   "AND object_id IN (0, ?) AND catalog = ? AND schema = ? AND name = ?",
                   "sisss", where->database, where->object_id, where->catalog, where->schema,
                   where->name);
}

void store_claim(Store *store, const Claim *claim, bool sole, int64_t seen_by)
{
    db_exec(store,
            "INSERT INTO granted VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0) "
            "ON CONFLICT DO UPDATE SET sole = excluded.sole, seen_by = excluded.seen_by",
            "ssssssidi", KEY(claim), sole, seen_by);
}

#define GRANT_KEY(c) (c)->catalog, (c)->schema, (c)->name, (c)->principal, (c)->privilege

void store_grant_confirm(Store *store, const Claim *claim, int64_t now)
{
    db_exec(store,
            "UPDATE granted SET confirmed_at = ?8 WHERE " SAME_GRANT
            " AND database = ?6 AND object_id = ?7 AND confirmed_at IS NULL",
            "ssssssii", KEY(claim), now);
}

void store_grant_unconfirm(Store *store, const Claim *claim)
{
    db_exec(store, "UPDATE granted SET confirmed_at = NULL WHERE " SAME_GRANT, "sssss",
            GRANT_KEY(claim));
}

int64_t store_grant_confirmed_at(Store *store, const Claim *claim)
{
    return db_int(store,
                  "SELECT confirmed_at FROM granted WHERE " SAME_GRANT
                  " AND confirmed_at IS NOT NULL LIMIT 1",
                  "sssss", GRANT_KEY(claim));
}

void store_grant_seen(Store *store, const Claim *claim, int64_t request_id)
{
    db_exec(store, "UPDATE granted SET seen_by = ?6 WHERE " SAME_GRANT, "sssssi", GRANT_KEY(claim),
            request_id);
}

bool store_census_begin(Store *store, const TableName *schema, int64_t request_id)
{
    return db_int(store,
                  "INSERT INTO censuses VALUES (?, ?, ?3) ON CONFLICT DO UPDATE "
                  "SET request_id = ?3 WHERE request_id < ?3 RETURNING 1",
                  "ssi", schema->catalog, schema->schema, request_id) > 0;
}

void store_others_grant_seen(Store *store, const Claim *claim, int64_t request_id)
{
    db_exec(store, "INSERT OR REPLACE INTO others_grants VALUES (?, ?, ?, ?, ?, ?)", "sssssi",
            GRANT_KEY(claim), MAX(request_id, 0));
}

int64_t store_others_grant_seen_by(Store *store, const Claim *claim)
{
    return db_int(store, "SELECT seen_by FROM others_grants WHERE " SAME_GRANT, "sssss",
                  GRANT_KEY(claim));
}

cJSON *store_others_grants(Store *store, const Claim *where)
{
    return db_rows(store,
                   "SELECT principal, privilege FROM others_grants "
                   "WHERE catalog = ? AND schema = ? AND name = ?",
                   "sss", where->catalog, where->schema, where->name);
}

void store_others_grant_forget(Store *store, const Claim *claim)
{
    db_exec(store, "DELETE FROM others_grants WHERE " SAME_GRANT, "sssss", GRANT_KEY(claim));
}

void store_claim_at_risk(Store *store, const Claim *claim)
{
    db_exec(store, "UPDATE granted SET at_risk = 1 WHERE " SAME_GRANT, "sssss", GRANT_KEY(claim));
}

void store_claims_settle_risk(Store *store, const Object *object, bool lost)
{
    db_exec(store,
            "UPDATE granted SET at_risk = 0, confirmed_at = iif(?3, NULL, confirmed_at) "
            "WHERE database = ?1 AND object_id = ?2 AND at_risk",
            "sid", object->source.schema, object->id, lost);
}

void store_unclaim(Store *store, const Claim *claim)
{
    db_exec(store, "DELETE FROM granted WHERE " SAME_GRANT " AND database = ?6 AND object_id = ?7",
            "ssssssi", KEY(claim));
}

bool store_claimed_by_others(Store *store, const Claim *claim)
{
    return db_int(store,
                  "SELECT 1 FROM granted WHERE " SAME_GRANT
                  " AND NOT (database = ?6 AND object_id = ?7) LIMIT 1",
                  "ssssssi", KEY(claim)) > 0;
}

#define IN_SCHEMA "target_catalog = ?1 AND target_schema = ?2 AND state != 'skipped'"
#define SCHEMA_OF(o) (o)->target.catalog, (o)->target.schema, (o)->source.schema

/* Two ranges, where != would walk all of the database's own rows. */
bool store_schema_is_shared(Store *store, const Object *object)
{
    return db_int(store,
                  "SELECT EXISTS (SELECT 1 FROM objects WHERE " IN_SCHEMA " AND database < ?3) "
                  "OR EXISTS (SELECT 1 FROM objects WHERE " IN_SCHEMA " AND database > ?3)",
                  "sss", SCHEMA_OF(object)) > 0;
}

char *store_schema_sole_claimant(Store *store, const Object *object)
{
    return db_text(store,
                   "SELECT database FROM granted INDEXED BY granted_sole "
                   "WHERE sole AND catalog = ?1 AND schema = ?2 AND database < ?3 UNION ALL "
                   "SELECT database FROM granted INDEXED BY granted_sole "
                   "WHERE sole AND catalog = ?1 AND schema = ?2 AND database > ?3 LIMIT 1",
                   "sss", SCHEMA_OF(object));
}

char *store_schema_keeper(Store *store, const Object *object)
{
    return db_text(store,
                   "SELECT database FROM granted INDEXED BY granted_kept "
                   "WHERE catalog = ? AND schema = ? AND name = '' "
                   "AND database != ? AND privilege IN ('SELECT', 'MODIFY') LIMIT 1",
                   "sss", SCHEMA_OF(object));
}

Tenant store_schema_tenant(Store *store, const Object *object, const char *name)
{
    int64_t tenant =
        db_int(store,
               "SELECT CASE WHEN error_code IS 'NOT_OWN' THEN 0 "
               "WHEN proof ->> 'published' OR state = 'adopted' THEN 2 ELSE state = 'running' END "
               "FROM objects WHERE target_catalog = ? AND target_schema = ? "
               "AND +database = ? AND target_name = lower(?)",
               "ssss", SCHEMA_OF(object), name);
    return (Tenant)MAX(tenant, 0);
}

void store_grants_read(Store *store, int64_t object_id, bool narrower)
{
    db_exec(store, "INSERT OR REPLACE INTO grant_reads VALUES (?, ?)", "id", object_id, narrower);
}

Whole store_database_is_whole(Store *store, const Object *object, bool enqueued)
{
    int64_t whole = db_int(
        store,
        "SELECT min(CASE WHEN (o.enqueued >= ?4 AND " IN_SCHEMA ") IS NOT 1 OR r.narrower THEN 0 "
        "WHEN r.object_id IS NOT NULL THEN 2 "
        "ELSE EXISTS (SELECT 1 FROM tasks t WHERE t.object_id = o.id AND t.status != 'parked') "
        "END) "
        "FROM objects o LEFT JOIN grant_reads r ON r.object_id = o.id WHERE o.database = ?3 "
        "AND o.kind != 'function'",
        "sssd", SCHEMA_OF(object), enqueued);
    return (Whole)MAX(whole, 0);
}

cJSON *store_grants_beneath(Store *store, int64_t view_id)
{
    g_autoptr(cJSON) row = db_row(
        store,
        "WITH RECURSIVE below (id, owner, changed) AS ("
        "  SELECT id, notes ->> '$.grants.owner', 0 FROM objects WHERE id = ? UNION "
        "  SELECT o.id, o.notes ->> '$.grants.owner', o.notes ->> '$.grants.owner' IS NOT b.owner "
        "  FROM below b JOIN dependencies d ON d.object_id = b.id "
        "  JOIN objects o USING (database, name)) "
        "SELECT json_group_array(json(coalesce(o.notes -> '$.grants.source', '[]'))) "
        "AS \"rows:json\" FROM below b JOIN objects o USING (id) WHERE b.changed",
        "i", view_id);
    return cJSON_DetachItemFromObject(row, "rows");
}

void store_writes_unconfirm(Store *store, const Object *object)
{
    db_exec(store,
            "UPDATE granted SET confirmed_at = NULL "
            "WHERE database = ? AND object_id = ? AND privilege = 'MODIFY'",
            "si", object->source.schema, object->id);
}

void store_granted_forget(Store *store, const Object *object)
{
    db_exec(store, "DELETE FROM granted WHERE database = ? AND object_id = ? AND name != ''", "si",
            object->source.schema, object->id);
    db_exec(store, "DELETE FROM others_grants WHERE catalog = ? AND schema = ? AND name = ?", "sss",
            object->target.catalog, object->target.schema, object->target.name);
}

void store_granted_forget_schema(Store *store, const TableName *schema)
{
    db_exec(store,
            "DELETE FROM granted WHERE catalog = ? AND schema = ? AND confirmed_at IS NOT NULL",
            "ss", schema->catalog, schema->schema);
    db_exec(store, "DELETE FROM others_grants WHERE catalog = ? AND schema = ?", "ss",
            schema->catalog, schema->schema);
}
