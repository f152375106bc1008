#include "ctl/rewrite/targets.h"

#include <string.h>

/* Together they keep a request well under the limit of a line. No metastore has a longer name. */
enum { BATCH = 250, LONGEST_NAME = 255 };

struct Targets {
    GPtrArray *rows;   /* of cJSON: the question, and then the answer, in order of first use */
    GHashTable *index; /* "db\xffname" -> its place in `rows` */
    RefName found;
};

Targets *targets_new(void)
{
    Targets *targets = g_new0(Targets, 1);
    targets->rows = g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete);
    targets->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return targets;
}

void targets_free(Targets *targets)
{
    g_ptr_array_unref(targets->rows);
    g_hash_table_unref(targets->index);
    g_free(targets);
}

static const cJSON *row_for(Targets *targets, const RefName *name)
{
    g_autofree char *key = g_strjoin("\xff", name->schema, name->table, NULL);
    void *place = NULL;
    if (g_hash_table_lookup_extended(targets->index, key, NULL, &place))
        return targets->rows->pdata[GPOINTER_TO_UINT(place)];
    cJSON *row = cJSON_CreateObject();
    json_set_text(row, "database", name->schema);
    json_set_text(row, "name", name->table);
    g_hash_table_insert(targets->index, g_steal_pointer(&key),
                        GUINT_TO_POINTER(targets->rows->len));
    g_ptr_array_add(targets->rows, row);
    return row;
}

const RefName *targets_resolve(const RefName *name, void *targets)
{
    Targets *self = targets;
    if (!g_str_equal(name->catalog, HIVE_CATALOG) || strlen(name->schema) > LONGEST_NAME ||
        strlen(name->table) > LONGEST_NAME)
        return NULL;
    const cJSON *target = json_get(row_for(self, name), "target");
    self->found = (RefName){json_text(target, "catalog"), json_text(target, "schema"),
                            json_text(target, "name")};
    return self->found.table ? &self->found : NULL;
}

bool targets_fetch(Targets *targets, Client *client, GError **error)
{
    GPtrArray *rows = targets->rows;
    guint first = 0;
    /* Asked even with no names, so that a missing daemon is reported whatever the files hold. */
    do {
        g_autoptr(cJSON) args = cJSON_CreateObject();
        cJSON *names = json_array_at(args, "names");
        guint end = MIN(first + BATCH, rows->len);
        for (guint i = first; i < end; i++)
            cJSON_AddItemToArray(names, json_copy(rows->pdata[i]));
        g_autoptr(cJSON) result = client_call(client, "targets", args, error);
        if (!result)
            return false;
        const cJSON *answer = json_array_at(result, "targets")->child;
        for (guint i = first; i < end && answer; i++, answer = answer->next) {
            cJSON_Delete(rows->pdata[i]);
            rows->pdata[i] = json_copy(answer);
        }
        first = end;
    } while (first < rows->len);
    return true;
}

cJSON *targets_missing(const Targets *targets)
{
    cJSON *missing = cJSON_CreateArray();
    for (guint i = 0; i < targets->rows->len; i++)
        if (!json_get(targets->rows->pdata[i], "target"))
            cJSON_AddItemToArray(missing, json_copy(targets->rows->pdata[i]));
    return missing;
}
