/* What the files of warehouse/ share. */
#pragma once

#include "common/text.h"
#include "common/units.h"
#include "daemon/warehouse/api.h"
#include "daemon/warehouse/timer.h"

typedef struct History History;

struct Warehouse {
    struct event_base *base;
    bool owns_base;
    Account *account;
    Gate *gate;
    Api *api;
    History *history;
    void (*changed)(void *data);
    void *data;
    char *user, *workspace_id;
    Exchange *probe, *state_check;
    int64_t probe_began, state_checked_at;
    int64_t next_poll_at; /* spaces out the polls of all calls */
};

/* A statement is still pending: finds out, now and then, whether the warehouse is starting. */
void warehouse_check_state(Warehouse *warehouse);

/* The SQL warehouse cannot be used, for the reason that the workspace gave. */
void warehouse_unusable(Warehouse *warehouse, const char *why, int64_t began);

typedef void (*CallStep)(Call *call);

/* How one kind of action is carried out. */
typedef struct {
    void (*start)(Call *call, const Action *action);
    CallStep resume;
    CallStep cancel; /* optional; runs again after each poll until `cancel_sent` */
} Driver;

extern const Driver statement_driver, rest_driver, cluster_driver;

struct Call {
    Warehouse *warehouse;
    const Driver *driver;
    CallEvents events;
    bool writes, scans, count_only;
    char *tag;
    int64_t sent_at, settle_time;
    int64_t began;    /* monotonic */
    Outcome *outcome; /* filled in on the way; its `statement_id` is set once known */

    struct event *timer;
    CallStep next;
    Exchange *exchange, *cancelling;
    int failures; /* requests in a row */
    bool announced, cancel_wanted, cancel_sent;

    struct {
        bool forgotten; /* only the history can tell more of it */
        bool cancelled;
        size_t bytes;
        int64_t chunk;
        char *chunk_path;
    } statement;

    struct {
        char *id, *context, *command_id, *language, *text;
        bool starting;
    } cluster;
};

void call_send(Call *call, const char *method, const char *path, const cJSON *body, ApiDone done);
void call_send_cancel(Call *call, const char *path, const cJSON *body);

void call_after(Call *call, int64_t delay, CallStep step);
void call_retry(Call *call, CallStep step);      /* after a request that came to nothing */
void call_poll_later(Call *call, CallStep step); /* after news that it is still running */

/* Each of these may free the call, so it comes last. */
void call_announce(Call *call);
void call_finish(Call *call, OutcomeStatus status);
void call_finish_with(Call *call, OutcomeStatus status, const char *message);

/* Keeps an answer's error in the outcome. */
void call_note(Call *call, const Answer *answer);

/* How long a call of unknown fate is waited for. */
int64_t call_patience(const Call *call);

/* One search of the query history serves every statement in doubt. */
History *history_new(Warehouse *warehouse);
void history_free(History *history);
bool history_is_trusted(const History *history);
void history_seek(History *history, Call *call);
void history_drop(History *history, const Call *call);

/* The history's news of a statement in doubt. `proven` if its absence shows that it never ran. */
void statement_seen(Call *call, const cJSON *row);
void statement_not_seen(Call *call, bool proven);
