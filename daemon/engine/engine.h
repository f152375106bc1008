/* The engine, as commands see it: requests go in, and the queue is steered. */
#pragma once

#include "daemon/plan/mapping.h"
#include "daemon/store/store.h"
#include "daemon/warehouse/warehouse.h"

typedef struct Engine Engine;

/* Takes up what the store holds, on the loop's first turn. Borrows all of its arguments. */
Engine *engine_new(struct event_base *base, Store *store, Warehouse *warehouse,
                   const Settings *settings);

/* Commits, and leaves statements running for the next start to re-attach. */
void engine_free(Engine *engine);

struct event_base *engine_base(const Engine *engine);
Store *engine_store(const Engine *engine);
Warehouse *engine_warehouse(const Engine *engine);
const Settings *engine_settings(const Engine *engine);
const Mapping *engine_mapping(const Engine *engine);   /* NULL until one is set */
const char *engine_workspace_id(const Engine *engine); /* NULL until the store knows it */

/* Borrowed until the next call. No request moves before there is a mapping. */
void engine_set_settings(Engine *engine, const Settings *settings);
void engine_set_mapping(Engine *engine, const Mapping *mapping);

/* Commits the store. Call it before a command, so that nothing uncommitted is seen or rolled back
 * with it, and again before the reply. If it fails the queue pauses, and resumes by itself. */
bool engine_commit(Engine *engine, GError **error);

/* Asks for a turn soon: after changing tasks or requests from outside a step. */
void engine_poke(Engine *engine);

/* Records a request, and returns its id or -1. Follow it with `store_request`. */
int64_t engine_request(Engine *engine, const char *command, const cJSON *args, const char *user,
                       GError **error);

/* A pause outlives a restart. The concurrency lasts until the next reload or restart. */
void engine_pause(Engine *engine, const char *user);
void engine_resume(Engine *engine);
void engine_set_concurrency(Engine *engine, int concurrency);

/* {paused, paused_reason, trouble_code, concurrency, slots, running: [{database, name, flow, step,
 * statement_id, size_bytes, seconds}]} */
cJSON *engine_status(Engine *engine);

/* How long that much work should take, learnt from finished copies. -1 before the first. */
int64_t engine_estimate(Engine *engine, int64_t objects, int64_t bytes);

/* What `enqueue` with these options would do to an assessed object, as {strategy, target, action,
 * problems: [{code, message, hint}]}, with `sql` and `grants` if `options` asks for them. The
 * object is changed as those options would change it, so do not save it. */
cJSON *engine_preview(Engine *engine, int64_t request_id, Object *object, const cJSON *options);

/* Every flow with its steps, as `hoistd --steps` prints them. */
cJSON *engine_describe_flows(void);
