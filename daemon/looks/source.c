#include "daemon/looks/source.h"

#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/strategy.h"

Verdict source_read_failed(Task *task, const Outcome *outcome)
{
    Facts *facts = &task->object->facts;
    Code code = outcome_code(outcome);
    if (code == CODE_SERDE_MISSING && !facts->on_cluster &&
        warehouse_cluster_id(engine_warehouse(task->engine))) {
        facts->on_cluster = true;
        return AGAIN;
    }
    if (code != CODE_NOT_FOUND)
        return task_fail_outcome(task, outcome);
    g_autofree char *name = table_name_text(&task->object->source);
    return task_fail(task, CODE_SOURCE_MISSING, "%s is not in the metastore", name);
}

Verdict plan_describe_source(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    if (!warehouse_cluster_id(engine_warehouse(task->engine)))
        task->object->facts.on_cluster = false;
    return run_about_source(task, action, sql_format("DESCRIBE TABLE EXTENDED %T", &source));
}

static Verdict absorb_describe(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return source_read_failed(task, outcome);
    Facts *facts = &task->object->facts;
    describe_parse(outcome->rows, facts);
    cJSON_Delete(facts->properties);
    facts->properties = cJSON_CreateObject();
    text_set(&facts->delta_id, NULL);
    facts->version = -1;
    facts->streamed = false;
    facts->read_at = task->row.sent_at;
    if (!facts->listing && describe_size(facts) >= 0)
        task->object->size_bytes = describe_size(facts);
    if (facts_are_of_view(facts))
        return NEXT;
    if (!facts_have_files(facts)) /* a JDBC source's options may hold a password */
        json_unset(facts->details, "Storage Properties");
    else if (!facts->columns->child)
        return task_fail(task, CODE_SOURCE_BROKEN,
                         "the table shows no columns, so its schema cannot be read; it is at %s "
                         "and has the properties %s",
                         facts->location, json_text(facts->details, "Table Properties") ?: "[]");
    return NEXT;
}

static const Step step_describe = {
    .name = "describe",
    .effect = EFFECT_READ,
    .plan = plan_describe_source,
    .absorb = absorb_describe,
    .absorbs_failure = true,
};

static Verdict plan_types(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    char *sql = describe_types_sql(&source, &task->object->facts);
    return sql ? run_about_source(task, action, sql) : NEXT;
}

static Verdict absorb_types(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return source_read_failed(task, outcome);
    describe_parse_types(outcome->rows, &task->object->facts);
    return NEXT;
}

static const Step step_types = {
    .name = "read_types",
    .effect = EFFECT_READ,
    .plan = plan_types,
    .absorb = absorb_types,
    .absorbs_failure = true,
};

static Verdict take_properties(Facts *facts, const cJSON *properties)
{
    const cJSON *property;
    cJSON_ArrayForEach (property, properties)
        if (facts_are_of_view(facts) || facts_have_files(facts) ||
            text_any(property->string, text_equal,
                     TEXT_LIST(PROPERTY_UCX_SKIP, PROPERTY_UPGRADED_TO, PROPERTY_CUTOVER)))
            cJSON_AddStringToObject(facts->properties, property->string, property->valuestring);
    json_unset(facts->details, "Table Properties");
    return NEXT;
}

/* DESCRIBE DETAIL gives a Delta table's. */
static Verdict plan_properties(Task *task, Action *action)
{
    Facts *facts = &task->object->facts;
    TableName source = object_source(task->object);
    if (object_is_delta(task->object))
        return take_properties(facts, NULL);
    g_autoptr(cJSON) plain = describe_plain_properties(facts);
    return plain ? take_properties(facts, plain)
                 : run_about_source(task, action, sql_format("SHOW TBLPROPERTIES %T", &source));
}

static Verdict absorb_properties(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return source_read_failed(task, outcome);
    g_autoptr(cJSON) properties = properties_parse(outcome->rows);
    return take_properties(&task->object->facts, properties);
}

static const Step step_properties = {
    .name = "read_properties",
    .effect = EFFECT_READ,
    .plan = plan_properties,
    .absorb = absorb_properties,
    .absorbs_failure = true,
};

Verdict plan_source_detail(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    return run_about_source(task, action, sql_format("DESCRIBE DETAIL %T", &source));
}

static Verdict absorb_detail(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return source_read_failed(task, outcome);
    task->object->size_bytes = detail_parse(outcome->rows, &task->object->facts);
    return NEXT;
}

static const Step step_detail = {
    .name = "read_detail",
    .effect = EFFECT_READ,
    .plan = plan_source_detail,
    .absorb = absorb_detail,
    .absorbs_failure = true,
};

bool source_is_delta(const Task *task)
{
    return object_is_delta(task->object);
}

static char *identity_of_source(const Task *task)
{
    return facts_identity(&task->object->facts);
}

const Evidence evidence_source_definition = {
    .look = {.name = "source_definition",
             .lines =
                 LINES({.step = &step_describe}, {.step = &step_types}, {.step = &step_properties},
                       {.step = &step_detail, .when = source_is_delta})},
    .subject = identity_of_source,
};

const Sequence read_source = {
    .name = "read_source",
    .lines = LINES({.look = &evidence_source_definition}, {.step = &step_list_files}),
};
