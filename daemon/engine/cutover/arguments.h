/* The arguments that cutover, rollback and purge have in common. */
#pragma once

#include "daemon/store/requests.h"

/* Each is false, with USAGE, if an argument that is given has the wrong form. */
bool arguments_check_flags(const cJSON *args, const char *const *keys, GError **error);
bool arguments_check_freeze(const cJSON *args, GError **error);
bool arguments_check_accept(const cJSON *args, GError **error);

/* The request's `user` and these of its options. Any other would reach the flows that a cutover
 * borrows, where `discard_target_writes` means something. */
cJSON *arguments_take(const Request *request, const char *const *keys);
