/* Table properties and names that say who made what. The markers are the ones that UCX reads. */
#pragma once

#include "daemon/base/object.h"

#define PROPERTY_UPGRADED_TO "upgraded_to"
#define PROPERTY_UPGRADED_FROM "upgraded_from"
#define PROPERTY_UPGRADED_WORKSPACE "upgraded_from_workspace_id"
#define PROPERTY_UCX_SKIP "databricks.labs.ucx.skip"

/* On a copy from its first moment, when UCX must not yet take it for a finished one. */
#define PROPERTY_SOURCE "hoist.source"
#define PROPERTY_WORKSPACE "hoist.workspace_id"
#define PROPERTY_BUILD "hoist.build"

/* On a source from the lock of its cutover, and on the target from the commit. */
#define PROPERTY_CUTOVER "hoist.cutover"

typedef enum { MARK_NONE, MARK_HIDDEN, MARK_LOCKED, MARK_COMMITTED } MarkPhase;

typedef struct {
    MarkPhase phase; /* MARK_HIDDEN if the warehouse masks its value */
    char token[64];
} CutoverMark;

/* It ends in the cutover's number, which names its undo script. */
char *cutover_token_new(int64_t number);
const char *cutover_token_number(const char *token);

char *cutover_mark_text(MarkPhase phase, const char *token, const Object *object);
/* One that a clone has brought along from another table counts as none. */
CutoverMark cutover_mark_read(const cJSON *properties, const Object *object);

/* What a cutover makes of a source's comment, and whether a comment is of that kind. */
char *deprecation_comment(const Object *object);
bool comment_is_deprecation(const Object *object, const char *comment);
/* Whether the source's comment is still just what a cutover made of `earlier`. */
bool comment_is_as_deprecated(const Object *object, const char *earlier);

/* New names. A twin's starts with a letter, since Spark hides folders that start with `_`. */
char *staging_name_new(void);
char *twin_name_new(void);
bool name_is_scratch(const char *name);

bool markers_say_skip(const cJSON *properties);

/* `upgraded_from` and its workspace, added to `properties`. */
void markers_add_origin(cJSON *properties, const Object *object, const char *workspace_id);

/* Whether a table with these properties was migrated from the object's source. */
bool markers_name_source(const cJSON *properties, const Object *object, const char *workspace_id);

/* The user's own properties: not the metastore's, Delta's or the markers, and none that is masked.
 */
cJSON *properties_portable(const cJSON *properties);

/* Those, and a Delta table's settings: what must stay the same on its copy. */
cJSON *properties_to_carry(const Facts *facts);
void proof_note_carried(Object *object);

/* Whether the source's comments, defaults or properties are no longer those of its proof. */
bool metadata_has_changed(const Object *object);
/* That, or the proof cannot tell: a copy of version 0.1.0 has no record of Delta's settings. */
bool metadata_needs_review(const Object *object);

/* All that a copy of the table is given. */
cJSON *properties_for_copy(const Object *object, const char *workspace_id);

/* Digests that change with the source's columns or way of being read, and with its comments or
 * properties. */
char *facts_shape(const Facts *facts);
char *facts_metadata(const Facts *facts);
