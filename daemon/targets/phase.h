/* Whether the store is right about an object's cutover. A store can be a restored backup, so each
 * cutover also writes its phase into the warehouse, as PROPERTY_CUTOVER:
 *
 *   the lock     the source says `locked`
 *   the commit   the target says `committed`, and once it has its grants the source does too
 *   an undo      takes the target's marker away first, and the source's last
 *
 * Where the two disagree, a task fails with STORE_BEHIND, and that stands as a finding. */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"

/* Reads both sides. A source that is gone is no failure here. */
extern const Evidence evidence_phase;

/* The same, for the tasks of a cutover. Only this daemon moves the phase, so one look serves them
 * all until it restarts or the cutover turns back. */
extern const Evidence evidence_cutover_is_current;
bool cutover_is_confirmed(const Task *task, const Cutover *cutover, const Object *object);

/* The source's half, after `evidence_source_definition`; and the target's, once its properties have
 * been read. The second fails the task if it is false. */
extern const Sequence check_source_phase;
bool phase_agrees_with_target(Task *task);
/* Whether those properties show that the object's own cutover is committed. */
bool phase_target_is_sealed(const Task *task);

/* `evidence_source_definition`, for a flow that goes on if that cannot be had. */
extern const Sequence read_source_if_there;

/* Whether writes to the source are denied, or a view is still shut. The looks above ask only where
 * a comment suggests a cutover that wrote no marker. */
extern const Step step_find_lock;

/* What those looks saw. */
typedef struct {
    bool source_missing, source_broken;
    bool original_name_taken; /* though the renamed source is missing */
    bool target_read;
    bool lock_stands; /* after `step_find_lock` */
} PhaseSeen;

const PhaseSeen *phase_seen(const Task *task);
CutoverMark phase_on_source(const Task *task);
CutoverMark phase_on_target(const Task *task);
/* Whether the source looks as a release that wrote no markers left it at the commit. */
bool phase_shows_unmarked_commit(const Task *task);

/* False for an adopted target, which Hoist never changes, and for one that shares its source's log.
 */
bool target_takes_marker(const Task *task);

/* Whether the source is another object than the one that its cutover locked. */
bool source_is_another(const Task *task, const Member *member);
