/* What the files of web/ share. */
#pragma once

#include <event2/http.h>

#include "daemon/web/access.h"
#include "daemon/web/address.h"
#include "daemon/web/connections.h"
#include "daemon/web/web.h"

enum {
    HTTP_SEE_OTHER = 303,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_CONFLICT = 409,
    HTTP_UNSUPPORTED_TYPE = 415,
    HTTP_TOO_MANY = 429,
};

/* Requests that may still be made: it fills with time, and each request takes one. */
typedef struct {
    double left;
    int64_t filled_at;
} Allowance;

struct Web {
    Control *control;
    struct evhttp *http;
    Address address;
    Access *access;
    Connections *connections;
    Allowance anonymous, signed_in; /* apart, so that strangers cannot crowd out the page */
};

/* A request that has passed the guards. */
typedef struct {
    Web *web;
    struct evhttp_request *request;
    const char *path;
    const char *session; /* the cookie's value, or NULL */
    const char *user;    /* NULL unless that is a live session's */
} Visit;

typedef ConnectionReplied Responder; /* its data is the Web */

/* Runs a command, and passes its reply on unless the client has gone. Takes `args` over. */
void visit_call(const Visit *visit, const char *command, cJSON *args, Responder respond);

const char *request_header(struct evhttp_request *request, const char *name);
void respond_header(struct evhttp_request *request, const char *name, const char *value);
void respond(struct evhttp_request *request, int status, const char *type, const char *body);
void respond_json(struct evhttp_request *request, int status, const cJSON *reply);

/* In the API's form: {ok: false, error: {code, message, hint}}. */
void respond_error(struct evhttp_request *request, int status, Code code, const char *message);

/* The routes. */
void serve_api(const Visit *visit);
void serve_asset(const Visit *visit);
void serve_health(const Visit *visit);
void serve_login(const Visit *visit);
void serve_logout(const Visit *visit);
void serve_metrics(const Visit *visit);

/* For the `ui` handler, which gets only the control. control/ may not know of web/, so `web_start`
 * hangs the server on the control as a GLib dataset. NULL if the page is not served. */
Web *web_of(Control *control);

/* NULL if the request has none. */
char *session_cookie(const Web *web, struct evhttp_request *request);

/* The page that says how to sign in. */
void respond_sign_in(struct evhttp_request *request);
