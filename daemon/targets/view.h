/* A view that Hoist made. Its VIEW_ID_PROPERTY is `proof.target_id`, and `proof.shape` is the
 * digest of the definition that it was made from. */
#pragma once

#include "daemon/engine/step.h"

/* `proof.made_from`, from when a new text is sent until that is known to have arrived. */
#define MADE_FROM_UNKNOWN "unknown"

extern const Sequence recognise_view;

/* Fails unless it has its source's columns, and names nothing in Hive. */
extern const Sequence review_view;
extern const Step step_view_verified; /* after that */
extern const Flow flow_verify_view;

/* Whether a view with these properties is the one that Hoist made. */
bool view_is_own(const Object *view, const cJSON *properties);
char *view_definition_digest(const Object *view);

/* Fails with TARGET_WRITTEN if others have changed the query of a view of Hoist's. */
extern const Evidence evidence_unaltered_view;

/* Gathers that and `evidence_own_target` in one statement, unless the view has properties that its
 * description cannot show exactly. */
extern const Step step_glance_at_view;

/* Of a view's query, to tell whether a target has been altered. */
char *view_text_digest(const char *text);
