/* The audit record as a file. Rows are added a page at a time. */
#pragma once

#include "common/json.h"

typedef struct {
    void (*add)(GString *out, const cJSON *row);

    /* Puts the rest of the file around the rows. `about` is the daemon's last page, with `states`:
     * the number of objects in each. */
    void (*wrap)(GString *out, const cJSON *about);
} ReportFormat;

extern const ReportFormat report_csv, report_json, report_html;

/* A value as text with no control characters; warnings are "CODE: message | CODE: message". */
char *report_cell(const cJSON *row, const char *key);
