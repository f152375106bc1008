/* Opening a target to its users after the commit, and taking it back. On an adopted one Hoist
 * changes only the grants, and only with --carry-grants. */
#pragma once

#include "daemon/engine/step.h"

extern const Flow flow_hand_over, flow_reclaim_target;

/* In a cutover that runs through, two things wait until the writers have resumed: the hand-over of
 * a view, where that gives nobody anything; and the marker on a source table whose target bears
 * one. */
bool hand_over_can_wait(Task *task, const Object *object);
extern const Flow flow_mark_commit;

/* Makes Hoist the target's owner again, unless an admin has given it to another since. */
extern const Step step_take_ownership;
bool ownership_was_given(const Task *task);

/* Gives it to the owner that the member's record names, unless an admin has chosen one. */
extern const Step step_give_ownership;

/* Gives up `notes.kept_rights`, which Hoist granted itself before it handed the target over. */
extern const Step step_release_rights;
bool has_kept_rights(const Task *task);

/* A `rescue` for a target that is gone or is another's: trying again would not end that. */
Verdict note_lost_target(Task *task);
