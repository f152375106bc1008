/* Checking a target that holds no rows of its own: a synced table, or a view. */
#pragma once

#include "daemon/engine/steps/steps.h"

/* The target's properties, into `vars.made`. */
extern const Step step_target_properties;
Verdict plan_target_properties(Task *task, Action *action);

/* Fail with NOT_OWN unless the target is the synced table that Hoist made. */
extern const Step step_own_sync;
#define STEPS_OWN_SYNC &step_inspect_first, &step_target_properties, &step_own_sync

/* After `step_target_properties`, the same for a view. */
extern const Step step_own_view;

/* For Delta, the same folder and id prove it. Other formats have their rows compared. */
extern const Step step_sync_identify, step_sync_review, step_sync_checksum;
#define STEPS_PROVE_SYNC \
    STEPS_INSPECT, &step_sync_identify, &step_sync_review, &step_sync_checksum, &step_differences

bool sync_shares_files(const Task *task);

/* flows/withdraw.c. While `vars.unproven` says that a new target has not passed its first check, a
 * failure removes it. A migration whose target is gone starts anew. */
Verdict rescue_in_place(Task *task);
