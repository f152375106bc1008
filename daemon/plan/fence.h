/* What a cutover does to a source's grants, and how that is undone. */
#pragma once

#include "daemon/dialect/access.h"

typedef enum {
    FENCE_WRITES, /* nobody writes */
    FENCE_READS,  /* nobody reads either */
    FENCE_LIFTED, /* as recorded */
} Fence;

/* The statements that take the source from the grants `now` to the fence, as an array of strings.
 * Both `recorded` and `now` are rows of `access_parse`. To lift it, `now` may be NULL: the
 * statements then serve from any point of a cutover. */
cJSON *fence_statements(Fence fence, Kind kind, const TableName *source, const cJSON *recorded,
                        const cJSON *now);
