/* Reading DESCRIBE HISTORY. Its rows are newest first. */
#pragma once

#include <stdbool.h>

#include "common/json.h"
#include "daemon/base/rows.h"

int64_t history_latest(const Rows *history); /* -1 if it is empty */

/* Whether the commit in that row left rows and schema as they were. */
bool history_is_harmless(const Rows *history, size_t row);

/* Whether the latest commit that changed rows is a stream's. */
bool history_ends_in_stream(const Rows *history);

/* When the latest commit that changed rows was made, if it is a clone; else -1. */
int64_t history_cloned_at(const Rows *history);

/* Whether the rows reach back to the commit after `version`. */
bool history_covers(const Rows *history, int64_t version);

/* The commits after `after` and before `before` that changed rows or schema, for people; NULL if
 * there are none. A gap in the history counts as such a commit. */
char *history_writes(const Rows *history, int64_t after, int64_t before);

/* The last version to which only harmless commits and changes of metadata lead from `after`. */
int64_t history_past_metadata(const Rows *history, int64_t after);

/* The first commit after `after` by which `user` replaced the table; -1 if there is none. */
int64_t history_replace_after(const Rows *history, int64_t after, const char *user);

/* The commit by which `user` appended so many rows, if only harmless ones lie between `after` and
 * it; else `after`. */
int64_t history_past_append(const Rows *history, int64_t after, const char *user, int64_t rows);

/* The last version to which only harmless commits and `user`'s REPLACE WHERE lead from `after`. It
 * passes at most `writes` of those, and takes them off that count. */
int64_t history_past_parts(const Rows *history, int64_t after, const char *user, int64_t *writes);

/* A commit after `after` that may have given a file other rows, such as a RESTORE, for people;
 * NULL if there is none. A gap counts as one. Otherwise a file only ever loses rows, so its name
 * and its count of live rows say which rows it has. */
char *history_rewind(const Rows *history, int64_t after);

/* Whether it shows each commit after that version, and they changed only properties or the comment.
 */
bool history_sets_only_properties(const Rows *history, int64_t after);

/* The properties that were set since the version that was committed at that time, each with its
 * latest value. NULL if it lacks that commit, or if a later one did anything else. */
cJSON *history_settings_since(const Rows *history, int64_t version, const char *at);

/* A digest of the latest commit, which no other table's log shares. */
char *history_head(const Rows *history);
