/* The steps that a first copy and a refresh share: from the statement that copies to the proof. */
#pragma once

#include "daemon/dialect/copy.h"
#include "daemon/engine/steps/steps.h"

/* Records the time zone, where the copy depends on it. */
extern const Step step_zone;

/* Compares what was made with the source's facts, and mends its metadata. After a repair,
 * `step_restate` goes back to `step_identify`. */
extern const Step step_review, step_restate;

/* After a mismatch: copies again if the source moved meanwhile. */
extern const Step step_recheck;

/* The CTAS or clone that makes `to`. */
char *copy_statement(Engine *engine, const Object *object, const TableName *to, int64_t version,
                     bool replace);

/* Copies again after a failure that fresher facts, or wider types, may cure. */
Verdict rescue_copy(Task *task);

/* Whether an earlier try found values longer than their type allows. */
bool copy_is_relaxed(const Object *object);
