/* What cutover, commit and rollback show while they wait, and when they end. */
#pragma once

#include "common/json.h"

char *cutover_progress(const cJSON *report);

/* What the check found, and then as `cutover_print_ends`. */
void cutover_print_check(const cJSON *report);

/* How each cutover stands, and where streams go on reading. */
void cutover_print_ends(const cJSON *report);

/* Lists the refusals in `findings`, waived or not, but for the one that `detail` is failed with. */
void print_refusals(const char *subject, const cJSON *findings, const cJSON *detail);
