#include "ctl/rewrite/findings.h"

static void clear_note(void *note)
{
    g_free(((SourceNote *)note)->message);
}

Findings *findings_new(void)
{
    Findings *findings = g_new0(Findings, 1);
    findings->edits = refs_edits_new();
    findings->notes = g_array_new(FALSE, FALSE, sizeof(SourceNote));
    g_array_set_clear_func(findings->notes, clear_note);
    return findings;
}

void findings_free(Findings *findings)
{
    g_array_unref(findings->edits);
    g_array_unref(findings->notes);
    g_free(findings);
}

void findings_note(Findings *findings, size_t at, char *message)
{
    SourceNote note = {at, message};
    g_array_append_val(findings->notes, note);
}

void findings_add_edit(Findings *findings, size_t start, const RefsEdit *edit)
{
    RefsEdit moved = {start, start + edit->end - edit->start, g_strdup(edit->text)};
    g_array_append_val(findings->edits, moved);
}

void findings_add_scan(Findings *findings, RefsScan *scan, const Repointer *repointer)
{
    g_autoptr(GArray) edits = refs_edits(scan, repointer->resolve, repointer->data);
    for (guint i = 0; i < edits->len; i++) {
        const RefsEdit *edit = &g_array_index(edits, RefsEdit, i);
        findings_add_edit(findings, edit->start, edit);
    }
    for (guint i = 0; i < scan->notes->len; i++) {
        const RefsNote *note = &g_array_index(scan->notes, RefsNote, i);
        /* A script goes on running in the same session, where its functions still resolve. */
        if (note->kind != REFS_FUNCTION && note->kind != REFS_IS_MEMBER)
            findings_note(
                findings, note->start,
                refs_note_describe(note->kind, scan->sql + note->start, note->end - note->start));
    }
}
