#include "daemon/store/cutovers.h"

#include "daemon/store/db.h"

const EnumNames course_names = {
    (const char *const[]){"forward", "held", "committed", "recalling", "undoing", "undone"},
    COURSE_UNDONE + 1};

static const Field freeze_fields[] = {
    FIELD(Freeze, boot, TEXT),  FIELD(Freeze, monotonic, INT), FIELD(Freeze, workspace, INT),
    FIELD(Freeze, limit, INT),  FIELD(Freeze, lifted, FLAG),   FIELD(Freeze, held_from, INT),
    FIELD(Freeze, held, COUNT), FIELD(Freeze, length, INT),    {0},
};

static const Field cutover_fields[] = {
    FIELD(Cutover, id, INT),
    FIELD(Cutover, request_id, INT),
    FIELD(Cutover, task_id, INT),
    FIELD(Cutover, user, TEXT),
    FIELD(Cutover, token, TEXT),
    FIELD_AS(Cutover, course, ENUM, "course", &course_names),
    FIELD(Cutover, phase, TEXT),
    FIELD(Cutover, trouble, TEXT),
    FIELD(Cutover, waits, FLAG),
    FIELD(Cutover, commit_asked, FLAG),
    FIELD(Cutover, was_committed, FLAG),
    FIELD(Cutover, hooked, FLAG),
    FIELD(Cutover, announced, FLAG),
    FIELD(Cutover, reconciled, FLAG),
    FIELD(Cutover, locked_at, INT),
    FIELD(Cutover, thawed_at, INT),
    FIELD_AS(Cutover, freeze, RECORD, "freeze", freeze_fields),
    FIELD_AS(Cutover, failure, RECORD, "failure", failure_fields),
    FIELD(Cutover, followers, ARRAY),
    FIELD(Cutover, notes, ARRAY),
    FIELD_AS(Cutover, options, RECORD, "options", order_fields),
    FIELD_AS(Cutover, rollback, RECORD, "rollback_options", order_fields),
    {0},
};

static const Field member_fields[] = {
    FIELD(Member, recorded, FLAG),
    FIELD(Member, grants, ARRAY),
    FIELD(Member, rename_to, TEXT),
    FIELD(Member, created, TEXT),
    FIELD(Member, delta_id, TEXT),
    FIELD(Member, definition, TEXT),
    FIELD(Member, denied, ARRAY),
    FIELD(Member, hidden, ARRAY),
    FIELD(Member, fence_unread, FLAG),
    FIELD(Member, asked_for, ARRAY),
    FIELD(Member, lifts_unmarked, FLAG),
    FIELD(Member, marked, FLAG),
    FIELD(Member, marked_committed, FLAG),
    FIELD(Member, marks, FLAG),
    FIELD(Member, renames, FLAG),
    FIELD(Member, commented, FLAG),
    FIELD(Member, comment, TEXT),
    FIELD(Member, carries_grants, FLAG),
    FIELD(Member, based, FLAG),
    FIELD(Member, base_unknown, FLAG),
    FIELD(Member, sealed, FLAG),
    FIELD(Member, owner, TEXT),
    FIELD(Member, owner_unsent, FLAG),
    FIELD(Member, handed_over, FLAG),
    FIELD(Member, revoked_before, ARRAY),
    FIELD(Member, shut_out, ARRAY),
    FIELD(Member, owner_taken, FLAG),
    FIELD(Member, confirmed_in, INT),
    {0},
};

static const Table cutovers = {"cutovers", cutover_fields};

static const Field job_fields[] = {
    FIELD(CutoverJob, id, INT),
    FIELD(CutoverJob, cutover_id, INT),
    FIELD(CutoverJob, job_id, TEXT),
    FIELD(CutoverJob, writes, FLAG),
    FIELD(CutoverJob, concerned, FLAG),
    FIELD(CutoverJob, findings, OBJECT),
    FIELD(CutoverJob, record, OBJECT),
    FIELD(CutoverJob, pauses, OBJECT),
    {0},
};
static const Table jobs = {"cutover_jobs", job_fields};

/* Takes the row over. */
static cJSON *value_of(cJSON *row)
{
    cJSON *value = cJSON_DetachItemFromObject(row, "value");
    cJSON_Delete(row);
    return value;
}

Cutover *cutover_new(void)
{
    Cutover *cutover = g_new0(Cutover, 1);
    record_init(cutover_fields, cutover);
    return cutover;
}

void cutover_free(Cutover *cutover)
{
    record_clear(cutover_fields, cutover);
    g_free(cutover);
}

Cutover *store_cutover(Store *store, int64_t id)
{
    g_autoptr(Cutover) cutover = cutover_new();
    return db_load(store, &cutovers, id, cutover) ? g_steal_pointer(&cutover) : NULL;
}

void store_cutover_save(Store *store, Cutover *cutover)
{
    db_save(store, &cutovers, cutover);
}

void store_cutover_delete(Store *store, int64_t id)
{
    db_exec(store, "DELETE FROM cutovers WHERE id = ?", "i", id);
}

int64_t store_cutover_of_request(Store *store, int64_t request_id)
{
    return db_int(store, "SELECT id FROM cutovers WHERE request_id = ?", "i", request_id);
}

int64_t store_cutover_with_token(Store *store, const char *token)
{
    return db_int(store, "SELECT id FROM cutovers WHERE token = ? ORDER BY id DESC", "s", token);
}

int64_t store_cutover_of_object(Store *store, int64_t object_id)
{
    return db_int(store,
                  "SELECT c.id FROM cutover_objects m JOIN cutovers c ON c.id = m.cutover_id "
                  "WHERE m.object_id = ? AND c.course != 'undone' "
                  "AND c.options ->> 'dry_run' IS NOT 1 ORDER BY c.id DESC",
                  "i", object_id);
}

GArray *store_cutovers_waiting(Store *store, int limit)
{
    return db_ids(store, "SELECT task_id FROM cutovers WHERE waits ORDER BY id LIMIT ?", "d",
                  limit);
}

int64_t store_commits_at_work(Store *store)
{
    return db_int(store,
                  "SELECT count(*) FROM tasks t CROSS JOIN cutovers c"
                  " ON c.id = t.orders ->> 'cutover_id'"
                  " WHERE t.holds_slot AND c.commit_asked AND c.trouble IS NULL",
                  "");
}

bool store_has_rehearsal(Store *store, int64_t id, int64_t request_id)
{
    return db_int(store,
                  "SELECT 1 FROM tasks INDEXED BY tasks_without_object WHERE object_id IS NULL "
                  "AND root = 'cutover_rehearse' AND orders ->> 'cutover_id' = ? "
                  "AND orders ->> 'selection_of' = ?",
                  "ii", id, request_id) == 1;
}

int64_t store_cutover_job_rival(Store *store, int64_t id)
{
    return db_int(
        store,
        "SELECT c.id FROM cutovers c WHERE c.locked_at IS NOT NULL AND c.thawed_at IS NULL "
        "AND c.id != ?1 AND EXISTS (SELECT 1 FROM cutover_jobs a JOIN cutover_jobs b "
        "USING (job_id) WHERE a.cutover_id = ?1 AND b.cutover_id = c.id AND a.concerned "
        "AND b.concerned)",
        "i", id);
}

#define MEMBER_IDS "(SELECT object_id FROM cutover_objects WHERE cutover_id = ?1)"
#define MEMBERS \
    "FROM cutover_objects m JOIN objects o ON o.id = m.object_id WHERE m.cutover_id = ?1 "
#define ONE_MEMBER " WHERE cutover_id = ?1 AND object_id = ?2"

void store_cutover_mark(Store *store, int64_t id, CutoverState state, const char *purge_after)
{
    db_exec(store, "UPDATE objects SET cutover = ?2, purge_after = ?3 WHERE id IN " MEMBER_IDS,
            "iss", id, cutover_names.names[state], purge_after);
}

void store_member_add(Store *store, int64_t cutover_id, int64_t object_id)
{
    db_exec(store, "INSERT INTO cutover_objects (cutover_id, object_id) VALUES (?, ?)", "ii",
            cutover_id, object_id);
}

void store_member_remove(Store *store, int64_t cutover_id, int64_t object_id)
{
    db_exec(store, "DELETE FROM cutover_objects" ONE_MEMBER, "ii", cutover_id, object_id);
}

int64_t store_member_witness(Store *store, int64_t cutover_id)
{
    return db_int(store, "SELECT o.id " MEMBERS "ORDER BY state = 'adopted', o.id LIMIT 1", "i",
                  cutover_id);
}

GArray *store_members(Store *store, int64_t cutover_id, int64_t after_id, int limit)
{
    return db_ids(store,
                  "SELECT object_id FROM cutover_objects WHERE cutover_id = ? AND object_id > ? "
                  "ORDER BY object_id LIMIT ?",
                  "iid", cutover_id, after_id, limit);
}

int64_t store_member_count(Store *store, int64_t cutover_id)
{
    return db_int(store, "SELECT count(*) FROM cutover_objects WHERE cutover_id = ?", "i",
                  cutover_id);
}

cJSON *store_member_findings(Store *store, int64_t cutover_id, int64_t object_id)
{
    return value_of(db_row(store,
                           "SELECT findings AS \"value:json\" FROM cutover_objects" ONE_MEMBER,
                           "ii", cutover_id, object_id));
}

void store_member_set_findings(Store *store, int64_t cutover_id, int64_t object_id,
                               const cJSON *findings)
{
    db_exec(store, "UPDATE cutover_objects SET findings = ?3" ONE_MEMBER, "iij", cutover_id,
            object_id, findings);
}

void member_free(Member *member)
{
    record_clear(member_fields, member);
    g_free(member);
}

Member *store_member(Store *store, int64_t cutover_id, int64_t object_id)
{
    g_autoptr(cJSON) record =
        value_of(db_row(store, "SELECT record AS \"value:json\" FROM cutover_objects" ONE_MEMBER,
                        "ii", cutover_id, object_id));
    Member *member = g_new0(Member, 1);
    record_init(member_fields, member);
    record_from_json(member_fields, member, record);
    return member;
}

Member *store_member_of_object(Store *store, int64_t object_id)
{
    return store_member(store, store_cutover_of_object(store, object_id), object_id);
}

bool store_member_awaits_hand_over(Store *store, int64_t object_id)
{
    g_autoptr(Cutover) cutover = store_cutover(store, store_cutover_of_object(store, object_id));
    if (!cutover || cutover->course != COURSE_COMMITTED || cutover->task_id < 0 || cutover->trouble)
        return false;
    g_autoptr(Member) member = store_member(store, cutover->id, object_id);
    return member_is_unfinished(member);
}

bool member_is_unfinished(const Member *member)
{
    return !member->handed_over || (member->marked && !member->marked_committed);
}

void store_member_save(Store *store, int64_t cutover_id, int64_t object_id, const Member *member)
{
    g_autoptr(cJSON) record = record_to_json(member_fields, member);
    db_exec(store, "UPDATE cutover_objects SET record = ?3" ONE_MEMBER, "iij", cutover_id,
            object_id, record);
}

cJSON *store_member_names(Store *store, int64_t cutover_id)
{
    return db_rows(store,
                   "SELECT '" HIVE_CATALOG ".' || database || '.' || name AS source, "
                   "target_catalog || '.' || target_schema || '.' || target_name AS target " MEMBERS
                   "ORDER BY source",
                   "i", cutover_id);
}

int64_t store_member_with_problem(Store *store, int64_t cutover_id)
{
    return db_int(store,
                  "SELECT object_id FROM cutover_objects WHERE cutover_id = ? "
                  "AND findings ->> 'code' IS NOT NULL ORDER BY object_id",
                  "i", cutover_id);
}

int64_t store_member_unready(Store *store, int64_t cutover_id, bool may_wait)
{
    return db_int(store,
                  "SELECT o.id " MEMBERS
                  "AND (state NOT IN ('done', 'adopted') OR (error_code IS NOT NULL AND error_code "
                  "NOT IN (SELECT value ->> 'code' FROM json_each(findings, '$.accepted')))) "
                  "AND NOT (?2 AND (findings ->> 'deferred' IS 1 "
                  "OR coalesce(error_code, '') IN ('SOURCE_CHANGING', 'VIEW_WAITING')))",
                  "id", cutover_id, may_wait);
}

int64_t store_member_purged(Store *store, int64_t cutover_id)
{
    return db_int(store, "SELECT o.id " MEMBERS "AND (cutover = 'purged' OR notes ->> 'dropping')",
                  "i", cutover_id);
}

int64_t store_member_with_error(Store *store, int64_t cutover_id, Code code)
{
    return db_int(store, "SELECT o.id " MEMBERS "AND error_code = ?2", "is", cutover_id,
                  code_name(code));
}

GArray *store_members_written_by(Store *store, int64_t cutover_id, const char *job_id)
{
    return db_ids(store,
                  "SELECT object_id FROM cutover_objects, json_each(findings, '$.writer_jobs') "
                  "WHERE cutover_id = ? AND value = ?",
                  "is", cutover_id, job_id);
}

void store_members_select(Store *store, int64_t cutover_id, int64_t request_id)
{
    db_exec(store,
            "INSERT OR IGNORE INTO request_objects (request_id, object_id) "
            "SELECT ?2, object_id FROM cutover_objects WHERE cutover_id = ?1",
            "ii", cutover_id, request_id);
}

void store_members_answer(Store *store, int64_t cutover_id, int64_t request_id, bool succeeded,
                          const cJSON *each, const cJSON *first)
{
    db_exec(store,
            "UPDATE request_objects AS r SET outcome = iif(?3, 'ok', 'failed'), detail = "
            "json_patch(json_patch(iif(?3, json_remove(findings, '$.code', '$.message', '$.hint'), "
            "findings), ?4), iif(m.object_id = (SELECT min(object_id) FROM " MEMBER_IDS
            "), ?5, '{}')) FROM cutover_objects m WHERE m.cutover_id = ?1 "
            "AND r.request_id = ?2 AND r.object_id = m.object_id",
            "iidjj", cutover_id, request_id, succeeded, each, first);
}

GArray *store_members_warned(Store *store, int64_t cutover_id, Code code)
{
    return db_ids(store,
                  "SELECT o.id " MEMBERS "AND EXISTS"
                  " (SELECT 1 FROM json_each(o.warnings) WHERE value ->> 'code' = ?2)",
                  "is", cutover_id, code_name(code));
}

cJSON *store_member_forecasts(Store *store, int64_t cutover_id)
{
    return db_row(
        store,
        "SELECT count(*) AS tables, sum(f ->> 'freeze_statements') AS statements,"
        " max(f ->> 'freeze_ms') AS freeze_ms, sum(f ->> 'freeze_slot_ms') AS freeze_slot_ms,"
        " sum(f ->> 'prepare_ms') AS prepare_ms, sum(f ->> 'freeze_bytes') AS bytes,"
        " sum(iif(f ->> 'prepare_ms' IS NULL, f ->> 'freeze_bytes', 0)) AS whole_bytes,"
        " sum(f ->> 'catches_up') AS catching_up,"
        " sum(f ->> 'proof_can_wait') AS proofs_that_can_wait"
        " FROM (SELECT findings AS f " MEMBERS ")",
        "i", cutover_id);
}

int64_t store_member_by_source(Store *store, int64_t cutover_id, const char *database,
                               const char *name)
{
    return db_int(store, "SELECT o.id " MEMBERS "AND database = ?2 AND name = ?3", "iss",
                  cutover_id, database, name);
}

int64_t store_member_by_target(Store *store, int64_t cutover_id, const TableName *target)
{
    return db_int(store,
                  "SELECT o.id " MEMBERS
                  "AND target_catalog = ?2 AND target_schema = ?3 AND target_name = ?4",
                  "isss", cutover_id, target->catalog, target->schema, target->name);
}

bool store_request_selects(Store *store, int64_t request_id, const TableName *name)
{
    return db_int(store,
                  "SELECT 1 FROM objects CROSS JOIN request_objects ON object_id = id "
                  "WHERE request_id = ?1 AND ((?2 = '" HIVE_CATALOG
                  "' AND database = ?3 AND name = ?4) "
                  "OR (target_catalog = ?2 AND target_schema = ?3 AND target_name = ?4))",
                  "isss", request_id, name->catalog, name->schema, name->name) == 1;
}

cJSON *store_views_beside(Store *store, int64_t cutover_id, bool cut_over, int limit)
{
    return db_rows(
        store,
        "SELECT v.database || '.' || v.name AS view, o.database || '.' || o.name AS member "
        "FROM cutover_objects m CROSS JOIN objects o ON o.id = m.object_id "
        "CROSS JOIN dependencies d USING (database, name) "
        "CROSS JOIN objects v ON v.id = d.object_id WHERE m.cutover_id = ?1 "
        "AND o.class != 'in_place' AND (coalesce(v.cutover, '') IN ('committed', 'purged')) = ?2 "
        "AND v.id NOT IN (SELECT object_id FROM cutover_objects WHERE cutover_id = ?1) LIMIT ?3",
        "idd", cutover_id, cut_over, limit);
}

bool store_own_view_reads(Store *store, const Object *object)
{
    return db_int(store,
                  "SELECT 1 FROM dependencies d JOIN objects v ON v.id = d.object_id "
                  "WHERE d.database = ? AND d.name = ? AND v.proof ->> 'published' "
                  "AND NOT EXISTS (SELECT 1 FROM cutover_objects m JOIN cutovers c "
                  "ON c.id = m.cutover_id WHERE m.object_id = v.id AND c.course = 'committed' "
                  "AND record ->> 'handed_over' AND record ->> 'owner' IS NOT NULL)",
                  "ss", object->source.schema, object->source.name) == 1;
}

CutoverJob *cutover_job_new(void)
{
    CutoverJob *job = g_new0(CutoverJob, 1);
    record_init(job_fields, job);
    return job;
}

void cutover_job_free(CutoverJob *job)
{
    record_clear(job_fields, job);
    g_free(job);
}

void store_cutover_job_add(Store *store, int64_t cutover_id, const char *job_id, bool writes)
{
    db_exec(store,
            "INSERT INTO cutover_jobs VALUES (NULL, ?, ?, ?, 1, '{}', '{}', '{}') "
            "ON CONFLICT DO UPDATE SET writes = max(writes, excluded.writes)",
            "isd", cutover_id, job_id, writes);
}

CutoverJob *store_cutover_job(Store *store, int64_t id)
{
    g_autoptr(CutoverJob) job = cutover_job_new();
    return db_load(store, &jobs, id, job) ? g_steal_pointer(&job) : NULL;
}

GPtrArray *store_cutover_jobs(Store *store, int64_t cutover_id)
{
    g_autoptr(GArray) ids = db_ids(
        store, "SELECT id FROM cutover_jobs WHERE cutover_id = ? ORDER BY id", "i", cutover_id);
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)cutover_job_free);
    for (guint i = 0; i < ids->len; i++) {
        CutoverJob *job = store_cutover_job(store, g_array_index(ids, int64_t, i));
        if (job)
            g_ptr_array_add(found, job);
    }
    return found;
}

void store_cutover_job_save(Store *store, CutoverJob *job)
{
    db_save(store, &jobs, job);
}

GArray *store_cut_over_objects(Store *store, int64_t after_id, int limit)
{
    return db_ids(
        store, "SELECT id FROM objects WHERE cutover = 'committed' AND id > ? ORDER BY id LIMIT ?",
        "id", after_id, limit);
}
