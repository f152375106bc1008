/* Any text is scanned and rewritten without a fault, and rewriting keeps its promises. */
#include <stdint.h>

#include "tests/unit/example_move.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static RefsScan *scan_text(const char *sql)
{
    g_autoptr(RefsSession) session = refs_session_new(HIVE_CATALOG, "shop");
    return refs_scan(sql, session);
}

static const RefName *stay(const RefName *name, void *data)
{
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *sql = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(RefsScan) scan = scan_text(sql);
    g_autofree char *same = refs_rewrite(scan, stay, NULL);
    g_assert_cmpstr(same, ==, sql);

    RefName target;
    g_autofree char *rewritten = refs_rewrite(scan, example_move, &target);
    g_assert(g_utf8_validate(rewritten, -1, NULL) == g_utf8_validate(sql, -1, NULL));
    for (guint i = 0; i < scan->notes->len; i++) {
        const RefsNote *note = &g_array_index(scan->notes, RefsNote, i);
        g_assert(note->start <= note->end && note->end <= strlen(sql));
        g_free(refs_note_describe(note->kind, sql + note->start, note->end - note->start));
    }
    refs_scan_free(scan_text(rewritten));
    return 0;
}
