/* What the rest of the engine needs of views. */
#pragma once

#include "daemon/dialect/view.h"
#include "daemon/store/store.h"

/* For a saved view whose facts were just read: records what it reads, and its warnings. If Hoist
 * cannot be sure of one that is not migrated, its strategy becomes `manual`, with the reason as its
 * error. */
void view_assess(Store *store, Object *view);
