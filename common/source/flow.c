/* Code does not run in the order of its text. A USE under a condition may not run, and a function
 * runs with the schema and the temporary views of whenever it is called. This file keeps in the
 * session only what is sure, and the rest as doubts. */
#include "common/source/scanner.h"

#include <string.h>

#include "common/text.h"

enum { MAX_BLOCKS = 100, MAX_PATTERNS = 32, MAX_VIEWS = 10000, LONGEST_NAME = 255 };

static const Current currents[] = {CURRENT_CATALOG, CURRENT_SCHEMA};

typedef struct {
    char *catalog, *schema;
} Setting;

typedef struct {
    BlockHead head;
    Setting before;
    guint changes;       /* of Current */
    guint earlier_views; /* of `block_views` */
    guint views_met;     /* as it was on entry */
} Block;

struct ControlFlow {
    /* Hindsight. */
    bool pipeline;
    guint last_change[CURRENT_SCHEMA + 1]; /* by the clock; G_MAXUINT if a function makes one */
    guint changes;
    GHashTable *changing_loops; /* serial -> Current */
    GHashTable *view_loops;     /* serials: a later turn sees the views that an earlier one made */
    GHashTable *changers;       /* name -> Current */
    GHashTable *views;          /* every temporary view -> the Document that makes it, if one */
    GHashTable *functions;
    GPtrArray *patterns; /* of views whose names are built at run time */

    /* This round. */
    guint clock, last_function, open_functions, open_view_loops, change_count, views_met;
    Setting seen;
    GArray *blocks;
    GPtrArray *block_views; /* made or dropped in the open blocks */
    GHashTable *doubtful_views;
    guint patterns_so_far;
};

static Setting setting_of(const RefsSession *session)
{
    return (Setting){g_strdup(refs_session_catalog(session)),
                     g_strdup(refs_session_schema(session))};
}

static void setting_clear(Setting *setting)
{
    g_clear_pointer(&setting->catalog, g_free);
    g_clear_pointer(&setting->schema, g_free);
}

static guint differences(const Setting *setting, const RefsSession *session)
{
    return (text_equal(setting->catalog, refs_session_catalog(session)) ? 0 : CURRENT_CATALOG) |
           (text_equal(setting->schema, refs_session_schema(session)) ? 0 : CURRENT_SCHEMA);
}

/* Sets the session without counting that as a change. */
static void assume(Scanner *scanner, const char *catalog, const char *schema, guint unknown)
{
    refs_session_use(scanner->session, unknown & CURRENT_CATALOG ? NULL : catalog,
                     unknown & CURRENT_SCHEMA ? NULL : schema);
    setting_clear(&scanner->flow->seen);
    scanner->flow->seen = setting_of(scanner->session);
}

static void assume_unknown(Scanner *scanner, guint unknown)
{
    if (unknown)
        assume(scanner, refs_session_catalog(scanner->session),
               refs_session_schema(scanner->session), unknown);
}

ControlFlow *flow_new(void)
{
    ControlFlow *flow = g_new(ControlFlow, 1);
    *flow = (ControlFlow){
        .changing_loops = g_hash_table_new(NULL, NULL),
        .view_loops = g_hash_table_new(NULL, NULL),
        .changers = string_set_new(),
        .views = string_set_new(),
        .functions = string_set_new(),
        .patterns = g_ptr_array_new_with_free_func(g_free),
        .blocks = g_array_new(FALSE, FALSE, sizeof(Block)),
        .block_views = g_ptr_array_new_with_free_func(g_free),
        .doubtful_views = string_set_new(),
    };
    return flow;
}

void flow_free(ControlFlow *flow)
{
    setting_clear(&flow->seen);
    g_hash_table_unref(flow->changing_loops);
    g_hash_table_unref(flow->view_loops);
    g_hash_table_unref(flow->changers);
    g_hash_table_unref(flow->views);
    g_hash_table_unref(flow->functions);
    g_ptr_array_unref(flow->patterns);
    g_array_unref(flow->blocks);
    g_ptr_array_unref(flow->block_views);
    g_hash_table_unref(flow->doubtful_views);
    g_free(flow);
}

static void doubt_view_of_caller(void *pattern, void *unused, void *scanner)
{
    flow_doubt_view(scanner, NULL, pattern);
}

void flow_start_round(Scanner *scanner)
{
    ControlFlow *flow = scanner->flow;
    const SourceCallers *callers = scanner->options->callers;
    flow->clock = flow->last_function = flow->change_count = flow->patterns_so_far = 0;
    g_hash_table_remove_all(flow->doubtful_views);
    flow->pipeline |= callers && callers->pipeline;
    if (flow->pipeline)
        refs_session_set_pipeline(scanner->session);
    /* A pipeline's settings give its schema. */
    assume(scanner, scanner->options->catalog, scanner->options->schema,
           (callers ? callers->start_elsewhere : 0) | (flow->pipeline ? CURRENT_SCHEMA : 0));
    if (callers)
        g_hash_table_foreach(callers->views, doubt_view_of_caller, scanner);
}

void flow_end_round(Scanner *scanner)
{
    ControlFlow *flow = scanner->flow;
    scanner->again |= !flow->pipeline && refs_session_is_pipeline(scanner->session);
    flow->pipeline |= refs_session_is_pipeline(scanner->session);
    bool makes_views = g_hash_table_size(flow->views) > 0 || flow->patterns->len > 0;
    scanner->scan->changes = flow->changes | (makes_views ? SOURCE_MAKES_VIEWS : 0);
}

guint flow_tick(Scanner *scanner)
{
    return ++scanner->flow->clock;
}

guint flow_depth(const Scanner *scanner)
{
    return scanner->flow->blocks->len;
}

static Block *block_at(const ControlFlow *flow, guint depth)
{
    return &g_array_index(flow->blocks, Block, depth);
}

const BlockHead *flow_block(const Scanner *scanner, guint depth)
{
    return &block_at(scanner->flow, depth)->head;
}

static guint changed_since(const Scanner *scanner, guint tick)
{
    const SourceCallers *callers = scanner->options->callers;
    guint changed = callers ? callers->change_later : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(currents); i++)
        if (scanner->flow->last_change[currents[i]] >= tick)
            changed |= currents[i];
    return changed;
}

static guint flags_of(GHashTable *table, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
}

void flow_enter(Scanner *scanner, BlockHead head)
{
    ControlFlow *flow = scanner->flow;
    if (flow->blocks->len == MAX_BLOCKS) {
        g_free(head.name);
        return;
    }
    head.serial = flow_tick(scanner);
    Block block = {.head = head,
                   .before = setting_of(scanner->session),
                   .earlier_views = flow->block_views->len,
                   .views_met = flow->views_met};
    g_array_append_val(flow->blocks, block);
    flow->open_view_loops += g_hash_table_contains(flow->view_loops, GUINT_TO_POINTER(head.serial));
    if (head.kind == BLOCK_LOOP)
        assume_unknown(scanner, flags_of(flow->changing_loops, GUINT_TO_POINTER(head.serial)));
    if (head.kind == BLOCK_FUNCTION) {
        flow->last_function = head.serial;
        flow->open_functions++;
        assume_unknown(scanner, changed_since(scanner, head.serial));
    }
}

static void doubt_views_of_block(Scanner *scanner, const Block *block)
{
    ControlFlow *flow = scanner->flow;
    for (guint i = block->earlier_views; i < flow->block_views->len; i++) {
        refs_session_drop_temporary(scanner->session, flow->block_views->pdata[i]);
        g_hash_table_add(flow->doubtful_views, g_strdup(flow->block_views->pdata[i]));
    }
    g_ptr_array_set_size(flow->block_views, (int)block->earlier_views);
}

static void leave(Scanner *scanner)
{
    ControlFlow *flow = scanner->flow;
    Block block = *block_at(flow, flow->blocks->len - 1);
    g_array_set_size(flow->blocks, flow->blocks->len - 1);
    void *serial = GUINT_TO_POINTER(block.head.serial);
    guint known = flags_of(flow->changing_loops, serial);
    if (block.head.kind == BLOCK_LOOP && (block.changes & ~known)) {
        g_hash_table_insert(flow->changing_loops, serial, GUINT_TO_POINTER(known | block.changes));
        scanner->again = true;
    }
    if (g_hash_table_contains(flow->view_loops, serial))
        flow->open_view_loops--;
    else if (block.head.kind == BLOCK_LOOP && flow->views_met > block.views_met)
        scanner->again |= g_hash_table_add(flow->view_loops, serial);
    if (block.head.kind == BLOCK_FUNCTION) {
        flow->open_functions--;
        /* One without a name is called by whatever it is given to. */
        assume(scanner, block.before.catalog, block.before.schema,
               block.head.name ? 0 : block.changes);
        if (block.head.name)
            flow_add_changer(scanner, block.head.name, block.changes);
    } else if (block.head.kind != BLOCK_PLAIN) {
        assume_unknown(scanner, differences(&block.before, scanner->session));
    }
    if (block.head.kind != BLOCK_PLAIN)
        doubt_views_of_block(scanner, &block);
    if (flow->blocks->len > 0)
        block_at(flow, flow->blocks->len - 1)->changes |= block.changes;
    else
        g_ptr_array_set_size(flow->block_views, 0);
    setting_clear(&block.before);
    g_free(block.head.name);
}

void flow_leave_to(Scanner *scanner, guint depth)
{
    while (flow_depth(scanner) > depth)
        leave(scanner);
}

void flow_notice_changes(Scanner *scanner, guint surely)
{
    ControlFlow *flow = scanner->flow;
    guint changed = surely | differences(&flow->seen, scanner->session);
    if (!changed)
        return;
    setting_clear(&flow->seen);
    flow->seen = setting_of(scanner->session);
    flow->change_count++;
    flow->changes |= changed;
    if (flow->blocks->len > 0)
        block_at(flow, flow->blocks->len - 1)->changes |= changed;
    for (size_t i = 0; i < G_N_ELEMENTS(currents); i++) {
        guint *last = &flow->last_change[currents[i]];
        if (!(changed & currents[i]))
            continue;
        scanner->again |= flow->last_function > *last;
        *last = flow->open_functions ? G_MAXUINT : MAX(*last, flow->clock);
    }
}

void flow_forget(Scanner *scanner, guint forgotten)
{
    assume_unknown(scanner, forgotten);
    flow_notice_changes(scanner, forgotten);
}

guint flow_change_count(const Scanner *scanner)
{
    return scanner->flow->change_count;
}

void flow_add_changer(Scanner *scanner, const char *name, guint changed)
{
    GHashTable *changers = scanner->flow->changers;
    guint known = flags_of(changers, name);
    if (!(changed & ~known))
        return;
    g_hash_table_insert(changers, g_strdup(name), GUINT_TO_POINTER(known | changed));
    scanner->again |= scanner->flow->last_function > 0;
}

void flow_mention(Scanner *scanner, const char *name, size_t length)
{
    if (g_hash_table_size(scanner->flow->changers) == 0)
        return;
    g_autofree char *key = g_strndup(name, length);
    flow_forget(scanner, flags_of(scanner->flow->changers, key));
}

static void add_pattern(Scanner *scanner, const char *pattern)
{
    ControlFlow *flow = scanner->flow;
    guint index = 0;
    flow->views_met++;
    if (flow->patterns->len >= MAX_PATTERNS || strlen(pattern) > LONGEST_NAME)
        pattern = "*";
    if (!g_ptr_array_find_with_equal_func(flow->patterns, pattern, g_str_equal, &index)) {
        index = flow->patterns->len;
        g_ptr_array_add(flow->patterns, g_strdup(pattern));
        scanner->again |= flow->last_function > 0;
    }
    flow->patterns_so_far = MAX(flow->patterns_so_far, index + 1);
}

/* False if there are too many, and every short name is now in doubt instead. */
static bool remember_view(Scanner *scanner, Document *document, const char *name)
{
    GHashTable *views = scanner->flow->views;
    void *maker = NULL;
    scanner->flow->views_met++;
    if (g_hash_table_lookup_extended(views, name, NULL, &maker)) {
        g_hash_table_insert(views, g_strdup(name), maker == document ? maker : NULL);
    } else if (g_hash_table_size(views) < MAX_VIEWS) {
        g_hash_table_insert(views, g_strdup(name), document);
        scanner->again |= scanner->flow->last_function > 0;
    } else {
        add_pattern(scanner, "*");
        refs_session_drop_temporary(scanner->session, name);
        return false;
    }
    return true;
}

void flow_set_view(Scanner *scanner, Document *document, const char *name, bool exists)
{
    ControlFlow *flow = scanner->flow;
    (exists ? refs_session_add_temporary : refs_session_drop_temporary)(scanner->session, name);
    if (!remember_view(scanner, document, name))
        return;
    if (flow->blocks->len > 0)
        g_ptr_array_add(flow->block_views, g_strdup(name));
    else
        g_hash_table_remove(flow->doubtful_views, name);
}

void flow_doubt_view(Scanner *scanner, Document *document, const char *pattern)
{
    if (strchr(pattern, '*'))
        add_pattern(scanner, pattern);
    else if (remember_view(scanner, document, pattern))
        g_hash_table_add(scanner->flow->doubtful_views, g_strdup(pattern));
}

bool flow_may_be_view(const Scanner *scanner, const char *name)
{
    const ControlFlow *flow = scanner->flow;
    bool runs_later = flow->open_functions || flow->open_view_loops;
    if (g_hash_table_contains(flow->doubtful_views, name) ||
        (runs_later && g_hash_table_contains(flow->views, name)))
        return true;
    guint count = runs_later ? flow->patterns->len : flow->patterns_so_far;
    for (guint i = 0; i < count; i++)
        if (text_glob(flow->patterns->pdata[i], name))
            return true;
    return false;
}

void flow_add_function(Scanner *scanner, const char *name)
{
    ControlFlow *flow = scanner->flow;
    if (g_hash_table_size(flow->functions) < MAX_VIEWS &&
        g_hash_table_add(flow->functions, g_strdup(name)))
        scanner->again |= flow->last_function > 0;
}

bool flow_has_function(const Scanner *scanner, const char *name)
{
    const SourceCallers *callers = scanner->options->callers;
    return g_hash_table_contains(scanner->flow->functions, name) ||
           (callers && g_hash_table_contains(callers->functions, name));
}

guint flow_elsewhere(const Scanner *scanner)
{
    g_autoptr(RefsSession) start =
        refs_session_new(scanner->options->catalog, scanner->options->schema);
    return differences(&scanner->flow->seen, start);
}

void flow_describe(const Scanner *scanner, guint tick, const Document *document,
                   SourceCallers *callers)
{
    const ControlFlow *flow = scanner->flow;
    callers->change_later = changed_since(scanner, tick);
    GHashTableIter each;
    void *name, *maker;
    for (g_hash_table_iter_init(&each, flow->views); g_hash_table_iter_next(&each, &name, &maker);)
        if (!document || maker != document)
            g_hash_table_add(callers->views, g_strdup(name));
    for (guint i = 0; i < flow->patterns->len; i++)
        g_hash_table_add(callers->views, g_strdup(flow->patterns->pdata[i]));
    for (g_hash_table_iter_init(&each, flow->functions);
         g_hash_table_iter_next(&each, &name, NULL);)
        g_hash_table_add(callers->functions, g_strdup(name));
}
