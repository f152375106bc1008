/* A purge request is one task. It has the workspace indexed by tasks of its own, and then starts
 * one for each source. All of them have `vars.purge`, the request's id. */
#pragma once

#include "daemon/engine/operation.h"
#include "daemon/plan/places.h"

/* Indexes `vars.catalog`, and starts more tasks under the same parent for what that holds. */
extern const Flow flow_index_catalog;

extern const Flow flow_purge_source;

int64_t purge_id_of(const Task *task);

/* Takes the object out of each purge that has not yet started its task. Whether there was one. */
bool purge_cancel(Store *store, const Object *object);

/* ---- folders.c ---- */

/* Follows the indexed folders through their mounts, if there is a cluster to list those. */
extern const Step step_index_mounts;

/* The key under which the index has a folder. */
char *index_key(const Task *task, const char *location);

/* Adds a folder that the table uses to the index. */
void index_folder(const Task *task, const TableName *table, const char *location, const char *role);

/* Whether others have files in the table's folders. They are named in `sharers`, for people. */
Overlap index_sharers(const Task *task, const TableName *table, GString *sharers);
