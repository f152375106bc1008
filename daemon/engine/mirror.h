/* Keeps a copy of `databases` and `tables` in `status_schema`, for dashboards. */
#pragma once

#include "daemon/engine/step.h"

typedef struct Mirror Mirror;

/* Starts a round of `flow_mirror` whenever rows have changed. Free it before the engine. */
Mirror *mirror_new(Engine *engine);
void mirror_free(Mirror *mirror);

/* One round, in the schema that `vars.schema` names. */
extern const Flow flow_mirror;
