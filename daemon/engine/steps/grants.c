/* `vars.grants` holds `keeps`, the `level` to look at next, the `changes` still to make, and how
 * many `rounds` of changes were made. */
#include "daemon/engine/steps/grants.h"

#include "common/units.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/grant_changes.h"
#include "daemon/store/granted.h"

/* Tables of one schema may change its grants at once, so a first difference proves nothing. */
enum { MAX_ROUNDS = 3 };

/* Seconds to wait for news of the rest of a database, before granting on the table. */
enum { MAX_WAITS = 60 };

static cJSON *state_of(const Task *task)
{
    return json_get(task->vars, "grants");
}

static GrantPlan *plan_of(const Task *task)
{
    return grants_plan(task->engine, task->object, NULL, json_flag(state_of(task), "keeps"));
}

bool outcome_lacks_principal(const Outcome *outcome)
{
    return outcome_says(outcome, TEXT_LIST("PRINCIPAL_DOES_NOT_EXIST", "Could not find principal"));
}

static Verdict plan_read(Task *task, Action *action)
{
    if (grants_frozen(task->object) || task->object->state == STATE_SKIPPED)
        return NEXT;
    return run_sql(action, sql_show_grants(LEVEL_TABLE, &task->object->source));
}

static Verdict absorb_read(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        grants_record(task->store, task->object, access_parse(outcome->rows));
    return NEXT;
}

const Step step_read_grants = {"read_grants", EFFECT_READ, plan_read, absorb_read, true};

static Verdict begin(Task *task)
{
    cJSON *notes = grants_notes(task->object);
    if (grants_may_ignore(task->object, json_get(task->vars, "options")))
        json_set(notes, "ignored", grants_denials(grants_source(task->object)));
    json_unset(notes, "unknown"); /* they may have been created since */
    json_set(task->vars, "grants", cJSON_CreateObject());
    return NEXT;
}

static Verdict plan_source(Task *task, Action *action)
{
    if (grants_frozen(task->object))
        return begin(task);
    return run_sql(action, sql_show_grants(LEVEL_TABLE, &task->object->source));
}

static Verdict absorb_source(Task *task, const Outcome *outcome)
{
    absorb_read(task, outcome);
    return begin(task);
}

const Step step_grants_source = {"grant_read", EFFECT_READ, plan_source, absorb_source};

static bool may_wait(Task *task)
{
    int64_t waits = json_int(state_of(task), "waits", 0);
    json_set_int(state_of(task), "waits", waits + 1);
    return waits < MAX_WAITS;
}

/* Whether inherited rights may stay on the schema. */
static Verdict plan_scope(Task *task, Action *action)
{
    if (!state_of(task))
        return GOTO(&step_grants_source);
    if (!grants_could_keep(task->engine, task->object))
        return NEXT;
    Whole whole = store_database_is_whole(task->store, task->object, true);
    if (whole == WHOLE_UNREAD && may_wait(task))
        return SLEEP(SECOND);
    if (whole != WHOLE_YES)
        return NEXT;
    json_set_flag(state_of(task), "keeps", true);
    g_autoptr(GrantPlan) plan = plan_of(task);
    if (!grants_need_look(task, plan, LEVEL_SCHEMA))
        return NEXT;
    return run_sql(action, sql_format("SHOW TABLES IN %S", &task->object->target));
}

static Verdict absorb_scope(Task *task, const Outcome *outcome)
{
    Tenant worst = TENANT_MIGRATED;
    for (size_t i = 0; i < rows_count(outcome->rows); i++) {
        const char *name = rows_cell(outcome->rows, i, 1);
        if (text_starts(name, "_hoist_"))
            continue;
        Tenant tenant = store_schema_tenant(task->store, task->object, name);
        worst = MIN(worst, tenant);
    }
    json_set_flag(state_of(task), "keeps", worst == TENANT_MIGRATED);
    return worst == TENANT_UNSURE && may_wait(task) ? SLEEP(SECOND) : NEXT;
}

const Step step_grants_scope = {"grant_scope", EFFECT_READ, plan_scope, absorb_scope};

static Verdict plan_target(Task *task, Action *action)
{
    if (!state_of(task))
        return GOTO(&step_grants_source);
    g_autoptr(GrantPlan) plan = plan_of(task);
    for (Level level = json_int(state_of(task), "level", 0); level < LEVEL_COUNT; level++) {
        json_set_int(state_of(task), "level", level);
        if (grants_need_look(task, plan, level))
            return run_sql(action, sql_show_grants(level, &task->object->target));
    }
    const cJSON *change = json_array_at(state_of(task), "changes")->child;
    if (!change)
        return GOTO(&step_grants_end);
    if (json_int(state_of(task), "rounds", 0) < MAX_ROUNDS)
        return NEXT;
    g_autofree char *sql = grants_change_sql(task->object, change);
    return task_fail(task, CODE_GRANT_MISMATCH, "%s succeeds, but SHOW GRANTS does not show it",
                     sql);
}

static Verdict absorb_target(Task *task, const Outcome *outcome)
{
    Level level = json_int(state_of(task), "level", 0);
    g_autoptr(GrantPlan) plan = plan_of(task);
    g_autoptr(cJSON) rows = access_parse(outcome->rows);
    grants_compare(task, plan, level, rows, json_array_at(state_of(task), "changes"));
    json_set_int(state_of(task), "level", level + 1);
    return AGAIN;
}

const Step step_grants_target = {"grant_check", EFFECT_READ, plan_target, absorb_target};

static Verdict plan_apply(Task *task, Action *action)
{
    if (!state_of(task))
        return GOTO(&step_grants_source);
    cJSON *changes = json_array_at(state_of(task), "changes");
    const cJSON *unknown = json_get(grants_notes(task->object), "unknown");
    while (changes->child && json_contains(unknown, json_text(changes->child, "principal")))
        cJSON_DeleteItemFromArray(changes, 0);
    if (changes->child)
        return run_sql(action, grants_change_sql(task->object, changes->child));
    json_set_int(state_of(task), "level", 0);
    json_set_int(state_of(task), "rounds", json_int(state_of(task), "rounds", 0) + 1);
    return GOTO(&step_grants_target);
}

static Verdict absorb_apply(Task *task, const Outcome *outcome)
{
    cJSON *changes = json_array_at(state_of(task), "changes");
    if (outcome->status != OUTCOME_SUCCEEDED) {
        if (!outcome_lacks_principal(outcome))
            return task_fail_outcome(task, outcome);
        json_append_text(json_array_at(grants_notes(task->object), "unknown"),
                         json_text(changes->child, "principal"));
    }
    cJSON_DeleteItemFromArray(changes, 0);
    return AGAIN;
}

const Step step_grants_apply = {"grant", EFFECT_REPEATABLE, plan_apply, absorb_apply, true};

static Verdict plan_end(Task *task, Action *action)
{
    if (!state_of(task))
        return GOTO(&step_grants_source);
    g_autoptr(GrantPlan) plan = plan_of(task);
    json_unset(task->vars, "grants");
    grants_warn(task->engine, task->object, plan);
    if (!plan->denials)
        return NEXT;
    g_autofree char *message = grants_denial_message(task->object, plan);
    return task_fail(task, CODE_DENY_NOT_PORTABLE, "%s", message);
}

const Step step_grants_end = {"grant_review", EFFECT_NONE, plan_end};
