#include "daemon/service.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include "common/text.h"
#include "common/units.h"

enum { STATUS_INTERVAL = 2 * SECOND, STATUS_LENGTH = 300 };

struct Service {
    Control *control;
    struct event *timer;
    Call *asking; /* for the status */
    char *line;   /* the latest one sent */
};

int service_take_socket(void)
{
    if (sd_listen_fds(true) < 1 || sd_is_socket(SD_LISTEN_FDS_START, AF_UNIX, SOCK_STREAM, 1) <= 0)
        return -1;
    evutil_make_socket_nonblocking(SD_LISTEN_FDS_START);
    return SD_LISTEN_FDS_START;
}

/* Made printable, since a line break would start another assignment. */
static void send_status(const char *text)
{
    g_autofree char *brief = text_shorten(text, STATUS_LENGTH);
    g_autofree char *line = text_printable(brief);
    sd_notifyf(false, "STATUS=%s", line);
}

static char *status_line(const cJSON *status)
{
    static const State shown[] = {STATE_RUNNING, STATE_QUEUED, STATE_WAITING,
                                  STATE_FAILED,  STATE_DONE,   STATE_ADOPTED};
    g_autoptr(GString) counts = g_string_new(NULL);
    bool working = cJSON_GetArraySize(json_get(status, "running")) > 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++) {
        const char *name = state_names.names[shown[i]];
        int64_t objects = json_int(json_get(json_get(status, "states"), name), "objects", 0);
        g_autofree char *count = g_strdup_printf("%" PRId64 " %s", objects, name);
        if (objects)
            text_join(counts, ", ", count);
        working |= objects && (shown[i] == STATE_RUNNING || shown[i] == STATE_QUEUED);
    }
    int64_t estimate = json_int(status, "estimate_seconds", 0);
    if (working && estimate > 0) {
        g_autofree char *left = duration_format(estimate * SECOND);
        g_string_append_printf(counts, "; about %s left", left);
    }
    const char *reason = json_text(status, "paused_reason");
    if (reason)
        text_join(counts, "; ", reason);
    const char *mood = json_flag(status, "paused") ? "Paused" : working ? "Working" : "Idle";
    return g_strconcat(mood, counts->len ? ": " : "", counts->str, NULL);
}

static void on_status(const cJSON *reply, void *data)
{
    Service *service = data;
    service->asking = NULL;
    if (!json_flag(reply, "ok"))
        return;
    char *line = status_line(json_get(reply, "result"));
    if (!text_equal(line, service->line))
        send_status(line);
    text_take(&service->line, line);
}

/* From the loop, so that a loop that is stuck misses the watchdog. */
static void on_tick(evutil_socket_t fd, short events, void *data)
{
    Service *service = data;
    sd_notify(false, "WATCHDOG=1");
    if (!service->asking)
        service->asking =
            control_call(service->control, "status", NULL, "systemd", on_status, service);
}

Service *service_new(Control *control)
{
    Service *service = g_new0(Service, 1);
    service->control = control;
    if (sd_notify(false, "READY=1") <= 0)
        return service;
    uint64_t watchdog = 0, interval = STATUS_INTERVAL * UINT64_C(1000); /* microseconds */
    if (sd_watchdog_enabled(false, &watchdog) > 0)
        interval = MIN(interval, watchdog / 4);
    struct timeval period = {(time_t)(interval / G_USEC_PER_SEC),
                             (suseconds_t)(interval % G_USEC_PER_SEC)};
    service->timer =
        event_new(engine_base(control_engine(control)), -1, EV_PERSIST, on_tick, service);
    event_add(service->timer, &period);
    on_tick(-1, 0, service);
    return service;
}

void service_free(Service *service)
{
    sd_notify(false, "STOPPING=1");
    g_clear_pointer(&service->timer, event_free);
    g_clear_pointer(&service->asking, call_abandon);
    g_free(service->line);
    g_free(service);
}

void service_reloading(Service *service)
{
    if (service)
        sd_notify(false, "RELOADING=1");
}

void service_ready(Service *service)
{
    if (service)
        sd_notify(false, "READY=1");
}

void service_failed(const char *reason)
{
    g_autofree char *first_line = g_strndup(reason, strcspn(reason, "\n"));
    send_status(first_line);
}
