/* Signed requests to the workspace. Each answer also feeds the gate and the workspace's clock. */
#pragma once

#include "daemon/warehouse/account.h"
#include "daemon/warehouse/gate.h"
#include "daemon/warehouse/reply.h"

typedef struct Api Api;
typedef struct Exchange Exchange;

typedef struct {
    const char *method, *path;
    const char *body; /* JSON, or NULL */
    int64_t wait;     /* how long the server is asked to hold its reply */
    bool own_quota;   /* a 429 says nothing of other requests */
} ApiRequest;

/* Runs from the loop, and may take `answer->json` over. */
typedef void (*ApiDone)(void *data, Answer *answer);

Api *api_new(struct event_base *base, const Account *account, Gate *gate, GError **error);
void api_free(Api *api);

/* `*slot` holds the exchange until just before `done`. With no slot and no `done`, nobody waits. */
void api_send(Api *api, Exchange **slot, const ApiRequest *request, ApiDone done, void *data);
void exchange_cancel(Exchange **slot);

int64_t api_now(const Api *api);
void api_redact(const Api *api, char **text);

/* Appends `name=value`, escaped, after a `?` or an `&`. */
void query_add(GString *path, const char *name, const char *value);
