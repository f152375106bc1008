/* What both ends of the control socket keep to. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#define DEFAULT_SOCKET "/run/hoist/hoistd.sock"

enum {
    WIRE_MAX_LINE = 1000 * 1000,
    WIRE_PART = 700 * 1000, /* bytes of a file that fit in a line, as base64 */
    WIRE_MAX_UPLOAD = 256 * 1000 * 1000,
    WIRE_MAX_SELECT = 32 * 1000 * 1000, /* a list of selectors, as JSON */
    WIRE_MAX_MAPPING = 128 * 1000 * 1000,
};

bool wire_address(const char *path, struct sockaddr_un *address, GError **error);

/* False leaves the reason in errno. */
bool write_all(int fd, const void *data, size_t size);
