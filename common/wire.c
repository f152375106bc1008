#include "common/wire.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"

bool wire_address(const char *path, struct sockaddr_un *address, GError **error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (!*path || strlen(path) >= sizeof address->sun_path)
        return error_set(error, CODE_USAGE, "a socket's path has 1 to %zu bytes, unlike '%s'",
                         sizeof address->sun_path - 1, path);
    g_strlcpy(address->sun_path, path, sizeof address->sun_path);
    return true;
}

bool write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}
