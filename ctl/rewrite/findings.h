/* What reading a text turns up: the edits to make, and notes for a person. */
#pragma once

#include "common/refs/refs.h"

/* Something that was left alone, or that needs a second look. */
typedef struct {
    size_t at;
    char *message;
} SourceNote;

typedef struct {
    RefsSession *session; /* lasts for one file */
    RefsResolve resolve;
    void *data;
} Repointer;

/* Offsets are those of the text that was read. No edit adds or removes a line break. */
typedef struct {
    GArray *edits; /* of RefsEdit */
    GArray *notes; /* of SourceNote */
} Findings;

Findings *findings_new(void);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

void findings_note(Findings *findings, size_t at, char *message); /* takes `message` over */

/* Adds a copy of the edit, moved to `start`. */
void findings_add_edit(Findings *findings, size_t start, const RefsEdit *edit);

/* Adds the edits and notes of a scan. */
void findings_add_scan(Findings *findings, RefsScan *scan, const Repointer *repointer);
