#include "daemon/engine/steps/grant_changes.h"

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

static char *claim_key(const Claim *claim)
{
    g_autofree char *principal = g_utf8_strdown(claim->principal, -1);
    return g_strdup_printf("%d %s %s", claim->object_id > 0, claim->privilege, principal);
}

/* The plan's grants at one level, by `claim_key`, but for those to principals that do not exist. */
static GHashTable *wanted_at(const Task *task, const GrantPlan *plan, Level level)
{
    GHashTable *wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const cJSON *unknown = json_get(grants_notes(task->object), "unknown");
    for (guint i = 0; i < plan->grants->len; i++) {
        Grant *grant = &g_array_index(plan->grants, Grant, i);
        if (grant->level != level || json_contains(unknown, grant->principal))
            continue;
        Claim claim = claim_for(task->object, grant);
        g_hash_table_insert(wanted, claim_key(&claim), grant);
    }
    return wanted;
}

/* A cutover's record is older than what the rest of its database has been granted since. */
static bool speaks_for(const Object *object, const Claim *claim)
{
    return claim->object_id > 0 || !grants_frozen(object);
}

bool grants_need_look(const Task *task, const GrantPlan *plan, Level level)
{
    g_autoptr(GHashTable) wanted = wanted_at(task, plan, level);
    Claim where = claim_at(task->object, level);
    g_autoptr(cJSON) claims = store_claims(task->store, &where);
    const cJSON *row;
    cJSON_ArrayForEach (row, claims) {
        Claim claim = claim_of_row(task->object, level, row);
        g_autofree char *key = claim_key(&claim);
        const Grant *grant = g_hash_table_lookup(wanted, key);
        bool seen = level != LEVEL_TABLE && task->row.request_id > 0 &&
                    json_int(row, "seen_by", 0) == task->row.request_id;
        if (grant ? !seen || grant->sole != json_flag(row, "sole")
                  : speaks_for(task->object, &claim))
            return true;
        g_hash_table_remove(wanted, key);
    }
    return g_hash_table_size(wanted) > 0;
}

/* One statement serves a principal's privileges on one object. */
static void add_change(cJSON *changes, bool revoke, Level level, const Claim *claim)
{
    cJSON *change = changes->child ? changes->child->prev : NULL;
    if (!change || json_flag(change, "revoke") != revoke ||
        json_int(change, "level", -1) != level ||
        !text_same(json_text(change, "principal"), claim->principal)) {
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

static void claim_wanted(Task *task, const Grant *grant, bool claimed, const cJSON *rows,
                         cJSON *changes)
{
    Claim claim = claim_for(task->object, grant);
    bool stands = access_has(rows, grant->principal, grant->privilege, grant->level);
    if (!stands)
        add_change(changes, false, grant->level, &claim);
    /* One that stood before Hoist came is not Hoist's to withdraw. */
    if (!stands || claimed || store_claimed_by_others(task->store, &claim))
        store_claim(task->store, &claim, grant->sole, stands ? task->row.request_id : 0);
}

void grants_compare(Task *task, const GrantPlan *plan, Level level, const cJSON *rows,
                    cJSON *changes)
{
    g_autoptr(GHashTable) wanted = wanted_at(task, plan, level);
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    Claim where = claim_at(task->object, level);
    g_autoptr(cJSON) claims = store_claims(task->store, &where);
    g_autoptr(GPtrArray) lapsed = g_ptr_array_new();
    cJSON *row;
    cJSON_ArrayForEach (row, claims) {
        Claim claim = claim_of_row(task->object, level, row);
        g_autofree char *key = claim_key(&claim);
        Grant *grant = g_hash_table_lookup(wanted, key);
        if (grant)
            g_hash_table_add(claimed, grant);
        else if (speaks_for(task->object, &claim))
            g_ptr_array_add(lapsed, row);
    }
    for (guint i = 0; i < plan->grants->len; i++) {
        Grant *grant = &g_array_index(plan->grants, Grant, i);
        Claim claim = claim_for(task->object, grant);
        g_autofree char *key = claim_key(&claim);
        if (g_hash_table_lookup(wanted, key) == grant)
            claim_wanted(task, grant, g_hash_table_contains(claimed, grant), rows, changes);
    }
    /* A last claim is kept until its grant is seen to be gone. */
    for (guint i = 0; i < lapsed->len; i++) {
        Claim claim = claim_of_row(task->object, level, lapsed->pdata[i]);
        if (access_has(rows, claim.principal, claim.privilege, level) &&
            !store_claimed_by_others(task->store, &claim))
            add_change(changes, true, level, &claim);
        else
            store_unclaim(task->store, &claim);
    }
}

char *grants_change_sql(const Object *object, const cJSON *change)
{
    return (json_flag(change, "revoke") ? sql_revoke : sql_grant)(
        json_text(change, "privileges"), (Level)json_int(change, "level", LEVEL_TABLE),
        &object->target, json_text(change, "principal"));
}
