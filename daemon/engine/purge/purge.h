/* A purge request is one task. It has the workspace indexed by tasks of its own, and then starts
 * one for each source. All of them have `vars.purge`, the request's id. */
#pragma once

#include "daemon/engine/operation.h"

/* Indexes `vars.catalog`, and starts more tasks under the same parent for what that holds. */
extern const Flow flow_index_catalog;

extern const Flow flow_purge_source;

int64_t purge_id_of(const Task *task);

/* Adds a folder that the table uses to the index. */
void index_folder(const Task *task, const TableName *table, const char *location, const char *role);

/* For people: who else has files in the table's folders. NULL if nobody has. */
char *index_sharers(const Task *task, const TableName *table);
