/* Reading what Hoist made, in the same way as its source was read. */
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/steps.h"

TableName made_name(const Object *object)
{
    return object->staging ? object_staging(object) : object->target;
}

void made_load(const Task *task, Facts *facts)
{
    g_autoptr(cJSON) json = json_copy(json_get(task->vars, "made"));
    record_init(facts_fields, facts);
    if (json)
        record_from_json(facts_fields, facts, json);
}

static void made_save(Task *task, const Facts *facts)
{
    json_set(task->vars, "made", record_to_json(facts_fields, facts));
}

Verdict made_read_failed(Task *task, const Outcome *outcome)
{
    Code code = outcome_code(outcome);
    bool gone =
        outcome_is_missing(outcome) || code == CODE_NOT_FOUND || code == CODE_CATALOG_MISSING;
    if (task->object->staging || !gone)
        return task_fail_outcome(task, outcome);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_GONE, "%s does not exist", target);
}

static Verdict absorb_with(Task *task, const Outcome *outcome, void (*parse)(const Rows *, Facts *))
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return made_read_failed(task, outcome);
    g_auto(Facts) made = {0};
    made_load(task, &made);
    parse(outcome->rows, &made);
    json_unset(made.details, "Table Properties");
    made_save(task, &made);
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
}

static Verdict absorb_identify(Task *task, const Outcome *outcome)
{
    return absorb_with(task, outcome, parse_detail);
}

const Step step_identify = {"identify", EFFECT_READ, plan_identify, absorb_identify, true};

Verdict plan_inspect(Task *task, Action *action)
{
    TableName name = made_name(task->object);
    return run_sql(action, sql_format("DESCRIBE TABLE EXTENDED %T", &name));
}

static Verdict absorb_inspect(Task *task, const Outcome *outcome)
{
    return absorb_with(task, outcome, describe_parse);
}

const Step step_inspect = {"inspect", EFFECT_READ, plan_inspect, absorb_inspect, true};

const Step step_inspect_first = {"inspect_first", EFFECT_READ, plan_inspect, absorb_inspect, true};

static Verdict plan_types(Task *task, Action *action)
{
    g_auto(Facts) made = {0};
    made_load(task, &made);
    TableName name = made_name(task->object);
    char *sql = describe_types_sql(&name, &made);
    return sql ? run_sql(action, sql) : NEXT;
}

static Verdict absorb_types(Task *task, const Outcome *outcome)
{
    return absorb_with(task, outcome, describe_parse_types);
}

const Step step_inspect_types = {"inspect_types", EFFECT_READ, plan_types, absorb_types, true};
