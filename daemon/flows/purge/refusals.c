#include "daemon/flows/purge/refusals.h"

#include "daemon/dialect/access.h"
#include "daemon/dialect/view.h"
#include "daemon/engine/answer.h"
#include "daemon/flows/purge/estate.h"
#include "daemon/flows/purge/folders.h"
#include "daemon/flows/upkeep/prove.h"
#include "daemon/looks/source.h"
#include "daemon/looks/source_change.h"
#include "daemon/looks/target.h"
#include "daemon/looks/waive.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/places.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/estate.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"
#include "daemon/targets/view.h"

typedef struct {
    char *not_own; /* how the target is another than was cut over */
} TargetSeen;

static const RecordType target_type = {.name = "purge_target",
                                       .size = sizeof(TargetSeen),
                                       .fields = FIELDS(FIELD(TargetSeen, not_own, TEXT))};

typedef struct {
    cJSON *facts; /* by accepted code: what its first look found, or "" */
} Covered;

static const RecordType covered_type = {
    .name = "purge_waivers",
    .size = sizeof(Covered),
    .fields = FIELDS(FIELD(Covered, facts, OBJECT)),
    .outlives_pass = true,
};

/* ---- Refusals and their waivers ---- */

/* Whether the code is accepted, and for these facts. The first to be asked about are the ones. */
static bool is_waived(Task *task, Code code, const char *facts)
{
    cJSON *covered = ((Covered *)task_record(task, &covered_type))->facts;
    if (!order_accepts(task->order, code))
        return false;
    if (!json_get(covered, code_name(code))) {
        json_set_text(covered, code_name(code), facts);
        if (*facts && !task->order->dry_run)
            task_waive(task, code, facts, task->order->user, task->order->selection_of);
    }
    return text_equal(json_text(covered, code_name(code)), facts);
}

/* `facts` is NULL if the message says them all. */
G_GNUC_PRINTF(4, 5)
static void refuse(Task *task, Code code, const char *facts, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    bool waived = is_waived(task, code, facts ?: message);
    if (!waived && order_accepts(task->order, code))
        text_take(&message, g_strconcat(message, "; that is newer than your --accept", NULL));
    answer_problem(
        json_append_object(json_array_at(task->row.answer, waived ? "accepted" : "problems")), code,
        message);
}

/* ---- The target ---- */

static Verdict note_not_own(Task *task)
{
    if (task_failure_code(task) != CODE_NOT_OWN)
        return FAIL;
    text_set(&((TargetSeen *)task_record(task, &target_type))->not_own, task->row.failure.message);
    return RETURN;
}

static Verdict plan_look_anew(Task *task, Action *action)
{
    task_forget(task, &evidence_own_target);
    return plan_inspect(task, action);
}

static const Step step_inspect_target = {
    .name = "inspect",
    .effect = EFFECT_READ,
    .plan = plan_look_anew,
    .absorb = absorb_inspect,
    .absorbs_failure = true,
};

const Evidence evidence_target_stands = {
    .look = {.name = "target_stands",
             .cursor = &target_type,
             .lines = LINES({.step = &step_inspect_target}, {.look = &evidence_own_target}),
             .rescue = note_not_own},
};

/* ---- The source ---- */

/* Hive can be told to delete an external table's files too. */
static bool deletes_files(const Facts *facts)
{
    if (facts_are_of_view(facts))
        return false;
    return !text_equal_ignoring_case(facts->type, "EXTERNAL") ||
           text_equal_ignoring_case(json_text(facts->properties, "external.table.purge"), "true");
}

/* A synced target reads the source's own files, so no write can have passed it by. */
static bool has_rows_at_stake(const Task *task)
{
    return source_needs_proof(task->object) || deletes_files(&task->object->facts);
}

static bool is_of_another_kind(const Task *task)
{
    return facts_are_of_view(&task->object->facts) != (task->object->kind == KIND_VIEW);
}

static Verdict plan_check_kind(Task *task, Action *action)
{
    bool is_view = facts_are_of_view(&task->object->facts);
    if (is_of_another_kind(task))
        return task_fail(task, CODE_SOURCE_REPLACED, "a %s was cut over, but a %s has its name now",
                         is_view ? "table" : "view", is_view ? "view" : "table");
    task_forget(task, &evidence_source_change);
    return NEXT;
}

static const Step step_check_kind = {
    .name = "weigh_purge",
    .effect = EFFECT_NONE,
    .plan = plan_check_kind,
};

/* A rollback lifts the lock before it removes the marker, and this store may have missed both.
 * `member->denied` does not tell, since it loses a denial once that is seen to be gone. */
static bool was_locked(const Task *task)
{
    g_autoptr(Member) member = store_member_of_object(task->store, task->object->id);
    return member->marked;
}

const Evidence evidence_source_rows = {
    .look = {.name = "source_rows",
             .lines =
                 LINES({.step = &step_check_kind}, {.step = &step_find_lock, .when = was_locked},
                       {.look = &evidence_source_change, .when = has_rows_at_stake})},
    .from = EVIDENCE(&evidence_source_definition, &evidence_target_stands),
};

static const char *how_source_changed(const Task *task)
{
    const Object *object = task->object;
    g_autoptr(Member) member = store_member_of_object(task->store, object->id);
    if (has_rows_at_stake(task) && source_change_of(task)->how)
        return source_change_of(task)->how;
    if (source_is_another(task, member))
        return "another table has taken its name";
    if (member->marked && phase_on_source(task).phase == MARK_NONE)
        return "it has lost the cutover's marker, so it was replaced or is in use again";
    if (was_locked(task) && !phase_seen(task)->lock_stands)
        return "its lock has been lifted, so it may be in use again";
    return object->kind == KIND_VIEW ? definition_change(task) : NULL;
}

static void check_both_sides(Task *task)
{
    const char *not_own = ((TargetSeen *)task_record(task, &target_type))->not_own;
    const char *change = how_source_changed(task);
    g_autofree char *target = table_name_text(&task->object->target);
    g_autofree char *source_now = task->object->kind == KIND_VIEW
                                      ? view_definition_digest(task->object)
                                      : source_change_facts(task);
    g_autofree char *target_now = facts_identity(made_facts(task));
    g_autofree char *source_facts = g_strjoin("; ", change, source_now, NULL);
    g_autofree char *target_facts = g_strjoin("; ", not_own, target_now, NULL);
    if (not_own)
        refuse(task, CODE_NOT_OWN, target_facts, "%s", not_own);
    else if (facts_are_of_view(made_facts(task)) && deletes_files(&task->object->facts))
        refuse(task, CODE_NOT_OWN, NULL, "%s is a view, and so holds none of the source's rows",
               target);
    if (change)
        refuse(task, CODE_SOURCE_WRITTEN, source_facts, "the source changed after its cutover: %s",
               change);
    is_waived(task, CODE_NOT_OWN, "");
    is_waived(task, CODE_SOURCE_WRITTEN, "");
}

static void forget_refusals(Task *task)
{
    json_unset(task->row.answer, "problems");
    json_unset(task->row.answer, "accepted");
}

static Verdict plan_take_waivers(Task *task, Action *action)
{
    check_both_sides(task);
    forget_refusals(task);
    return NEXT;
}

static const Step step_take_waivers = {
    .name = "take_waivers",
    .effect = EFFECT_NONE,
    .plan = plan_take_waivers,
};

bool accepts_changes(const Task *task)
{
    return order_accepts(task->order, CODE_NOT_OWN) ||
           order_accepts(task->order, CODE_SOURCE_WRITTEN);
}

const Sequence take_purge_waivers = {
    .name = "take_purge_waivers",
    .lines = LINES({.look = &evidence_phase}, {.look = &evidence_source_definition},
                   {.look = &evidence_target_stands}, {.look = &evidence_source_rows},
                   {.step = &step_take_waivers}),
};

/* ---- The rest of the workspace, and the store ---- */

static void check_files(Task *task)
{
    const Object *object = task->object;
    const Facts *made = made_facts(task);
    TableName source = object_source(object);
    index_folder(task, &source, object->facts.location, "table");
    index_folder(task, &object->target, made->location, "table");
    g_autoptr(GString) sharers = g_string_new(NULL);
    g_autofree char *place = index_key(task, object->facts.location);
    g_autofree char *target = table_name_text(&object->target);
    Overlap overlap = index_sharers(task, &source, sharers);
    if (overlap == OVERLAP_LIKELY)
        refuse(task, CODE_FILES_SHARED, NULL, "the drop would delete files of %s", sharers->str);
    else if (text_equal_ignoring_case(made->type, "EXTERNAL") &&
             places_may_be_one(place, made->location))
        refuse(task, CODE_FILES_SHARED, NULL, "the drop may delete the files of %s (at %s)", target,
               made->location);
    else if (overlap == OVERLAP_POSSIBLE)
        refuse(task, CODE_MOUNT_UNKNOWN, NULL, "through a mount, the drop may delete files of %s",
               sharers->str);
}

static bool target_reads_source(const Task *task)
{
    TableName source = object_source(task->object);
    g_autoptr(cJSON) reads = view_reads(made_facts(task));
    for (const cJSON *read = reads->child; read; read = read->next)
        if (text_equal(json_text(read, "database"), source.schema) &&
            text_equal(json_text(read, "name"), source.name))
            return true;
    return false;
}

static void check_estate(Task *task, bool deletes)
{
    g_autofree char *readers =
        store_estate_readers(task->store, task->order->selection_of, task->object);
    g_autofree char *gaps = store_estate_gaps(task->store, task->order->selection_of, !deletes);
    g_autofree char *target = table_name_text(&task->object->target);
    if (target_reads_source(task))
        text_take(&readers, g_strjoin(", ", target, readers, NULL));
    if (readers)
        refuse(task, CODE_VIEW_READS_SOURCE, NULL, "it is read by %s", readers);
    if (gaps)
        refuse(task, CODE_ESTATE_UNREADABLE, NULL, "these could not be read: %s", gaps);
}

static void check_warnings(Task *task)
{
    const cJSON *warning = NULL;
    cJSON_ArrayForEach (warning, task->object->warnings)
        refuse(task, code_parse(json_text(warning, "code")), NULL,
               "a warning stands, which --accept %s waives: %s", json_text(warning, "code"),
               json_text(warning, "message"));
}

/* Nothing can disprove these once the target has moved on. */
static void check_findings(Task *task)
{
    const cJSON *finding = NULL;
    cJSON_ArrayForEach (finding, task->object->notes.findings) {
        Code code = code_parse(finding->string);
        if (code != CODE_SOURCE_WRITTEN && code != CODE_NOT_OWN)
            refuse(task, code, NULL, "an error stands, which --accept %s waives: %s",
                   finding->string, json_text(finding, "message"));
    }
}

static Verdict plan_judge(Task *task, Action *action)
{
    Verdict index = await_index(task, action);
    if (index.kind != VERDICT_NEXT)
        return index;

    const Facts *facts = &task->object->facts;
    cJSON *answer = task->row.answer;
    bool deletes = deletes_files(facts);
    forget_refusals(task);
    json_set_flag(answer, "deletes_files", deletes);
    json_set_text(answer, "location", facts->location);
    if (deletes)
        check_files(task);
    check_both_sides(task);
    check_estate(task, deletes);
    check_findings(task);
    check_warnings(task);
    for (const cJSON *code = task->order->accept->child; code; code = code->next)
        is_waived(task, code_parse(code->valuestring), "");

    const cJSON *problem = json_array_at(answer, "problems")->child;
    if (!problem)
        return NEXT;
    return task_fail(task, code_parse(json_text(problem, "code")), "%s",
                     json_text(problem, "message"));
}

static const Step step_judge = {
    .name = "judge_purge",
    .effect = EFFECT_NONE,
    .plan = plan_judge,
};

const Evidence evidence_no_refusal = {
    .look = {.name = "no_refusal", .lines = LINES({.step = &step_judge})},
    .from = EVIDENCE(&evidence_phase, &evidence_target_stands, &evidence_source_rows),
};
