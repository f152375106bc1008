/* Whether a target has rows of its own, so that a write to one side does not reach the other.
 * The strategy says so of a target that Hoist made. An adopted one has to be looked at:
 * `notes.adopted` is then {own_rows, plain_folder}. */
#pragma once

#include "daemon/engine/step.h"

bool target_has_own_rows(const Object *object);

/* The folder of an adopted target that is not Delta, and so has no history; else NULL. */
const char *target_plain_folder(const Object *object);

/* Whether a write to the source would pass the target by, and can be seen. */
bool source_needs_proof(const Object *object);

bool object_is_adopted_table(const Object *object);
bool adopted_is_unseen(const Object *object);

/* Records what `step_inspect` found. */
void adopted_record(Task *task);

/* `step_source_checksum`, but a source whose types have no checksum is judged by its listing. */
extern const Step step_source_rows;
