/* A Delta table that Hoist filled. It is known by its id, and its history shows who wrote to it. */
#pragma once

#include "daemon/engine/step.h"

extern const Sequence recognise_copy, check_copy_unwritten;
extern const Flow flow_verify_copy;

/* Gathers `evidence_own_target` and `evidence_unwritten_target` in one statement, if the latest
 * commit is still the one at which a cutover last had both. Otherwise it gathers nothing. */
extern const Step step_glance_at_copy;

/* Whether the table that was just identified is what the replace in doubt made. */
bool copy_shows_replace(const Task *task);

/* At a task's end: writes that it was to discard, and has not replaced, count as others' again. */
void copy_end_waiver(Task *task);
