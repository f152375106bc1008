/* A task runs one flow, usually for one object. It and its object are read from the store before a
 * step's function runs and written back after it, in one transaction with whatever else the
 * function writes to the store. Nothing stays in memory between two statements.
 *
 * Its state is typed, and split by how long it lives:
 *   order       what was asked; it never changes
 *   row.runner  the engine's own
 *   records     the flows' own, from `task_record`. START_OVER clears all of them, but for a type
 *               that `outlives_pass`. A table's `cursor` is also cleared whenever it is entered. */
#pragma once

#include "common/text.h"
#include "common/units.h"
#include "daemon/engine/position.h"
#include "daemon/store/tasks.h"

struct Task {
    TaskRow row;
    Engine *engine;
    Store *store;
    const Settings *settings;
    const Order *order;
    Object *object; /* NULL in a task that is about no one object */
    const Flow *root;
    Position position;
    const Step *step; /* NULL until it has begun */
    GArray *records;  /* those that have been read */
};

Task *task_load(Engine *engine, int64_t id);
Task *task_of_object(Engine *engine, const Object *object); /* its own; NULL if it has none */
void task_save(Task *task);
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* The task's record of that type, as `record_init` leaves it until it is first changed. */
void *task_record(const Task *task, const RecordType *type);
void task_reset_record(Task *task, const RecordType *type);
void task_reset_pass(Task *task);

/* Whether the task is in that table, or in one called from it. */
bool task_is_within(const Task *task, const Flow *flow);
/* Whether this step's last try was refused before it ran, so that it left nothing behind. */
bool task_was_never_sent(const Task *task);

/* From here on the target has changed, and the work is finished rather than cancelled. */
void task_bind(Task *task);
bool task_should_stop(const Task *task);

/* A step's `plan`: goes on once the task's children have all ended. */
Verdict plan_await_children(Task *task, Action *action);

/* Records something of note in `events`. */
void task_event(Task *task, const char *outcome, const char *detail);
/* Records, for the audit, that whoever gave the order has done that to the task's object. */
void task_act(Task *task, const char *act, const char *detail);

/* Sends the task to the back of `rank` before its next step. */
void task_requeue(Task *task, Rank rank, int64_t weight);

/* Keeps a slot for this task and its children of RANK_CUTOVER, until `row.holds_slot` is cleared
 * or it ends. False if every slot is held or in use. Its EFFECT_NONE steps then need no slot. */
bool task_hold_slot(Task *task);

typedef struct {
    const Flow *flow;
    const Object *object; /* may be NULL; must have no task, unless this is a helper */
    bool helper; /* any number of these work beside the object's own task, or without one */
    Rank rank;
    int64_t request_id;  /* 0: none */
    int64_t parent_id;   /* 0: none. It is woken when its last child ends; see Runner */
    const Order *order;  /* copied; may be NULL */
    const cJSON *answer; /* copied: what it starts from; may be NULL */
} NewTask;

/* Its weight is the object's size. Returns its id. */
int64_t task_add(Engine *engine, const NewTask *spec);

/* Stops another task, once what it has in flight is settled. */
void task_cancel(Engine *engine, int64_t id);
/* The same at RANK_UNDO; and with `at_once`, even if it is bound. */
void task_halt(Engine *engine, int64_t id, bool at_once);
/* Has another task plan its step again now, if it sleeps or is parked. */
void task_wake(Engine *engine, int64_t id);

/* Gives a failure to the parent, unless its own outranks that, and wakes it if it should know. */
void task_tell_parent(const Task *task);
