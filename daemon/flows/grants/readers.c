#include "daemon/flows/grants/readers.h"

#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/plan/grants.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/objects.h"

/* Nothing shows through a reader that has no target. */
static bool has_readers(const Task *task)
{
    g_autoptr(GArray) ids = store_dependents(task->store, task->object);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Object) reader = store_object(task->store, g_array_index(ids, int64_t, i));
        if (reader && (reader->proof.published || reader->state == STATE_ADOPTED))
            return true;
    }
    return false;
}

static bool lets_read(const Grant *grant)
{
    return text_any(grant->privilege, text_equal, TEXT_LIST("SELECT", "EXECUTE"));
}

/* Who may read it now, and would not be granted that with `more` beneath it too; or NULL. */
static char *who_would_gain(Engine *engine, Object *reader, const cJSON *more)
{
    SourceGrants *grants = &reader->notes.grants;
    grants->beneath_read = true; /* its grants were made from that reading, however old */
    g_autoptr(GrantPlan) before = grants_plan(engine, reader, false);
    for (const cJSON *rows = more->child; rows; rows = rows->next)
        cJSON_AddItemToArray(grants->beneath, json_copy(rows));
    g_autoptr(GrantPlan) after = grants_plan(engine, reader, false);

    g_autoptr(GHashTable) allowed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < after->grants->len; i++)
        if (lets_read(&g_array_index(after->grants, Grant, i)))
            g_hash_table_add(allowed, g_array_index(after->grants, Grant, i).principal);
    for (guint i = 0; i < before->grants->len; i++) {
        const Grant *grant = &g_array_index(before->grants, Grant, i);
        if (lets_read(grant) && !g_hash_table_contains(allowed, grant->principal))
            return g_strdup(grant->principal);
    }
    return reader->cutover >= CUTOVER_COMMITTED && !after->owner ? g_strdup(before->owner) : NULL;
}

static char *way_out(const Object *object, const Object *reader, const char *name)
{
    if (reader->cutover >= CUTOVER_COMMITTED)
        return g_strdup_printf("%s is cut over. Check who may use it, and make the change in Unity "
                               "Catalog yourself.",
                               name);
    if (object->proof.published)
        return g_strdup_printf("Run `hoistctl refresh '%s' --wait`, which takes that grant back. "
                               "Then refresh this one again.",
                               name);
    /* A refresh of the reader would wait for this one. */
    return g_strdup_printf(
        "Run `hoistctl revert '%s' --wait`. Then enqueue this one again, and after it %s.", name,
        name);
}

static Verdict refuse(Task *task, const Object *reader, const char *principal)
{
    g_autofree char *name = table_name_short(&reader->source);
    task_fail(task, CODE_TARGET_IN_USE,
              "through the migrated %s %s, its new definition could show %s what Hive does not",
              kind_names.names[reader->kind], name, principal);
    g_autofree char *hint = way_out(task->object, reader, name);
    return task_advise(task, hint);
}

/* Hive asks for a right on the object itself too, if its owner is not its reader's. */
static Verdict check_from(Task *task, int64_t first_id)
{
    const SourceGrants *own = &task->object->notes.grants;
    g_autoptr(cJSON) more = json_copy(own->beneath);
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_val(ids, first_id);
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        if (id == task->object->id || !g_hash_table_add(met, GSIZE_TO_POINTER(id)))
            continue;
        g_autoptr(Object) reader = store_object(task->store, id);
        if (!reader)
            continue;
        if (i == 0 && !text_equal(reader->notes.grants.owner, own->owner))
            cJSON_AddItemToArray(more, json_copy(own->source));
        if (!more->child)
            break;
        g_autofree char *principal =
            reader->proof.published ? who_would_gain(task->engine, reader, more) : NULL;
        if (principal)
            return refuse(task, reader, principal);
        g_autoptr(GArray) above = store_dependents(task->store, reader);
        g_array_append_vals(ids, above->data, above->len);
    }
    return NEXT;
}

static Verdict plan_check(Task *task, Action *action)
{
    g_autoptr(GArray) ids = store_dependents(task->store, task->object);
    for (guint i = 0; i < ids->len; i++)
        if (check_from(task, g_array_index(ids, int64_t, i)).kind == VERDICT_FAIL)
            return FAIL;
    return NEXT;
}

static const Step step_check = {
    .name = "check_readers_grants", .effect = EFFECT_NONE, .plan = plan_check};

const Evidence evidence_readers_gain_nothing = {
    .look = {.name = "readers_gain_nothing",
             .lines = LINES({.look = &evidence_source_grants, .when = has_readers},
                            {.call = &read_grants_beneath, .when = has_readers},
                            {.step = &step_check, .when = has_readers})},
};
