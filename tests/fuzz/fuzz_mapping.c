/* Any bytes are refused or read; what is read exports, edits and reduces to the same targets. */
#include "common/text.h"
#include "daemon/plan/mapping_entries.h"
#include "daemon/plan/mapping_writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Mapping *read_back(MappingWriter *taken)
{
    g_autoptr(MappingWriter) writer = taken;
    while (mapping_writer_step(writer))
        continue;
    g_autoptr(GBytes) text = mapping_writer_result(writer);
    g_autoptr(GError) error = NULL;
    Mapping *mapping = mapping_parse("written", text, &error);
    g_assert_no_error(error);
    return mapping;
}

static void assert_same(const Mapping *before, const Mapping *after, bool notes)
{
    const MappingEntry *entry;
    for (size_t i = 0; (entry = mapping_entry(before, i)); i++) {
        g_autofree char *database = mapping_entry_database(entry);
        const char *table = mapping_entry_table(entry);
        g_autofree char *was = mapping_target_text(before, "1", database, table);
        g_autofree char *is = mapping_target_text(after, "1", database, table);
        g_assert_cmpstr(was, ==, is);
        if (!notes || entry->repeated)
            continue;
        g_autofree char *old_notes = mapping_entry_notes(before, entry);
        g_autofree char *new_notes = mapping_entry_notes(after, mapping_find(after, entry->key));
        g_assert_cmpstr(old_notes, ==, new_notes);
    }
}

/* Setting each line to what it says already. */
static cJSON *restate(const Mapping *mapping)
{
    cJSON *changes = cJSON_CreateArray();
    const MappingEntry *entry;
    for (size_t i = 0; (entry = mapping_entry(mapping, i)); i++) {
        if (entry->repeated)
            continue;
        cJSON *change = json_append_object(changes);
        json_set_text(change, "element", entry->element);
        json_set_text(change, "target", entry->target);
    }
    return changes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) text = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Mapping) mapping = mapping_parse("fuzzed", text, &error);
    if (!mapping) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    g_autoptr(Mapping) exported = read_back(mapping_writer_export(mapping));
    assert_same(mapping, exported, true);
    g_autoptr(cJSON) changes = restate(mapping);
    bool ucx = mapping->layout.ucx;
    g_autoptr(Mapping) rewritten = read_back(ucx ? mapping_writer_reduce(mapping, mapping, "1")
                                                 : mapping_writer_edit(mapping, changes, NULL));
    assert_same(mapping, rewritten, !ucx);
    return 0;
}
