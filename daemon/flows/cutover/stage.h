/* What the coordinator's stages have in common: the clock, the children and the hook. */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/store/cutovers.h"

typedef enum { JOBS_WRITERS = 1, JOBS_READERS = 2, JOBS_ALL = 3 } JobSet;

typedef struct {
    Step step;
    const char *phase; /* NULL: that of the stage before */
    Verdict (*decide)(Task *task, Cutover *cutover);

    /* For `stage_fan_out`: the flow for each job in `jobs`, or else for each table; `choose` picks
     * one table by table, and NULL passes it by. Once the cutover is committed or is being undone,
     * a failure among them is tried again for ever. */
    const Flow *flow;
    JobSet jobs;
    const Flow *(*choose)(Task *task, const Cutover *cutover, Object *object);
    bool lenient; /* the next stage weighs the failures */
} Stage;

#define STAGE(name_, ...)                                                               \
    {                                                                                   \
        .step = {.name = name_, .effect = EFFECT_NONE, .plan = stage_plan}, __VA_ARGS__ \
    }
#define FAN_OUT(name_, ...) STAGE(name_, .decide = stage_fan_out, __VA_ARGS__)

Verdict stage_plan(Task *task, Action *action);
Verdict stage_fan_out(Task *task, Cutover *cutover);

/* Stops the children, and waits for them. */
Verdict stage_halt(Task *task, Cutover *cutover);
/* Waits for a slot, and for jobs that another cutover has; then starts the clock. */
Verdict stage_freeze(Task *task, Cutover *cutover);
/* Stops the clock, and gives the slot up. */
Verdict stage_thaw(Task *task, Cutover *cutover);
void cutover_release_slot(Task *task);

/* Whether the freeze has passed its limit. If so, the task has failed. */
bool fails_as_overdue(Task *task, const Cutover *cutover);
