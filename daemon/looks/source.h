/* Reading what the metastore says of a source, into `object->facts`. */
#pragma once

#include "daemon/engine/step.h"
#include "daemon/looks/listing.h"

/* Its kind, columns, properties and, for Delta, its id. Fails with SOURCE_MISSING. */
extern const Evidence evidence_source_definition;

/* That, and the digest of its files where they can be listed. */
extern const Sequence read_source;

Verdict plan_describe_source(Task *task, Action *action);
Verdict plan_source_detail(Task *task, Action *action);
/* For a failed read of the source: tries again on the cluster if that may help, or else fails. */
Verdict source_read_failed(Task *task, const Outcome *outcome);

bool source_is_delta(const Task *task);
