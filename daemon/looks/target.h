/* Reading the staging table, or else the target, in the same way as its source was read. */
#pragma once

#include "daemon/engine/step.h"

TableName made_name(const Object *object);
/* What this pass has read of it. */
Facts *made_facts(const Task *task);
void made_forget(Task *task);

extern const Step step_identify;          /* Delta's id and properties */
extern const Step step_inspect;           /* its kind, folder, owner and columns */
extern const Step step_target_properties; /* of a target that need not be Delta */
extern const Sequence inspect_columns;    /* `step_inspect`, with wide types read whole */

/* The halves of those steps, for others that make more of the answer. */
Verdict plan_identify(Task *task, Action *action);
Verdict absorb_identify(Task *task, const Outcome *outcome);
Verdict plan_inspect(Task *task, Action *action);
Verdict absorb_inspect(Task *task, const Outcome *outcome);
/* The properties are left empty unless DESCRIBE shows them all plainly. */
Verdict absorb_inspect_with_properties(Task *task, const Outcome *outcome);
Verdict plan_target_properties(Task *task, Action *action);
Verdict absorb_target_properties(Task *task, const Outcome *outcome);

/* Who owns the target, in `made_facts`. */
extern const Evidence evidence_target_owner;
/* The commit left it with Hoist's principal. A look that finds it handed over clears the warning.
 */
bool target_awaits_owner(const Task *task);
