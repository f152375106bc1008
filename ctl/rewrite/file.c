#include "ctl/rewrite/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "ctl/draft.h"

enum { LARGEST_MB = 50, MB = 1000 * 1000 };

static bool refuse(GError **error, const char *path, const char *why)
{
    return error_set(error, CODE_BAD_INPUT, "%s: %s", path, why);
}

static bool check_kind(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return refuse(error, path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error, path,
                      "not a file; for a folder, use `find ... -exec hoistctl rewrite {} +`");
    if (language_of_file(path) == LANGUAGE_OTHER)
        return refuse(error, path, "only .sql, .py, .scala and .ipynb files can be rewritten");
    if (status.st_size > (off_t)LARGEST_MB * MB)
        return error_set(error, CODE_BAD_INPUT, "%s: larger than %d MB", path, LARGEST_MB);
    return true;
}

SourceFile *source_file_read(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!check_kind(path, error) || !g_file_get_contents(path, &text, &size, error))
        return NULL;
    const char *bad = NULL;
    if (!g_utf8_validate_len(text, size, &bad)) {
        size_t line = 1;
        for (const char *c = text; c < bad; c++)
            line += *c == '\n';
        error_set(error, CODE_BAD_INPUT, "%s:%zu: not UTF-8; save the file as UTF-8", path, line);
        return NULL;
    }
    SourceFile *file = g_new0(SourceFile, 1);
    *file = (SourceFile){g_strdup(path), language_of_file(path), g_steal_pointer(&text)};
    return file;
}

void source_file_free(SourceFile *file)
{
    g_free(file->path);
    g_free(file->text);
    g_free(file);
}

bool source_file_replace(const SourceFile *file, const char *text, GError **error)
{
    g_autofree char *now = NULL;
    if (access(file->path, W_OK) != 0)
        return error_set(error, CODE_SYSTEM, "%s: %s", file->path, g_strerror(errno));
    if (!g_file_get_contents(file->path, &now, NULL, error))
        return false;
    /* One file may have been named twice. */
    if (g_str_equal(now, text))
        return true;
    if (!g_str_equal(now, file->text))
        return error_set(error, CODE_SYSTEM, "%s changed while it was being rewritten", file->path);
    return draft_save_text(file->path, text, error);
}
