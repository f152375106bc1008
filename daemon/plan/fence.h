/* What a cutover does to a source's grants, and how that is undone.
 *
 * The undo is a three-way merge. Hoist remembers only its own changes, so whatever else differs
 * from before is an admin's, and stays. All rows here are those of `access_parse`. */
#pragma once

#include "daemon/base/object.h"

typedef enum {
    FENCE_WRITES, /* nobody writes */
    FENCE_READS,  /* nobody reads either */
    FENCE_LIFTED,
} FenceGoal;

/* Hoist's changes. A row is added before the statement that it stands for is sent. */
typedef struct {
    cJSON *denied; /* denials that it has set */
    cJSON *hidden; /* rows that it has revoked, or that its other statements may have erased */
} Fence;

/* Drops the changes that the grants `now` do not show: they had no effect, or have been undone. */
void fence_review(Fence *fence, const cJSON *now);

/* The grants as they would be without the fence. */
cJSON *fence_see_through(const Fence *fence, const cJSON *now);

/* The statements that lead from the grants `intended`, from `fence_see_through`, towards the goal,
 * as [{sql, principal}]. Read the grants again afterwards: lifting can take a second round. */
cJSON *fence_statements(const Fence *fence, FenceGoal goal, Kind kind, const TableName *source,
                        const cJSON *intended);

/* Adds what one of those changes. Done any earlier, it would take for Hoist's an admin's change
 * that came before the statement's turn, and the undo would reverse that. */
void fence_before_statement(Fence *fence, const cJSON *statement);
/* Once it has succeeded. A grant is given back only once: if it is gone again, an admin revoked it.
 * Returns whether the fence has changed. */
bool fence_after_statement(Fence *fence, const cJSON *statement);

/* A view has no lock. Its fence stands unless a statement that it took to shut the view, with the
 * grants `then`, is needed again. */
bool fence_of_view_stands(const TableName *view, const cJSON *then, const cJSON *now);

/* A rename may lose every row. */
void fence_before_rename(Fence *fence, const cJSON *intended);

/* Statements that restore the grants `recorded` from any point of a cutover, as [{sql, principal}].
 */
cJSON *fence_undo_script(Kind kind, const TableName *source, const cJSON *recorded);
