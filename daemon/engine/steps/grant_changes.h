/* The difference between the grants that a target should have and those that it has. */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/engine/steps/grant_rules.h"

/* Whether the level has to be read: something is wanted or claimed there, and, for a schema or
 * catalog, this request has not found it in order already. */
bool grants_need_look(const Task *task, const GrantPlan *plan, Level level);

/* Appends {revoke, level, principal, privileges} to `changes` for what `rows`, the target's own,
 * have too little or too much of, and brings the ledger up to date. */
void grants_compare(Task *task, const GrantPlan *plan, Level level, const cJSON *rows,
                    cJSON *changes);

char *grants_change_sql(const Object *object, const cJSON *change);
