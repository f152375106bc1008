#include "daemon/flows/grants/source.h"

#include "daemon/dialect/access.h"
#include "daemon/dialect/view.h"
#include "daemon/flows/grants/rules.h"
#include "daemon/looks/waive.h"
#include "daemon/plan/fence.h"
#include "daemon/plan/grants.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/granted.h"
#include "daemon/store/objects.h"
#include "daemon/store/waivers.h"

static Verdict run_show_grants(Action *action, const Object *object)
{
    TableName source = object_source(object);
    return run_sql(action, sql_show_grants(LEVEL_TABLE, &source));
}

/* With `is_own_task`, the cutover's record of the fence is brought up to date too. */
static cJSON *without_fence(Store *store, const Object *object, const Rows *reply, bool is_own_task)
{
    cJSON *rows = access_parse(reply);
    int64_t cutover_id = object->cutover ? store_cutover_of_object(store, object->id) : -1;
    if (cutover_id < 0)
        return rows;
    g_autoptr(cJSON) now = rows;
    g_autoptr(Member) member = store_member(store, cutover_id, object->id);
    Fence fence = {.denied = member->denied, .hidden = member->hidden};
    /* What an admin has run at Hoist's request is Hoist's to undo. */
    for (const cJSON *statement = member->asked_for->child; statement; statement = statement->next)
        fence_before_statement(&fence, statement);
    fence_review(&fence, now);
    if (is_own_task)
        store_member_save(store, cutover_id, object->id, member);
    return fence_see_through(&fence, now);
}

/* ---- The waiver of denials ---- */

bool denials_are_to_be_waived(const Task *task)
{
    return json_flag(task->object->options, "ignore_deny");
}

static void waive_denials(Task *task, const cJSON *denials)
{
    g_autofree char *facts = json_print(denials);
    g_autoptr(GString) words = g_string_new("--ignore-deny, for ");
    for (const cJSON *row = denials->child; row; row = row->next)
        g_string_append_printf(words, "DENY %s on the %s to %s%s",
                               json_text(row, "action") + strlen(DENIED), json_text(row, "on"),
                               json_text(row, "principal"), row->next ? "; " : "");
    task_waive_saying(task, CODE_DENY_NOT_PORTABLE, facts, words->str,
                      task->order->user ?: task->object->requested_by, 0);
}

static void review_waiver(Task *task, const cJSON *denials)
{
    Object *object = task->object;
    if (denials_are_to_be_waived(task) && !task->order->dry_run) {
        json_unset(object->options, "ignore_deny");
        if (denials->child)
            waive_denials(task, denials);
    }
    g_autoptr(cJSON) waived = grants_waived_denials(task->store, object);
    if (!waived)
        return;
    g_autoptr(AccessSet) denied = access_set_new(denials);
    g_autoptr(cJSON) standing = cJSON_CreateArray();
    for (const cJSON *row = waived->child; row; row = row->next)
        if (access_set_has_row(denied, row))
            cJSON_AddItemToArray(standing, json_copy(row));
    g_autofree char *facts = json_print(standing);
    store_waiver_narrow(task->store, object->id, CODE_DENY_NOT_PORTABLE, facts);
}

/* ---- The source's own ---- */

static void record(Task *task, const Rows *reply)
{
    Object *object = task->object;
    SourceGrants *grants = &object->notes.grants;
    cJSON_Delete(grants->source);
    grants->source = without_fence(task->store, object, reply, true);
    grants->read = true;
    grants->read_at = task->row.sent_at;
    text_set(&grants->owner, access_owner(grants->source));

    g_autoptr(cJSON) denials = grants_denials(grants->source);
    g_autoptr(cJSON) beneath =
        object->kind != KIND_TABLE ? grants_beneath(task->store, object) : NULL;
    review_waiver(task, denials);
    store_grants_read(task->store, object->id, denials->child || cJSON_GetArraySize(beneath) > 0);
}

bool source_grants_are_old(const Task *task)
{
    return warehouse_now(engine_warehouse(task->engine)) - task->object->notes.grants.read_at >
           task->settings->max_check_age;
}

static Verdict plan_read(Task *task, Action *action)
{
    return task->object->state == STATE_SKIPPED ? NEXT : run_show_grants(action, task->object);
}

static Verdict absorb_if_readable(Task *task, const Outcome *outcome)
{
    task->object->notes.grants.beneath_read = false;
    if (outcome->status == OUTCOME_SUCCEEDED)
        record(task, outcome->rows);
    else
        task->object->notes.grants.read_at = -1;
    return NEXT;
}

const Step step_read_grants = {
    .name = "read_grants",
    .effect = EFFECT_READ,
    .plan = plan_read,
    .absorb = absorb_if_readable,
    .absorbs_failure = true,
};
const Step step_survey_grants = {
    .name = "survey_grants",
    .effect = EFFECT_READ,
    .plan = plan_read,
    .absorb = absorb_if_readable,
    .absorbs_failure = true,
};

typedef struct {
    bool gone;
} Reading;

static const RecordType reading_type = {
    .name = "source_grants", .size = sizeof(Reading), .fields = FIELDS(FIELD(Reading, gone, FLAG))};

bool source_grants_are_gone(const Task *task)
{
    return ((Reading *)task_record(task, &reading_type))->gone;
}

/* A cutover must end though others drop its source. */
static Verdict absorb_read(Task *task, const Outcome *outcome)
{
    const Object *object = task->object;
    if (outcome->status == OUTCOME_SUCCEEDED)
        record(task, outcome->rows);
    else if (outcome_is_missing(outcome) && object->cutover && object->notes.grants.read)
        ((Reading *)task_record(task, &reading_type))->gone = true;
    else
        return task_fail_outcome(task, outcome);
    return NEXT;
}

static const Step step_grant_read = {
    .name = "grant_read",
    .effect = EFFECT_READ,
    .plan = plan_read,
    .absorb = absorb_read,
    .absorbs_failure = true,
};

const Evidence evidence_source_grants = {
    .look = {.name = "source_grants",
             .cursor = &reading_type,
             .lines = LINES({.step = &step_grant_read})},
};

/* ---- Beneath a view ---- */

typedef struct {
    cJSON *to_read; /* [{id, reader}]: an object, and the owner of a view that reads it */
    cJSON *met;     /* each of those so far, as a key */
    cJSON *found;
} Walk;

static const RecordType walk_type = {
    .name = "grants_beneath",
    .size = sizeof(Walk),
    .fields =
        FIELDS(FIELD(Walk, to_read, ARRAY), FIELD(Walk, met, OBJECT), FIELD(Walk, found, ARRAY)),
};

static void add_dependencies(Task *task, int64_t view_id, const char *owner)
{
    Walk *walk = task_record(task, &walk_type);
    g_autoptr(GArray) ids = store_dependencies(task->store, view_id);
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT " %s", id, owner ?: "");
        if (json_get(walk->met, key))
            continue;
        json_set_flag(walk->met, key, true);
        cJSON *entry = json_append_object(walk->to_read);
        json_set_int(entry, "id", id);
        json_set_text(entry, "reader", owner);
    }
}

/* A view that only Hoist's principal may use has nothing to carry. */
static bool is_view_of_others(const Task *task)
{
    const char *self = warehouse_user(engine_warehouse(task->engine));
    const cJSON *row;
    cJSON_ArrayForEach (row, task->object->notes.grants.source)
        if (task->object->kind != KIND_TABLE &&
            !text_equal_ignoring_case(json_text(row, "principal"), self))
            return true;
    return false;
}

static Verdict plan_beneath(Task *task, Action *action)
{
    Walk *walk = task_record(task, &walk_type);
    SourceGrants *grants = &task->object->notes.grants;
    if (!walk->met->child)
        add_dependencies(task, task->object->id, grants->owner);
    g_autoptr(Object) next = store_object(task->store, json_int(walk->to_read->child, "id", -1));
    if (next)
        return run_show_grants(action, next);
    if (walk->to_read->child)
        return task_fail(task, CODE_NOT_FOUND, "something that it reads has left the metastore");
    cJSON_Delete(grants->beneath);
    grants->beneath = json_copy(walk->found);
    grants->beneath_read = true;
    return NEXT;
}

/* Of a source that is purged, the last reading stands. What cannot be named has an unknown owner,
 * and nobody is known to be granted it. */
static Verdict absorb_beneath(Task *task, const Outcome *outcome)
{
    Walk *walk = task_record(task, &walk_type);
    if (outcome->status != OUTCOME_SUCCEEDED && !outcome_is_missing(outcome))
        return task_fail_outcome(task, outcome);
    g_autoptr(cJSON) entry = cJSON_DetachItemFromArray(walk->to_read, 0);
    g_autoptr(Object) object = store_object(task->store, json_int(entry, "id", -1));
    if (!object)
        return task_fail(task, CODE_NOT_FOUND, "something that it reads has left the metastore");
    g_autoptr(cJSON) rows = outcome->rows ? without_fence(task->store, object, outcome->rows, false)
                                          : json_copy(object->notes.grants.source);
    add_dependencies(task, object->id, access_owner(rows));
    if (!text_equal(access_owner(rows), json_text(entry, "reader")))
        cJSON_AddItemToArray(walk->found, g_steal_pointer(&rows));
    if (object->kind != KIND_TABLE && view_hides_reads(&object->facts))
        cJSON_AddItemToArray(walk->found, cJSON_CreateArray());
    return AGAIN;
}

static const Step step_read_beneath = {
    .name = "grant_read_beneath",
    .effect = EFFECT_READ,
    .plan = plan_beneath,
    .absorb = absorb_beneath,
    .absorbs_failure = true,
};

const Sequence read_grants_beneath = {
    .name = "read_grants_beneath",
    .cursor = &walk_type,
    .lines = LINES({.step = &step_read_beneath}),
};

const Evidence evidence_grants_beneath = {
    .look = {.name = "grants_beneath",
             .cursor = &walk_type,
             .lines = LINES({.step = &step_read_beneath, .when = is_view_of_others})},
    .from = EVIDENCE(&evidence_source_grants),
};
