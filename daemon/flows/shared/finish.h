/* What the end of a task means for its object's state. */
#pragma once

#include "daemon/engine/step.h"

/* A migration that ends without failure is `done`, unless a step gave it another state. Set
 * `proof.published` once the target is Hoist's own: from then on a rerun mends it, and makes no
 * second copy. */
Result finish_migration(Task *task, const Failure *failure);
Result finish_assessment(Task *task, const Failure *failure);
Result finish_refresh(Task *task, const Failure *failure);
Result finish_verification(Task *task, const Failure *failure);

/* For a task that has copied rows, from which the estimate can learn. */
void note_copied(Task *task);
/* Tells the request that the target was brought up to date. */
void note_refreshed(Task *task);

/* Forgets the target, as if the object had only been assessed. */
void object_forget_target(Store *store, Object *object);

/* What is said of `proof.unsettled`, and the hint for a cutover that meets it. */
#define UNSETTLED_WRITE "an earlier write to the target has no known end, and may yet run"
#define HINT_SETTLE_WRITE                                                                      \
    "Look for the write in the warehouse's query history. Once it has ended, or if it is not " \
    "there, run `hoistctl refresh DB.TABLE --wait`, and then the cutover."
