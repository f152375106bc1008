/* Read-only steps that find who uses a task's object. A source that cannot be read never fails
 * them: it is recorded as unknown.
 *
 * They add to `vars.findings`:
 *   uses:    [{kind, id, name?, access, origin, at?, user?, stream?, state?}]
 *   unknown: [{origin, reason}]
 * `kind` is view, job, notebook, pipeline, query or user. `access` is reads, writes, or names (a
 * job's parameter names the table). `at` is the latest use, in RFC 3339. A view's id is "db.view",
 * and its `state` is its migration's, or "cut over". */
#pragma once

#include "daemon/engine/step.h"

extern const Step step_uses_views;   /* Hive views that read it, from the store; sends nothing */
extern const Step step_uses_history; /* writers in the last 7 days of its Delta history */
extern const Step step_uses_lineage; /* readers and writers in the lineage API */

/* Adds to `unknown`, and returns NEXT. */
Verdict uses_unknown(Task *task, const char *origin, const char *reason);
