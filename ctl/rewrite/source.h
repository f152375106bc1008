/* Repoints the tables named in a SQL file, a program or a notebook. Pure. */
#pragma once

#include "ctl/rewrite/findings.h"

typedef enum {
    LANGUAGE_OTHER,
    LANGUAGE_SQL,
    LANGUAGE_PYTHON,
    LANGUAGE_SCALA,
    LANGUAGE_IPYNB
} Language;

/* By the file's extension. */
Language language_of_file(const char *path);

/* `text` must be UTF-8. Edits and notes come in the order of the text. Only a notebook that is not
 * JSON fails. */
Findings *source_repoint(const char *text, Language language, const Repointer *repointer,
                         GError **error);
