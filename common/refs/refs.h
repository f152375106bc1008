/* Finds the tables that SQL text names, and repoints them. Pure, and linear in the text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "common/hive.h"
#include "common/tape.h"

/* The limits of one statement. Names are those of tables, functions and qualified columns. */
enum { REFS_MAX_NESTING = TAPE_MAX_NESTING, REFS_MAX_NAMES = 100000 };

/* The options by which a reader asks for versions of a Delta table, as a list of words. */
#define REFS_HISTORY_OPTIONS \
    "versionAsOf timestampAsOf startingVersion startingTimestamp endingVersion endingTimestamp"

typedef struct {
    const char *catalog, *schema, *table;
} RefName;

/* What a statement asks of a table, beyond what every table can do. */
typedef enum {
    REF_READS_HISTORY = 1 << 0,
    REF_IS_STREAMED = 1 << 1,
    REF_EDITS_PARTITIONS = 1 << 2, /* MSCK REPAIR, ADD PARTITION and their kin */
    REF_LISTS_PARTITIONS = 1 << 3,
    REF_SETS_FORMAT = 1 << 4, /* another than Delta */
    REF_SETS_LOCATION = 1 << 5,
    REF_IS_CREATED = 1 << 6,
    REF_NEEDS_HIVE_STORAGE = 1 << 7, /* a SerDe, buckets or LOAD DATA */
    REF_NEEDS_HIVE_GRANTS = 1 << 8,  /* DENY, or a privilege that Unity Catalog does not have */
    REF_IS_PIPELINE_OUTPUT = 1 << 9,
} RefTrait;

/* One mention of a table, view or function. CTEs, temporary views and a pipeline's own datasets are
 * not mentions. */
typedef struct {
    RefName name; /* completed from the session, in lower case */
    bool written; /* the statement changes or defines it */
    size_t start, end;
    guint traits;          /* of RefTrait */
    size_t history_end;    /* where VERSION AS OF or its kin ends, or 0 */
    bool can_be_temporary; /* a temporary view of its name would be meant instead */
    bool in_rename;        /* one side of a RENAME TO; the other side is the next or the last Ref */
} Ref;

typedef enum {
    REFS_UNREADABLE,  /* the text could not be followed, so nothing in that statement is found */
    REFS_DYNAMIC,     /* a name that is built at run time */
    REFS_AMBIGUOUS,   /* a reference that was left alone, since changing it could change the meaning
                       */
    REFS_PATH,        /* files that are read by path */
    REFS_TIME_TRAVEL, /* a version or time, which means something else in a copy */
    REFS_FUNCTION,    /* a function that is neither built in nor in Unity Catalog */
    REFS_IS_MEMBER,   /* is_member(), which tests workspace groups and not account groups */
    REFS_NO_SCHEMA,   /* a short name, where the current schema or catalog is unknown */
    REFS_TOO_LONG,    /* a statement past REFS_MAX_NAMES, in which nothing is found */
} RefsNoteKind;

/* Something that a person should know before trusting the result. */
typedef struct {
    RefsNoteKind kind;
    size_t start, end;
} RefsNote;

typedef enum {
    /* A name that is built at run time or lacks its schema, by what it names. */
    REFS_CLUE_READ,
    REFS_CLUE_WRITTEN,
    REFS_CLUE_SCHEMA,
    REFS_CLUE_CATALOG,

    REFS_CLUE_VIEW_MADE, /* temporary; its name may be built at run time */
    REFS_CLUE_VIEW_DROPPED,
    REFS_CLUE_FUNCTION_MADE, /* temporary */
    REFS_CLUE_DATABASE,      /* one that is listed, changed, dropped or granted on */
    REFS_CLUE_TEXT,          /* a string or an unexplained name outside a query */
} RefsClueKind;

/* What matters to the script around a statement, and casts no doubt on the statement itself. */
typedef struct {
    RefsClueKind kind;
    size_t start, end;
} RefsClue;

/* What earlier statements leave behind: the current catalog and schema, and temporary views. */
typedef struct RefsSession RefsSession;

/* A NULL catalog or schema is unknown: names that need it become REFS_NO_SCHEMA notes. */
RefsSession *refs_session_new(const char *catalog, const char *schema);
void refs_session_add_temporary(RefsSession *session, const char *view);
void refs_session_drop_temporary(RefsSession *session, const char *view);

/* NULL if it is unknown. */
const char *refs_session_catalog(const RefsSession *session);
const char *refs_session_schema(const RefsSession *session);
void refs_session_use(RefsSession *session, const char *catalog, const char *schema);

/* In a pipeline, `live.name` is one of its own datasets. A statement that only a pipeline can run
 * sets this too. */
void refs_session_set_pipeline(RefsSession *session);
bool refs_session_is_pipeline(const RefsSession *session);

void refs_session_free(RefsSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RefsSession, refs_session_free)

typedef struct {
    char *sql;
    GPtrArray *refs; /* of Ref, in the order of the text */
    GArray *notes;   /* of RefsNote */
    GArray *clues;   /* of RefsClue */

    /* Of Ref: each call or definition of a function that may be in the Hive metastore. The catalog
     * and the schema are NULL where they are unknown. */
    GPtrArray *functions;

    /* The last statement that was read, and whether it could not be followed. */
    size_t start, end;
    bool is_unread;

    bool has_star; /* some select list has a `*` */

    /* The parts of each `db.table` that qualifies a column from inside a subquery. A struct column
     * of such a name in that subquery would win instead, which the text alone cannot show. */
    GHashTable *correlated_names;
} RefsScan;

/* Reads any number of statements. It never fails: what it cannot read becomes a note. */
RefsScan *refs_scan(const char *sql, RefsSession *session);

/* The same from `start` on, in little memory: `take` borrows the scan of each statement in turn,
 * whose offsets are those of `sql`. The text must be UTF-8. */
typedef void (*RefsTake)(RefsScan *statement, void *data);
void refs_scan_each(const char *sql, size_t start, RefsSession *session, RefsTake take, void *data);

/* Reads text that is only a table's name, such as the argument of spark.table(). */
RefsScan *refs_scan_name(const char *name, RefsSession *session);

/* The same where a temporary view cannot be meant, as in saveAsTable(). */
RefsScan *refs_scan_stored_name(const char *name, RefsSession *session);

void refs_scan_free(RefsScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RefsScan, refs_scan_free)

/* The start of some text, on one line. */
char *refs_excerpt(const char *text, size_t length);

/* A phrase on one line, such as "built at run time: ${db}.items". */
char *refs_note_describe(RefsNoteKind kind, const char *text, size_t length);

/* Gives the new name of a table, or NULL to leave it. The result is borrowed until the next call.
 */
typedef const RefName *(*RefsResolve)(const RefName *name, void *data);

/* Puts `text` in place of the bytes from `start` to `end`. */
typedef struct {
    size_t start, end;
    char *text;
} RefsEdit;

GArray *refs_edits_new(void);

/* Appends the edits that repoint one table or function of a scan. False, with none, if that could
 * change the statement's meaning. The caller sees to the other side of a rename. */
bool refs_edit(const RefsScan *scan, const Ref *ref, const RefName *target, GArray *edits);

/* The scanned text, repointed. Adds a note for each edit that it holds back. */
char *refs_rewrite(RefsScan *scan, RefsResolve resolve, void *data);

/* The same, and it repoints the calls of functions whose schema is known too. */
char *refs_rewrite_with_calls(RefsScan *scan, RefsResolve resolve, RefsResolve resolve_call,
                              void *data);
