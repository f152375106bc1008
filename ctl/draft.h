/* Writing a user's file. It appears whole or not at all, and keeps its owner, its mode and any
 * symbolic link to it. A pipe or a device is written in place. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int fd;
    char *path, *final; /* NULL when it is written in place */
} Draft;

/* A `secret` file gets mode 0600, whatever it had. Both leave the reason for a failure in errno. */
bool draft_open(Draft *draft, const char *path, bool secret);
bool draft_commit(Draft *draft);

/* Removes a draft that was not committed. Start with {.fd = -1}. */
void draft_clear(Draft *draft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

/* All of that, for text. */
bool draft_save_text(const char *path, const char *text, GError **error);
