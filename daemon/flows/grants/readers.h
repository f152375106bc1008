/* A new definition shows through every view and function above it, to whoever is granted those. */
#pragma once

#include "daemon/engine/step.h"

/* Fails with TARGET_IN_USE if a migrated view or function that reads the object has a grant which
 * the object's new definition would not allow. A create needs it too: readers outlive a target that
 * others have dropped. */
extern const Evidence evidence_readers_gain_nothing;
