/* Comparing the rows of a source and of what was made from it. */
#include <inttypes.h>

#include "common/units.h"
#include "daemon/dialect/checksum.h"
#include "daemon/engine/steps/copy.h"
#include "daemon/plan/markers.h"

enum { COLUMNS_NAMED = 20 };

static size_t row_of(const Rows *rows, const char *side)
{
    size_t row = 0;
    while (row < rows_count(rows) && !text_equal(rows_cell(rows, row, CHECKSUM_SIDE), side))
        row++;
    return row;
}

char *checksum_of(const Rows *rows, const char *side)
{
    size_t row = row_of(rows, side);
    const char *count = rows_cell(rows, row, CHECKSUM_ROWS);
    return count ? g_strjoin(":", count, rows_cell(rows, row, CHECKSUM_VALUES) ?: "", NULL) : NULL;
}

static int64_t rows_in(const char *checksum)
{
    return checksum ? g_ascii_strtoll(checksum, NULL, 10) : -1;
}

static Verdict run_comparison(Task *task, Action *action, char *(*build)(const cJSON *, Side, Side))
{
    TableName source = object_source(task->object), made = made_name(task->object);
    char *sql = build(task->object->facts.columns,
                      (Side){&source, json_int(task->vars, "source_version", -1)},
                      (Side){&made, json_int(task->vars, "target_version", -1)});
    if (!sql)
        return task_fail(task, CODE_MANUAL, "it has a column whose type Hoist cannot read");
    return run_on_source(task, action, sql);
}

/* A new copy of a bare table is not described: the checksum's query shows its columns, and they
 * must be `vars.row_type`. */
static Verdict plan_presume(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autofree char *row_type = copy_bare_type(&object->facts);
    json_unset(task->vars, "row_type");
    if (!row_type || json_flag(task->vars, "resumed") || json_flag(task->vars, "restated"))
        return NEXT;
    json_set_text(task->vars, "row_type", row_type);
    json_set(json_get(task->vars, "made"), "columns", json_copy(object->facts.columns));
    return GOTO(&step_review);
}

const Step step_presume = {"presume", EFFECT_NONE, plan_presume};

/* A query that cannot be analysed has met other columns too. */
static bool shows_other_columns(const Task *task, const Outcome *outcome, const char *row_type)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return outcome_code(outcome) == CODE_STATEMENT_FAILED &&
               outcome_says(outcome,
                            TEXT_LIST("UNRESOLVED_COLUMN", "DATATYPE_MISMATCH", "SQLSTATE: 42"));
    size_t last = CHECKSUM_VALUES + 1 + (size_t)cJSON_GetArraySize(task->object->facts.columns);
    return !text_same(rows_cell(outcome->rows, row_of(outcome->rows, "target"), last), row_type);
}

static Verdict plan_checksum(Task *task, Action *action)
{
    return run_comparison(task, action,
                          json_get(task->vars, "row_type") ? checksum_typed_sql : checksum_sql);
}

static void review_nulls(Object *object, const Rows *rows)
{
    size_t row = row_of(rows, "source"), at = CHECKSUM_VALUES;
    g_autoptr(GString) empty = g_string_new(NULL);
    const cJSON *column;
    cJSON_ArrayForEach (column, object->facts.columns)
        if (text_equal(rows_cell(rows, row, ++at), "0"))
            text_join(empty, ", ", json_text(column, "name"));
    object_unwarn(object, CODE_ALL_NULL_COLUMN);
    /* Delta's log says what each file holds, so nothing in it is misread. */
    if (empty->len && object_is_copy(object) && !object_is_delta(object) &&
        !text_equal(rows_cell(rows, row, CHECKSUM_ROWS), "0"))
        object_warn(object, CODE_ALL_NULL_COLUMN, "every row has NULL in %s", empty->str);
}

static Verdict absorb_checksum(Task *task, const Outcome *outcome)
{
    g_autofree char *row_type = g_strdup(json_text(task->vars, "row_type"));
    json_unset(task->vars, "row_type");
    if (row_type && shows_other_columns(task, outcome, row_type))
        return GOTO(&step_inspect);
    if (outcome->status != OUTCOME_SUCCEEDED)
        return task_fail_outcome(task, outcome);
    g_autofree char *source = checksum_of(outcome->rows, "source");
    g_autofree char *target = checksum_of(outcome->rows, "target");
    if (!source || !target)
        return task_fail(task, CODE_PROTOCOL, "the checksum query gave no row for one side");
    json_set_text(task->vars, "source_sum", source);
    json_set_text(task->vars, "target_sum", target);
    json_set_flag(task->vars, "match", text_equal(source, target));
    review_nulls(task->object, outcome->rows);
    return NEXT;
}

const Step step_checksum = {"verify", EFFECT_SCAN, plan_checksum, absorb_checksum, true};

static Verdict plan_differences(Task *task, Action *action)
{
    if (json_flag(task->vars, "match"))
        return NEXT;
    int64_t source = rows_in(json_text(task->vars, "source_sum"));
    int64_t target = rows_in(json_text(task->vars, "target_sum"));
    task->object->source_rows = source;
    task->object->target_rows = target;
    if (source == target)
        return run_comparison(task, action, checksum_columns_sql);
    return task_fail(task, CODE_VERIFY_MISMATCH,
                     "the source has %" PRId64 " rows, but the target has %" PRId64, source,
                     target);
}

static Verdict absorb_differences(Task *task, const Outcome *outcome)
{
    g_autoptr(GString) names = g_string_new(NULL);
    size_t at = CHECKSUM_VALUES, found = 0;
    for (const cJSON *column = task->object->facts.columns->child; column && outcome->rows;
         column = column->next, at++)
        if (!text_equal(rows_cell(outcome->rows, 0, at), rows_cell(outcome->rows, 1, at)) &&
            found++ < COLUMNS_NAMED)
            text_join(names, ", ", json_text(column, "name"));
    if (found > COLUMNS_NAMED)
        g_string_append_printf(names, " and %zu more", found - COLUMNS_NAMED);
    return task_fail(task, CODE_VERIFY_MISMATCH, "both sides have %" PRId64 " rows, but %s%s",
                     task->object->source_rows,
                     found ? "their values differ in: " : "not the same ones", names->str);
}

const Step step_differences = {"find_differences", EFFECT_SCAN, plan_differences,
                               absorb_differences, true};

void proof_record(Task *task)
{
    Object *object = task->object;
    Proof *proof = &object->proof;
    text_set(&proof->checksum, json_text(task->vars, "source_sum"));
    text_set(&proof->source_id, object->facts.delta_id);
    text_set(&proof->listing, object->facts.listing);
    text_take(&proof->shape, facts_shape(&object->facts));
    text_take(&proof->metadata, facts_metadata(&object->facts));
    proof->source_version = json_int(task->vars, "source_version", -1);
    proof->disproved = false;
    object->source_rows = object->target_rows = rows_in(proof->checksum);
    text_take(&object->verified_at, time_now());
}
