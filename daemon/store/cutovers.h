/* Cutovers, their tables and jobs, and the undo log. */
#pragma once

#include "daemon/base/order.h"
#include "daemon/store/store.h"

/* Where a cutover is heading, or how it ended. */
typedef enum {
    COURSE_FORWARD,
    COURSE_HELD,
    COURSE_COMMITTED, /* with a task while the target is still being handed over */
    COURSE_RECALLING, /* a rollback after the commit, which may yet be refused */
    COURSE_UNDOING,
    COURSE_UNDONE,
} Course;

extern const EnumNames course_names;

/* How long the writers have been stopped. It outlives restarts, and ignores the wall clock. */
typedef struct {
    char *boot;                   /* the machine's, for which the next holds */
    int64_t monotonic, workspace; /* when it began, by each clock */
    int64_t limit;                /* -1 if there is none */
    bool lifted;                  /* the limit no longer ends it */
    int64_t held_from, held;      /* the time spent held does not count against it */
    int64_t length;               /* -1 until it has ended */
} Freeze;

typedef struct {
    int64_t id, request_id;
    int64_t task_id; /* its coordinator, or -1 */
    char *user;
    char *token; /* names it in the warehouse; NULL if an earlier release wrote no marker */
    Course course;
    char *phase;
    char *trouble;                /* what keeps it from going on, for people; else NULL */
    bool waits;                   /* for a slot, or for a job that another one has */
    bool commit_asked;            /* of one that is held */
    bool was_committed;           /* at any time */
    bool hooked;                  /* the hook has run, so an undo must tell it */
    bool announced;               /* the hook has been told of the commit */
    bool reconciled;              /* it is known from the warehouse alone, and has no undo log */
    int64_t locked_at, thawed_at; /* by the wall clock, for people */
    Freeze freeze;
    Failure failure;  /* why it is undone, or why a rollback was refused */
    cJSON *followers; /* the requests to answer: [{id, command}] */
    cJSON *notes;     /* for people: strings */
    Order options;
    Order rollback; /* the options of the latest rollback; its `user` is NULL before the first */
} Cutover;

Cutover *cutover_new(void);
void cutover_free(Cutover *cutover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cutover, cutover_free)

Cutover *store_cutover(Store *store, int64_t id);
void store_cutover_save(Store *store, Cutover *cutover);
void store_cutover_delete(Store *store, int64_t id);

/* Each returns an id, or -1. */
int64_t store_cutover_of_request(Store *store, int64_t request_id);
int64_t store_cutover_with_token(Store *store, const char *token);
int64_t store_cutover_of_object(Store *store, int64_t object_id); /* the one that is not undone */

/* The tasks of the oldest cutovers that wait to lock or to commit. */
GArray *store_cutovers_waiting(Store *store, int limit);
/* The cutovers that were held, are being committed, and are neither stalled nor thawed. */
int64_t store_commits_at_work(Store *store);

/* Whether a dry run of that request is looking at it already. */
bool store_has_rehearsal(Store *store, int64_t id, int64_t request_id);

/* Another cutover that has one of this one's jobs in hand. */
int64_t store_cutover_job_rival(Store *store, int64_t id);

/* Sets `cutover` and `purge_after` on all of its objects at once. */
void store_cutover_mark(Store *store, int64_t id, CutoverState state, const char *purge_after);

void store_member_add(Store *store, int64_t cutover_id, int64_t object_id);
GArray *store_members(Store *store, int64_t cutover_id, int64_t after_id, int limit);
int64_t store_member_count(Store *store, int64_t cutover_id);

void store_member_remove(Store *store, int64_t cutover_id, int64_t object_id);
/* The member by whose markers work on no table is judged: one of Hoist's own, if there is any. */
int64_t store_member_witness(Store *store, int64_t cutover_id);

/* What `check` found. Never NULL for a member. */
cJSON *store_member_findings(Store *store, int64_t cutover_id, int64_t object_id);
void store_member_set_findings(Store *store, int64_t cutover_id, int64_t object_id,
                               const cJSON *findings);

/* One table's undo log. What stands for a change is committed before that change is sent. */
typedef struct {
    /* From before the lock. */
    bool recorded;
    cJSON *grants; /* for the undo script */
    char *rename_to;
    char *created, *delta_id; /* which tell the source from another of its name */
    char *definition;         /* a view's, as a digest */

    /* What Hoist does to the source. See daemon/plan/fence.h for the first two. */
    cJSON *denied, *hidden;
    bool fence_unread;     /* its last denial is read back at the hand-over */
    cJSON *asked_for;      /* the fence's statements that a warning has asked an admin to run */
    bool lifts_unmarked;   /* its fence is being lifted though others have removed its marker */
    bool marked;           /* it bears the cutover's marker... */
    bool marked_committed; /* ...and that says `committed` */
    bool marks;            /* Hoist sets `upgraded_to` */
    bool renames;
    bool commented;
    char *comment; /* the one that it had */

    bool carries_grants; /* Hoist grants on the target, though that is adopted */

    /* What Hoist does to the target, after the commit. */
    bool based;        /* the object's proof says where the target's own writes begin... */
    bool base_unknown; /* ...unless the target could not be read */
    bool sealed;       /* it bears the marker too */
    char *owner;
    bool owner_unsent; /* no statement has made them the owner, so only an admin can have */
    bool handed_over;
    cJSON *revoked_before; /* grants that an admin had revoked by then, as "PRIVILEGE principal" */
    cJSON *shut_out;       /* the principals whose MODIFY a rollback has taken while it looks */
    bool owner_taken;      /* the same for its ownership */

    int64_t confirmed_in; /* the run of the engine that found the markers as the store has them */
} Member;

void member_free(Member *member);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Member, member_free)

/* After the commit: it is still to be handed over, or its source to be marked. */
bool member_is_unfinished(const Member *member);

Member *store_member(Store *store, int64_t cutover_id, int64_t object_id); /* empty if it is none */
Member *store_member_of_object(Store *store, int64_t object_id); /* in `store_cutover_of_object` */
/* Whether its committed cutover is about to hand it over or to mark it, and has not stalled. */
bool store_member_awaits_hand_over(Store *store, int64_t object_id);
void store_member_save(Store *store, int64_t cutover_id, int64_t object_id, const Member *member);

/* [{source, target}], as three-part names. */
cJSON *store_member_names(Store *store, int64_t cutover_id);

/* The first member of each kind, or -1: one whose findings have a `code`; one that is not migrated
 * or has an error that was not accepted, aside with `may_wait` from those that wait for the freeze;
 * one whose source is being dropped. */
int64_t store_member_with_problem(Store *store, int64_t cutover_id);
int64_t store_member_unready(Store *store, int64_t cutover_id, bool may_wait);
int64_t store_member_purged(Store *store, int64_t cutover_id);
int64_t store_member_with_error(Store *store, int64_t cutover_id, Code code);

GArray *store_members_written_by(Store *store, int64_t cutover_id, const char *job_id);

/* Adds every member to a request. */
void store_members_select(Store *store, int64_t cutover_id, int64_t request_id);

/* Gives a request its result for every member: the findings and `each`, and for one also `first`.
 */
void store_members_answer(Store *store, int64_t cutover_id, int64_t request_id, bool succeeded,
                          const cJSON *each, const cJSON *first);

GArray *store_members_warned(Store *store, int64_t cutover_id, Code code);

/* Over the members' findings: how many `tables`, are `catching_up`, or have `proofs_that_can_wait`;
 * the longest `freeze_ms`; and the sums of `statements`, `freeze_slot_ms`, `prepare_ms` and the
 * `bytes` to be read again, of which `whole_bytes` do not go by parts. */
cJSON *store_member_forecasts(Store *store, int64_t cutover_id);

/* Object ids, or -1. */
int64_t store_member_by_source(Store *store, int64_t cutover_id, const char *database,
                               const char *name);
int64_t store_member_by_target(Store *store, int64_t cutover_id, const TableName *target);

/* Whether the name is the source or the target of an object that the request selected. */
bool store_request_selects(Store *store, int64_t request_id, const TableName *name);

/* Views of other cutovers, or of none, that read a member and are cut over or are not:
 * [{view, member}]. */
cJSON *store_views_beside(Store *store, int64_t cutover_id, bool cut_over, int limit);

/* Whether a view that Hoist made, and has not given to another owner, reads the object. */
bool store_own_view_reads(Store *store, const Object *object);

typedef struct {
    int64_t id, cutover_id;
    char *job_id;
    bool writes;    /* else it only reads */
    bool concerned; /* false, with --each, for one that uses only the request's other tables */
    cJSON *findings;
    cJSON *record; /* {undo, edits}: see daemon/flows/cutover/jobs.c */
    cJSON *pauses; /* its triggers before Hoist last paused them */
} CutoverJob;

CutoverJob *cutover_job_new(void);
void cutover_job_free(CutoverJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CutoverJob, cutover_job_free)

/* A job that is added as both is a writer. */
void store_cutover_job_add(Store *store, int64_t cutover_id, const char *job_id, bool writes);
CutoverJob *store_cutover_job(Store *store, int64_t id);
GPtrArray *store_cutover_jobs(Store *store, int64_t cutover_id);
void store_cutover_job_save(Store *store, CutoverJob *job);

/* A page of the objects that are cut over and not purged. */
GArray *store_cut_over_objects(Store *store, int64_t after_id, int limit);
