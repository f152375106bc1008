#include "daemon/web/access.h"

#include <string.h>
#include <sys/random.h>

enum { SECRET_BYTES = 32, MAX_GRANTS = 200 };

#define SESSIONS_KEY "web_sessions"

/* Both map a secret's digest to {user, expires}, oldest first. */
struct Access {
    Store *store;
    cJSON *links, *sessions;
};

Access *access_new(Store *store)
{
    g_autofree char *saved = store_meta(store, SESSIONS_KEY);
    cJSON *sessions = saved ? json_parse(saved, strlen(saved), NULL) : NULL;
    Access *access = g_new(Access, 1);
    *access = (Access){store, cJSON_CreateObject(), sessions ? sessions : cJSON_CreateObject()};
    return access;
}

void access_free(Access *access)
{
    cJSON_Delete(access->links);
    cJSON_Delete(access->sessions);
    g_free(access);
}

static void save(Access *access)
{
    g_autofree char *text = json_print(access->sessions);
    store_set_meta(access->store, SESSIONS_KEY, text);
}

/* Comparing digests also keeps the time of a comparison from telling anything of a secret. */
static char *digest_of(const char *secret)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret ? secret : "", -1);
}

static char *grant(cJSON *grants, const char *user, int64_t lifetime)
{
    guchar random[SECRET_BYTES];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        g_error("the kernel gives no random numbers");
    char *secret = g_compute_checksum_for_data(G_CHECKSUM_SHA256, random, sizeof random);
    if (cJSON_GetArraySize(grants) >= MAX_GRANTS)
        cJSON_DeleteItemFromArray(grants, 0);
    g_autofree char *digest = digest_of(secret);
    cJSON *entry = json_object_at(grants, digest);
    json_set_text(entry, "user", user);
    json_set_int(entry, "expires", clock_wall() + lifetime);
    return secret;
}

static char *holder(const cJSON *grants, const char *secret)
{
    g_autofree char *digest = digest_of(secret);
    const cJSON *entry = json_get(grants, digest);
    return json_int(entry, "expires", 0) > clock_wall() ? g_strdup(json_text(entry, "user")) : NULL;
}

static void withdraw(cJSON *grants, const char *secret)
{
    g_autofree char *digest = digest_of(secret);
    json_unset(grants, digest);
}

char *access_new_link(Access *access, const char *user, int64_t lifetime)
{
    return grant(access->links, user, lifetime);
}

char *access_redeem(Access *access, const char *link)
{
    g_autofree char *user = holder(access->links, link);
    if (!user)
        return NULL;
    withdraw(access->links, link);
    char *session = grant(access->sessions, user, SESSION_LIFETIME);
    save(access);
    store_event(access->store, &(Event){.step = "ui", .outcome = "signed_in", .user = user});
    return session;
}

char *access_user(const Access *access, const char *session)
{
    return session ? holder(access->sessions, session) : NULL;
}

void access_end(Access *access, const char *session)
{
    withdraw(access->sessions, session);
    save(access);
}

void access_end_all(Access *access)
{
    while (access->links->child)
        cJSON_DeleteItemFromArray(access->links, 0);
    while (access->sessions->child)
        cJSON_DeleteItemFromArray(access->sessions, 0);
    save(access);
}
