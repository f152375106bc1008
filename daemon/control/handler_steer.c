/* Steering the daemon. */
#include "daemon/base/setting.h"
#include "daemon/control/internal.h"
#include "daemon/store/backup.h"

static CallStatus answer_with_status(Call *call)
{
    cJSON_Delete(call->result);
    call->result = engine_status(call->engine);
    return CALL_DONE;
}

static CallStatus run_pause(Call *call, GError **error)
{
    engine_pause(call->engine, call->user);
    return answer_with_status(call);
}

const Handler handler_pause = {"pause", true, run_pause};

static CallStatus run_resume(Call *call, GError **error)
{
    engine_resume(call->engine);
    return answer_with_status(call);
}

const Handler handler_resume = {"resume", true, run_resume};

static CallStatus run_set_concurrency(Call *call, GError **error)
{
    const cJSON *given = json_get(call->args, "concurrency");
    int64_t concurrency = json_int(call->args, "concurrency", 0);
    if (concurrency < 1 || concurrency > MAX_CONCURRENCY ||
        (cJSON_IsNumber(given) && given->valuedouble != (double)concurrency))
        return call_fail(error, CODE_USAGE, "concurrency is a whole number from 1 to %d",
                         MAX_CONCURRENCY);
    engine_set_concurrency(call->engine, (int)concurrency);
    return answer_with_status(call);
}

const Handler handler_set_concurrency = {"set_concurrency", true, run_set_concurrency};

static void on_reloaded(const GError *error, const cJSON *result, void *data)
{
    Call *call = data;
    cJSON_Delete(call->result);
    call->result = json_copy(result);
    call_finish(error, call);
}

static CallStatus run_reload(Call *call, GError **error)
{
    control_reload(call->control, on_reloaded, call);
    return CALL_LATER;
}

const Handler handler_reload = {"reload", true, run_reload};

static CallStatus run_backup(Call *call, GError **error)
{
    if (!call->state) {
        call->state = backup_start(call->store, engine_settings(call->engine)->state_dir, error);
        call->free_state = (GDestroyNotify)backup_free;
    }
    bool finished = false;
    if (!call->state || !backup_step(call->state, &finished, error))
        return CALL_FAILED;
    if (!finished)
        return CALL_MORE;
    bool offered =
        files_offer(call->control, call->user, backup_fd(call->state), call->result, error);
    return offered ? CALL_DONE : CALL_FAILED;
}

/* It changes nothing, but who took a copy of the store belongs on the record. */
const Handler handler_backup = {"backup", true, run_backup};
