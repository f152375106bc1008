#include "daemon/web/connections.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>

enum { MAX_CONNECTIONS = 128, MAX_CALLS = 32 };

static const struct timeval request_time = {10, 0}, accept_pause = {0, 200000};

struct Connections {
    struct evconnlistener *listener;
    struct event *relisten;
    GQueue all; /* the one that has been idle longest first */
    int calls;
};

typedef struct {
    GList link;
    Connections *connections;
    struct bufferevent *stream;     /* a reference, until `http` is known */
    struct evhttp_connection *http; /* NULL for the rest of the turn in which it is accepted */
    struct event *timer;

    Call *call; /* while a command runs for `request` */
    struct evhttp_request *request;
    ConnectionReplied replied;
    void *data;
} Connection;

static void connection_free(Connection *connection)
{
    g_queue_unlink(&connection->connections->all, &connection->link);
    if (connection->stream)
        bufferevent_decref(connection->stream);
    event_free(connection->timer);
    g_free(connection);
}

static void on_close(struct evhttp_connection *http, void *data)
{
    Connection *connection = data;
    if (connection->call) {
        call_abandon(connection->call);
        connection->connections->calls--;
        /* evhttp leaves an unanswered request to us if it was the client who hung up. */
        if (!evhttp_request_get_connection(connection->request))
            evhttp_request_free(connection->request);
    }
    connection_free(connection);
}

static void evict_idlest(Connections *connections)
{
    for (GList *link = connections->all.head; link; link = link->next) {
        const Connection *connection = link->data;
        if (connection->http && !connection->call) {
            evhttp_connection_free(connection->http);
            return;
        }
    }
}

/* evhttp 2.1 announces no connection before its first request, but makes it the argument of the
 * stream's callbacks. */
static void adopt(Connection *connection)
{
    Connections *connections = connection->connections;
    bufferevent_getcb(connection->stream, NULL, NULL, NULL, (void **)&connection->http);
    if (!connection->http) {
        connection_free(connection);
        return;
    }
    bufferevent_decref(g_steal_pointer(&connection->stream));
    evhttp_connection_set_closecb(connection->http, on_close, connection);
    evtimer_add(connection->timer, &request_time);
    if (connections->all.length > MAX_CONNECTIONS)
        evict_idlest(connections);
}

static void on_timer(evutil_socket_t fd, short what, void *data)
{
    Connection *connection = data;
    if (connection->http)
        evhttp_connection_free(connection->http);
    else
        adopt(connection);
}

static void rest_listener(Connections *connections, const struct timeval *pause)
{
    evconnlistener_disable(connections->listener);
    evtimer_add(connections->relisten, pause);
}

static struct bufferevent *on_accept(struct event_base *base, void *data)
{
    Connections *connections = data;
    Connection *connection = g_new0(Connection, 1);
    connection->link.data = connection;
    connection->connections = connections;
    connection->stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_incref(connection->stream);
    connection->timer = evtimer_new(base, on_timer, connection);
    event_active(connection->timer, EV_TIMEOUT, 0);
    g_queue_push_tail_link(&connections->all, &connection->link);
    /* The listener would take its whole backlog in this turn, and the descriptors for it. */
    if (connections->all.length > MAX_CONNECTIONS)
        rest_listener(connections, &(struct timeval){0, 0});
    return connection->stream;
}

/* With no descriptor left, the listener would spin. Its callback's data is evhttp's. */
static void on_accept_error(struct evconnlistener *listener, void *http)
{
    rest_listener(g_dataset_get_data(http, "connections"), &accept_pause);
}

static void on_relisten(evutil_socket_t fd, short what, void *data)
{
    Connections *connections = data;
    evconnlistener_enable(connections->listener);
}

Connections *connections_new(struct event_base *base, struct evhttp *http,
                             struct evconnlistener *listener)
{
    Connections *connections = g_new0(Connections, 1);
    connections->listener = listener;
    connections->relisten = evtimer_new(base, on_relisten, connections);
    g_dataset_set_data(http, "connections", connections);
    evhttp_set_bevcb(http, on_accept, connections);
    evconnlistener_set_error_cb(listener, on_accept_error);
    return connections;
}

void connections_free(Connections *connections)
{
    while (connections->all.head)
        connection_free(connections->all.head->data);
    event_free(connections->relisten);
    g_free(connections);
}

static Connection *connection_of(Connections *connections, struct evhttp_request *request)
{
    const struct evhttp_connection *http = evhttp_request_get_connection(request);
    GList *link = connections->all.tail;
    while (((Connection *)link->data)->http != http)
        link = link->prev;
    return link->data;
}

void connections_renew(Connections *connections, struct evhttp_request *request)
{
    Connection *connection = connection_of(connections, request);
    g_queue_unlink(&connections->all, &connection->link);
    g_queue_push_tail_link(&connections->all, &connection->link);
    evtimer_add(connection->timer, &request_time);
}

bool connections_busy(const Connections *connections)
{
    return connections->calls >= MAX_CALLS;
}

static void on_reply(const cJSON *reply, void *data)
{
    Connection *connection = data;
    connection->call = NULL;
    connection->connections->calls--;
    evtimer_add(connection->timer, &request_time);
    connection->replied(connection->request, reply, connection->data);
}

void connections_call(Connections *connections, struct evhttp_request *request, Control *control,
                      const char *command, cJSON *args, const char *user, ConnectionReplied replied,
                      void *data)
{
    Connection *connection = connection_of(connections, request);
    evtimer_del(connection->timer); /* the time is the daemon's, not the client's */
    connections->calls++;
    connection->request = request;
    connection->replied = replied;
    connection->data = data;
    connection->call = control_call(control, command, args, user, on_reply, connection);
}
