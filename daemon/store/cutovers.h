/* Cutovers, their tables and jobs, and the undo log. */
#pragma once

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

typedef struct {
    int64_t id, request_id;
    int64_t task_id; /* its coordinator, or -1 */
    char *user;
    Course course;
    char *phase;
    bool waits; /* for a slot, or for a job that another one has */
    int64_t locked_at, deadline,
        thawed_at;    /* by the wall clock, since a freeze outlives restarts */
    Failure failure;  /* why it is undone, or why a rollback was refused */
    cJSON *followers; /* the requests to answer: [{id, command}] */
    cJSON *notes;     /* for people: strings */
    cJSON *options;
} Cutover;

Cutover *cutover_new(void);
void cutover_free(Cutover *cutover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cutover, cutover_free)

Cutover *store_cutover(Store *store, int64_t id);
void store_cutover_save(Store *store, Cutover *cutover);
void store_cutover_delete(Store *store, int64_t id);

/* Each returns an id, or -1. */
int64_t store_cutover_of_request(Store *store, int64_t request_id);
int64_t store_cutover_of_object(Store *store, int64_t object_id); /* the one that is not undone */

/* The tasks of the oldest cutovers that wait to lock. */
GArray *store_cutovers_waiting(Store *store, int limit);

/* Another cutover that has one of this one's jobs in hand. */
int64_t store_cutover_job_rival(Store *store, int64_t id);

/* Sets `cutover` and `purge_after` on all of its objects at once. */
void store_cutover_mark(Store *store, int64_t id, CutoverState state, const char *purge_after);

void store_member_add(Store *store, int64_t cutover_id, int64_t object_id);
GArray *store_members(Store *store, int64_t cutover_id, int64_t after_id, int limit);
int64_t store_member_count(Store *store, int64_t cutover_id);

/* What `check` found, and what `lock` recorded. Never NULL for a member. */
cJSON *store_member_findings(Store *store, int64_t cutover_id, int64_t object_id);
cJSON *store_member_record(Store *store, int64_t cutover_id, int64_t object_id);
void store_member_set_findings(Store *store, int64_t cutover_id, int64_t object_id,
                               const cJSON *findings);
void store_member_set_record(Store *store, int64_t cutover_id, int64_t object_id,
                             const cJSON *record);

/* [{source, target}], as three-part names. */
cJSON *store_member_names(Store *store, int64_t cutover_id);

/* The first member of each kind, or -1: one whose findings have a `code`; one that is not migrated
 * or has an error,
 * aside with `may_wait` from those that wait for the freeze; one whose source is being dropped. */
int64_t store_member_with_problem(Store *store, int64_t cutover_id);
int64_t store_member_unready(Store *store, int64_t cutover_id, bool may_wait);
int64_t store_member_purged(Store *store, int64_t cutover_id);

GArray *store_members_written_by(Store *store, int64_t cutover_id, const char *job_id);

/* Adds every member to a request. */
void store_members_select(Store *store, int64_t cutover_id, int64_t request_id);

/* Gives a request its result for every member: the findings and `each`, and for one also `first`.
 */
void store_members_answer(Store *store, int64_t cutover_id, int64_t request_id, bool succeeded,
                          const cJSON *each, const cJSON *first);

/* The size of the tables that are expected to be copied again during the freeze. */
int64_t store_member_busy_bytes(Store *store, int64_t cutover_id);

/* Object ids, or -1. */
int64_t store_member_by_source(Store *store, int64_t cutover_id, const char *database,
                               const char *name);
int64_t store_member_by_target(Store *store, int64_t cutover_id, const TableName *target);

/* Whether the name is the source or the target of an object that the request selected. */
bool store_request_selects(Store *store, int64_t request_id, const TableName *name);

/* Whether a view that Hoist made, and has not given to another owner, reads the object. */
bool store_own_view_reads(Store *store, const Object *object);

typedef struct {
    int64_t id, cutover_id;
    char *job_id;
    bool writes;    /* else it only reads */
    bool concerned; /* false, with --each, for one that uses only the request's other tables */
    cJSON *findings;
    cJSON *record; /* {undo, edits}: see daemon/engine/cutover/job_steps.c */
    cJSON *pauses; /* its triggers before Hoist last paused them */
} CutoverJob;

CutoverJob *cutover_job_new(void);
void cutover_job_free(CutoverJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CutoverJob, cutover_job_free)

CutoverJob *store_cutover_job(Store *store, int64_t id);
GPtrArray *store_cutover_jobs(Store *store, int64_t cutover_id);
void store_cutover_job_save(Store *store, CutoverJob *job);

/* A page of the objects that are cut over and not purged. */
GArray *store_cut_over_objects(Store *store, int64_t after_id, int limit);
