#include "daemon/control/control.h"

#include "common/hint.h"
#include "common/text.h"
#include "common/wire.h"
#include "daemon/control/internal.h"
#include "daemon/warehouse/timer.h"

enum { MAX_RECORDED_ARGS = 2000 };

/* A call's slices follow each other for this many milliseconds, so that a short one does not wait
 * for the engine between them. */
enum { UNBROKEN_FOR = 5 };

#define ENTRY(name) extern const Handler name;
#include "handlers.inc"
#undef ENTRY

static const Handler *const handlers[] = {
#define ENTRY(name) &name,
#include "handlers.inc"
#undef ENTRY
    NULL};

struct Control {
    Engine *engine;
    MappingFile *mapping;
    Reloader reload;
    void *owner;
    Server *server;
    Files *files;
    GHashTable *calls; /* of Running */
};

typedef struct {
    Call call; /* first, so that a Call is its Running */
    char *command;
    const Handler *handler; /* NULL until the first slice */
    struct event *turn;
    Replied replied; /* NULL once abandoned */
    void *data;
    bool finished; /* by `call_finish`, with `error` */
    GError *error;
} Running;

static void running_free(void *data)
{
    Running *running = data;
    Call *call = &running->call;
    if (call->state && call->free_state)
        call->free_state(call->state);
    event_free(running->turn);
    g_clear_error(&running->error);
    cJSON_Delete(call->args);
    cJSON_Delete(call->result);
    g_free(call->user);
    g_free(running->command);
    g_free(running);
}

Control *control_new(Engine *engine, MappingFile *mapping, Reloader reload, void *owner)
{
    Control *control = g_new0(Control, 1);
    control->engine = engine;
    control->mapping = mapping;
    control->reload = reload;
    control->owner = owner;
    control->files = files_new(engine_base(engine));
    control->calls = g_hash_table_new_full(NULL, NULL, running_free, NULL);
    return control;
}

void control_free(Control *control)
{
    if (!control)
        return;
    g_clear_pointer(&control->server, server_free);
    g_hash_table_unref(control->calls);
    files_free(control->files);
    g_free(control);
}

bool control_listen(Control *control, const char *path, int inherited_fd, GError **error)
{
    control->server = server_new(control, path, inherited_fd, error);
    return control->server != NULL;
}

Engine *control_engine(const Control *control)
{
    return control->engine;
}

Files *control_files(const Control *control)
{
    return control->files;
}

MappingFile *control_mapping(const Control *control)
{
    return control->mapping;
}

void control_reload(Control *control, ReloadDone done, void *data)
{
    control->reload(control->owner, done, data);
}

/* A handler, or the one that stands for an operation; NULL if there is no such command. */
static const Handler *control_handler(const char *command)
{
    for (const Handler *const *handler = handlers; *handler; handler++)
        if (text_equal((*handler)->name, command))
            return *handler;
    return operation_handler(command);
}

CallStatus call_fail(GError **error, Code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(HOIST_ERROR, (int)code, format, args));
    va_end(args);
    return CALL_FAILED;
}

const char *call_command(const Call *call)
{
    return ((const Running *)call)->command;
}

char *call_search(const Call *call, const char *key)
{
    g_autofree char *lower = g_utf8_strdown(json_text(call->args, key) ?: "", -1);
    g_autoptr(GRegex) dressing =
        g_regex_new("^`?" HIVE_CATALOG "`?\\.`?|(?<![^.])`|`(?![^.])", 0, 0, NULL);
    g_autofree char *bare =
        g_regex_replace_literal(dressing, g_strstrip(lower), -1, 0, "", 0, NULL);
    return text_empty(bare) ? NULL : g_steal_pointer(&bare);
}

const char *call_text(const Call *call, const char *key, GError **error)
{
    const char *text = json_text(call->args, key);
    if (!text)
        error_set(error, CODE_USAGE, "%s needs `%s`, a string", call_command(call), key);
    return text;
}

cJSON *reply_failure(const GError *error)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    cJSON *reply = cJSON_CreateObject();
    json_set_flag(reply, "ok", false);
    cJSON *failure = json_object_at(reply, "error");
    json_set_text(failure, "code", code_name(error_code(error)));
    json_set_text(failure, "message", message);
    g_autofree char *hint = hint_for_command(error_code(error));
    json_set_text(failure, "hint", hint);
    return reply;
}

/* A list of selectors that is too long for a line comes as an upload. */
static bool read_uploaded_selectors(Call *call, GError **error)
{
    g_autoptr(GBytes) bytes = call_upload(call, "select_upload", error);
    if (!bytes)
        return false;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > WIRE_MAX_SELECT)
        return error_set(error, CODE_USAGE, "the list of selectors is larger than 32 MB");
    g_autoptr(GString) text = g_string_new_len(data, (gssize)size);
    cJSON *selectors = json_parse(text->str, text->len, error);
    if (!cJSON_IsArray(selectors)) {
        cJSON_Delete(selectors);
        g_clear_error(error);
        return error_set(error, CODE_USAGE, "`select_upload` must hold a JSON array");
    }
    call->uploaded_selectors = cJSON_GetArraySize(selectors);
    json_set(call->args, "select", selectors);
    json_unset(call->args, "select_upload");
    return true;
}

/* A dry run that was misunderstood would be a real one. */
static bool check_dry_run(const Running *running, const Handler *handler, GError **error)
{
    const cJSON *dry_run = json_get(running->call.args, "dry_run");
    if (dry_run && !cJSON_IsBool(dry_run))
        return error_set(error, CODE_USAGE, "`dry_run` must be true or false");
    if (cJSON_IsTrue(dry_run) && handler->changes &&
        !text_any(
            running->command, text_equal,
            TEXT_LIST("cutover", "commit", "rollback", "purge", "revert", "reconcile", "refresh")))
        return error_set(error, CODE_USAGE, "%s has no dry run", running->command);
    return true;
}

static bool begin(Running *running, GError **error)
{
    Call *call = &running->call;
    const Handler *handler = control_handler(running->command);
    if (!handler) {
        g_autofree char *shown = text_shorten(running->command, 80);
        return error_set(error, CODE_USAGE, "there is no command '%s'", shown);
    }
    if (!cJSON_IsObject(call->args))
        return error_set(error, CODE_USAGE, "`args` must be an object");
    if (!check_dry_run(running, handler, error))
        return false;
    if (json_get(call->args, "select_upload") && !read_uploaded_selectors(call, error))
        return false;
    if (!call_expand_waves(call, error))
        return false;
    running->handler = handler;
    return true;
}

static void record_change(Running *running)
{
    Call *call = &running->call;
    if (!running->handler || !running->handler->changes || json_flag(call->args, "dry_run"))
        return;
    if (json_get(call->result, "request_id"))
        json_set_int(call->args, "request_id", json_int(call->result, "request_id", -1));
    g_autofree char *args = json_print(call->args);
    g_autofree char *detail =
        text_shorten(running->error ? running->error->message : args, MAX_RECORDED_ARGS);
    store_event(call->store, &(Event){.step = running->command,
                                      .outcome = running->error ? "refused" : "requested",
                                      .user = call->user,
                                      .detail = detail,
                                      .request_id = json_int(call->result, "request_id", 0)});
}

static void conclude(Running *running)
{
    Call *call = &running->call;
    record_change(running);
    engine_commit(call->engine, running->error ? NULL : &running->error);

    g_autoptr(cJSON) reply = running->error ? reply_failure(running->error) : cJSON_CreateObject();
    if (!running->error) {
        json_set_flag(reply, "ok", true);
        json_set(reply, "result", g_steal_pointer(&call->result));
    }
    if (running->replied)
        running->replied(reply, running->data);
    g_hash_table_remove(call->control->calls, running);
}

static CallStatus run_slice(Running *running)
{
    Call *call = &running->call;
    g_autoptr(GError) error = NULL;
    CallStatus status = CALL_FAILED;
    if (!running->handler)
        begin(running, &error);
    if (running->handler)
        status = running->handler->run(call, &error);

    if (status == CALL_FAILED)
        store_rollback(call->store);
    else if (status == CALL_MORE && !engine_commit(call->engine, &error))
        status = CALL_FAILED;
    if (status == CALL_FAILED)
        running->error = g_steal_pointer(&error);
    return status;
}

static void on_turn(evutil_socket_t fd, short what, void *data)
{
    Running *running = data;
    Call *call = &running->call;

    /* A failure here is the engine's, which pauses for it. Commands go on, to say so. */
    engine_commit(call->engine, NULL);

    int64_t began = clock_monotonic();
    CallStatus status = running->finished ? CALL_DONE : run_slice(running);
    while (status == CALL_MORE && !call->delay && !running->handler->changes &&
           clock_monotonic() - began < UNBROKEN_FOR)
        status = run_slice(running);
    if (status == CALL_DONE || status == CALL_FAILED)
        conclude(running);
    else if (status == CALL_MORE && !running->replied && !running->handler->changes)
        g_hash_table_remove(call->control->calls, running);
    else if (status == CALL_MORE)
        timer_set(running->turn, call->delay);
}

void call_finish(const GError *error, void *call)
{
    Running *running = call;
    running->finished = true;
    running->error = error ? g_error_copy(error) : NULL;
    timer_set(running->turn, 0);
}

Call *control_call(Control *control, const char *command, cJSON *args, const char *user,
                   Replied replied, void *data)
{
    Running *running = g_new(Running, 1);
    *running = (Running){
        .call = {.control = control,
                 .engine = control->engine,
                 .store = engine_store(control->engine),
                 .user = g_strdup(user),
                 .args = args ? args : cJSON_CreateObject(),
                 .result = cJSON_CreateObject()},
        .command = g_strdup(command),
        .turn = evtimer_new(engine_base(control->engine), on_turn, running),
        .replied = replied,
        .data = data,
    };
    g_hash_table_add(control->calls, running);
    event_active(running->turn, EV_TIMEOUT, 0);
    return &running->call;
}

void call_hurry(Call *call)
{
    Running *running = (Running *)call;
    event_del(running->turn);
    on_turn(-1, EV_TIMEOUT, running);
}

void call_abandon(Call *call)
{
    ((Running *)call)->replied = NULL;
}
