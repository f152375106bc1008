#include "daemon/flows/grants/changes.h"

#include "daemon/dialect/access.h"
#include "daemon/dialect/permissions.h"
#include "daemon/looks/request.h"
#include "daemon/plan/grants.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/granted.h"

static Claim claim_at(const Object *object, Level level)
{
    return (Claim){
        .catalog = object->target.catalog,
        .schema = level <= LEVEL_SCHEMA ? object->target.schema : "",
        .name = level == LEVEL_TABLE ? object->target.name : "",
        .database = object->source.schema,
        .object_id = object->id,
    };
}

static Claim claim_for(const Object *object, const Grant *grant)
{
    Claim claim = claim_at(object, grant->level);
    claim.principal = grant->principal;
    claim.privilege = grant->privilege;
    claim.object_id = grant->of_database ? 0 : object->id;
    return claim;
}

static Claim claim_of_row(const Object *object, Level level, const cJSON *row)
{
    Claim claim = claim_at(object, level);
    claim.principal = json_text(row, "principal");
    claim.privilege = json_text(row, "privilege");
    claim.object_id = json_int(row, "object_id", 0);
    return claim;
}

/* An adopted target has no say in the database's other grants, which it never asks for. */
static cJSON *claims_at(const Task *task, Level level)
{
    Claim where = claim_at(task->object, level);
    cJSON *claims = store_claims(task->store, &where);
    if (task->object->state != STATE_ADOPTED || level == LEVEL_TABLE)
        return claims;
    for (cJSON *row = claims->child, *next; row; row = next) {
        next = row->next;
        if (!text_starts(json_text(row, "privilege"), "USE "))
            cJSON_Delete(cJSON_DetachItemViaPointer(claims, row));
    }
    return claims;
}

static char *claim_key(const Claim *claim)
{
    g_autofree char *principal = g_utf8_strdown(claim->principal, -1);
    return g_strdup_printf("%d %s %s", claim->object_id > 0, claim->privilege, principal);
}

/* The plan's grants at one level, by `claim_key`, but for those to principals that do not exist. */
static GHashTable *wanted_at(const Task *task, const GrantPlan *plan, Level level)
{
    GHashTable *wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) unknown = json_members(task->object->notes.grants.unknown);
    for (guint i = 0; i < plan->grants->len; i++) {
        Grant *grant = &g_array_index(plan->grants, Grant, i);
        if (grant->level != level || g_hash_table_contains(unknown, grant->principal))
            continue;
        Claim claim = claim_for(task->object, grant);
        g_hash_table_insert(wanted, claim_key(&claim), grant);
    }
    return wanted;
}

/* A function asks for only part of what its database does, so the rest is not its to withdraw. */
static bool is_beyond(const Object *object, const Claim *claim)
{
    return object->kind == KIND_FUNCTION && claim->object_id == 0;
}

/* Whether each wanted grant has been seen to stand by request `since` or a later one, and no other
 * is claimed. */
static bool is_in_order(const Task *task, const GrantPlan *plan, Level level, int64_t since)
{
    g_autoptr(GHashTable) wanted = wanted_at(task, plan, level);
    g_autoptr(cJSON) claims = claims_at(task, level);
    const cJSON *row;
    cJSON_ArrayForEach (row, claims) {
        Claim claim = claim_of_row(task->object, level, row);
        g_autofree char *key = claim_key(&claim);
        const Grant *grant = g_hash_table_lookup(wanted, key);
        if (!grant && is_beyond(task->object, &claim))
            continue;
        if (!grant || !json_flag(row, "confirmed") || json_flag(row, "at_risk") ||
            json_int(row, "seen_by", 0) < since || grant->sole != json_flag(row, "sole"))
            return false;
        g_hash_table_remove(wanted, key);
    }
    GHashTableIter unclaimed;
    g_hash_table_iter_init(&unclaimed, wanted);
    for (void *grant; g_hash_table_iter_next(&unclaimed, NULL, &grant);) {
        Claim claim = claim_for(task->object, grant);
        if (level == LEVEL_TABLE || store_claimed_by_others(task->store, &claim) ||
            store_others_grant_seen_by(task->store, &claim) < since)
            return false;
    }
    return true;
}

/* A hold can last for hours, and a rollback goes by what was revoked before the commit. */
static bool is_in_held_cutover(const Task *task)
{
    g_autoptr(Cutover) cutover = task_cutover(task);
    return cutover && cutover->options.hold;
}

bool grants_need_look(const Task *task, const GrantPlan *plan, Level level)
{
    int64_t request = task_request(task);
    bool must_read = request <= 0 || (level == LEVEL_TABLE && is_in_held_cutover(task));
    return !is_in_order(task, plan, level, must_read ? INT64_MAX : request);
}

void grants_look_for_all(Task *task, const GrantPlan *plan, Level level)
{
    if (level == LEVEL_TABLE || !is_in_order(task, plan, level, 0))
        return;
    g_autoptr(cJSON) claims = claims_at(task, level);
    for (const cJSON *row = claims->child; row; row = row->next) {
        Claim claim = claim_of_row(task->object, level, row);
        store_grant_seen(task->store, &claim, task_request(task));
    }
}

bool grants_were_in_order(const Task *task, const GrantPlan *plan)
{
    for (int level = 0; level < LEVEL_COUNT; level++)
        if (!is_in_order(task, plan, (Level)level, 0))
            return false;
    return true;
}

/* One statement serves a principal's privileges on one object. */
static void add_change(cJSON *changes, bool revoke, Level level, const Claim *claim)
{
    cJSON *change = changes->child ? changes->child->prev : NULL;
    if (!change || json_flag(change, "revoke") != revoke ||
        json_int(change, "level", -1) != level ||
        !text_equal_ignoring_case(json_text(change, "principal"), claim->principal)) {
        change = json_append_object(changes);
        json_set_flag(change, "revoke", revoke);
        json_set_int(change, "level", level);
        json_set_text(change, "principal", claim->principal);
    }
    g_autoptr(GString) privileges = g_string_new(json_text(change, "privileges"));
    if (!text_mentions(privileges->str, claim->privilege))
        text_join(privileges, ", ", claim->privilege);
    json_set_text(change, "privileges", privileges->str);
}

static char *grant_key(const Claim *claim)
{
    return g_strconcat(claim->privilege, " ", claim->principal, NULL);
}

/* What was revoked before the target came into use says nothing of who may use the source. */
static void note_revoked_at_commit(Task *task, const Claim *claim)
{
    g_autoptr(Member) member = store_member(task->store, task->order->cutover_id, task->object->id);
    g_autofree char *key = grant_key(claim);
    if (!json_contains(member->revoked_before, key))
        json_append_text(member->revoked_before, key);
    store_member_save(task->store, task->order->cutover_id, task->object->id, member);
}

static void report_revoked(Task *task, const Claim *claim, Level level, const char *after)
{
    g_autofree char *on = level_text(level, &task->object->target);
    g_autofree char *note =
        g_strdup_printf("%s on %s was revoked from %s after %s, and is not granted again",
                        claim->privilege, on, claim->principal, after);
    task_event(task, "left", note);
    if (task->order->cutover_id && task->object->cutover == CUTOVER_COMMITTED)
        note_revoked_at_commit(task, claim);
    cJSON *notes = json_array_at(task->row.answer, "notes");
    if (!json_contains(notes, note))
        json_append_text(notes, note);
}

/* A grant that stood before Hoist came is neither Hoist's to withdraw, nor its to make again. But
 * the grants of an adopted target are carried only when an admin asks for just that. */
static bool leave_to_others(Task *task, const Claim *claim, Level level, bool stands)
{
    bool is_adopted = task->object->state == STATE_ADOPTED;
    bool was_revoked =
        !stands && !is_adopted && store_others_grant_seen_by(task->store, claim) >= 0;
    if (was_revoked)
        report_revoked(task, claim, level, "Hoist found it there");
    if (stands || was_revoked)
        store_others_grant_seen(task->store, claim, task_request(task));
    else
        store_others_grant_forget(task->store, claim);
    return stands || was_revoked;
}

static void claim_wanted(Task *task, const Grant *grant, bool claimed, const AccessSet *rows,
                         cJSON *changes)
{
    Claim claim = claim_for(task->object, grant);
    bool stands = access_set_has(rows, grant->principal, grant->privilege, grant->level);
    int64_t confirmed_at = stands ? -1 : store_grant_confirmed_at(task->store, &claim);
    if (!claimed && !store_claimed_by_others(task->store, &claim) &&
        leave_to_others(task, &claim, grant->level, stands))
        return;

    /* What is missing from a table is read again at the commit, which records it for a rollback. */
    bool is_settled = stands || (confirmed_at >= 0 && grant->level != LEVEL_TABLE);
    store_claim(task->store, &claim, grant->sole, is_settled ? task_request(task) : 0);
    if (stands)
        store_grant_confirm(task->store, &claim, warehouse_now(engine_warehouse(task->engine)));
    else if (confirmed_at < 0)
        add_change(changes, false, grant->level, &claim);
    else if (confirmed_at < task->row.sent_at) /* else the reading may only have been too early */
        report_revoked(task, &claim, grant->level, "Hoist granted it");
}

static bool claim_stands(const cJSON *claim, const AccessSet *rows)
{
    return access_set_has(rows, json_text(claim, "principal"), json_text(claim, "privilege"),
                          LEVEL_TABLE);
}

bool grants_are_claimed(const Task *task)
{
    g_autoptr(cJSON) claims = claims_at(task, LEVEL_TABLE);
    return claims->child;
}

static cJSON *others_grants_on_target(const Task *task)
{
    Claim where = claim_at(task->object, LEVEL_TABLE);
    return store_others_grants(task->store, &where);
}

bool grants_are_at_stake(const Task *task)
{
    g_autoptr(cJSON) others = others_grants_on_target(task);
    return others->child || grants_are_claimed(task);
}

void grants_put_at_risk(Task *task, const cJSON *rows)
{
    g_autoptr(AccessSet) standing = access_set_new(rows);
    g_autoptr(cJSON) claims = claims_at(task, LEVEL_TABLE);
    for (const cJSON *row = claims->child; row; row = row->next) {
        Claim claim = claim_of_row(task->object, LEVEL_TABLE, row);
        if (claim_stands(row, standing))
            store_claim_at_risk(task->store, &claim);
    }
    /* Those that last are found again. */
    g_autoptr(cJSON) others = others_grants_on_target(task);
    for (const cJSON *row = others->child; row; row = row->next) {
        Claim claim = claim_of_row(task->object, LEVEL_TABLE, row);
        if (claim_stands(row, standing))
            store_others_grant_forget(task->store, &claim);
    }
}

/* A replace loses all grants or none. So if one has lasted, a missing one is an admin's doing. */
static void settle_risks(Task *task, const cJSON *claims, const AccessSet *rows)
{
    bool at_risk = false, lasted = false;
    for (const cJSON *row = claims->child; row; row = row->next) {
        at_risk |= json_flag(row, "at_risk");
        lasted |= json_flag(row, "at_risk") && claim_stands(row, rows);
    }
    if (at_risk)
        store_claims_settle_risk(task->store, task->object, !lasted);
}

cJSON *grants_revoked_by_others(const Task *task, const cJSON *rows)
{
    g_autoptr(cJSON) claims = claims_at(task, LEVEL_TABLE);
    g_autoptr(Member) member = store_member(task->store, task->order->cutover_id, task->object->id);
    g_autoptr(AccessSet) standing = access_set_new(rows);
    cJSON *revoked = cJSON_CreateArray();
    for (const cJSON *row = claims->child; row; row = row->next) {
        Claim claim = claim_of_row(task->object, LEVEL_TABLE, row);
        g_autofree char *key = grant_key(&claim);
        if (!claim_stands(row, standing) && store_grant_confirmed_at(task->store, &claim) >= 0 &&
            !json_contains(member->revoked_before, key))
            cJSON_AddItemToArray(revoked, json_copy(row));
    }
    return revoked;
}

cJSON *grants_writers(const Task *task, const cJSON *rows)
{
    g_autoptr(cJSON) claims = claims_at(task, LEVEL_TABLE);
    g_autoptr(AccessSet) standing = access_set_new(rows);
    cJSON *writers = cJSON_CreateArray();
    for (const cJSON *row = claims->child; row; row = row->next)
        if (text_equal(json_text(row, "privilege"), "MODIFY") && claim_stands(row, standing))
            json_append_text(writers, json_text(row, "principal"));
    return writers;
}

void grants_note_writer(Task *task, const char *principal, bool stands)
{
    Claim claim = claim_at(task->object, LEVEL_TABLE);
    claim.principal = principal;
    claim.privilege = "MODIFY";
    if (stands)
        store_grant_confirm(task->store, &claim, warehouse_now(engine_warehouse(task->engine)));
    else
        store_grant_unconfirm(task->store, &claim);
}

void grants_compare(Task *task, const GrantPlan *plan, Level level, const cJSON *rows,
                    cJSON *changes)
{
    g_autoptr(GHashTable) wanted = wanted_at(task, plan, level);
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    g_autoptr(cJSON) claims = claims_at(task, level);
    g_autoptr(GPtrArray) lapsed = g_ptr_array_new();
    g_autoptr(AccessSet) standing = access_set_new(rows);
    settle_risks(task, claims, standing);
    cJSON *row;
    cJSON_ArrayForEach (row, claims) {
        Claim claim = claim_of_row(task->object, level, row);
        g_autofree char *key = claim_key(&claim);
        Grant *grant = g_hash_table_lookup(wanted, key);
        if (grant)
            g_hash_table_add(claimed, grant);
        else if (!is_beyond(task->object, &claim))
            g_ptr_array_add(lapsed, row);
    }
    for (guint i = 0; i < plan->grants->len; i++) {
        Grant *grant = &g_array_index(plan->grants, Grant, i);
        Claim claim = claim_for(task->object, grant);
        g_autofree char *key = claim_key(&claim);
        if (g_hash_table_lookup(wanted, key) == grant)
            claim_wanted(task, grant, g_hash_table_contains(claimed, grant), standing, changes);
    }
    /* A last claim is kept until its grant is seen to be gone. If an admin has revoked that from
     * the target, the claim stays as the record of it, so that a later cutover does not grant it
     * again. */
    for (guint i = 0; i < lapsed->len; i++) {
        Claim claim = claim_of_row(task->object, level, lapsed->pdata[i]);
        bool stands = access_set_has(standing, claim.principal, claim.privilege, level);
        if (!stands && level == LEVEL_TABLE && store_grant_confirmed_at(task->store, &claim) >= 0)
            continue;
        if (stands && !store_claimed_by_others(task->store, &claim)) {
            store_grant_unconfirm(task->store, &claim);
            add_change(changes, true, level, &claim);
        } else {
            store_unclaim(task->store, &claim);
        }
    }
}

Level change_level(const cJSON *change)
{
    return (Level)json_int(change, "level", LEVEL_TABLE);
}

char *grants_change_sql(const Object *object, const cJSON *change)
{
    return (json_flag(change, "revoke") ? sql_revoke : sql_grant)(
        json_text(change, "privileges"), change_level(change), &object->target,
        json_text(change, "principal"));
}

int grants_change_request(const Object *object, const cJSON *changes, Action *action)
{
    enum { MOST = 100 };
    Level level = change_level(changes->child);
    g_autoptr(cJSON) body = cJSON_CreateObject();
    int count = 0;
    for (const cJSON *change = changes->child;
         change && change_level(change) == level && count < MOST; change = change->next, count++)
        permissions_add_change(body, json_text(change, "principal"),
                               json_text(change, "privileges"), json_flag(change, "revoke"));
    run_rest(action, "PATCH", permissions_path(level, &object->target), body);
    action->optional = true;
    return count;
}

/* A reply may leave out other principals, so it cannot show that a grant is gone. */
bool grants_confirm(Task *task, const cJSON *change, const AccessSet *shown)
{
    if (json_flag(change, "revoke"))
        return false;
    Claim claim = claim_at(task->object, change_level(change));
    claim.principal = json_text(change, "principal");
    g_auto(GStrv) privileges = g_strsplit(json_text(change, "privileges"), ", ", -1);
    for (char **privilege = privileges; *privilege; privilege++) {
        claim.privilege = *privilege;
        if (!access_set_has(shown, claim.principal, claim.privilege, change_level(change)))
            return false;
        store_grant_seen(task->store, &claim, task_request(task));
        for (int of_database = 0; of_database <= 1; of_database++) {
            claim.object_id = of_database ? 0 : task->object->id;
            store_grant_confirm(task->store, &claim, warehouse_now(engine_warehouse(task->engine)));
        }
    }
    return true;
}
