/* What the engine's own files share. Flows need only step.h. */
#pragma once

#include "common/units.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/program.h"
#include "daemon/plan/selection.h"

/* Rows of bulk work in one turn of the loop. */
enum { SLICE = 250 };

/* One call in flight. These are all that the engine keeps in memory of its tasks. */
typedef struct {
    Engine *engine;
    int64_t task_id;
    Rank rank;
    const Flow *flow;
    const Step *step; /* the probe, while a write is in doubt */
    Action action;
    char *tag, *statement_id;
    int64_t sent_at;
    bool unsent; /* until its intent is committed */
    bool cancelling;
    Flight *call;
    Program *program;
    Outcome *outcome; /* arrived, and not absorbed yet */
    char *database, *name;
    int64_t size_bytes, started, busy_before;
} Slot;

/* Sums over finished copies, from which the estimate is fitted. */
typedef struct {
    double count, bytes, time, bytes_squared, bytes_time, overhead;
} Pace;

struct Engine {
    struct event_base *base;
    Store *store;
    Warehouse *warehouse;
    const Settings *settings;
    const Mapping *mapping;
    char *workspace_id;

    struct event *turn, *heartbeat;
    bool loaded; /* memory agrees with the store */
    GPtrArray *slots;
    int concurrency;
    char *paused_by;
    bool wrong_workspace;
    char *store_trouble; /* why the store cannot be written, or has no room */
    int64_t store_retry_at;
    char *reported_reason;
    bool sweep_due, expiry_due;

    Selection *selection; /* of the request that is being matched */
    int64_t selection_request;
    int64_t remap_cursor; /* negative once every target follows the mapping */
    Pace pace;
    int64_t answers; /* steps that were answered since the start */
};

/* scheduler.c */
void scheduler_fill(Engine *engine);
int scheduler_slots(Engine *engine);
char *scheduler_paused_reason(Engine *engine, Code *code);
bool workspace_is_ours(Engine *engine); /* false too until the workspace has said which it is */

/* runner.c */
void runner_start(Engine *engine, int64_t task_id);
void runner_decide(Engine *engine, int64_t task_id); /* one step, if it sends nothing */
void runner_reattach(Engine *engine);
void runner_absorb(Engine *engine);
void runner_cancel(Engine *engine);
void runner_send(Engine *engine);
void slot_free(Slot *slot);
bool slot_is_resumed(const Slot *slot); /* it was sent before the daemon started */

/* judge.c */
Verdict judge_outcome(Task *task, const Slot *slot);
Verdict judge_probe(Task *task, Verdict verdict); /* for the write that is in doubt */
bool slot_lost_rows(const Slot *slot);            /* it succeeded, but its step needs the rows */

/* checks.c */
void checks_begin(Task *task);
void checks_sending(Task *task);
void checks_answered(Task *task, const Slot *slot);
bool checks_are_stale(const Task *task);
Verdict check_again(Task *task);
void checks_served(Task *task);       /* the step has had its effect, or has failed for good */
int64_t task_tries(const Task *task); /* of this step, in all rounds of checks */

/* step.c */
void failure_from_outcome(Failure *failure, const Step *step, const Outcome *outcome);

/* task.c */
Task *task_load(Engine *engine, int64_t id);
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* Moves the task as the verdict says. True if it has a step to plan now; if not, it was saved. */
bool task_apply(Task *task, Verdict verdict);
void task_save(Task *task);
bool task_should_stop(const Task *task);

/* flows.c */
const Flow *flow_named(const char *name);
const Step *flow_step_named(const Flow *flow, const char *name);
const Step *flow_step_after(const Flow *flow, const Step *step);
void flows_start(Engine *engine);

/* flows/tidy.c */
extern const Flow flow_tidy;
void sweep_start(Engine *engine);

/* requests.c */
void requests_advance(Engine *engine);

/* Gives the object's result to every request that follows it. */
void requests_conclude(Engine *engine, const Object *object, Result result, const cJSON *detail);

/* flows/discover.c */
extern const Flow flow_discover;

/* targets.c */
void remap_advance(Engine *engine);

/* estimate.c */
void pace_load(Engine *engine);
void pace_time(Task *task, const Slot *slot);
void pace_learn(Task *task);
bool pace_is_slow(const Pace *pace, int64_t bytes); /* to outlast WAIT_IN_REQUEST; -1 is unknown */

/* crash.c. A test build kills itself at the points that HOIST_CRASH_AT lists. */
#ifdef HOIST_CRASH_POINTS
void crash_point(const Flow *flow, const Step *step, const char *point);
void crash_point_after_commit(const Flow *flow, const Step *step, const char *point);
void crash_committed(void);
#else
#define crash_point(flow, step, point) ((void)0)
#define crash_point_after_commit(flow, step, point) ((void)0)
#define crash_committed() ((void)0)
#endif
