/* In Hive, REVOKE takes away a principal's DENY along with its GRANT. So a grant is not revoked
 * where a denial would go with it, and lifting a denial is followed by granting again. The
 * table's owner passes any fence, and a REVOKE or DENY that names it may be refused. */
#include "daemon/plan/fence.h"

#include <string.h>

#include "common/text.h"
#include "daemon/plan/rights.h"

typedef struct {
    const TableName *source;
    const cJSON *recorded, *now;
    Kind kind;
    Holders *holders;
    cJSON *statements;
} Fencing;

static void add(Fencing *f, char *sql)
{
    json_append_text(f->statements, sql);
    g_free(sql);
}

static bool is_denial(const cJSON *row)
{
    return text_starts(json_text(row, "action"), DENIED);
}

static bool is_own_row(const cJSON *row)
{
    return access_level(row) == LEVEL_TABLE && rights_of(json_text(row, "action")) != 0;
}

static const char *privilege_of(const cJSON *row)
{
    unsigned rights = rights_of(json_text(row, "action"));
    return rights == RIGHT_ALL ? "ALL PRIVILEGES" : right_name(rights);
}

static bool stands(const cJSON *rows, const cJSON *row)
{
    return access_has(rows, json_text(row, "principal"), json_text(row, "action"), LEVEL_TABLE);
}

static bool denies(const cJSON *rows, const char *principal, const char *privilege)
{
    g_autofree char *action = g_strconcat(DENIED, privilege, NULL);
    return access_has(rows, principal, action, LEVEL_TABLE);
}

/* What the principal is denied on the table itself, once it is locked. */
static unsigned denied_when_locked(const Fencing *f, const Holder *holder)
{
    bool locked = f->kind == KIND_TABLE && text_equal(holder->name, EVERYONE);
    return holder->denied[LEVEL_TABLE] | (locked ? RIGHT_MODIFY : 0);
}

static bool needs_read_denied(const Fencing *f, const Holder *holder)
{
    bool keeps_all = access_has(f->recorded, holder->name, "ALL_PRIVILEGES", LEVEL_TABLE) &&
                     denied_when_locked(f, holder);
    bool reads = keeps_all || holder_granted(holder, LEVEL_SCHEMA) & RIGHT_SELECT;
    return reads && !(holder->denied[LEVEL_TABLE] & RIGHT_SELECT);
}

static bool can_revoke(const Fencing *f, const cJSON *row)
{
    const Holder *holder = holders_find(f->holders, json_text(row, "principal"));
    unsigned denied = denied_when_locked(f, holder);
    return is_own_row(row) && !is_denial(row) && !holder->owns[LEVEL_TABLE] &&
           !(rights_of(json_text(row, "action")) & denied);
}

static void stop_writes(Fencing *f)
{
    if (f->kind == KIND_TABLE && !denies(f->now, EVERYONE, "MODIFY"))
        add(f, sql_deny("MODIFY", f->source, EVERYONE));
}

static void stop_reads(Fencing *f)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, f->recorded)
        if (can_revoke(f, row) && stands(f->now, row))
            add(f,
                sql_revoke(privilege_of(row), LEVEL_TABLE, f->source, json_text(row, "principal")));
    for (guint i = 0; i < f->holders->all->len; i++) {
        const Holder *holder = f->holders->all->pdata[i];
        if (needs_read_denied(f, holder) && !holder->owns[LEVEL_TABLE] &&
            !denies(f->now, holder->name, "SELECT"))
            add(f, sql_deny("SELECT", f->source, holder->name));
    }
}

static void lift_denial(Fencing *f, const char *principal, const char *privilege)
{
    if (!denies(f->recorded, principal, privilege) &&
        (!f->now || denies(f->now, principal, privilege)))
        add(f, sql_revoke(privilege, LEVEL_TABLE, f->source, principal));
}

/* A grant that a REVOKE here takes with it is missed at the next reading, and restored then. */
static void lift(Fencing *f)
{
    for (guint i = 0; i < f->holders->all->len; i++) {
        const Holder *holder = f->holders->all->pdata[i];
        if (needs_read_denied(f, holder) && (f->now || !holder->owns[LEVEL_TABLE]))
            lift_denial(f, holder->name, "SELECT");
    }
    if (f->kind == KIND_TABLE)
        lift_denial(f, EVERYONE, "MODIFY");
    const cJSON *row;
    cJSON_ArrayForEach (row, f->recorded)
        if (is_own_row(row) && !is_denial(row) && !stands(f->now, row))
            add(f,
                sql_grant(privilege_of(row), LEVEL_TABLE, f->source, json_text(row, "principal")));
    cJSON_ArrayForEach (row, f->recorded)
        if (is_own_row(row) && is_denial(row) && !stands(f->now, row))
            add(f, sql_deny(privilege_of(row), f->source, json_text(row, "principal")));
}

cJSON *fence_statements(Fence fence, Kind kind, const TableName *source, const cJSON *recorded,
                        const cJSON *now)
{
    g_autoptr(Holders) holders = holders_new(recorded);
    Fencing f = {source, recorded, now, kind, holders, cJSON_CreateArray()};
    if (fence == FENCE_LIFTED)
        lift(&f);
    else
        stop_writes(&f);
    if (fence == FENCE_READS)
        stop_reads(&f);
    return f.statements;
}
