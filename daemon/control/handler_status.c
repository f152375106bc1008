/* The state of the queue, and of databases and tables. */
#include "common/function_name.h"
#include "daemon/control/cutover_view.h"
#include "daemon/control/internal.h"
#include "daemon/control/walk.h"
#include "daemon/plan/selection.h"
#include "daemon/store/cutover_status.h"
#include "daemon/store/followed.h"
#include "daemon/store/needs.h"
#include "daemon/store/status.h"

enum { MESSAGES_SHOWN = 100, CUTOVERS_SHOWN = 5, FOLLOWED_SHOWN = 100, AT_A_GLANCE = 300 };

static int64_t state_total(const cJSON *states, State state, const char *key)
{
    return json_int(json_get(states, state_names.names[state]), key, 0);
}

static void add_totals(Call *call)
{
    cJSON *states = json_object_at(call->result, "states");
    for (int state = 0; state < state_names.count; state++) {
        json_set_int(json_object_at(states, state_names.names[state]), "objects", 0);
        json_set_int(json_object_at(states, state_names.names[state]), "bytes", 0);
    }
    int64_t objects = 0, bytes = 0;
    g_autoptr(cJSON) totals = store_state_totals(call->store);
    const cJSON *row;
    cJSON_ArrayForEach (row, totals) {
        cJSON *state = json_object_at(states, json_text(row, "state"));
        json_set_int(state, "objects", json_int(row, "objects", 0));
        json_set_int(state, "bytes", json_int(row, "bytes", 0));
        objects += json_int(row, "objects", 0);
        bytes += json_int(row, "bytes", 0);
    }
    json_set_int(call->result, "objects", objects);
    json_set_int(call->result, "bytes", bytes);
    int64_t done = result_set_progress(call, -1,
                                       state_total(states, STATE_QUEUED, "objects") +
                                           state_total(states, STATE_RUNNING, "objects"),
                                       state_total(states, STATE_QUEUED, "bytes") +
                                           state_total(states, STATE_RUNNING, "bytes"));
    json_set_int(call->result, "bytes_left",
                 bytes - done - state_total(states, STATE_DONE, "bytes") -
                     state_total(states, STATE_ADOPTED, "bytes") -
                     state_total(states, STATE_SKIPPED, "bytes"));
}

static void add_needs(Call *call)
{
    const Settings *settings = engine_settings(call->engine);
    int64_t objects = 0, databases = 0, cutovers = store_need_cutover_count(call->store, settings);
    cJSON *causes = store_need_causes(call->store), *cause;
    cJSON_ArrayForEach (cause, causes) {
        objects += json_int(cause, "objects", 0);
        databases += json_int(cause, "databases", 0);
    }
    g_autoptr(GArray) ids = store_need_cutovers(call->store, settings, CUTOVERS_SHOWN);
    cJSON *needs = json_object_at(call->result, "needs_person");
    json_set_int(needs, "count", objects + databases + cutovers);
    json_set_int(needs, "objects", objects);
    json_set_int(needs, "databases", databases);
    json_set_int(needs, "cutover_count", cutovers);
    json_set(needs, "causes", causes);
    json_set(needs, "cutovers", cutovers_in_brief(call, ids));
}

static void add_open_cutovers(Call *call)
{
    g_autoptr(GArray) ids = store_open_cutovers(call->store, CUTOVERS_SHOWN);
    json_set(call->result, "open_cutovers", cutovers_in_brief(call, ids));
    json_set_int(call->result, "open_cutover_count", store_open_cutover_count(call->store));
}

static CallStatus run_status(Call *call, GError **error)
{
    cJSON_Delete(call->result);
    call->result = engine_status(call->engine);
    g_autoptr(cJSON) service = store_service(call->store);
    json_set_text(call->result, "version", HOIST_VERSION);
    json_set_text(call->result, "workspace_id", engine_workspace_id(call->engine));
    json_set_text(call->result, "progress_at", json_text(service, "progress_at"));
    Code trouble = code_parse(json_text(call->result, "trouble_code"));
    json_set_text(call->result, "trouble_hint", trouble ? code_hint(trouble) : NULL);
    add_totals(call);
    json_set_int(call->result, "unlisted_databases", store_unlisted_database_count(call->store));
    json_set_int(call->result, "unassessed_objects", store_unassessed_count(call->store));
    json_set(call->result, "under_way", store_work_under_way(call->store));
    add_needs(call);
    add_open_cutovers(call);
    json_set_int(call->result, "followed_count", store_followed_count(call->store));
    json_set(call->result, "followed", store_followed(call->store, -1, FOLLOWED_SHOWN));
    if (json_flag(call->args, "with_databases"))
        json_set(call->result, "databases", store_databases_at_a_glance(call->store, AT_A_GLANCE));
    return CALL_DONE;
}

const Handler handler_status = {"status", false, run_status};

static cJSON *database_row(Call *call, const char *database, const char *name)
{
    cJSON *row = store_database_row(call->store, database);
    if (row && !json_flag(call->args, "brief")) {
        json_set(row, "upgrade_messages",
                 store_database_messages(call->store, database, MESSAGES_SHOWN));
        json_set_int(row, "upgrade_message_count",
                     store_database_message_count(call->store, database));
    }
    return row;
}

static CallStatus run_databases(Call *call, GError **error)
{
    static const Listing listing = {"databases", .database = database_row};
    return walk_run(call, &listing, error);
}

const Handler handler_databases = {"databases", false, run_databases};

static cJSON *table_row(Call *call, const char *database, const char *name)
{
    return name_is_function(name) ? NULL : store_table_row(call->store, database, name);
}

static CallStatus run_tables(Call *call, GError **error)
{
    static const Listing listing = {"tables", .object = table_row};
    return walk_run(call, &listing, error);
}

const Handler handler_tables = {"tables", false, run_tables};

static cJSON *function_row(Call *call, const char *database, const char *name)
{
    return name_is_function(name) ? store_table_row(call->store, database, name) : NULL;
}

static CallStatus run_functions(Call *call, GError **error)
{
    static const Listing listing = {"functions", .object = function_row};
    return walk_run(call, &listing, error);
}

const Handler handler_functions = {"functions", false, run_functions};

static cJSON *error_row(Call *call, const char *database, const char *name)
{
    bool narrowed = selection_is_narrowed(call->args);
    return !name && narrowed ? NULL : store_message(call->store, database, name);
}

static CallStatus run_errors(Call *call, GError **error)
{
    static const Listing listing = {"errors", error_row, error_row, .errors_only = true};
    return walk_run(call, &listing, error);
}

const Handler handler_errors = {"errors", false, run_errors};
