/* Reading as much of a Delta history as a question needs. */
#pragma once

#include "daemon/engine/step.h"

Verdict run_history(Task *task, Action *action, const TableName *table);
Verdict plan_source_history(Task *task, Action *action);

/* Whether more must be read to reach back to `version`. If so, answer AGAIN. */
bool history_falls_short(Task *task, const Rows *history, int64_t version);

/* Whether the task failed since a version that it had pinned can no longer be read. */
bool pinned_version_has_lapsed(const Task *task);
