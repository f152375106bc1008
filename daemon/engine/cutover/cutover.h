/* A cutover is one task, the coordinator, whose steps are stages. Most stages start a child task
 * for each table or job, and wait for all of them. Each of these tasks has `vars.cutover_id`.
 *
 *   cutover ──► cutover_forward ◄──► cutover_recall
 *      └──────► cutover_undo ◄─────────────┘
 *
 * A member's undo record holds `grants` and `rename_to` from the lock; then `marks`, `comment` and
 * `renames`, each set before the change that it stands for; and after the commit `base_version`,
 * `base_listing` or `base_unknown`, `owner` and `handed_over`. */
#pragma once

#include "daemon/engine/answer.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/steps/steps.h"
#include "daemon/store/cutovers.h"

extern const Flow flow_cutover, flow_cutover_forward, flow_cutover_recall, flow_cutover_undo;

/* For one table. */
extern const Flow flow_check_table, flow_record_table, flow_lock_table, flow_deprecate_table,
    flow_restore_table, flow_hand_over, flow_check_target, flow_reclaim_target;

/* For one job, which is `vars.job`. */
extern const Flow flow_check_job, flow_record_job, flow_pause_job, flow_repoint_job,
    flow_restore_job, flow_resume_job;

/* ---- stage.c ---- */

typedef enum { JOBS_WRITERS = 1, JOBS_READERS = 2, JOBS_ALL = 3 } JobSet;

typedef struct Stage Stage;
struct Stage {
    Step step;
    const char *phase; /* NULL: that of the stage before */
    Verdict (*decide)(Task *task, Cutover *cutover);

    /* For `stage_fan_out`: the flow for each job in `jobs`, or else for each table; `choose` picks
     * one table by table, and NULL passes it by. */
    const Flow *flow;
    JobSet jobs;
    const Flow *(*choose)(Task *task, const Cutover *cutover, Object *object);
    bool lenient; /* the next stage weighs the failures */
    bool insists; /* a failure is tried again for ever, or for a hook only noted */
};

#define STAGE(name, ...)                             \
    {                                                \
        {name, EFFECT_NONE, stage_plan}, __VA_ARGS__ \
    }
#define FAN_OUT(name, ...) STAGE(name, .decide = stage_fan_out, __VA_ARGS__)
#define HOOK(name, ...)                                                      \
    {                                                                        \
        {name, EFFECT_REPEATABLE, hook_plan, hook_absorb, true}, __VA_ARGS__ \
    }

Verdict stage_plan(Task *task, Action *action);
Verdict stage_fan_out(Task *task, Cutover *cutover);
Verdict hook_plan(Task *task, Action *action);
Verdict hook_absorb(Task *task, const Outcome *outcome);

/* Stops the children, and waits for them. */
Verdict stage_halt(Task *task, Cutover *cutover);

/* Waits for a slot, and for jobs that another cutover has; then starts the clock. */
Verdict stage_freeze(Task *task, Cutover *cutover);
void cutover_release_slot(Task *task);
void cutover_thaw(Task *task, Cutover *cutover);

/* ---- outcome.c ---- */

int64_t cutover_id_of(const Task *task);
Cutover *cutover_of(const Task *task);
int64_t cutover_max_freeze(const Task *task);

void cutover_start(Engine *engine, Cutover *cutover, const Flow *flow, const cJSON *options);
void cutover_follow(Cutover *cutover, const Request *request);
void task_note(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Shows the phase, and `trouble` unless it is NULL, to the requests that follow the cutover. */
void cutover_show(Task *task, const Cutover *cutover, const char *trouble);

/* Takes the task's failure as the cutover's, and lays it on the member that caused it. */
void cutover_take_failure(Task *task, Cutover *cutover);

/* Answers the requests that follow it, by its course; with `stall`, as failed. */
void cutover_answer(Task *task, Cutover *cutover, const Failure *stall);
void cutover_end(Task *task, Cutover *cutover);

/* Adds a refusal to `findings`: to `accepted` if `vars.options.accept` has its code, else to
 * `problems`. */
void refusal_add(Task *task, cJSON *findings, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The undo record of the task's table, and a change to it. `value` is taken over. */
cJSON *member_record(const Task *task);
void member_record_set(Task *task, const char *key, cJSON *value);

/* ---- undo_script.c ---- */

char *undo_script_path(const Task *task, const char *extension);
Verdict undo_script_save(Task *task, Cutover *cutover);

/* ---- job_steps.c ---- */

/* Reads the job into `vars.settings` and `vars.run_as`. */
extern const Step step_read_job;
CutoverJob *job_of(const Task *task);

/* `job_repoint` for the cutover's tables. Their ids are added to `named`, unless that is NULL. */
cJSON *job_repoint_members(Task *task, cJSON *edits, GArray *named);

/* ---- target_steps.c ---- */

/* Gives up `notes.kept_rights`, which Hoist granted itself before it handed the target over. */
extern const Step step_release_rights;

/* ---- watch.c ---- */

void watch_start(Engine *engine);

/* Whether the object has no task. One that is only the watch's is told to stop. */
bool object_clear_way(Engine *engine, const Object *object);
