#include "daemon/plan/places.h"

#include <string.h>

#include "common/text.h"

#define MOUNTS "dbfs:/mnt/"

static const struct {
    const char *written, *meant;
} spellings[] = {
    {"s3a://", "s3://"},  {"s3n://", "s3://"},    {"abfs://", "abfss://"}, {"wasb://", "wasbs://"},
    {"/dbfs/", "dbfs:/"}, {"dbfs:///", "dbfs:/"}, {"/", "dbfs:/"},
};

char *place_key(const char *location)
{
    if (!location)
        return NULL;
    GString *key = g_string_new(location);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (text_starts(location, spellings[i].written)) {
            g_string_erase(key, 0, (gssize)strlen(spellings[i].written));
            g_string_prepend(key, spellings[i].meant);
            break;
        }
    }
    while (key->len && key->str[key->len - 1] == '/')
        g_string_truncate(key, key->len - 1);
    return g_string_free(g_string_append_c(key, '/'), false);
}

bool places_may_be_one(const char *source, const char *target)
{
    g_autofree char *ours = place_key(source), *theirs = place_key(target);
    if (!ours || !theirs)
        return false;
    if (!text_starts(ours, MOUNTS) || text_starts(theirs, "dbfs:"))
        return text_equal(ours, theirs);
    /* The mount point may be any number of folders deep, so only the last is sure to be kept. */
    const char *below = strchr(ours + strlen(MOUNTS), '/');
    const char *last = below ? g_strrstr_len(below, (gssize)strlen(below) - 1, "/") : NULL;
    return !last || g_str_has_suffix(theirs, last);
}

bool place_is_mounted(const char *location)
{
    g_autofree char *key = place_key(location);
    return text_starts(key, MOUNTS);
}

char *place_resolved(const char *location, const cJSON *mounts)
{
    g_autofree char *key = place_key(location);
    const cJSON *mount;
    cJSON_ArrayForEach (mount, mounts) {
        g_autofree char *point = place_key(mount->string);
        g_autofree char *source = place_key(cJSON_GetStringValue(mount));
        if (key && source && text_starts(point, MOUNTS) && g_str_has_prefix(key, point))
            return g_strconcat(source, key + strlen(point), NULL);
    }
    return g_steal_pointer(&key);
}

const char *place_last_folder(const char *key)
{
    const char *last = g_strrstr_len(key, (gssize)strlen(key) - 1, "/");
    return last ? last : key;
}

static const char *below_mount(const char *key)
{
    const char *below = strchr(key + strlen(MOUNTS), '/');
    return below ? below : "/";
}

bool place_may_hold(const char *own, const char *other)
{
    if (place_is_mounted(own))
        return strstr(other, below_mount(own));
    const char *below = below_mount(other);
    for (const char *end = strchr(below + 1, '/'); end; end = strchr(end + 1, '/')) {
        g_autofree char *start = g_strndup(below, (size_t)(end - below) + 1);
        if (g_str_has_suffix(own, start))
            return true;
    }
    return false;
}
