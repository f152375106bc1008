/* A second name for the source's files. It has no rows of its own, so dropping it loses none. */
#pragma once

#include "daemon/engine/step.h"

extern const Sequence recognise_synced;

/* Fails unless it matches its source. For Delta, the same folder and id prove that. */
extern const Sequence prove_synced;
extern const Flow flow_verify_sync;

/* Whether the table that was just inspected lies over the source's files. */
bool synced_shares_files(const Task *task);
/* Whether its rows are compared, and in one statement. A Delta pair shares one log instead. */
bool synced_is_compared_whole(const Task *task);
