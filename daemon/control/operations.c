/* Every operation of the engine is a command, which records a request. */
#include "daemon/control/internal.h"
#include "daemon/engine/operation.h"

#define ENTRY(name) extern const Operation name;
#include "operations.inc"
#undef ENTRY

static const Operation *const operations[] = {
#define ENTRY(name) &name,
#include "operations.inc"
#undef ENTRY
    NULL};

static CallStatus run_operation(Call *call, GError **error)
{
    int64_t id = engine_request(call->engine, call_command(call), call->args, call->user, error);
    if (id < 0)
        return CALL_FAILED;
    json_set_int(call->result, "request_id", id);
    return CALL_DONE;
}

const Handler *operation_handler(const char *command)
{
    static const Handler looking = {"operation", false, run_operation};
    static const Handler changing = {"operation", true, run_operation};
    for (const Operation *const *operation = operations; *operation; operation++)
        if (text_equal((*operation)->name, command))
            return (*operation)->looks ? &looking : &changing;
    return NULL;
}
