#include "daemon/engine/position.h"

#include "common/text.h"

bool line_is_end(const Line *line)
{
    return !line->step && !line->call && !line->look && !line->choose;
}

const char *line_name(const Line *line)
{
    if (line->name)
        return line->name;
    if (line->choose)
        return line->choose->name;
    if (line->step)
        return line->step->name;
    return line->call ? line->call->name : line->look->look.name;
}

/* An empty name stands for the first line. */
static const Line *line_named(const Flow *flow, const char *name)
{
    for (const Line *line = flow->lines; !line_is_end(line); line++)
        if (!*name || text_equal(line_name(line), name))
            return line;
    return NULL;
}

void tables_walk(const Flow *flow, bool (*visit)(const Flow *flow, void *data), void *data)
{
    if (!visit(flow, data))
        return;
    for (const Line *line = flow->lines; !line_is_end(line); line++) {
        if (line->call || line->look)
            tables_walk(line->call ?: &line->look->look, visit, data);
        for (const Flow *const *choice = line->choose ? line->choose->among : NULL;
             choice && *choice; choice++)
            tables_walk(*choice, visit, data);
        for (const Evidence *const *need = line->step ? line->step->needs : NULL; need && *need;
             need++)
            tables_walk(&(*need)->look, visit, data);
    }
}

static void check_lines(const Flow *flow)
{
    for (const Line *line = flow->lines; !line_is_end(line); line++) {
        const Step *step = line->step;
        if (line_named(flow, line_name(line)) != line)
            g_error("a line of `%s` has no name of its own", flow->name);
        if (step && step->effect >= EFFECT_REPEATABLE && !step->needs == !step->safe_because)
            g_error("the write `%s` must either need evidence or say why it is safe", step->name);
    }
}

static bool add_table(const Flow *flow, void *tables)
{
    const Flow *known = g_hash_table_lookup(tables, flow->name);
    if (known && known != flow)
        g_error("two tables are named `%s`", flow->name);
    if (known)
        return false;
    check_lines(flow);
    g_hash_table_insert(tables, (char *)flow->name, (Flow *)flow);
    return true;
}

GHashTable *tables_index(const Work *work)
{
    GHashTable *tables = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Flow *const *flow = work->flows; *flow; flow++)
        tables_walk(*flow, add_table, tables);
    return tables;
}

char *position_print(const Position *position)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < position->depth; i++) {
        text_join(text, "/", position->frames[i].flow->name);
        text_join(text, ":", line_name(position->frames[i].line));
    }
    return g_string_free(text, text->len == 0);
}

bool position_parse(GHashTable *tables, const char *text, Position *position)
{
    g_auto(GStrv) names = g_strsplit_set(text ?: "", "/:", -1);
    position->depth = 0;
    for (char **name = names; *name; name += 2) {
        const Flow *flow = g_hash_table_lookup(tables, name[0]);
        const Line *line = flow && name[1] ? line_named(flow, name[1]) : NULL;
        if (!line || position->depth == MAX_DEPTH)
            return false;
        position->frames[position->depth++] = (Frame){flow, line};
    }
    return position->depth == 0 || position->frames[position->depth - 1].line->step;
}

const Flow *position_flow(const Work *work, const Position *position)
{
    for (int i = position->depth; i-- > 0;)
        for (const Flow *const *flow = work->flows; *flow; flow++)
            if (*flow == position->frames[i].flow)
                return *flow;
    return NULL;
}

const Evidence *position_evidence(const Position *position, int depth)
{
    if (depth == 0)
        return NULL;
    const Line *caller = position->frames[depth - 1].line;
    const Flow *called = position->frames[depth].flow;
    if (caller->look)
        return &caller->look->look == called ? caller->look : NULL;
    for (const Evidence *const *need = caller->step ? caller->step->needs : NULL; need && *need;
         need++)
        if (&(*need)->look == called)
            return *need;
    return NULL;
}
