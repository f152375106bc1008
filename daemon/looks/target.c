#include "daemon/looks/target.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"

static const RecordType made_type = {.name = "made", .size = sizeof(Facts), .fields = facts_fields};

TableName made_name(const Object *object)
{
    return object->staging ? object_staging(object) : object->target;
}

Facts *made_facts(const Task *task)
{
    return task_record(task, &made_type);
}

void made_forget(Task *task)
{
    task_reset_record(task, &made_type);
}

static Verdict read_failed(Task *task, const Outcome *outcome)
{
    Code code = outcome_code(outcome);
    bool gone =
        outcome_is_missing(outcome) || code == CODE_NOT_FOUND || code == CODE_CATALOG_MISSING;
    bool is_view = outcome_says(
        outcome, TEXT_LIST("EXPECT_TABLE_NOT_VIEW", "DELTA_UNSUPPORTED_DESCRIBE_DETAIL_VIEW"));
    if (task->object->staging || !(gone || is_view))
        return task_fail_outcome(task, outcome);
    g_autofree char *target = table_name_text(&task->object->target);
    if (is_view)
        return task_fail(task, CODE_NOT_OWN, "%s is a view, and not the table that Hoist made",
                         target);
    return task_fail(task, CODE_TARGET_GONE, "%s does not exist", target);
}

static Verdict absorb_with(Task *task, const Outcome *outcome, void (*parse)(const Rows *, Facts *))
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return read_failed(task, outcome);
    parse(outcome->rows, made_facts(task));
    json_unset(made_facts(task)->details, "Table Properties");
    finding_clear(task->object, CODE_TARGET_GONE);
    return NEXT;
}

Verdict plan_identify(Task *task, Action *action)
{
    TableName name = made_name(task->object);
    return run_sql(action, sql_format("DESCRIBE DETAIL %T", &name));
}

static void parse_detail(const Rows *rows, Facts *facts)
{
    detail_parse(rows, facts);
    if (facts->type) /* DESCRIBE has shown them */
        return;
    detail_parse_comment(rows, facts);
    detail_parse_partitions(rows, facts);
}

Verdict absorb_identify(Task *task, const Outcome *outcome)
{
    return absorb_with(task, outcome, parse_detail);
}

const Step step_identify = {
    .name = "identify",
    .effect = EFFECT_READ,
    .plan = plan_identify,
    .absorb = absorb_identify,
    .absorbs_failure = true,
};

Verdict plan_inspect(Task *task, Action *action)
{
    TableName name = made_name(task->object);
    return run_sql(action, sql_format("DESCRIBE TABLE EXTENDED %T", &name));
}

bool target_awaits_owner(const Task *task)
{
    return task->object->cutover == CUTOVER_COMMITTED &&
           object_has_warning(task->object, CODE_NO_OWNER);
}

static bool is_owned_by_another(const Task *task)
{
    const char *owner = made_facts(task)->owner;
    const char *self = warehouse_user(engine_warehouse(task->engine));
    return owner && self && !text_equal_ignoring_case(owner, self);
}

static Verdict absorb_description(Task *task, const Outcome *outcome,
                                  void (*parse)(const Rows *, Facts *))
{
    Verdict verdict = absorb_with(task, outcome, parse);
    if (verdict.kind == VERDICT_NEXT && target_awaits_owner(task) && is_owned_by_another(task))
        object_unwarn(task->object, CODE_NO_OWNER);
    return verdict;
}

Verdict absorb_inspect(Task *task, const Outcome *outcome)
{
    return absorb_description(task, outcome, describe_parse);
}

static void parse_with_properties(const Rows *rows, Facts *facts)
{
    describe_parse(rows, facts);
    cJSON_Delete(facts->properties);
    facts->properties = describe_plain_properties(facts) ?: cJSON_CreateObject();
}

Verdict absorb_inspect_with_properties(Task *task, const Outcome *outcome)
{
    return absorb_description(task, outcome, parse_with_properties);
}

const Step step_inspect = {
    .name = "inspect",
    .effect = EFFECT_READ,
    .plan = plan_inspect,
    .absorb = absorb_inspect,
    .absorbs_failure = true,
};

static Verdict plan_types(Task *task, Action *action)
{
    TableName name = made_name(task->object);
    char *sql = describe_types_sql(&name, made_facts(task));
    return sql ? run_sql(action, sql) : NEXT;
}

static Verdict absorb_types(Task *task, const Outcome *outcome)
{
    return absorb_with(task, outcome, describe_parse_types);
}

static const Step step_inspect_types = {
    .name = "inspect_types",
    .effect = EFFECT_READ,
    .plan = plan_types,
    .absorb = absorb_types,
    .absorbs_failure = true,
};

const Sequence inspect_columns = {
    .name = "inspect_columns",
    .lines = LINES({.step = &step_inspect}, {.step = &step_inspect_types}),
};

Verdict plan_target_properties(Task *task, Action *action)
{
    return run_sql(action, sql_format("SHOW TBLPROPERTIES %T", &task->object->target));
}

static void parse_properties(const Rows *rows, Facts *facts)
{
    cJSON_Delete(facts->properties);
    facts->properties = properties_parse(rows);
}

Verdict absorb_target_properties(Task *task, const Outcome *outcome)
{
    return absorb_with(task, outcome, parse_properties);
}

const Step step_target_properties = {
    .name = "target_properties",
    .effect = EFFECT_READ,
    .plan = plan_target_properties,
    .absorb = absorb_target_properties,
    .absorbs_failure = true,
};

const Evidence evidence_target_owner = {
    .look = {.name = "target_owner", .lines = LINES({.step = &step_inspect})},
};
