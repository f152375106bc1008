#include "daemon/plan/rights.h"

#include <string.h>

#include "common/text.h"

static const struct {
    const char *name;
    unsigned rights;
} actions[] = {
    {"SELECT", RIGHT_SELECT},
    {"MODIFY", RIGHT_MODIFY},
    {"USAGE", RIGHT_USAGE},
    {"CREATE", RIGHT_CREATE},
    {"CREATE_NAMED_FUNCTION", RIGHT_FUNCTION},
    {"READ_METADATA", RIGHT_METADATA},
    {"ALL_PRIVILEGES", RIGHT_ALL},
};

unsigned rights_of(const char *action)
{
    if (text_starts(action, DENIED))
        action += strlen(DENIED);
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (text_equal(actions[i].name, action))
            return actions[i].rights;
    return 0;
}

const char *right_name(unsigned right)
{
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (actions[i].rights == right)
            return actions[i].name;
    return NULL;
}

static Holder *holder_at(Holders *holders, const char *name)
{
    Holder *holder = g_hash_table_lookup(holders->by_name, name);
    if (!holder) {
        holder = g_new0(Holder, 1);
        holder->name = name;
        g_ptr_array_add(holders->all, holder);
        g_hash_table_insert(holders->by_name, (char *)name, holder);
    }
    return holder;
}

Holders *holders_new(const cJSON *rows)
{
    Holders *holders = g_new0(Holders, 1);
    holders->all = g_ptr_array_new_with_free_func(g_free);
    holders->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        Holder *holder = holder_at(holders, json_text(row, "principal"));
        const char *action = json_text(row, "action");
        Level level = access_level(row);
        if (text_equal(action, "OWN"))
            holder->owns[level] = true;
        else if (text_starts(action, DENIED))
            holder->denied[level] |= rights_of(action);
        else
            holder->granted[level] |= rights_of(action);
        /* The other rights mean nothing on a table. */
        holder->granted[LEVEL_TABLE] &= RIGHT_SELECT | RIGHT_MODIFY | RIGHT_METADATA;
        holder->denied[LEVEL_TABLE] &= RIGHT_SELECT | RIGHT_MODIFY | RIGHT_METADATA;
    }
    return holders;
}

void holders_free(Holders *holders)
{
    g_ptr_array_unref(holders->all);
    g_hash_table_unref(holders->by_name);
    g_free(holders);
}

const Holder *holders_find(const Holders *holders, const char *name)
{
    static const Holder nobody;
    const Holder *holder = g_hash_table_lookup(holders->by_name, name);
    return holder ? holder : &nobody;
}

static unsigned from_level(const unsigned rights[LEVEL_COUNT], Level level)
{
    unsigned sum = 0;
    for (; level < LEVEL_COUNT; level++)
        sum |= rights[level];
    return sum;
}

unsigned holder_granted(const Holder *holder, Level level)
{
    bool uses = level <= LEVEL_SCHEMA && holder->owns[LEVEL_SCHEMA];
    return from_level(holder->granted, level) | (uses ? RIGHT_USAGE : 0);
}

unsigned holder_denied(const Holder *holder, Level level)
{
    return from_level(holder->denied, level);
}
