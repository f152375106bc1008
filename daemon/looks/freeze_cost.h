/* What one table costs in a freeze: a routine of statements about metadata, and work on its files
 * and rows. */
#pragma once

#include "daemon/engine/step.h"

/* In a cutover with no hold and no hook. The source's grants must have been read. */
int64_t freeze_statements(Engine *engine, const Object *object, bool by_parts, bool is_busy);
/* What either of those adds. */
int64_t freeze_rereads(const Object *object, bool by_parts);
/* For a table of which nothing more is known. */
int64_t freeze_usual_statements(bool is_busy, bool has_hook);

typedef struct {
    int64_t bytes;     /* that are likely to be copied or compared again */
    int64_t time;      /* with every slot to itself */
    int64_t slot_time; /* with one */
} FreezeWork;

FreezeWork freeze_work(Engine *engine, const Object *object, bool by_parts, bool is_busy);
