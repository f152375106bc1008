/* The server, the guards that every request passes, and the routes. */
#include <event2/listener.h>
#include <string.h>

#include "common/text.h"
#include "daemon/base/log.h"
#include "daemon/web/internal.h"

enum { MAX_HEADER_BYTES = 16000, MAX_BODY_BYTES = 1000000 };
enum { REQUESTS_A_SECOND = 50, REQUEST_BURST = 200 };

#define READS (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)

typedef struct {
    const char *path; /* ending in a slash, it is a prefix */
    int methods;
    bool needs_user;
    void (*serve)(const Visit *visit);
} Route;

static const Route routes[] = {
    {"/healthz", READS, false, serve_health},
    {"/metrics", READS, false, serve_metrics},
    {"/login", EVHTTP_REQ_GET, false, serve_login},
    {"/logout", EVHTTP_REQ_POST, true, serve_logout},
    {"/api/", READS | EVHTTP_REQ_POST, true, serve_api},
    {"/", READS, false, serve_asset}, /* which shows strangers how to sign in */
};

static const Route *route_for(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_has_suffix(routes[i].path, "/") ? g_str_has_prefix(path, routes[i].path)
                                                  : text_equal(path, routes[i].path))
            return &routes[i];
    return NULL;
}

static bool take_allowance(Allowance *allowance)
{
    int64_t now = clock_monotonic();
    double earned = (double)(now - allowance->filled_at) * REQUESTS_A_SECOND / SECOND;
    *allowance = (Allowance){MIN(allowance->left + earned, REQUEST_BURST), now};
    if (allowance->left < 1)
        return false;
    allowance->left--;
    return true;
}

static void refuse_too_many(struct evhttp_request *request)
{
    respond_header(request, "Retry-After", "1");
    respond_error(request, HTTP_TOO_MANY, CODE_TOO_MANY_REQUESTS, "too many requests");
}

void visit_call(const Visit *visit, const char *command, cJSON *args, Responder respond_with)
{
    Web *web = visit->web;
    if (visit->user && connections_busy(web->connections)) {
        cJSON_Delete(args);
        refuse_too_many(visit->request);
        return;
    }
    connections_call(web->connections, visit->request, web->control, command, args,
                     visit->user ? visit->user : "anonymous", respond_with, web);
}

static bool is_ours(Web *web, struct evhttp_request *request)
{
    const char *host = request_header(request, "Host"), *origin = request_header(request, "Origin");
    if (!address_has_host(&web->address, host))
        respond_error(request, HTTP_FORBIDDEN, CODE_FOREIGN_REQUEST, "this Host is not served");
    else if (origin && !address_has_origin(&web->address, origin, host))
        respond_error(request, HTTP_FORBIDDEN, CODE_FOREIGN_REQUEST, "this Origin is not served");
    else
        return true;
    return false;
}

static void dispatch(const Visit *visit)
{
    struct evhttp_request *request = visit->request;
    const Route *route = route_for(visit->path);
    if (!route)
        respond_error(request, HTTP_NOTFOUND, CODE_USAGE, "there is no such page");
    else if (route->needs_user && !visit->user)
        respond_error(request, HTTP_UNAUTHORIZED, CODE_NOT_SIGNED_IN, "not signed in");
    else if (!(route->methods & evhttp_request_get_command(request)))
        respond_error(request, HTTP_BADMETHOD, CODE_USAGE, "this method is not allowed here");
    else
        route->serve(visit);
}

static void on_request(struct evhttp_request *request, void *data)
{
    Web *web = data;
    connections_renew(web->connections, request);
    g_autofree char *session = session_cookie(web, request);
    g_autofree char *user = access_user(web->access, session);
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    if (!take_allowance(user ? &web->signed_in : &web->anonymous))
        refuse_too_many(request);
    else if (is_ours(web, request))
        dispatch(&(Visit){web, request, path ? path : "", session, user});
}

Web *web_start(Control *control, GError **error)
{
    Engine *engine = control_engine(control);
    struct event_base *base = engine_base(engine);
    Address address = {0};
    int fd = address_bind(&address, engine_settings(engine), error);
    if (fd < 0) {
        address_clear(&address);
        return NULL;
    }
    Web *web = g_new(Web, 1);
    Allowance full = {REQUEST_BURST, clock_monotonic()};
    *web = (Web){control,           evhttp_new(base), address, access_new(engine_store(engine)),
                 .anonymous = full, .signed_in = full};
    struct evconnlistener *listener =
        evconnlistener_new(base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd);
    evhttp_bind_listener(web->http, listener);
    web->connections = connections_new(base, web->http, listener);
    evhttp_set_max_headers_size(web->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(web->http, MAX_BODY_BYTES);
    evhttp_set_allowed_methods(web->http, READS | EVHTTP_REQ_POST);
    evhttp_set_gencb(web->http, on_request, web);
    g_dataset_set_data(control, "web", web);

    g_autofree char *url = address_url(&web->address);
    log_info("serving the web page at %s; `hoistctl ui` prints a link that signs you in", url);
    return web;
}

Web *web_of(Control *control)
{
    return g_dataset_get_data(control, "web");
}

void web_free(Web *web)
{
    if (!web)
        return;
    g_dataset_remove_data(web->control, "web");
    g_dataset_destroy(web->http);
    evhttp_free(web->http);
    connections_free(web->connections);
    access_free(web->access);
    address_clear(&web->address);
    g_free(web);
}
