#include "daemon/targets/kind.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/sql.h"
#include "daemon/looks/target.h"
#include "daemon/plan/strategy.h"
#include "daemon/targets/adopted.h"
#include "daemon/targets/copy.h"
#include "daemon/targets/function.h"
#include "daemon/targets/synced.h"
#include "daemon/targets/view.h"

const TargetKind *target_kind(const Object *object)
{
    const AdoptedTarget *adopted = &object->notes.adopted;
    if (object->kind == KIND_FUNCTION)
        return object->state == STATE_ADOPTED ? &target_adopted_function : &target_function;
    if (object->state != STATE_ADOPTED) {
        if (object->kind == KIND_VIEW)
            return &target_view;
        return object_is_copy(object) ? &target_copy : &target_synced;
    }
    if (object->kind == KIND_VIEW)
        return &target_adopted_view;
    bool has_own_rows = adopted->seen ? adopted->own_rows : object_is_copy(object);
    return has_own_rows ? &target_adopted_copy : &target_adopted_synced;
}

bool target_is_hoists(const Task *task)
{
    return task->object->proof.published;
}

bool target_is_adopted(const Task *task)
{
    return !target_kind(task->object)->is_hoists;
}

bool target_has_own_rows(const Task *task)
{
    return target_kind(task->object)->has_own_rows;
}

Verdict pass_if_target_gone(Task *task)
{
    return task_failure_code(task) == CODE_TARGET_GONE ? RETURN : FAIL;
}

bool source_needs_proof(const Object *object)
{
    return target_kind(object)->has_own_rows && facts_have_files(&object->facts);
}

char *drop_target_sql(const Object *object, bool if_exists)
{
    return sql_format(object->kind == KIND_FUNCTION ? "DROP %s %s%F" : "DROP %s %s%T",
                      sql_kind(object->kind), if_exists ? "IF EXISTS " : "", &object->target);
}

/* ---- Is it Hoist's own? ---- */

Verdict target_is_not_own(Task *task, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *how = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_NOT_OWN, "%s %s", target, how);
}

Verdict target_is_recognised(Task *task)
{
    finding_clear(task->object, CODE_NOT_OWN);
    return NEXT;
}

static const Flow *pick_recognition(const Task *task)
{
    return target_kind(task->object)->recognise;
}

static const Choice recognition = {
    .name = "recognise",
    .pick = pick_recognition,
    .among = AMONG(&recognise_copy, &recognise_synced, &recognise_view, &recognise_adopted,
                   &recognise_function),
};

static char *name_and_id(const Task *task)
{
    TableName name = made_name(task->object);
    g_autofree char *text = table_name_text(&name);
    return g_strjoin(" ", text, task->object->proof.target_id, NULL);
}

const Evidence evidence_own_target = {
    .look = {.name = "own_target", .lines = LINES({.choose = &recognition})},
    .subject = name_and_id,
};

/* ---- Has it been written? ---- */

typedef struct {
    char *writes;
} Written;

static const RecordType written_type = {.name = "target_writes",
                                        .size = sizeof(Written),
                                        .fields = FIELDS(FIELD(Written, writes, TEXT))};

const char *target_writes(const Task *task)
{
    return ((Written *)task_record(task, &written_type))->writes;
}

Verdict target_judge_writes(Task *task, const char *writes)
{
    text_set(&((Written *)task_record(task, &written_type))->writes, writes);
    if (!writes) {
        finding_clear(task->object, CODE_TARGET_WRITTEN);
        return NEXT;
    }
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_WRITTEN, "%s was written by others: %s", target, writes);
}

static const Flow *pick_write_check(const Task *task)
{
    return target_kind(task->object)->check_unwritten;
}

static const Choice write_check = {
    .name = "check_unwritten",
    .pick = pick_write_check,
    .among = AMONG(&check_copy_unwritten, &check_adopted_unwritten),
};

const Evidence evidence_unwritten_target = {
    .look = {.name = "unwritten_target", .lines = LINES({.choose = &write_check})},
    .from = EVIDENCE(&evidence_own_target),
};

/* ---- Does it match? ---- */

static const Flow *pick_comparison(const Task *task)
{
    return target_kind(task->object)->compare;
}

const Choice compare_target = {
    .name = "compare",
    .pick = pick_comparison,
    .among = AMONG(&flow_verify_copy, &flow_verify_sync, &flow_verify_view, &compare_adopted),
};
