#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/wire.h"
#include "daemon/control/internal.h"

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Removes what a killed daemon left, and nothing else. */
static bool clear_the_way(const struct sockaddr_un *address, GError **error)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) < 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return error_set(error, CODE_SYSTEM, "%s is in the way, and is not a socket", path);

    int probe = new_socket();
    bool stale = connect(probe, address, sizeof *address) < 0 && errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return error_set(error, CODE_SYSTEM, "another program is listening on %s", path);
    unlink(path);
    return true;
}

int socket_file_open(const char *path, GError **error)
{
    struct sockaddr_un address;
    if (!wire_address(path, &address, error) || !clear_the_way(&address, error))
        return -1;
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0755);

    /* Whoever can connect can command, so the file is never open to others, even for a moment. */
    int fd = new_socket();
    mode_t mask = umask(0117);
    bool bound = fd >= 0 && bind(fd, &address, sizeof address) == 0;
    umask(mask);
    if (bound && listen(fd, SOMAXCONN) == 0)
        return fd;
    error_set(error, CODE_SYSTEM, "cannot listen on %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}
