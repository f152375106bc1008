/* Finds the tables that SQL text names, and repoints them. Pure, and linear in the text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "common/hive.h"

enum { REFS_MAX_NESTING = 200 };

typedef struct {
    const char *catalog, *schema, *table;
} RefName;

/* One mention of a table or view. CTEs and temporary views are not mentions. */
typedef struct {
    RefName name; /* completed from the session, in lower case */
    bool written; /* the statement changes or defines it */
    size_t start, end;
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
} RefsNoteKind;

/* Something that a person should know before trusting the result. */
typedef struct {
    RefsNoteKind kind;
    size_t start, end;
} RefsNote;

/* What earlier statements leave behind: the current catalog and schema, and temporary views. */
typedef struct RefsSession RefsSession;

/* A NULL catalog or schema is unknown: names that need it become REFS_DYNAMIC notes. */
RefsSession *refs_session_new(const char *catalog, const char *schema);
void refs_session_add_temporary(RefsSession *session, const char *view);
void refs_session_drop_temporary(RefsSession *session, const char *view);
void refs_session_free(RefsSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RefsSession, refs_session_free)

typedef struct {
    char *sql;
    GPtrArray *refs; /* of Ref, in the order of the text */
    GArray *notes;   /* of RefsNote */
    bool has_star;   /* some select list has a `*` */

    /* The parts of each `db.table` that qualifies a column from inside a subquery. A struct column
     * of such a name in that subquery would win instead, which the text alone cannot show. */
    GHashTable *correlated_names;
} RefsScan;

/* Reads any number of statements. It never fails: what it cannot read becomes a note. */
RefsScan *refs_scan(const char *sql, RefsSession *session);

/* Reads text that is only a table's name, such as the argument of spark.table(). */
RefsScan *refs_scan_name(const char *name, RefsSession *session);

/* The same where a temporary view cannot be meant, as in saveAsTable(). */
RefsScan *refs_scan_stored_name(const char *name, RefsSession *session);

void refs_scan_free(RefsScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RefsScan, refs_scan_free)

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
void refs_edits_sort(GArray *edits);

/* The edits that repoint the scanned text, in order. Adds a note for each one it holds back. */
GArray *refs_edits(RefsScan *scan, RefsResolve resolve, void *data);

/* Applies edits that are in order and do not overlap. */
char *refs_apply(const char *text, const GArray *edits);

/* refs_edits, then refs_apply. */
char *refs_rewrite(RefsScan *scan, RefsResolve resolve, void *data);
