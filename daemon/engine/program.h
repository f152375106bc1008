/* Running a local program, such as the cutover hook, without blocking the loop. */
#pragma once

#include "daemon/warehouse/warehouse.h"

typedef struct Program Program;

/* It succeeds if it exits with 0 within `action->timeout`. The outcome has the end of what it
 * printed. It is killed with its children if it is freed, and alone if the daemon dies. */
Program *program_start(struct event_base *base, const Action *action, FlightEvents events);
void program_kill(Program *program);
void program_free(Program *program);
