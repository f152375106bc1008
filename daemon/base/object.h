/* A table, view or function of the metastore, and all that Hoist knows of its migration. */
#pragma once

#include "common/error.h"
#include "common/hive.h"
#include "daemon/base/record.h"

typedef struct {
    char *catalog, *schema, *name; /* in lower case, unquoted */
} TableName;

typedef enum { KIND_TABLE, KIND_VIEW, KIND_FUNCTION } Kind;

typedef enum {
    STATE_ASSESSED,
    STATE_QUEUED,
    STATE_RUNNING,
    STATE_WAITING,
    STATE_DONE,
    STATE_FAILED,
    STATE_ADOPTED,
    STATE_SKIPPED,
    STATE_TOO_LARGE,
    STATE_MANUAL,
} State;

typedef enum {
    WORKSTREAM_NONE,
    WORKSTREAM_MANAGED,
    WORKSTREAM_EXTERNAL,
    WORKSTREAM_VIEWS,
    WORKSTREAM_FUNCTIONS,
} Workstream;

typedef enum {
    STRATEGY_NONE, /* listed, but not assessed */
    STRATEGY_VIEW,
    STRATEGY_MANUAL,
    STRATEGY_CONVERT,
    STRATEGY_CLONE,
    STRATEGY_CTAS,
    STRATEGY_SYNC,
    STRATEGY_FUNCTION,
} Strategy;

typedef enum {
    CUTOVER_NONE,
    CUTOVER_RUNNING,
    CUTOVER_HELD,
    CUTOVER_COMMITTED,
    CUTOVER_PURGED
} CutoverState;

extern const EnumNames kind_names, state_names, workstream_names, strategy_names, cutover_names;

/* What the warehouse says of a table or view. */
typedef struct {
    char *type;     /* MANAGED, EXTERNAL, VIEW, ... */
    char *provider; /* in lower case */
    char *location, *comment, *owner;
    cJSON *columns;    /* [{name, type, comment?, default?}] */
    cJSON *partitions; /* names of the partition columns */
    cJSON *properties; /* key: value */
    cJSON *details;    /* the other rows of DESCRIBE EXTENDED, such as "View Text" */
    char *delta_id;
    int64_t version;  /* Delta */
    char *version_at; /* Delta: when that version was committed */
    bool streamed;    /* Delta: the last write is a stream's */
    char *listing;    /* other formats: a digest of the files' names, sizes and times */
    int64_t newest;   /* the latest of those times, in microseconds */
    int64_t files, folders;
    bool on_cluster; /* only `cluster_id` can read it */
    int64_t read_at; /* by the workspace's clock */
} Facts;

/* What Hoist made, and what it compared. */
typedef struct {
    bool published; /* the target is Hoist's own */
    bool unproven;  /* it is a new view or synced table, and has not passed its first check */
    bool built;     /* the staging table, or a replaced copy, is whole and only needs comparing */

    /* The target when it was last known to be right. */
    char *target_id; /* a Delta id, or a view's own. See `facts_identity` for an adopted target */
    int64_t target_version;
    char *target_head;    /* `history_head` at that version, if a cutover's check has seen it */
    char *target_text;    /* a digest of the query of a view of Hoist's */
    char *sent_text;      /* and of the latest that Hoist sent, which may stand there instead */
    char *made_from;      /* what its `shape` will be, once it has been reviewed */
    char *target_listing; /* of an adopted table that is not Delta */
    char *location;       /* a synced target's folder, as Unity Catalog spells it */
    char *replacing;      /* the build id of a replace whose effect is not recorded yet */
    int64_t appending;    /* the rows of an append whose effect is not recorded yet */
    bool restating;       /* the target's changes of metadata after `target_version` are Hoist's */

    /* The source when it was compared. */
    char *source_id; /* Delta */
    int64_t source_version;
    char *listing;  /* other formats */
    int64_t newest; /* as in Facts */
    char *created;  /* its "Created Time" */
    char *checksum;
    char *shape;      /* a digest of its columns and options */
    char *metadata;   /* a digest of its comments and properties */
    cJSON *carried;   /* its properties, when the target last had all of them... */
    bool has_carried; /* ...which version 0.1.0 did not record */
    char *time_zone;  /* in which text was read as timestamps */

    /* A write to the target may still run, and nobody has asked for a refresh since. */
    bool unsettled;

    /* A table that goes by parts. */
    char *pieces_of;     /* how the source was read for the store's pieces; NULL if they are void */
    int64_t part_writes; /* sent, and not yet seen in the target's history */
    bool is_patched;     /* it has no checksum only because parts are being replaced */

    char *renamed; /* the source's name in its database, if a cutover changed it */
    bool source_marked;
} Proof;

/* Whether the target is Hoist's and was compared, and no work on it has been left half done. */
bool proof_is_at_rest(const Proof *proof);

/* A source's grants, as rows of `access_parse`, without what a cutover has done to them. */
typedef struct {
    bool read;
    int64_t read_at; /* by the workspace's clock */
    cJSON *source;
    char *owner;
    bool beneath_read;
    cJSON *beneath; /* a view: the rows of each object below it whose owner is not its reader's */
    cJSON *unknown; /* the principals that the account lacks */
    char *carried;  /* a digest of the rows that were last carried to the target */
} SourceGrants;

/* What a look at an adopted target showed. */
typedef struct {
    bool seen;
    bool own_rows;      /* it is no second name for the source's files */
    char *plain_folder; /* its folder, if it is not Delta and so has no history */
} AdoptedTarget;

typedef struct {
    int64_t bytes, time;
} Rate;

/* How long a large table's own statements have lately taken. */
typedef struct {
    Rate copying, comparing;
    int64_t listing;
} TablePace;

typedef struct {
    cJSON *findings;   /* see daemon/base/findings.h */
    char *upkeep;      /* "refresh" or "verify", whichever left the error */
    char *taken;       /* for `plan`: the target, if something else has its name */
    char *kept_rights; /* what Hoist granted itself before it handed the target over */
    bool dropping;     /* set from before a purge's DROP is sent; it bars a rollback */
    SourceGrants grants;
    AdoptedTarget adopted;
    TablePace pace;
} Notes;

typedef struct {
    char *code; /* NULL if there is none */
    char *message, *hint, *step, *statement_id, *at;
} Failure;

typedef struct {
    int64_t id;
    TableName source, target;
    Kind kind;
    char *format;
    int64_t size_bytes;
    Workstream workstream;
    Strategy strategy;
    State state;
    char *state_since;
    char *skip_reason;
    int64_t attempts;
    bool enqueued;  /* its migration was asked for, which fixed the target */
    bool gone;      /* the latest listing lacks the source */
    cJSON *options; /* those of the request that enqueued it */
    char *requested_by, *requested_at;
    char *staging; /* in the target's schema, while a copy is built */
    char *twin;    /* in the source's schema, on the LIKE route */
    int64_t source_rows, target_rows;
    char *verified_at;
    Failure error;
    cJSON *warnings; /* [{code, message, hint}] */
    CutoverState cutover;
    char *purge_after;
    Proof proof;
    Notes notes;
    Facts facts;
} Object;

extern const Field object_fields[], facts_fields[], proof_fields[], notes_fields[],
    failure_fields[];
extern const Field adopted_target_fields[];

Object *object_new(void);
void object_free(Object *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Object, object_free)

/* Where the source is now, and the staging table and the twin. The strings are borrowed. */
TableName object_source(const Object *object);
TableName object_staging(const Object *object);
TableName object_twin(const Object *object);

void object_set_state(Object *object, State state);
bool object_is_migrated(const Object *object); /* done or adopted */
bool object_is_copy(const Object *object);     /* by clone or CTAS */
bool object_is_delta(const Object *object);
bool object_is_unverified(const Object *object); /* its table was made anew, and not yet compared */

/* An object has one warning of a code at most: a second replaces the first. */
void object_warn(Object *object, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void object_unwarn(Object *object, Code code);
bool object_has_warning(const Object *object, Code code);

/* The error, or the reason for `too_large`, `manual` or `waiting`. */
void object_set_error(Object *object, const char *step, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* A finding that stands takes its place. */
void object_clear_error(Object *object);

void failure_set(Failure *failure, const char *step, Code code, const char *message);
void failure_copy(Failure *to, const Failure *from);
/* The first failure is the one to report, but none may hide a write that could still run. */
bool failure_outranks(const Failure *later, const Failure *earlier);

/* Whether its `facts` are of another table than its `proof` is: one that has taken the name. */
bool object_has_another_source(const Object *object);

bool facts_are_of_view(const Facts *facts);
const char *facts_created(const Facts *facts); /* NULL if the warehouse does not say */
/* What tells this object from another of its name, for people too: its kind, and its id or folder.
 */
char *facts_identity(const Facts *facts);
void facts_clear(Facts *facts); /* for a g_auto(Facts), after record_init(facts_fields, ...) */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_clear)

/* "catalog.schema.name", unquoted; "schema.name". For messages and markers, never for SQL. */
char *table_name_text(const TableName *name);
char *table_name_short(const TableName *name);

/* Reads "catalog.schema.name", in any letter case and with or without backticks. */
bool table_name_parse(const char *text, TableName *name);
void table_name_copy(TableName *to, const TableName *from);
bool table_name_equal(const TableName *a, const TableName *b);
void table_name_clear(TableName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableName, table_name_clear)
