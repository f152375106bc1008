#include "daemon/flows/cutover/fence.h"

#include "daemon/dialect/access.h"
#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/flows/grants/source.h"
#include "daemon/plan/fence.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/targets/phase.h"

/* Lifting takes two rounds, since a REVOKE takes a grant along with the denial. */
enum { MAX_ROUNDS = 4 };

typedef struct {
    int64_t rounds;
    bool settled;
    bool only_denies_reads; /* this round, on a table where Hoist's lock has been seen to hold */
    cJSON *deleted;         /* principals that no longer exist */
} Fencing;

static const RecordType fencing_type = {
    .name = "fencing",
    .size = sizeof(Fencing),
    .fields = FIELDS(FIELD(Fencing, rounds, COUNT), FIELD(Fencing, settled, FLAG),
                     FIELD(Fencing, only_denies_reads, FLAG), FIELD(Fencing, deleted, ARRAY)),
};

typedef struct {
    cJSON *statements; /* still to send */
} Round;

static const RecordType round_type = {.name = "fence_round",
                                      .size = sizeof(Round),
                                      .fields = FIELDS(FIELD(Round, statements, ARRAY))};

static Fencing *fencing_of(const Task *task)
{
    return task_record(task, &fencing_type);
}

static cJSON *statements_of(const Task *task)
{
    return ((Round *)task_record(task, &round_type))->statements;
}

static FenceGoal goal_of(const Task *task)
{
    if (task_is_within(task, &lift_fence))
        return FENCE_LIFTED;
    return task_is_within(task, &stop_reads) ? FENCE_READS : FENCE_WRITES;
}

static bool is_lifting(const Task *task)
{
    return goal_of(task) == FENCE_LIFTED;
}

/* Hoist's denial, or an admin's that served in its place. A table loses it, along with all its
 * grants, when it is dropped and made anew. A view has none. */
static bool lock_stands(const Task *task, const Member *member)
{
    return access_denies_writes(member->denied) ||
           (access_denies_writes(grants_source(task->object)) &&
            !access_denies_writes(member->hidden));
}

/* To lock it again would hide from the undo that these grants were taken from another table. */
static bool has_lost_its_lock(const Task *task, const Member *member)
{
    return goal_of(task) == FENCE_READS && task->object->kind == KIND_TABLE && !member->renames &&
           member->hidden->child && !lock_stands(task, member);
}

/* Grants go back only where they were taken from. A source without its marker is one of these:
 * - Replaced in place, which keeps a table's grants. Only then does Hoist's lock still stand.
 * - Made anew, so that the old grants were never its own.
 * - Restored already, perhaps by the store that this one is a backup of. What is missing is then
 *   what an admin has revoked since.
 * A table that took the source's name may have got the marker, so that alone does not tell. */
static void withhold_grants_from_another(Task *task, Member *member)
{
    bool is_unmarked = member->marked && phase_on_source(task).phase == MARK_NONE;
    bool is_another = source_is_another(task, member);
    if (member->lifts_unmarked || !(is_unmarked || is_another))
        return;
    member->lifts_unmarked = member->denied->child && lock_stands(task, member);
    if (member->lifts_unmarked)
        return;
    g_autofree char *name = table_name_short(&task->object->source);
    if (member->hidden->child && (is_another || member->denied->child))
        task_note(task, "%s %s, and does not get the old grants", name,
                  is_another ? "is now another object" : "has lost its marker");
    while (member->hidden->child)
        cJSON_DeleteItemFromArray(member->hidden, 0);
}

static Verdict plan_round(Task *task, Action *action)
{
    const Object *object = task->object;
    TableName source = object_source(object);
    if (source_grants_are_gone(task))
        return task_fail(task, CODE_NOT_FOUND, "%s.%s is not in the metastore", source.schema,
                         source.name);

    g_autoptr(Member) member = member_of(task);
    if (has_lost_its_lock(task, member))
        return task_fail(task, CODE_FENCE_MISMATCH,
                         "its lock has gone, so it may have been dropped and made anew");
    if (is_lifting(task))
        withhold_grants_from_another(task, member);
    Fence fence = {.denied = member->denied, .hidden = member->hidden};
    g_autoptr(cJSON) statements =
        fence_statements(&fence, goal_of(task), object->kind, &source, grants_source(object));
    member_save(task, member);

    Fencing *fencing = fencing_of(task);
    for (const cJSON *statement = statements->child; statement; statement = statement->next)
        if (!json_contains(fencing->deleted, json_text(statement, "principal")))
            cJSON_AddItemToArray(statements_of(task), json_copy(statement));
    fencing->settled = !statements_of(task)->child;
    fencing->only_denies_reads = fencing->rounds == 0 && access_denies_writes(member->denied) &&
                                 cJSON_GetArraySize(statements) == 1 &&
                                 json_get(statements->child, "denied");
    if (fencing->settled || fencing->rounds < MAX_ROUNDS)
        return NEXT;
    return task_fail(task, CODE_FENCE_MISMATCH, "%s succeeds, but SHOW GRANTS does not show it",
                     json_text(statements_of(task)->child, "sql"));
}

static const Step step_plan_round = {
    .name = "read_fence",
    .effect = EFFECT_NONE,
    .plan = plan_round,
};

static const Evidence evidence_fence_round = {
    .look = {.name = "fence_round",
             .cursor = &round_type,
             .lines = LINES({.call = &read_source_if_there, .when = is_lifting},
                            {.step = &step_plan_round})},
    .from = EVIDENCE(&evidence_source_grants),
};

static Verdict plan_fence(Task *task, Action *action)
{
    const cJSON *statement = statements_of(task)->child;
    g_autoptr(Member) member = member_of(task);
    fence_before_statement(&(Fence){.denied = member->denied, .hidden = member->hidden}, statement);
    member_save(task, member);
    return run_sql(action, g_strdup(json_text(statement, "sql")));
}

/* Whether the round can be left to a later reading of the grants, which comes anyway. */
static bool leave_unread(Task *task)
{
    if (is_lifting(task) || !cutover_runs_through(task))
        return false;
    if (goal_of(task) == FENCE_WRITES)
        return true;
    g_autoptr(Member) member = member_of(task);
    member->fence_unread =
        fencing_of(task)->only_denies_reads && !member->renames && target_gets_grants(task);
    member_save(task, member);
    return member->fence_unread;
}

/* What is said to everyone is the lock itself, and is never left out. */
static Verdict absorb_fence(Task *task, const Outcome *outcome)
{
    cJSON *statements = statements_of(task);
    const char *principal = json_text(statements->child, "principal");
    if (outcome->status != OUTCOME_SUCCEEDED) {
        if (!outcome_lacks_principal(outcome) || text_equal_ignoring_case(principal, EVERYONE))
            return task_fail_outcome(task, outcome);
        task_note(task, "%s is left out: the principal no longer exists",
                  json_text(statements->child, "sql"));
        json_append_text(fencing_of(task)->deleted, principal);
    } else {
        g_autoptr(Member) member = member_of(task);
        if (fence_after_statement(&(Fence){.hidden = member->hidden}, statements->child))
            member_save(task, member);
    }
    cJSON_DeleteItemFromArray(statements, 0);
    if (!statements->child) {
        fencing_of(task)->rounds++;
        task_forget(task, &evidence_source_grants);
        fencing_of(task)->settled = leave_unread(task);
    }
    return NEXT;
}

static const Step step_fence = {
    .name = "fence",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_fence,
    .absorb = absorb_fence,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_source_grants, &evidence_fence_round),
};

static bool is_unsettled(const Task *task)
{
    return !fencing_of(task)->settled;
}

#define FENCE(name_)                                                      \
    {                                                                     \
        .name = name_, .cursor = &fencing_type,                           \
        .lines = LINES({.step = &step_fence, .as_long_as = is_unsettled}) \
    }

/* `goal_of` tells them apart. */
const Sequence stop_writes = FENCE("stop_writes");
const Sequence stop_reads = FENCE("stop_reads");
const Sequence lift_fence = FENCE("lift_fence");

/* ---- After the commit ---- */

bool fence_is_in_doubt(const Task *task)
{
    g_autoptr(Member) member = store_member_of_object(task->store, task->object->id);
    return (member->fence_unread && !member->handed_over) ||
           object_has_warning(task->object, CODE_FENCE_MISMATCH);
}

/* It is not raised again: an admin may have lifted it. */
static Verdict plan_review(Task *task, Action *action)
{
    Object *object = task->object;
    TableName source = object_source(object);
    int64_t cutover_id = store_cutover_of_object(task->store, object->id);
    g_autoptr(Member) member = store_member(task->store, cutover_id, object->id);
    g_autoptr(cJSON) lacking =
        fence_statements(&(Fence){.denied = member->denied, .hidden = member->hidden}, FENCE_READS,
                         object->kind, &source, grants_source(object));
    g_autoptr(GString) denials = g_string_new(NULL);
    cJSON_Delete(member->asked_for);
    member->asked_for = cJSON_CreateArray();
    for (const cJSON *statement = lacking->child; statement; statement = statement->next)
        if (json_get(statement, "denied") && object->cutover == CUTOVER_COMMITTED) {
            text_join(denials, "; ", json_text(statement, "sql"));
            cJSON_AddItemToArray(member->asked_for, json_copy(statement));
        }
    store_member_save(task->store, cutover_id, object->id, member);
    object_unwarn(object, CODE_FENCE_MISMATCH);
    if (!denials->len)
        return NEXT;

    g_autofree char *name = table_name_short(&object->source);
    g_autofree char *message =
        g_strdup_printf("%s is still open in Hive, which lacks: %s", name, denials->str);
    object_warn(object, CODE_FENCE_MISMATCH, "%s", message);
    if (task->order->cutover_id)
        task_note(task, "%s", message);
    return NEXT;
}

static const Step step_review = {
    .name = "review_fence", .effect = EFFECT_NONE, .plan = plan_review};

const Sequence read_fence_back = {
    .name = "read_fence_back",
    .lines = LINES({.look = &evidence_source_grants}, {.step = &step_review}),
};
