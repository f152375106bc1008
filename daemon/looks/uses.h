/* Read-only steps that find who uses a task's object. A source that cannot be read never fails
 * them: it is recorded as unknown.
 *
 * They add to the task's answer:
 *   uses:    [{kind, id, name?, access, origin, place?, at?, user?, stream?, state?}]
 *   unknown: [{origin, reason}]
 * `kind` is view, job, notebook, pipeline, query or user. `access` is reads, writes, or names (a
 * job's parameter names the table). `at` is the latest use, in RFC 3339. A view's id is "db.view",
 * and its `state` is its migration's, or "cut over". */
#pragma once

#include "daemon/engine/step.h"

/* The Hive views that read it, from the store; the writers in the last 7 days of its Delta history;
 * and the readers and writers in the lineage API. */
extern const Sequence find_uses;

/* The second of those, which also stores what it finds. */
extern const Step step_uses_history;

/* The task has read the source's history for another reason. If its flow has a line that calls
 * `find_uses`, and this goes far enough back, it is not read again. */
void uses_keep_history(Task *task, const Rows *history);

/* The first of those, which sends nothing. */
Verdict uses_add_views(Task *task, Action *action);

/* Adds to `unknown`, and returns NEXT. */
Verdict uses_unknown(Task *task, const char *origin, const char *reason);

/* Says so if there may be views whose text Hoist has not read. */
void uses_note_unassessed(Task *task);
