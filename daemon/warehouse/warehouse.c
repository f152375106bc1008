#include "daemon/warehouse/internal.h"

enum { STATE_CHECK_INTERVAL = 5 * SECOND };

static void on_gate_changed(void *data)
{
    Warehouse *warehouse = data;
    if (warehouse->changed)
        warehouse->changed(warehouse->data);
}

Warehouse *warehouse_new(struct event_base *base, const Settings *settings, GError **error)
{
    Account *account = account_resolve(settings, error);
    if (!account)
        return NULL;
    g_autoptr(Warehouse) warehouse = g_new0(Warehouse, 1);
    warehouse->base = base;
    warehouse->account = account;
    warehouse->workspace_id = g_strdup(account->workspace_id);
    warehouse->gate = gate_new(base, on_gate_changed, warehouse);
    warehouse->history = history_new(warehouse);
    warehouse->api = api_new(base, account, warehouse->gate, error);
    gate_slots(warehouse->gate, settings->concurrency);
    return warehouse->api ? g_steal_pointer(&warehouse) : NULL;
}

void warehouse_free(Warehouse *warehouse)
{
    if (!warehouse)
        return;
    history_free(warehouse->history);
    g_clear_pointer(&warehouse->api, api_free);
    gate_free(warehouse->gate);
    account_free(warehouse->account);
    if (warehouse->owns_base)
        event_base_free(warehouse->base);
    g_free(warehouse->user);
    g_free(warehouse->workspace_id);
    g_free(warehouse);
}

void warehouse_watch(Warehouse *warehouse, void (*changed)(void *data), void *data)
{
    warehouse->changed = changed;
    warehouse->data = data;
}

void warehouse_unusable(Warehouse *warehouse, const char *why, int64_t began)
{
    char *reason =
        g_strdup_printf("cannot use the SQL warehouse %s: %s", warehouse_id(warehouse), why);
    gate_trouble(warehouse->gate, CODE_WAREHOUSE_UNUSABLE, reason, began, -1);
}

static void probe_failed(Warehouse *warehouse, Code code, const char *why)
{
    char *reason = g_strdup_printf("cannot sign in to %s: %s", warehouse_host(warehouse), why);
    gate_trouble(warehouse->gate, code, reason, warehouse->probe_began, -1);
}

static void get_description(Warehouse *warehouse, Exchange **slot, ApiDone done)
{
    g_autoptr(GString) path = g_string_new("/api/2.0/sql/warehouses/");
    g_string_append_uri_escaped(path, warehouse_id(warehouse), NULL, false);
    api_send(warehouse->api, slot, &(ApiRequest){"GET", path->str}, done, warehouse);
}

static void on_state(void *data, Answer *answer)
{
    Warehouse *warehouse = data;
    if (answer->kind == ANSWER_OK)
        gate_starting(warehouse->gate, text_any(json_text(answer->json, "state"), text_equal,
                                                TEXT_LIST("STARTING", "STOPPED", "STOPPING")));
}

void warehouse_check_state(Warehouse *warehouse)
{
    int64_t now = clock_monotonic();
    if (warehouse->state_check || now - warehouse->state_checked_at < STATE_CHECK_INTERVAL)
        return;
    warehouse->state_checked_at = now;
    get_description(warehouse, &warehouse->state_check, on_state);
}

static const char *why_unusable(const Answer *answer)
{
    if (answer->kind == ANSWER_REJECTED)
        return answer->message;
    if (text_starts(json_text(answer->json, "state"), "DELET"))
        return "it was deleted";
    if (text_equal(json_text(answer->json, "warehouse_type"), "REALTIME"))
        return "a real-time warehouse does not run these statements";
    return NULL;
}

static void on_description(void *data, Answer *answer)
{
    Warehouse *warehouse = data;
    if (answer->trouble)
        return;
    if (answer->kind == ANSWER_LOST) {
        probe_failed(warehouse, CODE_UNREACHABLE, answer->message);
    } else if (why_unusable(answer)) {
        warehouse_unusable(warehouse, why_unusable(answer), warehouse->probe_began);
    } else {
        on_state(warehouse, answer);
        gate_verified(warehouse->gate);
    }
}

static void on_identity(void *data, Answer *answer)
{
    Warehouse *warehouse = data;
    if (answer->trouble)
        return;
    const char *user = json_text(answer->json, "userName");
    const char *known = warehouse->workspace_id;
    const char *id = is_header_word(answer->workspace_id) ? answer->workspace_id : known;
    if (answer->kind != ANSWER_OK) {
        probe_failed(warehouse, answer->status == 403 ? CODE_CREDENTIALS : CODE_UNREACHABLE,
                     answer->message);
    } else if (!user || !id) {
        probe_failed(warehouse, CODE_PROTOCOL,
                     user ? "it gives no workspace id: set `workspace_id`" : "it names no user");
    } else if (known && !text_equal(id, known)) {
        g_autofree char *why =
            g_strdup_printf("it is workspace %s, but `workspace_id` is %s", id, known);
        probe_failed(warehouse, CODE_BAD_INPUT, why);
    } else {
        if (!text_equal(warehouse->user, user))
            text_set(&warehouse->user, user);
        if (!known)
            warehouse->workspace_id = g_strdup(id);
        get_description(warehouse, &warehouse->probe, on_description);
    }
}

bool warehouse_ready(Warehouse *warehouse)
{
    if (gate_is_held(warehouse->gate))
        return false;
    if (gate_is_verified(warehouse->gate))
        return true;
    if (!warehouse->probe) {
        warehouse->probe_began = clock_monotonic();
        api_send(warehouse->api, &warehouse->probe,
                 &(ApiRequest){"GET", "/api/2.0/preview/scim/v2/Me"}, on_identity, warehouse);
    }
    return false;
}

const char *warehouse_trouble(const Warehouse *warehouse, Code *code)
{
    Code unwanted;
    return gate_reason(warehouse->gate, code ? code : &unwanted);
}

int warehouse_slots(Warehouse *warehouse, int concurrency)
{
    return gate_slots(warehouse->gate, concurrency);
}

int64_t warehouse_hold(const Warehouse *warehouse)
{
    return gate_delay(warehouse->gate);
}

void warehouse_redact(const Warehouse *warehouse, char **text)
{
    api_redact(warehouse->api, text);
}

const char *warehouse_workspace_id(const Warehouse *warehouse)
{
    return warehouse->workspace_id;
}

const char *warehouse_user(const Warehouse *warehouse)
{
    return warehouse->user;
}

int64_t warehouse_now(const Warehouse *warehouse)
{
    return api_now(warehouse->api);
}

const char *warehouse_host(const Warehouse *warehouse)
{
    return warehouse->account->host;
}

const char *warehouse_id(const Warehouse *warehouse)
{
    return warehouse->account->warehouse_id;
}

const char *warehouse_sign_in(const Warehouse *warehouse)
{
    return warehouse->account->description;
}

const char *warehouse_cluster_id(const Warehouse *warehouse)
{
    return warehouse->account->cluster_id;
}
