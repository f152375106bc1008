/* One-time links, and the sessions that they become. Only digests of the secrets are kept. */
#pragma once

#include "common/units.h"
#include "daemon/store/store.h"

enum { SESSION_LIFETIME = 14 * DAY };

typedef struct Access Access;

/* Sessions are kept in the store, so that a page outlives a restart. Links are not. */
Access *access_new(Store *store);
void access_free(Access *access);

/* Each returns a new secret. `access_redeem` returns NULL for a link that is used or has expired.
 */
char *access_new_link(Access *access, const char *user, int64_t lifetime);
char *access_redeem(Access *access, const char *link);

/* Whose session it is; NULL if it is no one's. */
char *access_user(const Access *access, const char *session);

void access_end(Access *access, const char *session);
void access_end_all(Access *access); /* and every link */
