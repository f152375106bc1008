/* A command that queues work on selected objects. The engine finds the objects, a slice a turn,
 * and an operation says what happens to each. */
#pragma once

#include "daemon/engine/task.h"

/* Define one as `const Operation operation_x = ...` anywhere in daemon/: that makes it a request
 * on the socket. All but `name` and `admit` are optional. */
struct Operation {
    const char *name;
    bool discovers;   /* selectors match the warehouse, not only the store */
    bool selects_all; /* with no selector, rather than being refused */
    bool stops;       /* any end of the task that it follows is a success */
    bool urgent;      /* it goes before other requests, and is taken up even on a full disk */
    bool looks;       /* it changes nothing */

    /* Runs before the objects are matched, with `order.selection_of`, and sets the request's phase.
     * Not for one that `discovers`. */
    const Flow *prelude;

    /* Whether the arguments make sense, before the request is recorded. */
    bool (*validate)(Engine *engine, const cJSON *args, GError **error);

    /* For each selected object, before any is admitted. False refuses the whole request. */
    bool (*check)(Engine *engine, Request *request, Object *object, GError **error);

    /* For each selected object, which is saved afterwards. RESULT_PENDING follows the object's
     * task, RESULT_SELECTED leaves the result to be set later, and RESULT_FAILED needs `error`.
     * With any other result, an `error` is shown as the reason. */
    Result (*admit)(Engine *engine, Request *request, Object *object, GError **error);

    /* The same for a function. Without it, none is selected. A selector takes in only those that
     * have been enqueued or adopted, unless it asks for functions, or `sees_all_functions`. */
    Result (*admit_function)(Engine *engine, Request *request, Object *function, GError **error);
    bool sees_all_functions;

    /* After the last `admit`. */
    void (*admitted)(Engine *engine, Request *request);
};

/* NULL if there is none. */
const Operation *operation_named(const Work *work, const char *name);

/* False, with BUSY, if the object has a task, or its cutover is about to give it one. */
bool object_is_free(Engine *engine, const Object *object, GError **error);

/* Whether the object has no task. One that `yields` is told to stop. */
bool object_clear_way(Engine *engine, const Object *object);

/* Starts a task on the object for the request, if the object is free. `order` may be NULL. */
Result operation_start(Engine *engine, const Request *request, const Object *object,
                       const Flow *flow, Rank rank, const Order *order, GError **error);
