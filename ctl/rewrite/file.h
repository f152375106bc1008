/* A user's source file, read whole and replaced whole. */
#pragma once

#include "ctl/rewrite/source.h"

typedef struct {
    char *path;
    Language language;
    char *text;
} SourceFile;

/* Refuses, with BAD_INPUT, what is not a UTF-8 file of a known kind and a sane size. */
SourceFile *source_file_read(const char *path, GError **error);
void source_file_free(SourceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceFile, source_file_free)

/* Atomic. Keeps the mode and any symbolic link, and refuses if the file changed since it was read.
 */
bool source_file_replace(const SourceFile *file, const char *text, GError **error);
