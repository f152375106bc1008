/* Changing one job, which the task's order names. The API has no version check, so each change is
 * worked out from a fresh reading, and read back. */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/store/cutovers.h"

extern const Flow flow_record_job, flow_pause_job, flow_repoint_job, flow_restore_job,
    flow_resume_job;

typedef struct {
    cJSON *settings;
    char *run_as;
} JobAsRead;

extern const Evidence evidence_job_settings;
JobAsRead *job_as_read(const Task *task);

CutoverJob *job_of(const Task *task);
/* `job_repoint` for the cutover's tables. Their ids are added to `named`, unless that is NULL. */
cJSON *job_repoint_members(Task *task, cJSON *edits, GArray *named);

/* Whether Hoist has yet to resume one of the cutover's jobs. */
bool some_job_is_paused(const Task *task);
