#include "common/units.h"
#include "daemon/control/internal.h"

void result_set_known(cJSON *object, const char *key, int64_t value)
{
    if (value < 0)
        json_set(object, key, NULL);
    else
        json_set_int(object, key, value);
}

void result_set_estimate(Call *call, int64_t objects, int64_t bytes)
{
    int64_t estimate = objects ? engine_estimate(call->engine, objects, bytes) : 0;
    result_set_known(call->result, "estimate_seconds",
                     estimate < 0 ? -1 : (estimate + SECOND - 1) / SECOND);
}

void result_set_page(Call *call, const char *key, cJSON *rows, int limit)
{
    const cJSON *last = cJSON_GetArrayItem(rows, limit - 1);
    json_set(call->result, key, rows);
    if (last)
        json_set_int(call->result, "next", json_int(last, "id", 0));
}
