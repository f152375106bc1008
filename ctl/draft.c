#include "ctl/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/wire.h"

enum { PRIVATE_MODE = S_IRUSR | S_IWUSR };

/* Only root can give a file away, and anyone else's new file is their own anyway. */
static bool inherit(int fd, const struct stat *old, bool secret)
{
    return (fchown(fd, old->st_uid, old->st_gid) == 0 || errno == EPERM) &&
           (secret || fchmod(fd, old->st_mode & ALLPERMS) == 0);
}

bool draft_open(Draft *draft, const char *path, bool secret)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int mode = secret || exists ? PRIVATE_MODE : DEFFILEMODE;
    /* A rename would replace a pipe, a device, or a link to a file that is yet to be made. */
    if (exists ? !S_ISREG(old.st_mode) : lstat(path, &old) == 0) {
        draft->fd = open(path, O_WRONLY | O_CLOEXEC | (exists ? 0 : O_CREAT), mode);
        return draft->fd >= 0;
    }
    draft->final = realpath(path, NULL) ?: g_strdup(path);
    draft->path = g_strconcat(draft->final, ".XXXXXX", NULL);
    draft->fd = g_mkstemp_full(draft->path, O_WRONLY | O_CLOEXEC, mode);
    return draft->fd >= 0 && (!exists || inherit(draft->fd, &old, secret));
}

bool draft_commit(Draft *draft)
{
    if (draft->path && (fsync(draft->fd) != 0 || rename(draft->path, draft->final) != 0))
        return false;
    g_clear_pointer(&draft->path, g_free);
    return true;
}

void draft_clear(Draft *draft)
{
    if (draft->fd >= 0 && draft->path)
        unlink(draft->path);
    if (draft->fd >= 0)
        close(draft->fd);
    g_free(draft->path);
    g_free(draft->final);
}

bool draft_save_text(const char *path, const char *text, GError **error)
{
    g_auto(Draft) draft = {.fd = -1};
    return (draft_open(&draft, path, false) && write_all(draft.fd, text, strlen(text)) &&
            draft_commit(&draft)) ||
           error_set(error, CODE_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
}
