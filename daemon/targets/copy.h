/* A Delta table that Hoist filled. It is known by its id, and its history shows who wrote to it. */
#pragma once

#include "daemon/engine/step.h"

extern const Sequence recognise_copy, check_copy_unwritten;
extern const Flow flow_verify_copy;

/* After `evidence_unwritten_target`: keeps the latest commit as `proof.target_head`. A history does
 * not say whose it is, so the id is read again first. */
extern const Step step_vouch_for_head;

/* Gathers `evidence_own_target` and `evidence_unwritten_target` in one statement, if that commit is
 * still the latest. Otherwise it gathers nothing. */
extern const Step step_glance_at_copy;

/* Whether the table that was just identified is what the replace in doubt made. */
bool copy_shows_replace(const Task *task);

/* At a task's end: writes that it was to discard, and has not replaced, count as others' again. */
void copy_end_waiver(Task *task);
