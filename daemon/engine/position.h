/* Where a task is: the line that it has reached in its flow, and in each table called from there.
 * It is stored as names, such as "migrate:move/ctas:copy". */
#pragma once

#include "daemon/engine/work.h"

enum { MAX_DEPTH = 12 };

typedef struct {
    const Flow *flow;
    const Line *line;
} Frame;

typedef struct {
    Frame frames[MAX_DEPTH];
    int depth; /* 0 until the task has begun */
} Position;

/* The flows and sequences by name. It aborts if some table breaks the rules of flow.h. */
GHashTable *tables_index(const Work *work);

/* Calls `visit` for the table and for each that it reaches: by a call, a choice, a look or
 * the gate. `visit` returns false to go no deeper there. */
void tables_walk(const Flow *flow, bool (*visit)(const Flow *flow, void *data), void *data);

bool line_is_end(const Line *line);
const char *line_name(const Line *line); /* as a stored position has it */

char *position_print(const Position *position);
/* False if it names a table or a line that does not exist. */
bool position_parse(GHashTable *tables, const char *text, Position *position);

/* The innermost that is a flow, and no mere sequence. */
const Flow *position_flow(const Work *work, const Position *position);
/* The evidence that the table at that depth gathers; NULL if it was called for another reason. */
const Evidence *position_evidence(const Position *position, int depth);
