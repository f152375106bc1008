#include "daemon/store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "daemon/store/db.h"

enum { PAGES_A_STEP = 512, HEADER_JOURNAL_MODE = 18 };

struct Backup {
    int fd;
    sqlite3 *copy;
    sqlite3_backup *progress;
};

Backup *backup_start(Store *store, const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, "backup-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_set(error, CODE_SYSTEM, "cannot make a file in %s: %s", directory, g_strerror(errno));
        return NULL;
    }
    Backup *backup = g_new0(Backup, 1);
    backup->fd = fd;
    if (sqlite3_open(path, &backup->copy) == SQLITE_OK &&
        sqlite3_exec(backup->copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL,
                     NULL, NULL) == SQLITE_OK)
        backup->progress = sqlite3_backup_init(backup->copy, "main", db_connection(store), "main");
    unlink(path);
    if (!backup->progress) {
        error_set(error, CODE_STORE, "cannot start a backup: %s", sqlite3_errmsg(backup->copy));
        g_clear_pointer(&backup, backup_free);
    }
    return backup;
}

void backup_free(Backup *backup)
{
    sqlite3_backup_finish(backup->progress);
    sqlite3_close(backup->copy);
    close(backup->fd);
    g_free(backup);
}

bool backup_step(Backup *backup, bool *finished, GError **error)
{
    int status = sqlite3_backup_step(backup->progress, PAGES_A_STEP);
    *finished = status == SQLITE_DONE;
    if (status == SQLITE_OK)
        return true;
    if (!*finished)
        return error_set(error, CODE_STORE, "the backup failed: %s", sqlite3_errstr(status));

    /* The header was copied too, and says WAL, which a reader of a lone read-only file cannot
     * open. The daemon turns WAL on again if the copy is restored. */
    if (pwrite(backup->fd, "\1\1", 2, HEADER_JOURNAL_MODE) != 2)
        return error_set(error, CODE_SYSTEM, "the backup failed: %s", g_strerror(errno));
    return true;
}

int backup_fd(const Backup *backup)
{
    return backup->fd;
}
