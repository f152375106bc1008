/* The queue. */
#pragma once

#include "daemon/store/store.h"

/* Who goes first; within a rank, the greater weight. The numbers are stored. */
typedef enum {
    RANK_UNDO = 0,    /* runs while paused */
    RANK_CUTOVER = 1, /* may use the slots that cutovers hold */
    RANK_LOOK = 2,    /* a person or a dashboard is waiting: runs while paused */
    RANK_STARTED = 3, /* work that has begun */
    RANK_ASSESS = 4,  /* from here on, nothing starts outside the window */
    RANK_WORK = 5,
} Rank;

typedef enum { TASK_READY, TASK_ACTIVE, TASK_SLEEPING, TASK_PARKED } TaskStatus;

/* What is known of a write whose outcome was lost, while its effect is looked at. */
typedef enum { DOUBT_NONE, DOUBT_ENDED, DOUBT_UNTRACED } Doubt;

typedef struct {
    int64_t id;
    int64_t object_id, parent_id, request_id; /* -1 if there is none */
    char *flow, *step;                        /* no step: the flow's first */
    TaskStatus status;
    int64_t rank, weight;
    int64_t wake_at; /* by the monotonic clock, so void after a restart */
    int64_t tries;   /* of this step */
    bool holds_slot; /* even while it sleeps or is parked */
    bool cancelled;
    Doubt doubt;
    char *attempt, *attempt_kind, *statement_id; /* of the call in flight */
    int64_t sent_at;
    Failure failure;
    cJSON *vars; /* the flow's own memory */
} TaskRow;

extern const Field task_fields[];

bool store_task_load(Store *store, int64_t id, TaskRow *row);
void store_task_save(Store *store, TaskRow *row);
void store_task_delete(Store *store, int64_t id);
void store_task_set_statement(Store *store, int64_t id, const char *statement_id);
bool store_task_cancelled(Store *store, int64_t id);

/* Each returns an id, or -1. */
int64_t store_task_of(Store *store, int64_t object_id);
int64_t store_task_in_flow(Store *store, const char *flow); /* among those with no object */
int64_t store_task_next(Store *store, Rank rank);           /* the first ready one */

/* Whether the object has a task, and for that request. */
bool store_task_serves(Store *store, int64_t object_id, int64_t request_id);

bool store_tasks_drained(Store *store); /* none is ready or active */
GArray *store_tasks_active(Store *store);
GArray *store_tasks_cancelled(Store *store, int limit); /* those with no call in flight */
GArray *store_task_children(Store *store, int64_t parent_id);
bool store_task_has_children(Store *store, int64_t parent_id);
int store_tasks_holding_slots(Store *store);
GArray *store_tasks_ready_holders(Store *store);

/* Makes a sleeping or parked task ready. */
void store_task_wake(Store *store, int64_t id);

void store_tasks_wake_due(Store *store, int64_t now);
int64_t store_tasks_next_wake(Store *store); /* -1 if none sleeps */

/* After a restart: every timed wait ends, and tries are counted afresh. */
void store_tasks_restart(Store *store);
