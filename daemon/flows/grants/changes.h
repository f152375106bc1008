/* The difference between the grants that a target should have and those that it has. */
#pragma once

#include "daemon/dialect/access.h"
#include "daemon/engine/step.h"
#include "daemon/plan/grants.h"

/* Whether the level has to be read: something is wanted or claimed there, and this request has not
 * found it in order already. */
bool grants_need_look(const Task *task, const GrantPlan *plan, Level level);
/* The task is about to read the level. If that can only show what an admin has revoked, the tasks
 * beside it need not read the same schema or catalog too. */
void grants_look_for_all(Task *task, const GrantPlan *plan, Level level);
/* Whether each level was in order when it was last read. */
bool grants_were_in_order(const Task *task, const GrantPlan *plan);

/* Appends {revoke, level, principal, privileges} to `changes` for what `rows`, the target's own,
 * have too little or too much of, and brings the ledger up to date. */
void grants_compare(Task *task, const GrantPlan *plan, Level level, const cJSON *rows,
                    cJSON *changes);

Level change_level(const cJSON *change);
char *grants_change_sql(const Object *object, const cJSON *change);
/* Fills the action with one request for the first few changes, and returns how many those are. */
int grants_change_request(const Object *object, const cJSON *changes, Action *action);
/* Records what its reply shows of a change. False if that must still be read back. */
bool grants_confirm(Task *task, const cJSON *change, const AccessSet *shown);

/* Whether Hoist has granted anything on the target itself. */
bool grants_are_claimed(const Task *task);
/* Or has found there a grant that it would have made. */
bool grants_are_at_stake(const Task *task);
/* Hoist is about to replace the target, which has the grants `rows`. */
void grants_put_at_risk(Task *task, const cJSON *rows);

/* Hoist's grants on the target that others have revoked from `rows` since the commit: [{principal,
 * privilege}]. */
cJSON *grants_revoked_by_others(const Task *task, const cJSON *rows);

/* The principals among `rows` whose MODIFY on the target is Hoist's grant. */
cJSON *grants_writers(const Task *task, const cJSON *rows);
/* Hoist is about to take that away for a while, or has given it back. */
void grants_note_writer(Task *task, const char *principal, bool stands);
