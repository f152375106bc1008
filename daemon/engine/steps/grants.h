/* The steps that carry a source's grants to its target. */
#pragma once

#include "daemon/engine/step.h"

/* Reads the source's grants into `object->notes.grants`. Grants that cannot be read fail nothing
 * here: STEPS_GRANT will say why. */
extern const Step step_read_grants;

/* Reads them afresh, grants what the target lacks, withdraws what Hoist granted and the source has
 * lost, and reads the result back. A table with no grants costs one statement, and one whose
 * grants have not changed costs no write. A rerun may start at any of these steps. */
#define STEPS_GRANT                                                                   \
    &step_grants_source, &step_grants_scope, &step_grants_target, &step_grants_apply, \
        &step_grants_end
extern const Step step_grants_source, step_grants_scope, step_grants_target, step_grants_apply,
    step_grants_end;

/* Who would gain or lose what, as [{principal, action, on, outcome, to?, privilege?, target?,
 * reason?}]; `outcome` is granted, at_cutover, held or lost. What would fail the table is added
 * to `problems` as {code, message, hint}. `object->target` must be set. */
cJSON *grants_preview(Engine *engine, const Object *object, const cJSON *options, cJSON *problems);

/* Whether a statement failed because the account has no such principal. */
bool outcome_lacks_principal(const Outcome *outcome);
