/* The limits that evhttp lacks: on the number of connections, and on the time that each takes. */
#pragma once

#include <event2/http.h>

#include "daemon/control/control.h"

typedef struct Connections Connections;

/* Watches what `listener` accepts for `http`. Free `http` first. */
Connections *connections_new(struct event_base *base, struct evhttp *http,
                             struct evconnlistener *listener);
void connections_free(Connections *connections);

/* A whole request has come, and has the time for a reply and for the next request. */
void connections_renew(Connections *connections, struct evhttp_request *request);

/* Whether so many commands are under way that no other should start. */
bool connections_busy(const Connections *connections);

typedef void (*ConnectionReplied)(struct evhttp_request *request, const cJSON *reply, void *data);

/* `control_call`, dropped if the connection closes first. */
void connections_call(Connections *connections, struct evhttp_request *request, Control *control,
                      const char *command, cJSON *args, const char *user, ConnectionReplied replied,
                      void *data);
