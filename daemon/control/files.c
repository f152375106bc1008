/* Uploads and downloads. Each is a file in `state_dir` with no name, which only the user who made
 * it can reach, and which is forgotten when it lies unused. */
#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "common/units.h"
#include "common/wire.h"
#include "daemon/control/internal.h"

enum { MAX_FILES = 64, KEPT_UNUSED = 10 * MINUTE };

typedef struct {
    char *id, *user;
    int fd;
    int64_t used_at;
} File;

struct Files {
    GQueue list; /* the least recently used first */
    struct event *sweep;
};

static void file_free(void *data)
{
    File *file = data;
    close(file->fd);
    g_free(file->id);
    g_free(file->user);
    g_free(file);
}

static void on_sweep(evutil_socket_t fd, short what, void *data)
{
    Files *files = data;
    const File *oldest;
    while ((oldest = g_queue_peek_head(&files->list)) &&
           clock_monotonic() - oldest->used_at > KEPT_UNUSED)
        file_free(g_queue_pop_head(&files->list));
}

Files *files_new(struct event_base *base)
{
    Files *files = g_new0(Files, 1);
    files->sweep = event_new(base, -1, EV_PERSIST, on_sweep, files);
    event_add(files->sweep, &(struct timeval){.tv_sec = MINUTE / SECOND});
    return files;
}

void files_free(Files *files)
{
    g_queue_clear_full(&files->list, file_free);
    event_free(files->sweep);
    g_free(files);
}

static File *file_find(Control *control, const char *id, const char *user)
{
    GQueue *list = &control_files(control)->list;
    for (GList *link = list->head; link; link = link->next) {
        File *file = link->data;
        if (text_equal(file->id, id) && text_equal(file->user, user)) {
            g_queue_unlink(list, link);
            g_queue_push_tail_link(list, link);
            file->used_at = clock_monotonic();
            return file;
        }
    }
    return NULL;
}

static File *file_named(Call *call, const char *key, GError **error)
{
    const char *id = call_text(call, key, error);
    File *file = id ? file_find(call->control, id, call->user) : NULL;
    if (id && !file)
        error_set(error, CODE_USAGE,
                  "`%s` names no file in transfer; it has expired, or the daemon restarted", key);
    return file;
}

static bool fail_on_file(Control *control, GError **error)
{
    return error_set(error, CODE_SYSTEM, "cannot keep a temporary file in %s: %s",
                     engine_settings(control_engine(control))->state_dir, g_strerror(errno));
}

/* Takes `fd` over; a negative one is a failure, with its errno. */
static File *file_add(Control *control, const char *user, int fd, GError **error)
{
    if (fd < 0) {
        fail_on_file(control, error);
        return NULL;
    }
    GQueue *list = &control_files(control)->list;
    if (list->length == MAX_FILES)
        file_free(g_queue_pop_head(list));
    File *file = g_new(File, 1);
    *file = (File){g_uuid_string_random(), g_strdup(user), fd, clock_monotonic()};
    g_queue_push_tail(list, file);
    return file;
}

static File *file_new(Control *control, const char *user, GError **error)
{
    const char *directory = engine_settings(control_engine(control))->state_dir;
    g_autofree char *path = g_build_filename(directory, "transfer-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_APPEND | O_CLOEXEC, 0600);
    if (fd >= 0)
        unlink(path);
    return file_add(control, user, fd, error);
}

static int64_t file_size(const File *file)
{
    struct stat status;
    return fstat(file->fd, &status) == 0 ? status.st_size : 0;
}

static bool append(Control *control, int fd, const char *data, size_t size, GError **error)
{
    return write_all(fd, data, size) || fail_on_file(control, error);
}

GBytes *call_upload(Call *call, const char *key, GError **error)
{
    const File *file = file_named(call, key, error);
    g_autoptr(GMappedFile) mapped = file ? g_mapped_file_new_from_fd(file->fd, false, error) : NULL;
    if (!mapped)
        return NULL;
    return file_size(file) ? g_mapped_file_get_bytes(mapped) : g_bytes_new_static("", 0);
}

bool files_offer(Control *control, const char *user, int fd, cJSON *result, GError **error)
{
    const File *file = file_add(control, user, fcntl(fd, F_DUPFD_CLOEXEC, 0), error);
    if (file)
        json_set_text(result, "download", file->id);
    return file != NULL;
}

bool files_offer_bytes(Control *control, const char *user, const void *data, size_t size,
                       cJSON *result, GError **error)
{
    const File *file = file_new(control, user, error);
    if (!file)
        return false;
    json_set_text(result, "download", file->id);
    return append(control, file->fd, data, size, error);
}

/* GLib's decoder skips what it does not know, which would lose data in silence. */
static bool is_base64(const char *text)
{
    size_t digits = strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/");
    size_t padding = strspn(text + digits, "=");
    return !text[digits + padding] && padding <= 2 && (digits + padding) % 4 == 0;
}

static CallStatus run_upload(Call *call, GError **error)
{
    const char *text = call_text(call, "data", error);
    if (!text)
        return CALL_FAILED;
    if (!is_base64(text))
        return call_fail(error, CODE_USAGE, "`data` must be base64");
    const File *file = json_get(call->args, "upload") ? file_named(call, "upload", error)
                                                      : file_new(call->control, call->user, error);
    if (!file)
        return CALL_FAILED;

    size_t size;
    g_autofree char *data = (char *)g_base64_decode(text, &size);
    if (file_size(file) + (int64_t)size > WIRE_MAX_UPLOAD)
        return call_fail(error, CODE_BAD_INPUT, "an upload is at most 256 MB");
    if (!append(call->control, file->fd, data, size, error))
        return CALL_FAILED;
    json_set_text(call->result, "upload", file->id);
    json_set_int(call->result, "size", file_size(file));
    return CALL_DONE;
}

const Handler handler_upload = {"upload", false, run_upload};

static CallStatus run_download(Call *call, GError **error)
{
    File *file = file_named(call, "download", error);
    if (!file)
        return CALL_FAILED;
    int64_t offset = json_int(call->args, "offset", 0), size = file_size(file);
    if (offset < 0 || offset > size)
        return call_fail(error, CODE_USAGE, "`offset` is outside the file");

    g_autofree guchar *data = g_malloc(WIRE_PART);
    ssize_t length = pread(file->fd, data, WIRE_PART, offset);
    if (length < 0) {
        fail_on_file(call->control, error);
        return CALL_FAILED;
    }
    g_autofree char *text = g_base64_encode(data, (size_t)length);
    json_set_text(call->result, "data", text);
    json_set_int(call->result, "size", size);
    json_set_flag(call->result, "end", offset + length >= size);
    if (offset + length >= size) {
        g_queue_remove(&control_files(call->control)->list, file);
        file_free(file);
    }
    return CALL_DONE;
}

const Handler handler_download = {"download", false, run_download};
