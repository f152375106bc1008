#include "ctl/client.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/text.h"
#include "common/wire.h"
#include "ctl/draft.h"

enum { START_PATIENCE = 2000, START_LOOK = 20 }; /* milliseconds */

struct Client {
    char *path;
    int fd;
    int timeout;
    int patience; /* what is left of START_PATIENCE */
};

/* Takes each part of a download. */
typedef bool (*Sink)(const void *data, size_t size, void *to);

Client *client_new(const char *socket_path)
{
    Client *client = g_new(Client, 1);
    *client = (Client){g_strdup(socket_path), .fd = -1, .timeout = -1, .patience = START_PATIENCE};
    return client;
}

static void disconnect(Client *client)
{
    if (client->fd >= 0)
        close(client->fd);
    client->fd = -1;
}

void client_free(Client *client)
{
    disconnect(client);
    g_free(client->path);
    g_free(client);
}

void client_set_timeout(Client *client, int timeout)
{
    client->timeout = timeout;
    client->patience = 0;
}

static bool lose(Client *client, const char *why, GError **error)
{
    disconnect(client);
    return error_set(error, CODE_NO_DAEMON, "no daemon answers on %s: %s", client->path, why);
}

static bool is_readable(const Client *client, int timeout)
{
    return poll(&(struct pollfd){client->fd, POLLIN}, 1, timeout) != 0;
}

/* `hoistd &` may have been the line before, so the first connection gives it a moment. */
static bool connect_patiently(Client *client, const struct sockaddr_un *address)
{
    while (connect(client->fd, address, sizeof *address) != 0) {
        if (client->patience <= 0 || (errno != ENOENT && errno != ECONNREFUSED))
            return false;
        g_usleep(START_LOOK * 1000UL);
        client->patience -= START_LOOK;
    }
    client->patience = 0;
    return true;
}

static bool ensure_connected(Client *client, GError **error)
{
    /* Between requests the daemon says nothing, so anything to read is its hanging up. */
    if (client->fd >= 0 && !is_readable(client, 0))
        return true;
    disconnect(client);

    struct sockaddr_un address;
    if (!wire_address(client->path, &address, error))
        return false;
    client->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (client->fd >= 0 && connect_patiently(client, &address))
        return true;
    return lose(client,
                errno == EACCES ? "Permission denied; it is for members of the group `hoist`"
                                : g_strerror(errno),
                error);
}

static bool send_line(Client *client, const char *line, GError **error)
{
    for (size_t left = strlen(line); left;) {
        ssize_t sent = send(client->fd, line, left, MSG_NOSIGNAL);
        if (sent < 0)
            return lose(client, g_strerror(errno), error);
        line += sent;
        left -= (size_t)sent;
    }
    return true;
}

static cJSON *receive_reply(Client *client, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    while ((!line->len || line->str[line->len - 1] != '\n') && line->len <= WIRE_MAX_LINE) {
        char part[65536];
        ssize_t size =
            is_readable(client, client->timeout) ? read(client->fd, part, sizeof part) : 0;
        if (size <= 0) {
            lose(client, "it went away before it replied", error);
            return NULL;
        }
        g_string_append_len(line, part, size);
    }
    cJSON *reply = json_parse(line->str, line->len, NULL);
    if (!cJSON_IsBool(json_get(reply, "ok"))) {
        g_clear_pointer(&reply, cJSON_Delete);
        lose(client, "what listens there is not hoistd", error);
    }
    return reply;
}

static bool append_to_text(const void *data, size_t size, void *text)
{
    g_string_append_len(text, data, (gssize)size);
    return true;
}

static bool append_to_fd(const void *data, size_t size, void *fd)
{
    return write_all(*(int *)fd, data, size);
}

static bool download(Client *client, const cJSON *result, Sink sink, void *to, GError **error)
{
    g_autoptr(cJSON) args = cJSON_CreateObject();
    json_set_text(args, "download", json_text(result, "download"));
    for (int64_t offset = 0;;) {
        json_set_int(args, "offset", offset);
        g_autoptr(cJSON) part = client_call(client, "download", args, error);
        if (!part)
            return false;
        size_t size;
        g_autofree guchar *data = g_base64_decode(json_text(part, "data"), &size);
        if (!sink(data, size, to))
            return error_set(error, CODE_SYSTEM, "cannot write: %s", g_strerror(errno));
        if (json_flag(part, "end"))
            return true;
        offset += (int64_t)size;
    }
}

static cJSON *fetch_spilled(Client *client, cJSON *notice, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool fetched = download(client, json_get(notice, "result"), append_to_text, text, error);
    cJSON_Delete(notice);
    return fetched ? json_parse(text->str, text->len, error) : NULL;
}

/* A list of selectors that would not fit in a line goes ahead as an upload. */
static bool send_selectors_ahead(Client *client, cJSON *args, GError **error)
{
    g_autofree char *list = json_print(json_get(args, "select"));
    if (strlen(list) <= WIRE_PART)
        return true;
    if (strlen(list) > WIRE_MAX_SELECT)
        return error_set(error, CODE_USAGE, "the list of selectors is larger than 32 MB");
    g_autofree char *id = client_upload(client, list, strlen(list), error);
    json_unset(args, "select");
    json_set_text(args, "select_upload", id);
    return id != NULL;
}

static cJSON *request_new(Client *client, const char *command, const cJSON *args, GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_set_text(request, "command", command);
    json_set(request, "args", args ? json_copy(args) : cJSON_CreateObject());
    if (!send_selectors_ahead(client, json_get(request, "args"), error))
        return NULL;
    return g_steal_pointer(&request);
}

static cJSON *exchange(Client *client, const cJSON *request, GError **error)
{
    g_autofree char *text = json_print(request);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    if (!ensure_connected(client, error) || !send_line(client, line, error))
        return NULL;
    g_autoptr(cJSON) reply = receive_reply(client, error);
    if (json_flag(reply, "spilled"))
        reply = fetch_spilled(client, reply, error);
    if (!reply)
        return NULL;
    if (json_flag(reply, "ok"))
        return cJSON_DetachItemFromObjectCaseSensitive(reply, "result");

    const cJSON *failure = json_get(reply, "error");
    Code code = code_parse(json_text(failure, "code"));
    error_set(error, code == CODE_NONE ? CODE_SYSTEM : code, "%s", json_text(failure, "message"));
    return NULL;
}

cJSON *client_call(Client *client, const char *command, const cJSON *args, GError **error)
{
    g_autoptr(cJSON) request = request_new(client, command, args, error);
    return request ? exchange(client, request, error) : NULL;
}

bool client_call_each(Client *client, const char *command, const cJSON *args, PageTaker take,
                      void *data, GError **error)
{
    g_autoptr(cJSON) request = request_new(client, command, args, error);
    for (bool more = request != NULL; more;) {
        g_autoptr(cJSON) page = exchange(client, request, error);
        if (!page)
            return false;
        const cJSON *next = json_get(page, "next");
        more = next && !cJSON_IsNull(next);
        json_set(json_get(request, "args"), "after", json_copy(next));
        take(page, data);
    }
    return request != NULL;
}

static void add_page(cJSON *page, void *whole)
{
    cJSON *member;
    cJSON_ArrayForEach (member, page) {
        if (!cJSON_IsArray(member)) {
            if (!json_get(whole, member->string))
                json_set(whole, member->string, json_copy(member));
            continue;
        }
        cJSON *joined = json_array_at(whole, member->string);
        while (member->child)
            cJSON_AddItemToArray(joined, cJSON_DetachItemViaPointer(member, member->child));
    }
}

cJSON *client_call_all(Client *client, const char *command, const cJSON *args, GError **error)
{
    g_autoptr(cJSON) whole = cJSON_CreateObject();
    if (!client_call_each(client, command, args, add_page, whole, error))
        return NULL;
    json_unset(whole, "next");
    return g_steal_pointer(&whole);
}

char *client_upload(Client *client, const void *data, size_t size, GError **error)
{
    g_autoptr(cJSON) args = cJSON_CreateObject();
    size_t sent = 0;
    do {
        size_t length = MIN(size - sent, WIRE_PART);
        g_autofree char *text =
            length ? g_base64_encode((const guchar *)data + sent, length) : NULL;
        json_set_text(args, "data", text ? text : "");
        g_autoptr(cJSON) result = client_call(client, "upload", args, error);
        if (!result)
            return NULL;
        json_set_text(args, "upload", json_text(result, "upload"));
        sent += length;
    } while (sent < size);
    return g_strdup(json_text(args, "upload"));
}

char *client_download(Client *client, const cJSON *result, GError **error)
{
    GString *text = g_string_new(NULL);
    bool fetched = download(client, result, append_to_text, text, error);
    return g_string_free(text, !fetched);
}

static bool cannot_write(const char *path, GError **error)
{
    return error_set(error, CODE_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

bool client_save(Client *client, const cJSON *result, const char *path, GError **error)
{
    g_auto(Draft) draft = {.fd = -1};
    if (!draft_open(&draft, path, true))
        return cannot_write(path, error);
    return download(client, result, append_to_fd, &draft.fd, error) &&
           (draft_commit(&draft) || cannot_write(path, error));
}
