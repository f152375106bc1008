/* Who holds what on a Hive table, as sets of rights. */
#pragma once

#include "daemon/dialect/access.h"

enum {
    RIGHT_SELECT = 1 << 0,
    RIGHT_MODIFY = 1 << 1,
    RIGHT_USAGE = 1 << 2,
    RIGHT_CREATE = 1 << 3,
    RIGHT_FUNCTION = 1 << 4,
    RIGHT_METADATA = 1 << 5,
    RIGHT_ALL = (1 << 6) - 1,
};

/* What an action of SHOW GRANTS grants or denies; 0 for OWN and for what has no bearing here. */
unsigned rights_of(const char *action);
const char *right_name(unsigned right);

typedef struct {
    const char *name;
    unsigned granted[LEVEL_COUNT], denied[LEVEL_COUNT];
    bool owns[LEVEL_COUNT];
} Holder;

typedef struct {
    GPtrArray *all; /* of Holder, in order of first mention */
    GHashTable *by_name;
} Holders;

/* Borrows `rows`, which come from `access_parse`. */
Holders *holders_new(const cJSON *rows);
void holders_free(Holders *holders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Holders, holders_free)

/* One with no rights if the name is not mentioned. */
const Holder *holders_find(const Holders *holders, const char *name);

/* At `level` and above it. The owner of a database has USAGE on it. */
unsigned holder_granted(const Holder *holder, Level level);
unsigned holder_denied(const Holder *holder, Level level);
