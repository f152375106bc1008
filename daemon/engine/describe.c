/* The flows and their steps, as data: the tests that kill the daemon at every step read this. */
#include "daemon/engine/engine.h"

#include "daemon/engine/position.h"

typedef struct {
    const Work *work;
    const Flow *flow; /* the one being described */
    GHashTable *seen;
    cJSON *steps, *lines;
} Listing;

static void describe_step(Listing *listing, const Step *step)
{
    static const char *const effects[] = {
        [EFFECT_NONE] = "none",   [EFFECT_READ] = "read",
        [EFFECT_SCAN] = "scan",   [EFFECT_REPEATABLE] = "repeatable",
        [EFFECT_WRITE] = "write",
    };
    if (!g_hash_table_add(listing->seen, (Step *)step))
        return;
    cJSON *entry = json_append_object(listing->steps);
    json_set_text(entry, "name", step->name);
    json_set_text(entry, "effect", effects[step->effect]);
    json_set_text(entry, "probe", step->probe ? step->probe->name : NULL);
    json_set_text(entry, "safe_because", step->safe_because);
    cJSON *needs = json_array_at(entry, "needs");
    for (const Evidence *const *need = step->needs; need && *need; need++)
        json_append_text(needs, (*need)->look.name);
    if (step->probe)
        describe_step(listing, step->probe);
}

/* A flow that this one calls has an entry of its own. */
static bool describe_table(const Flow *table, void *data)
{
    Listing *listing = data;
    Position alone = {.frames = {{.flow = table}}, .depth = 1};
    if (table != listing->flow && position_flow(listing->work, &alone))
        return false;
    if (!g_hash_table_add(listing->seen, (Flow *)table))
        return false;
    for (const Line *line = table->lines; !line_is_end(line); line++) {
        g_autofree char *name = g_strconcat(table->name, ":", line_name(line), NULL);
        json_append_text(listing->lines, name);
        if (line->step)
            describe_step(listing, line->step);
    }
    return true;
}

cJSON *engine_describe_flows(const Work *work)
{
    g_hash_table_unref(tables_index(work)); /* for its checks */
    cJSON *list = cJSON_CreateArray();
    for (const Flow *const *flow = work->flows; *flow; flow++) {
        cJSON *entry = json_append_object(list);
        json_set_text(entry, "name", (*flow)->name);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        Listing listing = {work, *flow, seen, json_array_at(entry, "steps"),
                           json_array_at(entry, "lines")};
        tables_walk(*flow, describe_table, &listing);
    }
    return list;
}
