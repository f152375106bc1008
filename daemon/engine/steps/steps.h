/* The steps that more than one flow uses, and the flows that others hand over to.
 *
 * Each strategy has a flow that migrates. What it makes is a copy, a synced table or a view, and
 * each of those has a flow that refreshes, one that verifies and one that reverts. All are entered
 * with `object->facts` just read.
 *
 * `vars.cutover` marks a task that a cutover started: it keeps its rank, syncs a source that
 * is being written, and leaves the source unmarked. */
#pragma once

#include "daemon/engine/step.h"

/* Reads an object and picks its strategy; `flow_migrate` then goes on in the strategy's flow. */
extern const Flow flow_assess, flow_migrate;

/* For a migrated object: read the source's facts, then go on in the strategy's flow. */
extern const Flow flow_refresh, flow_verify;

/* Fails with SOURCE_WRITTEN unless a copied source still matches `object->proof`. */
extern const Flow flow_prove;

extern const Flow flow_ctas, flow_clone, flow_sync, flow_convert, flow_view;
extern const Flow flow_refresh_copy, flow_refresh_sync, flow_refresh_view;
extern const Flow flow_verify_copy, flow_verify_sync, flow_verify_view;

/* NULL for `manual`. */
const Flow *strategy_flow(Strategy strategy);

/* ---- facts.c: the source, into `object->facts` ---- */

extern const Step step_describe, step_types, step_properties, step_detail, step_listing;
#define STEPS_FACTS &step_describe, &step_types, &step_properties, &step_detail, &step_listing

Verdict plan_describe(Task *task, Action *action);

/* For a failed read of the source: tries again on the cluster if that may help, or else fails. */
Verdict source_read_failed(Task *task, const Outcome *outcome);

/* The digest in a result of `listing_sql`. */
char *listing_digest(const Rows *rows);

/* ---- survey.c: what DESCRIBE does not show ---- */

extern const Step step_readable, step_partitions, step_folders;
#define STEPS_SURVEY &step_readable, &step_partitions, &step_folders

/* ---- mounts.c ---- */

extern const Step step_mounts;
Verdict run_list_mounts(Action *action); /* its output is JSON: {point: source} */

/* The `place_key` of a table's folder, through its mount if that is known. */
char *object_place(Store *store, const Object *object);

/* ---- classify.c ---- */

/* Follows a source's `upgraded_to`, then sets the strategy and any state that stops a migration. */
extern const Step step_marker, step_classify;

/* Whether classification left the object free to move. */
bool object_may_move(const Object *object);

/* Makes the object `too_large` if it is. */
bool object_stop_if_too_large(Task *task);

/* Records a target that Hoist did not make. */
void object_adopt(Object *object, const TableName *target);

/* ---- prepare.c ---- */

/* Starts the work: the state becomes `running`, and missing containers are made. Facts that grew
 * old in the queue are read again first. */
extern const Step step_begin, step_create_catalog, step_find_schema, step_create_schema;
#define STEPS_CONTAINERS &step_create_catalog, &step_find_schema, &step_create_schema
#define STEPS_PREPARE &step_begin, STEPS_CONTAINERS

/* Fails with TARGET_EXISTS if the target's name is taken, or ends the flow with the object
 * `adopted` if what stands there was migrated from this source. `step_look` always asks;
 * `step_glance` trusts a schema that Hoist just made, for flows that cannot replace anything. */
extern const Step step_look, step_glance;

/* ---- inspect.c: the staging table, or else the target, into `vars.made` ---- */

extern const Step step_identify; /* Delta's id and properties */
extern const Step step_inspect, step_inspect_types;
extern const Step step_inspect_first; /* for a flow that inspects before it changes, too */
#define STEPS_INSPECT &step_inspect, &step_inspect_types

/* Their statements, for steps that make something else of the answer. */
Verdict plan_identify(Task *task, Action *action);
Verdict plan_inspect(Task *task, Action *action);

TableName made_name(const Object *object);
void made_load(const Task *task, Facts *facts); /* initialises `facts` */

/* For a failed read of the target: TARGET_GONE if it is not there. */
Verdict made_read_failed(Task *task, const Outcome *outcome);

/* ---- history.c: what has happened to each side since `object->proof` ---- */

/* Sets a Delta source's `facts.version`, `facts.streamed` and `vars.source_version`. */
extern const Step step_source_version;

/* The same, and `vars.changed`, which says how a copied source differs from what was verified. */
extern const Step step_source_history, step_source_checksum;

/* Fail unless a copy is Hoist's own, and nobody else has written to it. */
extern const Step step_own_copy, step_target_history;

/* Reads DESCRIBE HISTORY. While `history_falls_short`, answer AGAIN. */
Verdict run_history(Task *task, Action *action, const TableName *table);
bool history_falls_short(Task *task, const Rows *history, int64_t version);

/* ---- compare.c ---- */

/* Compare the source with the staging table, or else the target, each at its pinned version
 * (`vars.source_version`, `vars.target_version`) if there is one. They set `vars.match`; after a
 * mismatch `step_differences` names the columns and fails with VERIFY_MISMATCH. */
extern const Step step_checksum, step_differences;

/* Goes before STEPS_INSPECT, and passes them over if `step_checksum` can do their work. */
extern const Step step_presume;

/* Records the comparison that matched, with the source's facts, as the object's proof. */
void proof_record(Task *task);

/* "rows:sum" of one side in a result of `checksum_sql`; NULL if that side is not in it. */
char *checksum_of(const Rows *rows, const char *side);

/* ---- mark.c ---- */

/* Each passes if the marker stands already. `step_quiet` goes before `step_mark_source` in a
 * migration, and ends the flow if the marker must wait for cutover. */
extern const Step step_mark_target, step_quiet, step_mark_source, step_unmark_source;

/* Whether a Delta source must be left unmarked, or unsynced, until cutover. */
bool source_waits_for_cutover(const Task *task);

/* ---- finish.c ---- */

/* `finish` for assessment and for a strategy's flows. A migration that ends without failure is
 * `done`, unless a step gave it another state. Set `proof.published` once the target is Hoist's
 * own: from then on a rerun mends it, and makes no second copy. */
Result finish_object(Task *task, const Failure *failure);

/* From `task_bind` on, the target has changed, and the work is finished rather than cancelled,
 * unless a cutover that is being undone sets `vars.halted`. */
void task_bind(Task *task);
bool task_is_bound(const Task *task);

/* Forgets the target, as if the object had only been assessed. */
void object_forget_target(Store *store, Object *object);

/* A flag of the request that started the task, or else of the one that enqueued the object. */
bool task_option(const Task *task, const char *name);

/* ---- flows/preview.c ---- */

/* Adds {code, message, hint} to a preview's `problems`. */
void preview_problem(cJSON *preview, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void preview_sql(cJSON *preview, char *sql); /* takes it over */
void preview_note(cJSON *preview, const char *note);

/* ---- flows/operations_migrate.c ---- */

/* Readies an object that is not migrated for `flow_migrate`, as `enqueue` does. */
bool enqueue_prepare(Engine *engine, const Request *request, Object *object, GError **error);
