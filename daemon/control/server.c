/* The control socket. A connection has one request in hand at a time, and is not read while its
 * reply waits to be taken, so no client can make the daemon hold more than a line each way. */
#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "common/wire.h"
#include "daemon/base/descriptors.h"
#include "daemon/base/log.h"
#include "daemon/control/internal.h"
#include "daemon/control/request_line.h"

enum {
    MAX_CONNECTIONS = 2000,
    MAX_UNFINISHED = 32 * WIRE_MAX_LINE, /* of all the lines that have not ended */
    SILENCE_SECONDS = 600,
};

struct Server {
    Control *control;
    char *path; /* NULL if the socket is inherited */
    struct evconnlistener *listener;
    struct event *relisten;
    GQueue connections; /* the one that was served longest ago first */
    guint max_connections;
    size_t unfinished;
    GHashTable *users; /* by uid: a look-up may go to a directory server */
};

typedef struct {
    GList link;
    Server *server;
    struct bufferevent *stream;
    const char *user;
    Call *call;
    size_t scanned;  /* input that is known to hold no line end */
    bool discarding; /* the rest of a line that is too long */
    bool ended;      /* the client will send no more */
} Connection;

static void set_scanned(Connection *connection, size_t scanned)
{
    connection->server->unfinished -= connection->scanned;
    connection->server->unfinished += scanned;
    connection->scanned = scanned;
}

static void connection_free(Connection *connection)
{
    if (connection->call)
        call_abandon(connection->call);
    set_scanned(connection, 0);
    g_queue_unlink(&connection->server->connections, &connection->link);
    bufferevent_free(connection->stream);
    g_free(connection);
}

/* What stands for a reply that is too long for a line. */
static char *spill(Connection *connection, const char *line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    json_set_flag(reply, "ok", true);
    json_set_flag(reply, "spilled", true);
    if (files_offer_bytes(connection->server->control, connection->user, line, strlen(line),
                          json_object_at(reply, "result"), &error))
        return json_print(reply);
    g_autoptr(cJSON) failure = reply_failure(error);
    return json_print(failure);
}

static void send_reply(const cJSON *reply, void *data)
{
    Connection *connection = data;
    g_autofree char *line = json_print(reply);
    g_autofree char *instead = strlen(line) > WIRE_MAX_LINE ? spill(connection, line) : NULL;
    connection->call = NULL;
    evbuffer_add_printf(bufferevent_get_output(connection->stream), "%s\n",
                        instead ? instead : line);
}

static void send_failure(Connection *connection, const GError *error)
{
    g_autoptr(cJSON) reply = reply_failure(error);
    send_reply(reply, connection);
}

static void handle_line(Connection *connection, const char *line, size_t length)
{
    if (strspn(line, " \t\r") == length)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) request = request_line_parse(line, length, &error);
    if (!request) {
        send_failure(connection, error);
        return;
    }
    Server *server = connection->server;
    g_queue_unlink(&server->connections, &connection->link);
    g_queue_push_tail_link(&server->connections, &connection->link);
    connection->call = control_call(server->control, json_text(request, "command"),
                                    cJSON_DetachItemFromObjectCaseSensitive(request, "args"),
                                    connection->user, send_reply, connection);
}

/* Takes one line, or part of one that is too long, from the input. False if there is neither. */
static bool take_line(Connection *connection)
{
    struct evbuffer *input = bufferevent_get_input(connection->stream);
    size_t held = evbuffer_get_length(input);
    if (!held)
        return false;
    struct evbuffer_ptr from;
    evbuffer_ptr_set(input, &from, connection->scanned, EVBUFFER_PTR_SET);
    ev_ssize_t end = evbuffer_search(input, "\n", 1, &from).pos;
    size_t length = end < 0 ? held : (size_t)end;

    if (length > WIRE_MAX_LINE && !connection->discarding) {
        g_autoptr(GError) error = NULL;
        error_set(&error, CODE_USAGE, "bad request: a line is at most 1 MB; see `upload`");
        send_failure(connection, error);
        connection->discarding = true;
    }
    if (connection->discarding) {
        connection->discarding = end < 0;
    } else if (end >= 0 || connection->ended) {
        g_autofree char *line = g_malloc0(length + 1);
        evbuffer_copyout(input, line, length);
        handle_line(connection, line, length);
    } else {
        set_scanned(connection, held);
        return false;
    }
    evbuffer_drain(input, length + 1);
    set_scanned(connection, 0);
    return true;
}

static bool is_busy(const Connection *connection)
{
    return connection->call || evbuffer_get_length(bufferevent_get_output(connection->stream));
}

static void drop_longest_line(Server *server)
{
    Connection *longest = g_queue_peek_head(&server->connections);
    for (GList *link = server->connections.head; link; link = link->next)
        if (((Connection *)link->data)->scanned > longest->scanned)
            longest = link->data;
    connection_free(longest);
}

/* Left to the loop, the request and then its reply would each wait for a turn of the engine. */
static void answer_at_once(Connection *connection)
{
    call_hurry(connection->call);
    struct evbuffer *output = bufferevent_get_output(connection->stream);
    evbuffer_unfreeze(output, true);
    evbuffer_write(output, bufferevent_getfd(connection->stream));
    evbuffer_freeze(output, true);
}

/* Runs when input arrives, and when a reply has left. */
static void advance(struct bufferevent *stream, void *data)
{
    Connection *connection = data;
    Server *server = connection->server;
    bool was_idle = !connection->call;
    while (!is_busy(connection) && take_line(connection))
        continue;
    /* A client that sends requests ahead of their replies takes turns with the engine. */
    if (was_idle && connection->call && !evbuffer_get_length(bufferevent_get_input(stream)))
        answer_at_once(connection);

    if (is_busy(connection))
        bufferevent_disable(stream, EV_READ);
    else if (connection->ended)
        connection_free(connection);
    else
        bufferevent_enable(stream, EV_READ);

    if (server->unfinished > MAX_UNFINISHED)
        drop_longest_line(server);
}

static void on_event(struct bufferevent *stream, short what, void *data)
{
    Connection *connection = data;
    if (what == (BEV_EVENT_EOF | BEV_EVENT_READING)) {
        connection->ended = true;
        advance(stream, connection);
    } else {
        connection_free(connection);
    }
}

static const char *peer_user(Server *server, int fd)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        return NULL;
    char *user = g_hash_table_lookup(server->users, GUINT_TO_POINTER(peer.uid));
    if (!user) {
        const struct passwd *entry = getpwuid(peer.uid);
        user = entry ? g_utf8_make_valid(entry->pw_name, -1) : g_strdup_printf("uid:%u", peer.uid);
        g_hash_table_insert(server->users, GUINT_TO_POINTER(peer.uid), user);
    }
    return user;
}

/* The newcomer is always served: it is the longest silent that goes. */
static void make_room(Server *server)
{
    GList *link = server->connections.head;
    while (link && ((Connection *)link->data)->call)
        link = link->next;
    connection_free(link ? link->data : g_queue_peek_head(&server->connections));
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *address,
                      int length, void *data)
{
    Server *server = data;
    const char *user = peer_user(server, fd);
    if (!user) {
        close(fd);
        return;
    }
    if (server->connections.length >= server->max_connections)
        make_room(server);

    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .link = {.data = connection},
        .server = server,
        .stream =
            bufferevent_socket_new(evconnlistener_get_base(listener), fd, BEV_OPT_CLOSE_ON_FREE),
        .user = user,
    };
    g_queue_push_tail_link(&server->connections, &connection->link);
    const struct timeval silence = {.tv_sec = SILENCE_SECONDS};
    bufferevent_set_timeouts(connection->stream, &silence, &silence);
    bufferevent_setcb(connection->stream, advance, advance, on_event, connection);
    bufferevent_enable(connection->stream, EV_READ);
}

/* With no descriptor to spare, a listener would spin. */
static void on_accept_error(struct evconnlistener *listener, void *data)
{
    Server *server = data;
    log_debug("cannot accept a client: %s", g_strerror(errno));
    evconnlistener_disable(listener);
    event_add(server->relisten, &(struct timeval){.tv_usec = 20000});
}

static void on_relisten(evutil_socket_t fd, short what, void *data)
{
    evconnlistener_enable(((Server *)data)->listener);
}

Server *server_new(Control *control, const char *path, int inherited_fd, GError **error)
{
    int fd = inherited_fd >= 0 ? inherited_fd : socket_file_open(path, error);
    if (fd < 0)
        return NULL;
    evutil_make_socket_nonblocking(fd);
    evutil_make_socket_closeonexec(fd);

    struct event_base *base = engine_base(control_engine(control));
    Server *server = g_new(Server, 1);
    *server = (Server){
        .control = control,
        .path = inherited_fd >= 0 ? NULL : g_strdup(path),
        .listener = evconnlistener_new(base, on_accept, server,
                                       LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd),
        .relisten = evtimer_new(base, on_relisten, server),
        .max_connections = (guint)MIN(descriptors_for_clients(), MAX_CONNECTIONS),
        .users = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    evconnlistener_set_error_cb(server->listener, on_accept_error);
    return server;
}

void server_free(Server *server)
{
    while (server->connections.head)
        connection_free(server->connections.head->data);
    if (server->path)
        unlink(server->path);
    evconnlistener_free(server->listener);
    event_free(server->relisten);
    g_hash_table_unref(server->users);
    g_free(server->path);
    g_free(server);
}
