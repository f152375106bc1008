/* The list of flows, which the build makes from their definitions. */
#include "daemon/engine/internal.h"

#define ENTRY(name) extern const Flow name;
#include "flows.inc"
#undef ENTRY

static const Flow *const flows[] = {
#define ENTRY(name) &name,
#include "flows.inc"
#undef ENTRY
    NULL,
};

const Flow *flow_named(const char *name)
{
    const Flow *const *flow = flows;
    while (*flow && !text_equal((*flow)->name, name))
        flow++;
    return *flow;
}

const Step *flow_step_named(const Flow *flow, const char *name)
{
    if (!flow)
        return NULL;
    const Step *const *step = flow->steps;
    while (name && *step && !text_equal((*step)->name, name))
        step++;
    return *step;
}

const Step *flow_step_after(const Flow *flow, const Step *step)
{
    const Step *const *at = flow->steps;
    while (*at && *at != step)
        at++;
    return *at ? at[1] : NULL;
}

void flows_start(Engine *engine)
{
    for (const Flow *const *flow = flows; *flow; flow++)
        if ((*flow)->on_start)
            (*flow)->on_start(engine);
}

static void describe_step(cJSON *steps, const Step *step)
{
    static const char *const effects[] = {
        [EFFECT_NONE] = "none",   [EFFECT_READ] = "read",
        [EFFECT_SCAN] = "scan",   [EFFECT_REPEATABLE] = "repeatable",
        [EFFECT_WRITE] = "write",
    };
    cJSON *entry = json_append_object(steps);
    json_set_text(entry, "name", step->name);
    json_set_text(entry, "effect", effects[step->effect]);
    json_set_text(entry, "probe", step->probe ? step->probe->name : NULL);
    if (step->probe)
        describe_step(steps, step->probe);
}

cJSON *engine_describe_flows(void)
{
    cJSON *list = cJSON_CreateArray();
    for (const Flow *const *flow = flows; *flow; flow++) {
        cJSON *entry = json_append_object(list);
        json_set_text(entry, "name", (*flow)->name);
        for (const Step *const *step = (*flow)->steps; *step; step++)
            describe_step(json_array_at(entry, "steps"), *step);
    }
    return list;
}
