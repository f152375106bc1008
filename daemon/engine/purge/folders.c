/* Whose files are where. The request's task holds the mounts as `vars.mounts`, if a cluster has
 * listed them. Where a folder under any other mount really is can only be guessed from its name. */
#include <string.h>

#include "daemon/engine/internal.h"
#include "daemon/engine/purge/purge.h"
#include "daemon/engine/steps/steps.h"
#include "daemon/store/estate.h"

/* Some statements show a path escaped and others do not. */
char *index_key(const Task *task, const char *location)
{
    g_autofree char *plain = g_uri_unescape_string(location, NULL);
    g_autoptr(Task) request =
        place_is_mounted(location) ? task_load(task->engine, task->row.parent_id) : NULL;
    return place_resolved(plain && g_utf8_validate(plain, -1, NULL) ? plain : location,
                          request ? json_get(request->vars, "mounts") : NULL);
}

void index_folder(const Task *task, const TableName *table, const char *location, const char *role)
{
    if (text_empty(location))
        return;
    g_autofree char *key = index_key(task, location), *user = table_name_text(table);
    store_estate_add_folder(task->store, purge_id_of(task), key, user, role);
}

static Verdict plan_mounts(Task *task, Action *action)
{
    g_autoptr(cJSON) mounted = store_estate_mounted(task->store, purge_id_of(task), NULL, 1);
    if (!mounted->child || !warehouse_cluster_id(engine_warehouse(task->engine)))
        return NEXT;
    json_unset(task->vars, "resolved");
    return run_list_mounts(action);
}

static Verdict absorb_mounts(Task *task, const Outcome *outcome)
{
    const char *output = outcome->output ?: "";
    json_set(task->vars, "mounts", json_parse(output, strlen(output), NULL));
    g_autoptr(cJSON) page = store_estate_mounted(task->store, purge_id_of(task),
                                                 json_text(task->vars, "resolved"), SLICE);
    for (const cJSON *row = page->child; row; row = row->next) {
        const char *key = json_text(row, "key");
        g_autofree char *place = place_resolved(key, json_get(task->vars, "mounts"));
        if (!text_equal(place, key))
            store_estate_move(task->store, purge_id_of(task), key, place);
        json_set_text(task->vars, "resolved", key);
    }
    return page->child ? MORE : NEXT;
}

const Step step_index_mounts = {"index_mounts", EFFECT_READ, plan_mounts, absorb_mounts};

static void name_sharer(GString *list, const cJSON *row)
{
    const char *role = json_text(row, "role");
    g_autofree char *text =
        g_strdup_printf("%s%s (%s%s)", text_equal(role, "partition") ? "a partition of " : "",
                        json_text(row, "user"),
                        text_equal(role, ROLE_BORROWER) ? "a shallow clone, with files in " : "at ",
                        json_text(row, "key"));
    text_join(list, ", ", text);
}

/* Makes `sharer` the first folder that is likelier to overlap `own` than `found` says. */
static Overlap guess_sharer(const Task *task, const char *user, const char *own, Overlap found,
                            GString *sharer)
{
    g_auto(GStrv) names = place_folders(own);
    for (char **name = names; *name && found < OVERLAP_LIKELY; name++) {
        g_autoptr(cJSON) alike = store_estate_namesakes(task->store, purge_id_of(task), user, *name,
                                                        name[1] != NULL, !place_is_mounted(own));
        for (const cJSON *row = alike->child; row && found < OVERLAP_LIKELY; row = row->next) {
            Overlap overlap = places_overlap(own, json_text(row, "key"));
            if (overlap > found) {
                found = overlap;
                name_sharer(g_string_truncate(sharer, 0), row);
            }
        }
    }
    return found;
}

Overlap index_sharers(const Task *task, const TableName *table, GString *sharers)
{
    g_autofree char *user = table_name_text(table);
    g_autoptr(cJSON) known = store_estate_sharers(task->store, purge_id_of(task), user);
    for (const cJSON *row = known->child; row; row = row->next)
        name_sharer(sharers, row);
    if (known->child)
        return OVERLAP_LIKELY;

    Overlap found = OVERLAP_NONE;
    const char *outer = NULL;
    g_autoptr(cJSON) folders = store_estate_folders(task->store, purge_id_of(task), user);
    for (const cJSON *folder = folders->child; folder; folder = folder->next) {
        if (outer && g_str_has_prefix(json_text(folder, "key"), outer))
            continue;
        outer = json_text(folder, "key");
        found = guess_sharer(task, user, outer, found, sharers);
    }
    return found;
}
