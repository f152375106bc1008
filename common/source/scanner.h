/* What the files of the scanner share.
 *
 * A scan reads the text from top to bottom, in rounds. Some facts show too late: that a constant is
 * assigned again, that the file is a pipeline's, that the schema changes before a function is
 * called. Such a fact is kept, and the text is read again with it in hindsight. */
#pragma once

#include "common/source/fragment.h"
#include "common/source/source.h"

typedef struct ControlFlow ControlFlow;
typedef struct Runs Runs;
typedef struct Variable Variable;
typedef struct Variables Variables;

/* What code has set on a reader or writer of Spark's, whose table or path is still to come. */
typedef struct {
    bool is_open, writes;
    bool has_format, to_memory;
    guint reading, writing; /* of RefTrait */
} Chain;

/* What the findings so far leave to later ones. */
typedef struct {
    GHashTable *notes, *uses, *names; /* those seen */
    GHashTable *renamed;  /* tables that code has opened, and whose targets have other names */
    GHashTable *defaults; /* widget -> value */
    bool is_full;
    Chain chain;

    /* The argument of the last USE, if a parameter gave it, and the count of changes then. */
    const char *schema_pattern;
    guint schema_pattern_changes;
} Findings;

typedef struct {
    const SourceOptions *options;
    guint round;
    bool again;         /* something was learnt that changes what came before */
    Document *document; /* the text that the scan is of */

    /* These last for all rounds. */
    ControlFlow *flow;
    Runs *runs;
    Variables *variables;

    /* These last for one. */
    RefsSession *session;
    Findings *findings;
    SourceScan *scan;
} Scanner;

struct SourceCallers {
    guint start_elsewhere, change_later; /* of Current */
    bool pipeline;
    GHashTable *views;     /* temporary; a `*` in a name stands for anything */
    GHashTable *functions; /* temporary */
    GHashTable *variables; /* those of the text that its callers use too */
};

/* source.c */
GHashTable *string_set_new(void);
SourceCallers *source_callers_new(void);
bool document_read(Scanner *scanner, Document *document, Language language, GError **error);

/* findings.c */
Findings *findings_new(void);
void findings_free(Findings *findings);
const char *findings_keep(Scanner *scanner, const char *text); /* NULL for NULL */
SourceLine findings_line(Scanner *scanner, Place place);
/* The message is the phrase, a colon, and the start of the text. */
void findings_note(Scanner *scanner, Place place, Code code, const char *phrase, const char *text,
                   size_t length);
void findings_note_whole(Scanner *scanner, Place place, Code code, const char *message);
/* Counts a name or path that is about to be looked up. False, after a note, past the limit. */
bool findings_admit(Scanner *scanner, Place place, const char *first, const char *second);
bool findings_have_room(Scanner *scanner, Place place, const GArray *list);
void findings_use(Scanner *scanner, Place place, const RefName *name, SourceUseKind kind,
                  bool written);
/* Adds edits of a fragment, all or none. False if they cannot be made in the file. */
bool findings_edit(Scanner *scanner, const Fragment *fragment, const GArray *edits);
void findings_sort(Scanner *scanner);

/* flow.c: which statements have surely run by the time that another does. */
typedef enum {
    BLOCK_PLAIN,     /* it runs once, where it stands */
    BLOCK_CONDITION, /* it may not run */
    BLOCK_LOOP,      /* it may also run again */
    BLOCK_FUNCTION,  /* it may run at any later time */
} BlockKind;

typedef struct {
    BlockKind kind;
    bool has_variables; /* of its own */
    bool has_members;   /* it is the body of a class or an object */
    size_t indent;      /* of the line that opens it */
    char *name;         /* a function's, or NULL; the flow takes it over */
    guint serial;       /* set by the flow: the same in every round */
} BlockHead;

ControlFlow *flow_new(void);
void flow_free(ControlFlow *flow);
void flow_start_round(Scanner *scanner);
void flow_end_round(Scanner *scanner);
void flow_enter(Scanner *scanner, BlockHead head);
void flow_leave_to(Scanner *scanner, guint depth);
guint flow_depth(const Scanner *scanner);
const BlockHead *flow_block(const Scanner *scanner, guint depth);
guint flow_tick(Scanner *scanner); /* a moment, for `flow_describe` */
/* Call it after a statement may have changed the session. `surely` is of Current. */
void flow_notice_changes(Scanner *scanner, guint surely);
void flow_forget(Scanner *scanner, guint forgotten);
guint flow_change_count(const Scanner *scanner);
/* A name whose mention may change the schema or the catalog, and a mention of any name. */
void flow_add_changer(Scanner *scanner, const char *name, guint changed);
void flow_mention(Scanner *scanner, const char *name, size_t length);
/* Temporary views and functions, by names in lower case. */
void flow_set_view(Scanner *scanner, Document *document, const char *name, bool exists);
void flow_doubt_view(Scanner *scanner, Document *document, const char *pattern);
bool flow_may_be_view(const Scanner *scanner, const char *name);
void flow_add_function(Scanner *scanner, const char *name);
bool flow_has_function(const Scanner *scanner, const char *name);
guint flow_elsewhere(const Scanner *scanner); /* of Current: those that are not as at the start */
/* At the end of a round: what changed since a tick, and what others than `document` made. */
void flow_describe(const Scanner *scanner, guint tick, const Document *document,
                   SourceCallers *callers);

/* links.c */
Runs *runs_new(void);
void runs_free(Runs *runs);
void links_start_round(Scanner *scanner);
void links_end_round(Scanner *scanner);
/* Follows the `%run` whose argument is at or after `at`. Returns the end of its line. */
size_t links_run(Scanner *scanner, const Fragment *text, size_t at);
/* `callers` is taken over, and may be NULL. */
void links_add(Scanner *scanner, Place place, SourceLinkKind kind, const char *target,
               SourceCallers *callers);

/* sql.c */
typedef struct {
    guint traits; /* of RefTrait, which the code around the text adds */
    bool written;
    bool stored;     /* a name that no temporary view can hide */
    bool is_aliased; /* a name that columns may be qualified by */
    bool only_listed;
    bool may_be_other_text; /* so SQL that cannot be followed is no news */
} SqlContext;

void sql_read(Scanner *scanner, const Fragment *text, size_t start, SqlContext context);
void sql_read_name(Scanner *scanner, const Fragment *name, SqlContext context);
void sql_read_database(Scanner *scanner, Place place, const char *catalog, const char *name);

/* targets.c: what becomes of one mention. */
void target_judge_tables(Scanner *scanner, const Fragment *text, const RefsScan *scan,
                         SqlContext context);
void target_judge_functions(Scanner *scanner, const Fragment *text, const RefsScan *scan);
const SourceTarget *target_of(Scanner *scanner, const RefName *name);
bool target_database_has_moved(Scanner *scanner, const char *name);

/* loose.c: text whose use is not known. */
void loose_read(Scanner *scanner, const Fragment *text, size_t start, size_t end);

/* paths.c */
typedef enum {
    PATH_MENTIONED,
    PATH_OPENED,
    PATH_OF_TABLE, /* opened as a table, and so listed wherever it is */
} PathUse;

bool path_starts(const char *text, size_t length);
void path_read(Scanner *scanner, Place place, const char *text, size_t length, PathUse use,
               bool written);

/* parameters.c */
/* "${db}.orders_*" for a name that is built at run time; `as_glob` puts `*` for parameters too. */
char *parameters_pattern(const char *text, size_t length, bool as_glob);
void parameters_read(Scanner *scanner, const Fragment *text, const RefsClue *clue, bool written);
void parameters_set_default(Scanner *scanner, const char *name, const char *value);
void parameters_end_round(Scanner *scanner);

/* cells.c */
void cells_read_exported(Scanner *scanner, const Fragment *text, Language language);
void cells_read_one(Scanner *scanner, const Fragment *cell, Language language);

/* code.c */
void code_read(Scanner *scanner, const Fragment *text, size_t start, Language language);

/* variables.c */
typedef struct {
    Fragment *text;
    GPtrArray *parts; /* of Variable: the constants in the text; or NULL */
} Value;

void value_clear(Value *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Value, value_clear)

Variables *variables_new(void);
void variables_free(Variables *variables);
void variables_start_round(Scanner *scanner, bool is_last);
void variables_end_round(Scanner *scanner);
void variables_check_edits(Scanner *scanner); /* which are sorted */
/* The variable that `name = text` assigns, or NULL if it is no constant. `variables_set` then takes
 * the value over, with the offsets of its expression in the document. */
Variable *variables_assign(Scanner *scanner, Document *document, const char *name);
void variables_set(Scanner *scanner, Variable *variable, Value *value, size_t start, size_t end);
/* Appends the constant that some bytes of code name. False if they name none. */
bool variables_append(Scanner *scanner, const Fragment *code, size_t start, size_t end,
                      Value *value);
void variables_count_use(const Value *value); /* a known call takes it */
/* Any other mention of a name; and code that may mention any. */
void variables_mention(Scanner *scanner, const Document *document, const char *text, size_t length);
void variables_forget(Scanner *scanner);
/* Adds the names of a document's variables that other documents use. */
void variables_describe(const Scanner *scanner, const Document *document, GHashTable *names);

/* jupyter.c, dashboard.c, bundle.c */
bool jupyter_read(Scanner *scanner, const Fragment *text, GError **error);
bool dashboard_is_one(const char *text);
bool dashboard_read(Scanner *scanner, const Fragment *text, GError **error);
bool bundle_is_one(const char *text);
bool bundle_read(Scanner *scanner, const Fragment *text, GError **error);
