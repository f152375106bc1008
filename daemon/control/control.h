/* Commands from outside: the socket and the web API both reach the handlers through here. */
#pragma once

#include "daemon/engine/engine.h"

typedef struct Control Control;
typedef struct MappingFile MappingFile;
typedef struct Call Call;

/* ---- For main ---- */

/* Reads the settings and the mapping again, then calls `done` once, at once or on a later turn.
 * `error` is borrowed, and NULL on success; `result`, borrowed too, then has `needs_restart`,
 * the settings whose change has not taken effect, and the mapping's findings and `previous`. */
typedef void (*ReloadDone)(const GError *error, const cJSON *result, void *data);
typedef void (*Reloader)(void *owner, ReloadDone done, void *data);

/* Borrows the engine and the mapping. Free the control after the web server, and after any `done`
 * that is owed. */
Control *control_new(Engine *engine, MappingFile *mapping, Reloader reload, void *owner);
void control_free(Control *control);

/* Serves `inherited_fd`, a listening socket, or if that is negative makes one at `path`. */
bool control_listen(Control *control, const char *path, int inherited_fd, GError **error);

Engine *control_engine(const Control *control);

/* ---- For handlers ---- */

struct Call {
    Control *control;
    Engine *engine;
    Store *store;
    char *user;
    cJSON *args;            /* an object */
    cJSON *result;          /* an object, for the handler to fill */
    int uploaded_selectors; /* how many came as `select_upload` */

    void *state; /* the handler's own, from one slice to the next; NULL at first */
    GDestroyNotify free_state;
    int64_t delay; /* milliseconds before the next slice; 0 is the next turn */
};

typedef enum {
    CALL_FAILED, /* with `error` set; what this slice wrote is rolled back */
    CALL_DONE,
    CALL_MORE,  /* run it again on a later turn; `call_abandon` stops it, unless it `changes` */
    CALL_LATER, /* the handler will call `call_finish`, or already has */
} CallStatus;

/* Define one as `const Handler handler_x = ...` anywhere in daemon/, and list it in
 * docs/socket.md. The store is committed before and after each slice. */
typedef struct {
    const char *name;
    bool changes; /* recorded in `events` with its caller, unless `args.dry_run` */
    CallStatus (*run)(Call *call, GError **error);
} Handler;

/* Sets `error` and returns CALL_FAILED. */
CallStatus call_fail(GError **error, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Ends a CALL_LATER. `error` is borrowed, and NULL on success. */
void call_finish(const GError *error, void *call);

/* Runs main's Reloader. */
void control_reload(Control *control, ReloadDone done, void *data);

/* A string argument that must be given; else NULL, with USAGE. */
const char *call_text(const Call *call, const char *key, GError **error);

/* The file that the caller sent with `upload`, whose id is `args[key]`. Not NUL-terminated. */
GBytes *call_upload(Call *call, const char *key, GError **error);

/* ---- For transports ---- */

/* Gets {ok, result} or {ok, error: {code, message, hint}}, which is borrowed. */
typedef void (*Replied)(const cJSON *reply, void *data);

/* Takes `args` over, which may be NULL. `replied` is called once, always on a later turn; the call
 * is void from then on. */
Call *control_call(Control *control, const char *command, cJSON *args, const char *user,
                   Replied replied, void *data);

/* Gives a new call its first turn now, ahead of the engine's. `replied` may be called from here. */
void call_hurry(Call *call);

/* The same reply, for a request that reached no handler. */
cJSON *reply_failure(const GError *error);

/* The caller has gone: `replied` will not be called. The socket reads nothing while a call runs, so
 * it does not notice a client that hangs up. */
void call_abandon(Call *call);
