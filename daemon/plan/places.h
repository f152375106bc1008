/* Comparing the folders that tables are stored in. */
#pragma once

#include "common/json.h"

/* One spelling for each folder, ending in a slash, so that a folder's key starts with the keys of
 * all that hold it. NULL for NULL. Mounts are not followed. */
char *place_key(const char *location);

/* Whether a synced target at `target` may have its source's files. Unity Catalog shows a mounted
 * folder by its cloud address, of which only the end can be compared. */
bool places_may_be_one(const char *source, const char *target);

bool place_is_mounted(const char *location);

/* The key of the place that a location leads to. `mounts` is {mount point: source}, or NULL. */
char *place_resolved(const char *location, const cJSON *mounts);

/* The key's last folder, with its slashes. Borrowed. */
const char *place_last_folder(const char *key);

/* Whether `other` may be, or lie in, the folder `own`, where one of the two keys is under a mount
 * and the other is a cloud address. What follows the mount's name must end the address. */
bool place_may_hold(const char *own, const char *other);
