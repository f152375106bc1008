/* A cutover is one task, the coordinator, whose steps are stages. Most stages start a child task
 * for each table or job, and wait for all of them. Each of these tasks has the cutover's id in its
 * order.
 *
 * The coordinator runs the flow of the cutover's course, and that flow ends by setting the next:
 *
 *   forward, held --> committed <--> recalling
 *         `---------> undoing <----------'
 */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/store/cutovers.h"

Cutover *cutover_of(const Task *task);
/* Those of the command that is being carried out: the cutover's own, or its rollback's. */
const Order *cutover_options(const Cutover *cutover);

/* Whether it goes from its lock to its commit with no hold and no hook, in which others might act.
 */
bool cutover_runs_through(const Task *task);

/* When the sources of a cutover that commits now may be purged. */
char *cutover_purge_after(const Task *task);

/* The undo log of the task's table. */
Member *member_of(const Task *task);
void member_save(const Task *task, const Member *member);

/* A remark for those who follow the cutover. */
void task_note(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a refusal to `findings`: to `accepted` if the cutover accepts its code, else to `problems`.
 */
void refusal_add(Task *task, cJSON *findings, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* The same with a hint that fits the case; NULL stands for the code's own. */
void refusal_advise(Task *task, cJSON *findings, Code code, const char *hint, const char *format,
                    ...) G_GNUC_PRINTF(5, 6);

/* For the `finish` of work that is tried for ever: the object shows why it is not done yet. */
Result finish_insisting(Task *task, const Failure *failure);
