#include "daemon/plan/fence.h"

#include "common/json.h"
#include "common/text.h"
#include "daemon/dialect/access.h"
#include "daemon/plan/rights.h"

/* In Hive, REVOKE takes away a principal's DENY along with its GRANT. So a grant is not revoked
 * where a denial would go with it, and lifting a denial is followed by granting again. The
 * table's owner passes any fence, and a REVOKE that names it may be refused. */

static const char *principal_of(const cJSON *row)
{
    return json_text(row, "principal");
}

static unsigned rights_in(const cJSON *row)
{
    return rights_of(json_text(row, "action"));
}

static bool is_denial(const cJSON *row)
{
    return text_starts(json_text(row, "action"), DENIED);
}

static bool is_ownership(const cJSON *row)
{
    return access_level(row) == LEVEL_TABLE && text_equal(json_text(row, "action"), "OWN");
}

static bool is_right_on_table(const cJSON *row)
{
    return access_level(row) == LEVEL_TABLE && rights_in(row) != 0;
}

static const char *privilege_of(const cJSON *row)
{
    return rights_in(row) == RIGHT_ALL ? "ALL PRIVILEGES" : right_name(rights_in(row));
}

static bool stands(const AccessSet *rows, const cJSON *row)
{
    return access_level(row) == LEVEL_TABLE && access_set_has_row(rows, row);
}

/* `set` is that of `rows`. */
static void add_row(cJSON *rows, AccessSet *set, const cJSON *row)
{
    if (stands(set, row))
        return;
    cJSON_AddItemToArray(rows, json_copy(row));
    access_set_add_row(set, row);
}

static cJSON *denial_to_everyone(const char *privilege)
{
    g_autofree char *action = g_strconcat(DENIED, privilege, NULL);
    cJSON *row = cJSON_CreateObject();
    json_set_text(row, "principal", EVERYONE);
    json_set_text(row, "action", action);
    json_set_text(row, "on", level_names.names[LEVEL_TABLE]);
    return row;
}

/* ---- Seeing through it ---- */

void fence_review(Fence *fence, const cJSON *now)
{
    g_autoptr(AccessSet) standing = access_set_new(now);
    for (cJSON *row = fence->denied->child, *next; row; row = next) {
        next = row->next;
        if (!stands(standing, row))
            cJSON_Delete(cJSON_DetachItemViaPointer(fence->denied, row));
    }
    for (cJSON *row = fence->hidden->child, *next; row; row = next) {
        next = row->next;
        if (stands(standing, row) || (is_ownership(row) && access_owner(now)))
            cJSON_Delete(cJSON_DetachItemViaPointer(fence->hidden, row));
    }
}

cJSON *fence_see_through(const Fence *fence, const cJSON *now)
{
    g_autoptr(AccessSet) denied = access_set_new(fence->denied);
    cJSON *intended = cJSON_CreateArray();
    const cJSON *row;
    cJSON_ArrayForEach (row, now)
        if (!stands(denied, row))
            cJSON_AddItemToArray(intended, json_copy(row));
    cJSON_ArrayForEach (row, fence->hidden)
        cJSON_AddItemToArray(intended, json_copy(row));
    return intended;
}

void fence_before_rename(Fence *fence, const cJSON *intended)
{
    g_autoptr(AccessSet) hidden = access_set_new(fence->hidden);
    const cJSON *row;
    cJSON_ArrayForEach (row, intended)
        if (is_right_on_table(row) || is_ownership(row))
            add_row(fence->hidden, hidden, row);
}

static void add_rows(cJSON *rows, const cJSON *more)
{
    if (!more)
        return;
    g_autoptr(AccessSet) set = access_set_new(rows);
    for (const cJSON *row = more->child; row; row = row->next)
        add_row(rows, set, row);
}

void fence_before_statement(Fence *fence, const cJSON *statement)
{
    add_rows(fence->denied, json_get(statement, "denied"));
    add_rows(fence->hidden, json_get(statement, "hidden"));
}

bool fence_after_statement(Fence *fence, const cJSON *statement)
{
    const cJSON *restored = json_get(statement, "restored");
    cJSON *row = restored ? fence->hidden->child : NULL;
    while (row && !cJSON_Compare(row, restored, true))
        row = row->next;
    if (!row)
        return false;
    cJSON_Delete(cJSON_DetachItemViaPointer(fence->hidden, row));
    return true;
}

/* ---- Statements ---- */

typedef struct {
    const Fence *fence;
    const TableName *source;
    const cJSON *intended;
    cJSON *statements;
    AccessSet *denied, *hidden; /* the fence's rows, and those of the statements */
} Fencing;

static void add(Fencing *f, const cJSON *row, char *sql)
{
    cJSON *statement = json_append_object(f->statements);
    json_set_text(statement, "sql", sql);
    json_set_text(statement, "principal", principal_of(row));
    g_free(sql);
}

/* For `fence_before_statement`: the rows that the latest statement adds to that list. */
static cJSON *changes_of_latest(Fencing *f, const char *list)
{
    return json_array_at(f->statements->child->prev, list);
}

static void set_row(Fencing *f, const cJSON *row)
{
    add(f, row,
        is_denial(row) ? sql_deny(privilege_of(row), f->source, principal_of(row))
                       : sql_grant(privilege_of(row), LEVEL_TABLE, f->source, principal_of(row)));
}

static void revoke_row(Fencing *f, const cJSON *row)
{
    add(f, row, sql_revoke(privilege_of(row), LEVEL_TABLE, f->source, principal_of(row)));
}

static void deny_everyone(Fencing *f, const char *privilege)
{
    g_autoptr(cJSON) row = denial_to_everyone(privilege);
    bool is_admins = access_has(f->intended, EVERYONE, json_text(row, "action"), LEVEL_TABLE);
    if (stands(f->denied, row) || (is_admins && !stands(f->hidden, row)))
        return;
    set_row(f, row);
    if (!is_admins)
        add_row(changes_of_latest(f, "denied"), f->denied, row);
}

static void stop_reads(Fencing *f)
{
    g_autoptr(Holders) holders = holders_new(f->intended);
    bool others_read = false;
    const cJSON *row;
    cJSON_ArrayForEach (row, f->intended) {
        const Holder *holder = holders_find(holders, principal_of(row));
        if (is_denial(row) || holder->owns[LEVEL_TABLE] || stands(f->hidden, row))
            continue;
        bool is_revocable = is_right_on_table(row) &&
                            !text_equal_ignoring_case(holder->name, EVERYONE) &&
                            !(rights_in(row) & holder->denied[LEVEL_TABLE]);
        if (is_revocable) {
            revoke_row(f, row);
            add_row(changes_of_latest(f, "hidden"), f->hidden, row);
        } else {
            others_read |= (rights_in(row) & RIGHT_SELECT) != 0;
        }
    }
    if (others_read)
        deny_everyone(f, "SELECT");
}

static bool goes_with(const cJSON *row, const cJSON *denial)
{
    return text_equal_ignoring_case(principal_of(row), principal_of(denial)) &&
           (rights_in(row) & rights_in(denial));
}

static bool goes_with_any(const cJSON *row, const cJSON *denials)
{
    const cJSON *denial;
    cJSON_ArrayForEach (denial, denials)
        if (goes_with(row, denial))
            return true;
    return false;
}

static void restore_hidden(Fencing *f, bool denials)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, f->fence->hidden) {
        if (!is_right_on_table(row) || is_denial(row) != denials ||
            goes_with_any(row, f->fence->denied))
            continue;
        set_row(f, row);
        if (!denials)
            json_set(f->statements->child->prev, "restored", json_copy(row));
    }
}

/* The admins' denials come back before anything opens. */
static void lift(Fencing *f)
{
    restore_hidden(f, true);
    const cJSON *denial, *row;
    cJSON_ArrayForEach (denial, f->fence->denied) {
        revoke_row(f, denial);
        cJSON_ArrayForEach (row, f->intended)
            if (is_right_on_table(row) && goes_with(row, denial))
                add_row(changes_of_latest(f, "hidden"), f->hidden, row);
    }
    restore_hidden(f, false);
}

cJSON *fence_statements(const Fence *fence, FenceGoal goal, Kind kind, const TableName *source,
                        const cJSON *intended)
{
    g_autoptr(AccessSet) denied = access_set_new(fence->denied);
    g_autoptr(AccessSet) hidden = access_set_new(fence->hidden);
    Fencing f = {fence, source, intended, cJSON_CreateArray(), denied, hidden};
    if (goal == FENCE_LIFTED)
        lift(&f);
    else if (kind == KIND_TABLE)
        deny_everyone(&f, "MODIFY");
    if (goal == FENCE_READS)
        stop_reads(&f);
    return f.statements;
}

cJSON *fence_undo_script(Kind kind, const TableName *source, const cJSON *recorded)
{
    Fencing f = {.source = source, .statements = cJSON_CreateArray()};
    for (const char *const *privilege = kind == KIND_TABLE ? TEXT_LIST("SELECT", "MODIFY")
                                                           : TEXT_LIST("SELECT");
         *privilege; privilege++) {
        g_autoptr(cJSON) row = denial_to_everyone(*privilege);
        if (!access_has(recorded, EVERYONE, json_text(row, "action"), LEVEL_TABLE))
            revoke_row(&f, row);
    }
    for (int denials = 0; denials <= 1; denials++)
        for (const cJSON *row = recorded->child; row; row = row->next)
            if (is_right_on_table(row) && is_denial(row) == denials)
                set_row(&f, row);
    return f.statements;
}

static cJSON *statements_to_shut_view(const TableName *view, const cJSON *rows)
{
    g_autoptr(cJSON) none = cJSON_CreateArray();
    return fence_statements(&(Fence){.denied = none, .hidden = none}, FENCE_READS, KIND_VIEW, view,
                            rows);
}

bool fence_of_view_stands(const TableName *view, const cJSON *then, const cJSON *now)
{
    g_autoptr(cJSON) needed = statements_to_shut_view(view, then);
    g_autoptr(cJSON) lacking = statements_to_shut_view(view, now);
    g_autoptr(GHashTable) sent = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *part = needed->child; part; part = part->next)
        g_hash_table_add(sent, (char *)json_text(part, "sql"));
    for (const cJSON *gap = lacking->child; gap; gap = gap->next)
        if (g_hash_table_contains(sent, json_text(gap, "sql")))
            return false;
    return true;
}
