/* Reading a source that has been copied, where the question is only whether it has changed. */
#pragma once

#include "daemon/engine/step.h"

/* Gathers `evidence_source_definition`. But a cloned table keeps the columns that were last read if
 * its id and its history show that nothing can have changed them. Its type and its owner are then
 * not read, so no drop may rest on this. */
extern const Sequence reread_source;

/* The same in one statement, for a source that a cutover has marked since it was read. It gathers
 * nothing unless the log holds the commit that was then the latest, and after it only those marks.
 * The marker names one cutover and one table, so no other table's log has it. */
extern const Step step_glance_at_source;

/* Likewise for a Delta source that shares its log with its target, and so may have been written:
 * it must be the table that was read, at the same folder, and bear the marker of its lock. */
extern const Step step_glance_at_shared_log;

/* Whether one of the first two went by the history, which has then shown no write since the proof.
 */
bool source_log_is_quiet(const Task *task);
