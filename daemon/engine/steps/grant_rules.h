/* An object's grants as Hoist keeps them, and the translation that the settings call for.
 *
 * `notes.grants` holds `source` (rows of `access_parse`), `owner`, `ignored` (the denials that
 * --ignore-deny let go), `unknown` (principals that the account lacks), and `frozen`, which a
 * cutover sets before it changes the source's grants: from then on `source` is not read again. */
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/plan/grants.h"

cJSON *grants_notes(Object *object);
const cJSON *grants_source(const Object *object); /* NULL until read */
bool grants_frozen(const Object *object);

/* Takes `rows` over. */
void grants_record(Store *store, Object *object, cJSON *rows);

/* --ignore-deny covers the denials of its day, and not one that is added later. */
bool grants_may_ignore(const Object *object, const cJSON *options);

GrantPlan *grants_plan(Engine *engine, const Object *object, const cJSON *options, bool keeps);

/* Whether `schema_grants = keep` could apply, short of looking at the database and the schema. */
bool grants_could_keep(Engine *engine, const Object *object);

/* Replaces the object's warnings about grants. */
void grants_warn(Engine *engine, Object *object, const GrantPlan *plan);

char *grants_denial_message(const Object *object, const GrantPlan *plan);
