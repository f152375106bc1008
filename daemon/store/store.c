/* Opening, migrating and committing. */
#include "daemon/store/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/asset.h"
#include "common/text.h"
#include "common/units.h"

enum {
    APPLICATION_ID = 0x486f6973, /* "Hois" */
    RESERVE_BYTES = 8 << 20,
    WHOLE_CHECK_BYTES = 64 << 20,
};

/* sql/NNN_name.sql, in order. The store's version is the last NNN. */
static const Asset migrations[] = {
#include "sql.inc"
};

static int migration_number(size_t index)
{
    return (int)g_ascii_strtoll(migrations[index].name, NULL, 10);
}

void store_spoil(Store *store)
{
    int status = sqlite3_errcode(store->db);
    store->corrupt |= status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
    if (!store->spoilt)
        error_set(&store->spoilt, CODE_STORE, "%s: %s", store->path, sqlite3_errmsg(store->db));
}

void store_report_damage(Store *store, const char *what)
{
    if (!store->spoilt)
        error_set(&store->spoilt, CODE_STORE, "%s is damaged: %s", store->path, what);
}

static bool execute(Store *store, const char *sql)
{
    if (!store->spoilt && sqlite3_exec(store->db, sql, NULL, NULL, NULL))
        store_spoil(store);
    return !store->spoilt;
}

void store_rollback(Store *store)
{
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    g_clear_error(&store->spoilt);
}

bool store_commit(Store *store, GError **error)
{
    if (!sqlite3_get_autocommit(store->db))
        store_transact(store, "COMMIT");
    if (!store->spoilt)
        return true;
    g_propagate_error(error, g_steal_pointer(&store->spoilt));
    store_rollback(store);
    return false;
}

bool store_is_spoilt(const Store *store)
{
    return store->spoilt;
}

bool store_reserve(Store *store)
{
    int fd = open(store->reserve_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    /* Twice the size at first, so that holding the reserve never fills the disk itself. */
    struct stat held;
    bool whole = fstat(fd, &held) == 0 && held.st_size == RESERVE_BYTES;
    whole = whole ||
            (posix_fallocate(fd, 0, 2 * RESERVE_BYTES) == 0 && ftruncate(fd, RESERVE_BYTES) == 0);
    close(fd);
    if (!whole)
        store_release_reserve(store);
    return whole;
}

void store_release_reserve(Store *store)
{
    unlink(store->reserve_path);
}

/* On a file of its own: closing any descriptor of the database would drop SQLite's locks. */
static bool take_lock(Store *store, const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, "hoist.lock", NULL);
    if (g_mkdir_with_parents(state_dir, 0750) == 0)
        store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0)
        return error_set(error, CODE_STORE, "%s: %s", path, g_strerror(errno));
    if (flock(store->lock, LOCK_EX | LOCK_NB) != 0)
        return error_set(error, CODE_STORE, "another hoistd is using %s; one daemon serves a store",
                         state_dir);
    return true;
}

static bool connect_to(Store *store, GError **error)
{
    /* Made here for its mode, which SQLite copies to the log: monitoring reads by group. */
    int fd = open(store->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    if (fd >= 0) {
        (void)fchmod(fd, 0640);
        close(fd);
    }
    if (sqlite3_open_v2(store->path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL))
        return error_set(error, CODE_STORE, "%s: %s", store->path, sqlite3_errmsg(store->db));

    /* Readers without write access cannot make the log's files, so those must stay. */
    int persist = 1;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_busy_timeout(store->db, SECOND);
    return true;
}

/* Reading all of a large store would delay each restart, so there only the queue is checked;
 * damage elsewhere pauses the daemon when it is met. */
static char *find_damage(Store *store)
{
    int64_t bytes =
        db_int(store, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", "");
    char *verdict = bytes <= WHOLE_CHECK_BYTES ? db_text(store, "PRAGMA quick_check(1)", "")
                                               : db_text(store, "PRAGMA quick_check(tasks)", "");
    if (store->corrupt)
        text_set(&verdict, sqlite3_errstr(SQLITE_CORRUPT));
    if (text_equal(verdict, "ok"))
        g_clear_pointer(&verdict, g_free);
    return verdict;
}

static bool check_usable(Store *store, int *version, GError **error)
{
    int64_t application = db_int(store, "PRAGMA application_id", "");
    *version = (int)db_int(store, "PRAGMA user_version", "");
    bool blank = db_int(store, "SELECT count(*) FROM sqlite_schema", "") == 0;
    int newest = migration_number(G_N_ELEMENTS(migrations) - 1);
    if (!store->spoilt && !blank && application != APPLICATION_ID)
        return error_set(error, CODE_STORE, "%s is another program's database", store->path);
    if (*version > newest)
        return error_set(error, CODE_STORE,
                         "%s is from a newer version of Hoist (format %d; this one reads up to "
                         "%d). Run that version",
                         store->path, *version, newest);
    g_autofree char *damage = find_damage(store);
    if (damage)
        return error_set(error, CODE_STORE,
                         "%s is damaged (%s). It was left as it is: restore a backup", store->path,
                         g_strdelimit(damage, "\n", ' '));
    return store_commit(store, error);
}

static bool migrate(Store *store, int version, GError **error)
{
    execute(store,
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST;"
            "PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 8388608; BEGIN IMMEDIATE");
    for (size_t i = 0; i < G_N_ELEMENTS(migrations); i++) {
        if (migration_number(i) <= version)
            continue;
        g_autofree char *stamp =
            g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                            migration_number(i));
        execute(store, (const char *)migrations[i].data);
        execute(store, stamp);
    }
    return store_commit(store, error);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

Store *store_open(const char *state_dir, GError **error)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which takes a lock for each allocation */
    Store *store = g_new0(Store, 1);
    store->lock = -1;
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    store->path = g_build_filename(state_dir, "hoist.db", NULL);
    store->reserve_path = g_build_filename(state_dir, "reserve", NULL);

    int version = 0;
    if (!take_lock(store, state_dir, error) || !connect_to(store, error) ||
        !check_usable(store, &version, error) || !migrate(store, version, error)) {
        store_close(store);
        return NULL;
    }
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return store;
}

void store_close(Store *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->db);
    if (store->lock >= 0)
        close(store->lock);
    g_clear_error(&store->spoilt);
    g_free(store->path);
    g_free(store->reserve_path);
    g_free(store);
}

char *store_meta(Store *store, const char *key)
{
    return db_text(store, "SELECT value FROM meta WHERE key = ?", "s", key);
}

void store_set_meta(Store *store, const char *key, const char *value)
{
    g_autofree char *old = store_meta(store, key);
    if (!text_equal(old, value))
        db_exec(store, "REPLACE INTO meta VALUES (?, ?)", "ss", key, value);
}

void store_event(Store *store, const Event *event)
{
    g_autofree char *now = time_now();
    db_exec(store,
            "INSERT INTO event_log (at, database, name, step, outcome, statement_id, user, detail,"
            "  act, request_id, cutover_id) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0))",
            "sssssssssii", now, event->database, event->name, event->step, event->outcome,
            event->statement_id, event->user, event->detail, event->act, event->request_id,
            event->cutover_id);
}
