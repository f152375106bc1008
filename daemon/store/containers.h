/* The target catalogs and schemas known to exist. A NULL `schema` means the catalog itself. */
#pragma once

#include "daemon/store/store.h"

typedef enum { CONTAINER_UNKNOWN = -1, CONTAINER_FOUND, CONTAINER_MADE } Container;

Container store_container(Store *store, const char *catalog, const char *schema);
void store_container_set(Store *store, const char *catalog, const char *schema, Container known);
void store_containers_clear(Store *store);
