/* What a cutover proves before its commit, and the watch after it. */
#pragma once

#include "daemon/engine/step.h"

/* Fails with SOURCE_WRITTEN unless a copied source still matches `object->proof`. */
extern const Flow flow_prove;

/* That; the same of a view's or a synced table's definition; and that the target is still the one
 * that was verified. */
extern const Flow flow_prove_both;

/* The same in fewer statements, where little is likely to have changed since the last looks. What a
 * glance cannot show is read in full. */
extern const Flow flow_prove_at_a_glance;

/* Compares an adopted target again if it has changed since it was verified. */
extern const Flow flow_recheck_adopted;

/* How a source that holds no rows of its target's differs from what was migrated; NULL if in
 * nothing that the target would miss. */
const char *definition_change(const Task *task);
