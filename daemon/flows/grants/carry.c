#include "daemon/flows/grants/carry.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/access.h"
#include "daemon/dialect/permissions.h"
#include "daemon/dialect/sql.h"
#include "daemon/flows/grants/census.h"
#include "daemon/flows/grants/changes.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/plan/grants.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/granted.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

/* Tables of one schema may change its grants at once, so a first difference proves nothing. */
enum { MAX_ROUNDS = 3 };

/* Seconds to wait for news of the rest of a database, before granting on the table. */
enum { MAX_WAITS = 60 };

typedef struct {
    bool only_revokes;
    bool keeps; /* inherited rights stay on the schema */
    int64_t waits;
    int64_t rounds; /* of changes that were made whole */
    bool unchecked; /* some change is not known to show yet */
    bool by_sql;    /* the latest request to the permissions API has not succeeded */
} Carrying;

static const RecordType carrying_type = {
    .name = "carrying",
    .size = sizeof(Carrying),
    .fields = FIELDS(FIELD(Carrying, keeps, FLAG), FIELD(Carrying, waits, COUNT),
                     FIELD(Carrying, only_revokes, FLAG), FIELD(Carrying, rounds, COUNT),
                     FIELD(Carrying, unchecked, FLAG), FIELD(Carrying, by_sql, FLAG)),
};

typedef struct {
    int64_t level;  /* to look at next */
    cJSON *changes; /* still to make */
    int64_t asked;  /* how many of them are in the request that was sent; 0 for a statement */
    int64_t reads;  /* of the table's own grants at a commit: the first goes to the API */
} Difference;

static const RecordType difference_type = {
    .name = "grant_difference",
    .size = sizeof(Difference),
    .fields = FIELDS(FIELD(Difference, level, COUNT), FIELD(Difference, changes, ARRAY),
                     FIELD(Difference, asked, COUNT), FIELD(Difference, reads, COUNT)),
};

static Carrying *carrying_of(const Task *task)
{
    return task_record(task, &carrying_type);
}

static Difference *difference_of(const Task *task)
{
    return task_record(task, &difference_type);
}

/* An adopted target has Hoist's grants only for the sake of a cutover. */
static bool is_taking_back(const Task *task)
{
    g_autoptr(Cutover) cutover =
        target_is_adopted(task) ? store_cutover(task->store, task->order->cutover_id) : NULL;
    return cutover && cutover->course == COURSE_UNDOING;
}

static GrantPlan *plan_of(const Task *task)
{
    if (is_taking_back(task))
        return grants_translate(NULL, &(GrantRules){0});
    return grants_plan(task->engine, task->object, carrying_of(task)->keeps);
}

/* ---- Whether inherited rights may stay on the schema ---- */

static bool may_wait(Task *task)
{
    return carrying_of(task)->waits++ < MAX_WAITS;
}

static Verdict plan_scope(Task *task, Action *action)
{
    carrying_of(task)->keeps = false;
    if (!grants_could_keep(task->engine, task->object))
        return NEXT;
    Whole whole = store_database_is_whole(task->store, task->object, true);
    if (whole == WHOLE_UNREAD && may_wait(task))
        return SLEEP(SECOND);
    if (whole != WHOLE_YES)
        return NEXT;
    carrying_of(task)->keeps = true;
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
    carrying_of(task)->keeps = worst == TENANT_MIGRATED;
    return worst == TENANT_UNSURE && may_wait(task) ? SLEEP(SECOND) : NEXT;
}

static const Step step_scope = {
    .name = "grant_scope", .effect = EFFECT_READ, .plan = plan_scope, .absorb = absorb_scope};

/* ---- What the target has too little or too much of ---- */

/* It is never gathered: only the statement that makes a target shows it. */
static const Evidence evidence_new_target = {.look = {.name = "new_target"}};

void note_new_target(Task *task)
{
    task_learn(task, &evidence_new_target);
}

/* While the writers wait, the permissions API is the quicker way to a table's grants. */
static Verdict run_read(Task *task, Action *action)
{
    Difference *difference = difference_of(task);
    const Object *object = task->object;
    bool is_at_commit = task->order->cutover_id && object->cutover == CUTOVER_COMMITTED;
    if (difference->level != LEVEL_TABLE || !is_at_commit || ++difference->reads > 1)
        return run_sql(action, sql_show_grants((Level)difference->level, &object->target));
    g_autofree char *path = permissions_path(LEVEL_TABLE, &object->target);
    Verdict verdict = run_rest(action, "GET", g_strconcat(path, "?max_results=0", NULL), NULL);
    action->optional = true;
    return verdict;
}

static Verdict plan_check(Task *task, Action *action)
{
    Difference *difference = difference_of(task);
    g_autoptr(GrantPlan) plan = plan_of(task);
    if (task_knows(task, &evidence_new_target)) {
        g_autoptr(cJSON) none = cJSON_CreateArray();
        grants_compare(task, plan, (Level)difference->level++, none, difference->changes);
    }
    task_forget(task, &evidence_new_target);
    /* Other tables may have come to rely on the grants of the schema and the catalog. */
    Level last = is_taking_back(task) ? LEVEL_TABLE : LEVEL_CATALOG;
    for (; difference->level <= last; difference->level++)
        if (grants_need_look(task, plan, (Level)difference->level)) {
            grants_look_for_all(task, plan, (Level)difference->level);
            return run_read(task, action);
        }

    carrying_of(task)->unchecked = false;
    if (!difference->changes->child || carrying_of(task)->rounds < MAX_ROUNDS)
        return NEXT;
    g_autofree char *sql = grants_change_sql(task->object, difference->changes->child);
    return task_fail(task, CODE_GRANT_MISMATCH, "%s succeeds, but SHOW GRANTS does not show it",
                     sql);
}

static Verdict absorb_check(Task *task, const Outcome *outcome)
{
    Difference *difference = difference_of(task);
    bool is_from_api = difference->level == LEVEL_TABLE && difference->reads == 1;
    if (outcome->status != OUTCOME_SUCCEEDED)
        return is_from_api ? AGAIN : task_fail_outcome(task, outcome);
    g_autoptr(cJSON) rows =
        is_from_api ? permissions_parse(outcome->reply, LEVEL_TABLE) : access_parse(outcome->rows);
    /* What is missing counts as an admin's revoke, so a reply that may be partial will not do. */
    if (is_from_api && (!rows->child || !text_empty(json_text(outcome->reply, "next_page_token"))))
        return AGAIN;

    g_autoptr(GrantPlan) plan = plan_of(task);
    grants_compare(task, plan, (Level)difference->level++, rows, difference->changes);
    for (cJSON *change = difference->changes->child, *next; change; change = next) {
        next = change->next;
        if (carrying_of(task)->only_revokes && !json_flag(change, "revoke"))
            cJSON_Delete(cJSON_DetachItemViaPointer(difference->changes, change));
    }
    return AGAIN;
}

static const Step step_check = {
    .name = "grant_check",
    .effect = EFFECT_READ,
    .plan = plan_check,
    .absorb = absorb_check,
    .absorbs_failure = true,
};

static const Evidence evidence_target_grants = {
    .look = {.name = "target_grants",
             .cursor = &difference_type,
             .lines = LINES({.step = &step_scope}, {.step = &step_check})},
    .from = EVIDENCE(&evidence_source_grants, &evidence_grants_beneath),
};

/* ---- Making the changes ---- */

static bool has_changes(const Task *task)
{
    return difference_of(task)->changes->child || carrying_of(task)->unchecked;
}

/* The API refuses a whole request for one principal, or for a token without its scope. Statements
 * then do the same work, and each says what is wrong with it. */
static Verdict plan_grant(Task *task, Action *action)
{
    Difference *difference = difference_of(task);
    difference->asked = 0;
    if (carrying_of(task)->by_sql)
        return run_sql(action, grants_change_sql(task->object, difference->changes->child));
    carrying_of(task)->by_sql = true;
    difference->asked = grants_change_request(task->object, difference->changes, action);
    return (Verdict){.kind = VERDICT_RUN};
}

static void take_reply(Task *task, const cJSON *reply)
{
    Difference *difference = difference_of(task);
    Level level = change_level(difference->changes->child);
    g_autoptr(cJSON) rows = permissions_parse(reply, level);
    g_autoptr(AccessSet) shown = access_set_new(rows);
    for (; difference->asked > 0; difference->asked--) {
        carrying_of(task)->unchecked |= !grants_confirm(task, difference->changes->child, shown);
        cJSON_DeleteItemFromArray(difference->changes, 0);
    }
    carrying_of(task)->by_sql = false;
}

static void take_statement(Task *task, bool lacks_principal)
{
    cJSON *changes = difference_of(task)->changes, *unknown = task->object->notes.grants.unknown;
    if (lacks_principal)
        json_append_text(unknown, json_text(changes->child, "principal"));
    do
        cJSON_DeleteItemFromArray(changes, 0);
    while (changes->child && json_contains(unknown, json_text(changes->child, "principal")));
    carrying_of(task)->unchecked = true;
}

static Verdict absorb_grant(Task *task, const Outcome *outcome)
{
    bool failed = outcome->status != OUTCOME_SUCCEEDED;
    if (difference_of(task)->asked && failed)
        return AGAIN;
    if (failed && !outcome_lacks_principal(outcome))
        return task_fail_outcome(task, outcome);
    if (difference_of(task)->asked)
        take_reply(task, outcome->reply);
    else
        take_statement(task, failed);

    if (!difference_of(task)->changes->child && carrying_of(task)->unchecked) {
        carrying_of(task)->rounds++;
        task_forget(task, &evidence_target_grants);
    }
    return NEXT;
}

static const Step step_grant = {
    .name = "grant",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_grant,
    .absorb = absorb_grant,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_own_target, &evidence_source_grants,
                      &evidence_grants_beneath, &evidence_target_grants),
};

static char *digest_of_source_grants(const Task *task)
{
    g_autofree char *text = json_print(task->object->notes.grants.source);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
}

bool source_grants_have_changed(const Task *task)
{
    g_autofree char *digest = digest_of_source_grants(task);
    return !text_equal(digest, task->object->notes.grants.carried);
}

bool grants_are_settled(const Task *task)
{
    if (source_grants_are_old(task) || source_grants_have_changed(task) ||
        task->object->notes.grants.unknown->child || grants_could_keep(task->engine, task->object))
        return false;
    g_autoptr(GrantPlan) plan = grants_plan(task->engine, task->object, false);
    return !plan->denials && grants_were_in_order(task, plan);
}

static Verdict plan_review(Task *task, Action *action)
{
    Object *object = task->object;
    g_autoptr(GrantPlan) plan = plan_of(task);
    grants_warn(task->engine, object, plan);
    text_take(&object->notes.grants.carried, plan->denials ? NULL : digest_of_source_grants(task));
    if (!plan->denials) {
        finding_clear(object, CODE_DENY_NOT_PORTABLE);
        return NEXT;
    }
    g_autofree char *message = grants_denial_message(object, plan);
    return task_fail(task, CODE_DENY_NOT_PORTABLE, "%s", message);
}

static const Step step_review = {
    .name = "grant_review", .effect = EFFECT_NONE, .plan = plan_review};

static Verdict plan_begin(Task *task, Action *action)
{
    cJSON *unknown = task->object->notes.grants.unknown;
    while (unknown->child) /* they may have been created since */
        cJSON_DeleteItemFromArray(unknown, 0);
    task_forget(task, &evidence_target_grants);
    return NEXT;
}

static const Step step_begin = {.name = "grant_begin", .effect = EFFECT_NONE, .plan = plan_begin};

const Sequence carry_grants = {
    .name = "carry_grants",
    .cursor = &carrying_type,
    .lines = LINES({.step = &step_begin}, {.step = &step_grant_census},
                   {.look = &evidence_source_grants}, {.look = &evidence_grants_beneath},
                   {.look = &evidence_target_grants},
                   {.step = &step_grant, .as_long_as = has_changes}, {.step = &step_review}),
};

/* ---- Before a replace ---- */

static Verdict plan_begin_revoking(Task *task, Action *action)
{
    carrying_of(task)->only_revokes = true;
    task_forget(task, &evidence_target_grants);
    return NEXT;
}

static const Step step_begin_revoking = {
    .name = "revoke_begin", .effect = EFFECT_NONE, .plan = plan_begin_revoking};

const Sequence revoke_lapsed_grants = {
    .name = "revoke_lapsed_grants",
    .cursor = &carrying_type,
    .lines = LINES({.step = &step_begin_revoking}, {.look = &evidence_source_grants},
                   {.look = &evidence_grants_beneath}, {.look = &evidence_target_grants},
                   {.step = &step_grant, .as_long_as = has_changes}),
};

static Verdict plan_note_standing(Task *task, Action *action)
{
    return grants_are_at_stake(task)
               ? run_sql(action, sql_show_grants(LEVEL_TABLE, &task->object->target))
               : NEXT;
}

static Verdict absorb_note_standing(Task *task, const Outcome *outcome)
{
    g_autoptr(cJSON) rows = access_parse(outcome->rows);
    grants_put_at_risk(task, rows);
    return NEXT;
}

const Step step_note_standing_grants = {
    .name = "note_grants",
    .effect = EFFECT_READ,
    .plan = plan_note_standing,
    .absorb = absorb_note_standing,
};
