/* What the daemon says of the tables that files name. */
#pragma once

#include "common/refs/refs.h"
#include "ctl/client.h"

typedef struct Targets Targets;

Targets *targets_new(void);
void targets_free(Targets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Targets, targets_free)

/* A RefsResolve. Before `targets_fetch` it gathers the names, and moves none. */
const RefName *targets_resolve(const RefName *name, void *targets);
bool targets_fetch(Targets *targets, Client *client, GError **error);

/* The Hive names that were gathered and have no target: [{database, name, state?}]. */
cJSON *targets_missing(const Targets *targets);
