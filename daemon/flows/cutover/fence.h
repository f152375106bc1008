/* Raising and lifting the fence around a source. See daemon/plan/fence.h. */
#pragma once

#include "daemon/engine/step.h"

/* Each reads the grants, changes them, and reads them back. In a cutover that runs through,
 * `stop_writes` leaves that to `stop_reads`, which still comes before the last proof. */
extern const Sequence stop_writes, stop_reads, lift_fence;

/* Where `stop_reads` then only adds a denial beside the lock that it has seen, that one is read
 * back with the grants that the commit reads. If it does not show, the warning FENCE_MISMATCH
 * stands until `verify` sees it. */
extern const Sequence read_fence_back;
bool fence_is_in_doubt(const Task *task);
