/* Trouble that is no table's: it holds new calls back for a while, and lowers the slots in use. */
#pragma once

#include <event2/event.h>

#include "common/error.h"

typedef struct Gate Gate;

/* `changed` runs from the loop. */
Gate *gate_new(struct event_base *base, void (*changed)(void *data), void *data);
void gate_free(Gate *gate);

/* Takes `reason` over. `began` is when the request was made: all the requests that met one bout of
 * trouble count as one. */
void gate_trouble(Gate *gate, Code code, char *reason, int64_t began, int64_t retry_after);

void gate_answered(Gate *gate);                /* the workspace took the credentials */
void gate_verified(Gate *gate);                /* and said who Hoist is, and what it may use */
void gate_progress(Gate *gate, int64_t began); /* a call went through */
void gate_starting(Gate *gate, bool starting); /* the warehouse is not up yet */

bool gate_is_held(const Gate *gate);
bool gate_is_verified(const Gate *gate);
int64_t gate_delay(const Gate *gate); /* until the hold ends */
int gate_slots(Gate *gate, int concurrency);
const char *gate_reason(const Gate *gate, Code *code);
