/* What every part of the daemon may ask of the engine. */
#pragma once

#include "daemon/plan/mapping.h"
#include "daemon/store/store.h"
#include "daemon/warehouse/warehouse.h"

typedef struct Engine Engine;

enum { SLICE = 100 };      /* rows of bulk work in one turn of the loop */
enum { LOOK_AGAIN = 100 }; /* how long to sleep when something is about to be out of the way */

struct event_base *engine_base(const Engine *engine);
Store *engine_store(const Engine *engine);
Warehouse *engine_warehouse(const Engine *engine);
const Settings *engine_settings(const Engine *engine);
const Mapping *engine_mapping(const Engine *engine);   /* NULL until one is set */
const char *engine_workspace_id(const Engine *engine); /* NULL until the store knows it */

/* New each time that the engine takes up its store, which may then be an older one. */
int64_t engine_run(const Engine *engine);

/* How many statements may be in flight now. */
int engine_slots(Engine *engine);

/* Asks for a turn soon: after changing tasks or requests from outside a step. */
void engine_poke(Engine *engine);
