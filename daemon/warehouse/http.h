/* HTTP on the event loop. It follows no redirect, and speaks plain HTTP to loopback only. */
#pragma once

#include <event2/event.h>

#include "common/error.h"

typedef struct Http Http;
typedef struct Transfer Transfer;

typedef struct {
    const char *method, *url;
    const char *body, *content_type;
    const char *authorization; /* the header's value */
    const char *workspace_id;
    int64_t wait; /* how long the server was asked to hold its reply */
} HttpRequest;

typedef struct {
    int status;     /* 0 unless the whole reply came */
    bool sent;      /* false only if the server cannot have seen the request */
    bool untrusted; /* the certificate was refused */
    bool too_large;
    const char *problem; /* why `status` is 0 */
    const char *body;    /* ends with a NUL */
    size_t length;
    int64_t retry_after, date; /* negative if absent */
    const char *workspace_id, *location;
} HttpReply;

/* The transfer is over by then, and must not be cancelled. */
typedef void (*HttpDone)(void *data, const HttpReply *reply);

/* `ca_file` and `proxy` may be NULL; libcurl then reads the usual proxy variables. */
Http *http_new(struct event_base *base, const char *ca_file, const char *proxy, const char *agent);
void http_free(Http *http); /* after its transfers */

/* Anything but a GET is sent once at most. `done` runs from the loop. */
Transfer *http_send(Http *http, const HttpRequest *request, HttpDone done, void *data);
void transfer_cancel(Transfer *transfer);

/* Whether a secret may go there: HTTPS, or plain HTTP to this machine. */
bool http_url_is_safe(const char *url);
