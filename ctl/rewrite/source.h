/* Repoints the tables named in a SQL file, a program or a notebook. Pure. */
#pragma once

#include "common/refs/refs.h"

typedef enum {
    LANGUAGE_OTHER,
    LANGUAGE_SQL,
    LANGUAGE_PYTHON,
    LANGUAGE_SCALA,
    LANGUAGE_IPYNB
} Language;

/* By the file's extension. */
Language language_of_file(const char *path);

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

/* `text` must be UTF-8. Edits and notes come in the order of the text. Only a notebook that is not
 * JSON fails. */
Findings *source_repoint(const char *text, Language language, const Repointer *repointer,
                         GError **error);
