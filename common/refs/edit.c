/* Turns mentions into edits that change as few bytes as they can. */
#include "common/refs/parser.h"

#include <string.h>

/* The words that Databricks, in ANSI mode, does not take for a name. */
static const char reserved_words[] =
    " all and anti any as authorization both call case cast check collate column constraint create "
    "cross current_date current_time current_timestamp current_user distinct else end escape "
    "except execute false fetch filter for foreign from full grant group having identifier in "
    "inner intersect into is join lateral leading left minus natural not null offset on only or "
    "order outer overlaps primary recursive references right select semi session_user some sql "
    "stream table then time to trailing true union unique unknown user using values when where "
    "with ";

static void append_part(GString *out, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *spaced = g_strconcat(" ", lower, " ", NULL);
    if (*name && !g_ascii_isdigit(*name) && !strstr(reserved_words, spaced) &&
        lower[strspn(lower, G_CSET_a_2_z G_CSET_DIGITS "_")] == '\0') {
        g_string_append(out, name);
        return;
    }
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, "`", "``", 0);
    g_string_append_printf(out, "`%s`", doubled->str);
}

static void clear_edit(void *edit)
{
    g_free(((RefsEdit *)edit)->text);
}

GArray *refs_edits_new(void)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(RefsEdit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

static void add_edit(GArray *edits, size_t start, size_t end, GString *text)
{
    RefsEdit edit = {start, end, g_string_free(text, FALSE)};
    g_array_append_val(edits, edit);
}

/* FROM`items` needs no space, but FROM and a plain name do. */
static bool follows_word(const char *sql, size_t at)
{
    return at > 0 && (g_ascii_isalnum(sql[at - 1]) || sql[at - 1] == '_');
}

/* One edit for the whole name. Parts that stay keep their spelling, and so does what lies between
 * the parts. */
static void repoint(GArray *edits, const char *sql, const Dotted *old, const RefName *target)
{
    const char *parts[NAME_PARTS] = {target->catalog, target->schema, target->table};
    guint missing = NAME_PARTS - old->count;
    size_t start = old->parts[0].start;
    size_t at = start;
    GString *text = g_string_new(follows_word(sql, start) ? " " : "");
    for (guint i = 0; i < NAME_PARTS; i++) {
        if (i < missing) {
            append_part(text, parts[i]);
            g_string_append_c(text, '.');
            continue;
        }
        const SqlToken *token = &old->parts[i - missing];
        g_autofree char *was = sql_token_name(sql, token);
        g_autofree char *now = sql_lower_case(parts[i]);
        bool same = g_str_equal(was, now);
        g_string_append_len(text, sql + at, (gssize)((same ? token->end : token->start) - at));
        if (!same)
            append_part(text, parts[i]);
        at = token->end;
    }
    if (g_unichar_isalnum(g_utf8_get_char(sql + at)) || strchr("_`'\"", sql[at] ? sql[at] : ' '))
        g_string_append(text, old->in_string ? "" : " ");
    add_edit(edits, start, at, text);
}

/* `db.table.column` becomes `table.column`. Line breaks stay, so that no line moves. */
static void keep_last_part(GArray *edits, const char *sql, const Dotted *qualifier)
{
    size_t start = qualifier->parts[0].start;
    size_t end = qualifier->parts[qualifier->count - 1].start;
    GString *text = g_string_new(follows_word(sql, start) ? " " : "");
    for (size_t at = start; at < end; at++)
        if (sql[at] == '\n' || sql[at] == '\r')
            g_string_append_c(text, sql[at]);
    add_edit(edits, start, end, text);
}

/* A table that changes its name keeps the old one as an alias wherever a column could tell the
 * difference. That is right whether `orders.id` means the table's column or a struct's field. */
static bool needs_alias(const Mention *mention, const RefName *target)
{
    g_autofree char *now = sql_lower_case(target->table);
    const char *was = mention->ref.name.table;
    return mention->exposed && !g_str_equal(was, now) &&
           (g_hash_table_contains(mention->heads, was) ||
            g_hash_table_contains(mention->heads, now));
}

static bool can_spell(const Mention *mention, const RefName *target)
{
    g_autofree char *all = g_strjoin(".", target->catalog, target->schema, target->table, NULL);
    return !strstr(all, "${") && !(mention->spelling.in_string && strpbrk(all, "'\"\\"));
}

static void hold_back(RefsScan *scan, const Mention *mention)
{
    RefsNote note = {REFS_AMBIGUOUS, mention->ref.start, mention->ref.end};
    g_array_append_val(scan->notes, note);
}

bool refs_edit(const RefsScan *scan, const Ref *ref, const RefName *target, GArray *edits)
{
    const Mention *mention = (const Mention *)ref;
    bool alias = needs_alias(mention, target);
    if (!can_spell(mention, target) || (alias && (!mention->alias_at || mention->shadowed)))
        return false;
    repoint(edits, scan->sql, &mention->spelling, target);
    if (alias) {
        GString *text = g_string_new(" AS ");
        append_part(text, mention->ref.name.table);
        if (g_unichar_isalnum(g_utf8_get_char(scan->sql + mention->alias_at)))
            g_string_append_c(text, ' ');
        add_edit(edits, mention->alias_at, mention->alias_at, text);
    }
    for (guint i = 0; mention->qualifiers && i < mention->qualifiers->len; i++) {
        const Dotted *qualifier = &g_array_index(mention->qualifiers, Dotted, i);
        if (alias)
            keep_last_part(edits, scan->sql, qualifier);
        else
            repoint(edits, scan->sql, qualifier, target);
    }
    return true;
}

static int by_position(const void *a, const void *b)
{
    const RefsEdit *left = a;
    const RefsEdit *right = b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->end > right->end) - (left->end < right->end);
}

static void refs_edits_sort(GArray *edits)
{
    g_array_sort(edits, by_position);
}

/* The catalog that a table moves to, or NULL. */
static char *new_catalog(const Mention *mention, RefsResolve resolve, void *data)
{
    const RefName *target = mention ? resolve(&mention->ref.name, data) : NULL;
    return target ? sql_lower_case(target->catalog) : NULL;
}

/* No table can be renamed into another catalog, so the two sides move together or not at all. */
static bool splits_rename(const Mention *mention, RefsResolve resolve, void *data)
{
    g_autofree char *own = new_catalog(mention, resolve, data);
    g_autofree char *other = new_catalog(mention->other_side, resolve, data);
    return own && g_strcmp0(own, other) != 0;
}

/* The edits that repoint the scanned text, in order. Adds a note for each one it holds back. */
static GArray *refs_edits(RefsScan *scan, RefsResolve resolve, void *data)
{
    GArray *edits = refs_edits_new();
    for (guint i = 0; i < scan->refs->len; i++) {
        const Mention *mention = scan->refs->pdata[i];
        if (mention->ref.in_rename && splits_rename(mention, resolve, data)) {
            hold_back(scan, mention);
            continue;
        }
        const RefName *target = resolve(&mention->ref.name, data);
        if (target && !refs_edit(scan, &mention->ref, target, edits))
            hold_back(scan, mention);
    }
    refs_edits_sort(edits);
    return edits;
}

/* Applies edits that are in order and do not overlap. */
static char *refs_apply(const char *text, const GArray *edits)
{
    GString *out = g_string_new(NULL);
    size_t at = 0;
    for (guint i = 0; i < edits->len; i++) {
        const RefsEdit *edit = &g_array_index(edits, RefsEdit, i);
        g_assert(edit->start >= at);
        g_string_append_len(out, text + at, (gssize)(edit->start - at));
        g_string_append(out, edit->text);
        at = edit->end;
    }
    return g_string_free(g_string_append(out, text + at), FALSE);
}

char *refs_rewrite(RefsScan *scan, RefsResolve resolve, void *data)
{
    g_autoptr(GArray) edits = refs_edits(scan, resolve, data);
    return refs_apply(scan->sql, edits);
}

char *refs_rewrite_with_calls(RefsScan *scan, RefsResolve resolve, RefsResolve resolve_call,
                              void *data)
{
    g_autoptr(GArray) edits = refs_edits(scan, resolve, data);
    for (guint i = 0; i < scan->functions->len; i++) {
        const Mention *call = scan->functions->pdata[i];
        const RefName *name = &call->ref.name;
        const RefName *target = name->catalog && name->schema ? resolve_call(name, data) : NULL;
        if (target && !refs_edit(scan, &call->ref, target, edits))
            hold_back(scan, call);
    }
    refs_edits_sort(edits);
    return refs_apply(scan->sql, edits);
}
