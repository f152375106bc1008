/* Runs the reference rewriter for tests/e2e/test_rewriter_against_spark.py.
 *
 * Reads {schema, moves: {"db.table": [catalog, schema, table]}, queries: [...]} from the file named
 * by its argument, and prints [{tables, notes, sql}]. */
#include <stdio.h>

#include "common/json.h"
#include "common/refs/refs.h"

typedef struct {
    const cJSON *moves;
    cJSON *tables;
    RefName target;
} Lookup;

static const RefName *resolve(const RefName *name, void *data)
{
    Lookup *lookup = data;
    g_autofree char *key = g_strjoin(".", name->schema, name->table, NULL);
    json_append_text(lookup->tables, key);
    const cJSON *move = json_get(lookup->moves, key);
    if (!move)
        return NULL;
    const cJSON *part = move->child;
    lookup->target =
        (RefName){part->valuestring, part->next->valuestring, part->next->next->valuestring};
    return &lookup->target;
}

static void rewrite(const cJSON *input, const char *query, cJSON *result)
{
    g_autoptr(RefsSession) session = refs_session_new(HIVE_CATALOG, json_text(input, "schema"));
    g_autoptr(RefsScan) scan = refs_scan(query, session);
    Lookup lookup = {json_get(input, "moves"), json_array_at(result, "tables")};
    g_autofree char *sql = refs_rewrite(scan, resolve, &lookup);
    json_set_text(result, "sql", sql);
    cJSON *notes = json_array_at(result, "notes");
    for (guint i = 0; i < scan->notes->len; i++) {
        const RefsNote *note = &g_array_index(scan->notes, RefsNote, i);
        g_autofree char *text =
            refs_note_describe(note->kind, query + note->start, note->end - note->start);
        json_append_text(notes, text);
    }
}

int main(int argc, char **argv)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    g_autoptr(GError) error = NULL;
    g_assert(argc == 2);
    g_autoptr(cJSON) input = g_file_get_contents(argv[1], &text, &length, &error)
                                 ? json_parse(text, length, &error)
                                 : NULL;
    g_assert_no_error(error);
    g_autoptr(cJSON) results = cJSON_CreateArray();
    const cJSON *query = NULL;
    cJSON_ArrayForEach (query, json_get(input, "queries"))
        rewrite(input, query->valuestring, json_append_object(results));
    g_autofree char *output = json_print(results);
    return puts(output) < 0;
}
