/* Every way of changing the mapping, or of trying a change, as one pipeline of slices. */
#pragma once

#include "daemon/control/mapping_disk.h"
#include "daemon/control/mapping_file.h"
#include "daemon/control/mapping_review.h"

typedef enum {
    MAPPING_TRY,  /* only find out; bad lines are findings, not a failure */
    MAPPING_LOAD, /* put it in force */
    MAPPING_SAVE, /* write it to the mapping file, and put it in force */
} MappingGoal;

/* The new mapping is `text`, or the one in force with `changes`, or else the file at `name`. */
typedef struct {
    MappingGoal goal;
    const char *name;
    GBytes *text;
    const cJSON *changes;
    const char *version; /* if given, that of the mapping which the changes were made to */
} MappingRequest;

typedef struct MappingChange MappingChange;

/* Copies what it needs. */
MappingChange *mapping_change_new(MappingFile *file, const MappingRequest *request);
void mapping_change_free(MappingChange *change);
Slice mapping_change_step(MappingChange *change, GError **error);

/* After the last step. The mapping is borrowed. */
const Mapping *mapping_change_result(const MappingChange *change);
void mapping_change_report(const MappingChange *change, cJSON *result);
