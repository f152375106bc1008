/* On whose behalf a task runs. */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/store/cutovers.h"

/* The cutover that a task works for; NULL if there is none. */
Cutover *task_cutover(const Task *task);

/* The request that a task works for: its own, or its cutover's. 0 or less if there is none. */
int64_t task_request(const Task *task);
