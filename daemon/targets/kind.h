/* The kinds of target. Each answers the same questions, so a flow asks and does not test the kind.
 */
#pragma once

#include "daemon/engine/step.h"

typedef enum {
    TARGET_COPY,
    TARGET_SYNCED,
    TARGET_VIEW,
    TARGET_ADOPTED_COPY,
    TARGET_ADOPTED_SYNCED, /* or any other adopted table that has no rows of its own */
    TARGET_ADOPTED_VIEW,
    TARGET_FUNCTION,
    TARGET_ADOPTED_FUNCTION,
} TargetKindId;

typedef struct {
    TargetKindId id;
    bool is_hoists;    /* Hoist made it, and so may replace it, drop it and grant on it */
    bool has_own_rows; /* a write to one side does not reach the other */
    bool marks_source; /* making it sets the source's `upgraded_to` */

    /* Fails with TARGET_GONE, or with NOT_OWN if another object has taken its name. */
    const Sequence *recognise;
    /* Fails with TARGET_WRITTEN if it has been written since its proof. NULL if it has no rows. */
    const Sequence *check_unwritten;
    /* After `read_source`: fails unless it matches the source as that is now. */
    const Flow *compare;
} TargetKind;

extern const TargetKind target_copy, target_synced, target_view;
extern const TargetKind target_adopted_copy, target_adopted_synced, target_adopted_view;
extern const TargetKind target_function, target_adopted_function;

const TargetKind *target_kind(const Object *object);

/* The answers to those questions. While a copy has its staging name, the first is about that. */
extern const Evidence evidence_own_target, evidence_unwritten_target;
extern const Choice compare_target;

/* Conditions for a flow's lines. */
bool target_is_hoists(const Task *task);
bool target_is_adopted(const Task *task);
bool target_has_own_rows(const Task *task);

/* For a `rescue`: forgives TARGET_GONE, and nothing else. */
Verdict pass_if_target_gone(Task *task);

/* Whether a write to the source would pass the target by, and can be seen. */
bool source_needs_proof(const Object *object);

char *drop_target_sql(const Object *object, bool if_exists);

/* For the kinds' own files. */
Verdict target_is_not_own(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);
Verdict target_is_recognised(Task *task);
Verdict target_judge_writes(Task *task, const char *writes); /* NULL if there were none */

/* What `evidence_unwritten_target` found, for people. */
const char *target_writes(const Task *task);
