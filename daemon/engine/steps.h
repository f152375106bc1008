/* The steps that more than one flow uses, and the flows that others hand over to.
 *
 * A strategy is three flows: `flow_NAME` migrates, `flow_refresh_NAME` refreshes and
 * `flow_verify_NAME` verifies. Each is entered with `object->facts` just read. */
#pragma once

#include "daemon/engine/step.h"

/* Assesses, then goes on in the strategy's flow. */
extern const Flow flow_migrate;

/* For a migrated object: read the source's facts, then go on in the strategy's flow. */
extern const Flow flow_refresh, flow_verify;

/* Fails with SOURCE_WRITTEN unless a copied source still matches `object->proof`. */
extern const Flow flow_prove;

/* Read the source into `object->facts`: steps_facts.c. */
extern const Step step_describe, step_types, step_properties, step_detail, step_listing;
#define STEPS_FACTS &step_describe, &step_types, &step_properties, &step_detail, &step_listing

/* Sets a Delta source's `facts.version` and `facts.streamed`; passes for other formats. */
extern const Step step_source_version;

/* Starts the work: the state becomes `running`, and missing containers are made. Facts that grew
 * old in the queue are read again first. steps_prepare.c. */
extern const Step step_begin, step_create_catalog, step_find_schema, step_create_schema;
#define STEPS_PREPARE &step_begin, &step_create_catalog, &step_find_schema, &step_create_schema

/* Fails with TARGET_EXISTS if the target's name is taken, or ends the flow with the object
 * `adopted` if what stands there was migrated from this source. `step_look` always asks;
 * `step_glance` trusts a schema that Hoist just made, for flows that cannot replace anything. */
extern const Step step_look, step_glance;

/* Compare the source with the staging table, or else the target, each at its pinned version
 * (`vars.source_version`, `vars.target_version`) if there is one. They set the row counts and
 * `vars.match`; after a mismatch `step_differences` names the columns and fails with
 * VERIFY_MISMATCH. steps_compare.c. */
extern const Step step_checksum, step_differences;

/* Markers: steps_mark.c. `step_mark_source` passes if the marker stands already. `step_quiet`
 * goes before it in a migration, and ends the flow if the marker must wait for cutover. */
extern const Step step_mark_target, step_quiet, step_mark_source;

/* Whether a Delta source must be left unmarked, or unsynced, until cutover. */
bool source_waits_for_cutover(const Task *task);

/* `finish` for a strategy's three flows. A migration that ends without failure is `done`, unless
 * a step made it `waiting`, `manual` or `adopted`. Set `proof.published` once the target is
 * Hoist's own: from then on a rerun starts at the step that failed. */
Result finish_migration(Task *task, const Failure *failure);
Result finish_upkeep(Task *task, const Failure *failure); /* refresh and verify */

/* `must_go_on` for a migration: a published target is finished, not cancelled. */
bool migration_must_go_on(const Task *task);

/* A flag of the request that started the task, or else of the one that enqueued the object. */
bool task_option(const Task *task, const char *name);

/* Adds {code, message, hint} to a preview's `problems`. */
void preview_problem(cJSON *preview, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
