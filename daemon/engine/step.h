/* Flows are tables of steps. A step says what to send and what the answer means; the runner does
 * all of the sending, recording, retrying and settling.
 *
 * The task and its object are read from the store before a step's function runs and written back
 * after it, in one transaction with whatever else the function writes to the store. */
#pragma once

#include "common/text.h"
#include "daemon/engine/engine.h"
#include "daemon/store/requests.h"
#include "daemon/store/tasks.h"

typedef struct Step Step;
typedef struct Flow Flow;

typedef struct {
    TaskRow row;
    Engine *engine;
    Store *store;
    const Settings *settings;
    Object *object; /* NULL in a task that is about no one object */
    cJSON *vars;    /* row.vars: lasts as long as the task, across flows */
    const Flow *flow;
    const Step *step;
} Task;

typedef enum {
    VERDICT_RUN,    /* from `plan`: send the action */
    VERDICT_NEXT,   /* the next step; after the last one, done */
    VERDICT_AGAIN,  /* plan this step again; from a probe: the write had no effect */
    VERDICT_MORE,   /* from `absorb`: call it again with this outcome on the next turn */
    VERDICT_GOTO,   /* another step of this flow */
    VERDICT_SWITCH, /* another flow */
    VERDICT_SLEEP,  /* give up the slot, and plan this step again after a delay */
    VERDICT_PARK,   /* the same until woken: by the end of its last child, or of a dependency */
    VERDICT_DONE,
    VERDICT_FAIL,
} VerdictKind;

typedef struct {
    VerdictKind kind;
    const Flow *flow;
    const Step *step;
    int64_t delay;
} Verdict;

#define NEXT ((Verdict){VERDICT_NEXT})
#define AGAIN ((Verdict){VERDICT_AGAIN})
#define MORE ((Verdict){VERDICT_MORE})
#define DONE ((Verdict){VERDICT_DONE})
#define FAIL ((Verdict){VERDICT_FAIL}) /* with the failure that the task already has */
#define GOTO(to) ((Verdict){VERDICT_GOTO, .step = (to)})
#define SWITCH(to, at) ((Verdict){VERDICT_SWITCH, .flow = (to), .step = (at)}) /* `at` or NULL */
#define SLEEP(for_) ((Verdict){VERDICT_SLEEP, .delay = (for_)})
#define PARK(at_most) ((Verdict){VERDICT_PARK, .delay = (at_most)}) /* 0: no limit */

typedef enum {
    EFFECT_NONE,       /* it only decides, and sends nothing */
    EFFECT_READ,       /* metadata */
    EFFECT_SCAN,       /* data */
    EFFECT_REPEATABLE, /* a write that is safe beside a running twin */
    EFFECT_WRITE,      /* a write that is not */
} Effect;

struct Step {
    const char *name; /* stored, so never renamed; unique within a flow */
    Effect effect;

    /* Fills the action and returns VERDICT_RUN, as `run_sql` does; or passes with any other. */
    Verdict (*plan)(Task *task, Action *action);

    /* NULL means NEXT. Gets successes only, unless `absorbs_failure`. They come with their rows,
     * but for a write with no probe. */
    Verdict (*absorb)(Task *task, const Outcome *outcome);
    bool absorbs_failure; /* OUTCOME_FAILED too; end with `task_fail_outcome` to give up */

    /* A read that looks for a write's effect when its outcome was lost. Its verdict stands for the
     * write's; AGAIN resends, if that is safe, and else fails with OUTCOME_UNKNOWN. A write with
     * no probe must be idempotent: it is resent on the same terms. */
    const Step *probe;

    /* A write that drops or replaces. It is sent only straight after its flow's checks, which are
     * made again after a try that had no effect, and after a wait or a scan of over a minute. */
    bool destroys;
};

/* Define one as `const Flow flow_x = ...` anywhere in daemon/, and the build lists it. */
struct Flow {
    const char *name; /* stored, and shown as the object's activity */
    const Step *const *steps;

    /* Optional. Runs when a step fails, with `row.failure` set, and may go on elsewhere to clean
     * up; what it goes to should end with FAIL. It is not called for a failure met after that,
     * unless `task_forgive` was. */
    Verdict (*rescue)(Task *task);

    /* Records the end on the object, and says what it means for the requests that follow it.
     * `failure` is NULL on success. `vars.findings`, if set, is shown with the result. */
    Result (*finish)(Task *task, const Failure *failure);

    /* Optional. `row.failure` is CANCELLED and `rescue` or `finish` follows, unless this says that
     * the task must go on for now. */
    bool (*must_go_on)(const Task *task);

    /* Optional, for a strategy's flow: adds to the `sql`, `problems` and `notes` of `plan`. */
    void (*preview)(Engine *engine, const Object *object, cJSON *preview);

    /* Optional. Runs once after each start, and after the settings change. */
    void (*on_start)(Engine *engine);

    /* Where the checks for a step that `destroys` begin. By default: this flow, its first step. */
    struct {
        const Flow *flow;
        const Step *step;
    } checks;
};

#define STEPS(...) ((const Step *const[]){__VA_ARGS__, NULL})

/* For `plan`. Each takes its strings over. */
Verdict run_sql(Action *action, char *sql);
Verdict run_rest(Action *action, const char *method, char *path, const cJSON *body);
Verdict run_on_cluster(Action *action, const char *language, char *command);
Verdict run_program(Action *action, char *path, char *argument, char *input, int64_t timeout);

/* SQL that names the source, run on the cluster if only that can read it. The second is for SQL
 * that reads its data, and so is expected to be slow if the table is large. */
Verdict run_about_source(const Task *task, Action *action, char *sql);
Verdict run_on_source(const Task *task, Action *action, char *sql);

Verdict task_fail(Task *task, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
Verdict task_fail_outcome(Task *task, const Outcome *outcome); /* picks the code */
void task_forgive(Task *task);                                 /* forgets the failure */

/* For a write with a probe, which this try or an earlier one may have done all the same. */
Verdict task_fail_unless_done(Task *task, const Outcome *outcome);

Code outcome_code(const Outcome *outcome);

/* Whether the error holds one of the words, in that letter case and outside any quoted name. */
bool outcome_says(const Outcome *outcome, const char *const *words);

/* Whether the statement failed because a table, view, schema or catalog is not there. */
bool outcome_is_missing(const Outcome *outcome);

/* Whether this step's last try was refused before it ran, so that it left nothing behind. */
bool task_was_never_sent(const Task *task);

/* For a scan of the source among the checks of a step that `destroys`: notes its end, and says
 * whether it need not be made, in a round of checks that only its own length has caused. */
void task_scanned(Task *task);
bool task_has_scanned(const Task *task);

/* Records something of note in `events`. */
void task_event(Task *task, const char *outcome, const char *detail);

/* Sends the task to the back of `rank` before its next step. */
void task_requeue(Task *task, Rank rank, int64_t weight);

/* Keeps a slot for this task and its children of RANK_CUTOVER, until `row.holds_slot` is cleared
 * or it ends. False if every slot is held or in use. Its EFFECT_NONE steps then need no slot. */
bool task_hold_slot(Task *task);

typedef struct {
    const Flow *flow;
    const Step *step;     /* NULL: the first */
    const Object *object; /* may be NULL; must have no task */
    Rank rank;
    int64_t request_id; /* 0: none */
    const Task *parent; /* woken when its last child ends; `vars.child_failure` is the first */
    const cJSON *vars;  /* copied */
} NewTask;

/* Its weight is the object's size. Returns its id. */
int64_t task_add(Engine *engine, const NewTask *spec);

/* Stops a task, once what it has in flight is settled. */
void task_cancel(Engine *engine, int64_t id);

/* Moves another task to `rank`. */
void task_set_rank(Engine *engine, int64_t id, Rank rank);

/* Changes another task's vars, and wakes it. Takes `value` over. */
void task_signal(Engine *engine, int64_t id, const char *key, cJSON *value);
