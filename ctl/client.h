/* The connection to the daemon. An error carries the daemon's code, or NO_DAEMON. */
#pragma once

#include "common/json.h"

typedef struct Client Client;

Client *client_new(const char *socket_path);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* From now on, a daemon that is silent for so many milliseconds, or not yet up, counts as gone. */
void client_set_timeout(Client *client, int timeout);

/* Returns the result. `args` may be NULL. */
cJSON *client_call(Client *client, const char *command, const cJSON *args, GError **error);

/* The same, for a paged command: while a result has `next`, that is sent back as `after`. `take`
 * borrows each page, and may change it. */
typedef void (*PageTaker)(cJSON *page, void *data);
bool client_call_each(Client *client, const char *command, const cJSON *args, PageTaker take,
                      void *data, GError **error);

/* Returns the first page, with the arrays of each later page added to its own. */
cJSON *client_call_all(Client *client, const char *command, const cJSON *args, GError **error);

/* Sends bytes in parts, and returns the id that a handler gives to `call_upload`. */
char *client_upload(Client *client, const void *data, size_t size, GError **error);

/* The text of the file that `result.download` names. */
char *client_download(Client *client, const cJSON *result, GError **error);

/* The same into a file that only its owner can read. */
bool client_save(Client *client, const cJSON *result, const char *path, GError **error);
