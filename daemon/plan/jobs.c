#include "daemon/plan/jobs.h"

#include <string.h>

#include "common/text.h"

#define STATUS "pause_status"

static const char *const trigger_keys[] = {"schedule", "trigger", "continuous", "triggers", NULL};

static cJSON *unless_empty(cJSON *update)
{
    if (update->child)
        return update;
    cJSON_Delete(update);
    return NULL;
}

void job_add_page(cJSON *settings, const cJSON *page)
{
    const cJSON *field = NULL, *item = NULL;
    cJSON_ArrayForEach (field, page) {
        if (!json_get(settings, field->string))
            json_set(settings, field->string, json_copy(field));
        else if (text_any(field->string, text_equal,
                          TEXT_LIST("tasks", "job_clusters", "environments", "parameters")))
            cJSON_ArrayForEach (item, field)
                cJSON_AddItemToArray(json_get(settings, field->string), json_copy(item));
    }
}

cJSON *job_triggers(const cJSON *settings)
{
    cJSON *triggers = cJSON_CreateObject();
    for (const char *const *key = trigger_keys; *key; key++)
        if (json_get(settings, *key))
            json_set(triggers, *key, json_copy(json_get(settings, *key)));
    return triggers;
}

static bool is_paused(const cJSON *trigger)
{
    return text_equal(json_text(trigger, STATUS), "PAUSED");
}

bool job_runs_continuously(const cJSON *settings)
{
    const cJSON *trigger = NULL;
    cJSON_ArrayForEach (trigger, json_get(settings, "triggers"))
        if (json_get(trigger, "continuous") && !is_paused(trigger))
            return true;
    trigger = json_get(settings, "continuous");
    return trigger && !is_paused(trigger);
}

static bool pause_trigger(cJSON *trigger, const cJSON *earlier)
{
    if (!cJSON_IsObject(trigger) || is_paused(trigger))
        return false;
    json_set_text(trigger, STATUS, "PAUSED");
    return true;
}

static bool resume_trigger(cJSON *trigger, const cJSON *earlier)
{
    if (!earlier || is_paused(earlier) || !is_paused(trigger))
        return false;
    if (json_text(earlier, STATUS))
        json_set_text(trigger, STATUS, json_text(earlier, STATUS));
    else
        json_unset(trigger, STATUS);
    return true;
}

/* An update replaces a trigger whole, so each is sent whole. */
static cJSON *change_triggers(const cJSON *settings, const cJSON *earlier,
                              bool (*change)(cJSON *trigger, const cJSON *earlier))
{
    cJSON *update = job_triggers(settings);
    for (const char *const *key = trigger_keys; *key; key++) {
        cJSON *field = json_get(update, *key);
        const cJSON *before = json_get(earlier, *key);
        bool changed = cJSON_IsObject(field) && change(field, before);
        for (int i = 0; cJSON_IsArray(field) && i < cJSON_GetArraySize(field); i++)
            changed |= change(cJSON_GetArrayItem(field, i), cJSON_GetArrayItem(before, i));
        if (!changed)
            json_unset(update, *key);
    }
    return unless_empty(update);
}

cJSON *job_pause(const cJSON *settings)
{
    return change_triggers(settings, NULL, pause_trigger);
}

cJSON *job_resume(const cJSON *settings, const cJSON *earlier)
{
    return change_triggers(settings, earlier, resume_trigger);
}

typedef struct {
    RefsResolve resolve;
    void *data;
    cJSON *made;        /* when repointing */
    const cJSON *taken; /* when restoring */
} Rewriting;

/* A value may be a name, `--option=name`, or SQL. A name with no database is too likely a word. */
static char *rename_tables(const char *value, const Rewriting *how)
{
    const char *equals = value[0] == '-' ? strchr(value, '=') : NULL;
    const char *rest = equals ? equals + 1 : value;
    g_autoptr(RefsSession) session = refs_session_new(HIVE_CATALOG, NULL);
    g_autoptr(RefsScan) name = refs_scan_name(rest, session);
    g_autoptr(RefsScan) sql = name->refs->len ? NULL : refs_scan(rest, session);
    g_autofree char *renamed = refs_rewrite(sql ? sql : name, how->resolve, how->data);
    return g_strdup_printf("%.*s%s", (int)(rest - value), value, renamed);
}

static char *new_value(const char *value, const char *path, const Rewriting *how)
{
    if (how->made)
        return rename_tables(value, how);
    const cJSON *edit = json_get(how->taken, path);
    if (!edit || text_equal(value, json_text(edit, "from")))
        return g_strdup(value);
    if (text_equal(value, json_text(edit, "to")))
        return g_strdup(json_text(edit, "from"));
    return rename_tables(value, how);
}

static bool rewrite_value(cJSON *node, const char *path, const Rewriting *how)
{
    g_autofree char *value = cJSON_IsString(node) ? new_value(node->valuestring, path, how) : NULL;
    if (!value || text_equal(value, node->valuestring))
        return false;
    if (how->made) {
        cJSON *edit = json_object_at(how->made, path);
        json_set_text(edit, "from", node->valuestring);
        json_set_text(edit, "to", value);
    }
    cJSON_SetValuestring(node, value);
    return true;
}

static bool rewrite_below(cJSON *node, const char *path, bool inside, const Rewriting *how)
{
    inside |= node->string && g_str_has_suffix(node->string, "parameters");
    bool changed = inside && rewrite_value(node, path, how);
    int index = 0;
    for (cJSON *child = node->child; child; child = child->next, index++) {
        g_autofree char *below = child->string ? g_strconcat(path, "/", child->string, NULL)
                                               : g_strdup_printf("%s/%d", path, index);
        changed |= rewrite_below(child, below, inside, how);
    }
    return changed;
}

/* Tasks merge by their key. Parameters may not, so the whole list is sent. */
static cJSON *rewrite_parameters(const cJSON *settings, const Rewriting *how)
{
    cJSON *update = cJSON_CreateObject(), *item = NULL;
    g_autoptr(cJSON) parameters = json_copy(json_get(settings, "parameters"));
    bool changed = false;
    cJSON_ArrayForEach (item, parameters) {
        g_autofree char *path = g_strconcat("parameters/", json_text(item, "name"), NULL);
        changed |= rewrite_value(json_get(item, "default"), path, how);
    }
    if (changed)
        json_set(update, "parameters", g_steal_pointer(&parameters));
    cJSON_ArrayForEach (item, json_get(settings, "tasks")) {
        g_autoptr(cJSON) task = json_copy(item);
        g_autofree char *path = g_strconcat("tasks/", json_text(task, "task_key"), NULL);
        if (rewrite_below(task, path, false, how))
            cJSON_AddItemToArray(json_array_at(update, "tasks"), g_steal_pointer(&task));
    }
    return unless_empty(update);
}

cJSON *job_repoint(const cJSON *settings, RefsResolve resolve, void *data, cJSON *edits)
{
    return rewrite_parameters(settings, &(Rewriting){resolve, data, .made = edits});
}

void job_visit_tables(const cJSON *settings, RefsResolve visit, void *data)
{
    g_autoptr(cJSON) edits = cJSON_CreateObject();
    cJSON_Delete(job_repoint(settings, visit, data, edits));
}

cJSON *job_restore(const cJSON *settings, const cJSON *edits, RefsResolve reverse, void *data)
{
    return rewrite_parameters(settings, &(Rewriting){reverse, data, .taken = edits});
}

bool cluster_lacks_catalog(const cJSON *cluster)
{
    return text_any(json_text(cluster, "data_security_mode"), text_starts,
                    TEXT_LIST("NONE", "LEGACY_"));
}

const char *job_cluster_without_catalog(const cJSON *settings)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_get(settings, "job_clusters"))
        if (cluster_lacks_catalog(json_get(item, "new_cluster")))
            return json_text(item, "job_cluster_key");
    cJSON_ArrayForEach (item, json_get(settings, "tasks"))
        if (cluster_lacks_catalog(json_get(item, "new_cluster")))
            return json_text(item, "task_key");
    return NULL;
}

cJSON *job_shared_clusters(const cJSON *settings)
{
    cJSON *ids = cJSON_CreateArray();
    const cJSON *task = NULL;
    cJSON_ArrayForEach (task, json_get(settings, "tasks")) {
        const char *id = json_text(task, "existing_cluster_id");
        if (id && !json_contains(ids, id))
            json_append_text(ids, id);
    }
    return ids;
}
