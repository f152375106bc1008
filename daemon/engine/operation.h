/* A command that queues work on selected objects. The engine finds the objects, a slice a turn,
 * and an operation says what happens to each. */
#pragma once

#include "daemon/engine/step.h"

/* Define one as `const Operation operation_x = ...` anywhere in daemon/: that makes it a request
 * on the socket. All but `name` and `admit` are optional. */
typedef struct {
    const char *name;
    bool discovers;   /* selectors match the warehouse, not only the store */
    bool selects_all; /* with no selector, rather than being refused */
    bool stops;       /* any end of the task that it follows is a success */
    bool looks;       /* it changes nothing */

    /* Whether the arguments make sense, before the request is recorded. */
    bool (*validate)(Engine *engine, const cJSON *args, GError **error);

    /* For each selected object, before any is admitted. False refuses the whole request. */
    bool (*check)(Engine *engine, Request *request, Object *object, GError **error);

    /* For each selected object, which is saved afterwards. RESULT_PENDING follows the object's
     * task, RESULT_SELECTED leaves the result to be set later, and RESULT_FAILED needs `error`.
     * With any other result, an `error` is shown as the reason. */
    Result (*admit)(Engine *engine, Request *request, Object *object, GError **error);

    /* After the last `admit`. */
    void (*admitted)(Engine *engine, Request *request);
} Operation;

/* NULL if there is none. */
const Operation *operation_named(const char *name);

/* False, with BUSY, if the object has a task or is in a cutover that has not ended. */
bool object_is_free(Engine *engine, const Object *object, GError **error);

/* Takes a newly assessed object out of each request that follows it but asked for another
 * workstream. True if that leaves none. */
bool requests_narrow(Engine *engine, const Object *object);

/* Records on the database, and for the task's request, that it could not be listed or made. */
void request_database_failed(Task *task, const char *database, const Failure *failure);

/* Starts `flow` on the object for the request, with the request's options as `vars.options`. */
Result operation_start(Engine *engine, const Request *request, const Object *object,
                       const Flow *flow, Rank rank, GError **error);
