#include "daemon/looks/compare.h"

#include <inttypes.h>

#include "daemon/base/findings.h"
#include "daemon/dialect/checksum.h"
#include "daemon/dialect/history.h"
#include "daemon/looks/history.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/target.h"
#include "daemon/plan/markers.h"

enum { COLUMNS_NAMED = 20 };

static const RecordType comparison_type = {
    .name = "comparison",
    .size = sizeof(Comparison),
    .fields = FIELDS(FIELD(Comparison, source_version, INT), FIELD(Comparison, target_version, INT),
                     FIELD(Comparison, source_sum, TEXT), FIELD(Comparison, target_sum, TEXT),
                     FIELD(Comparison, match, FLAG), FIELD(Comparison, is_deferred, FLAG),
                     FIELD(Comparison, partitions, TEXT), FIELD(Comparison, row_type, TEXT),
                     FIELD(Comparison, other_columns, FLAG)),
};

Comparison *comparison_of(const Task *task)
{
    return task_record(task, &comparison_type);
}

bool rows_differ(const Task *task)
{
    return comparison_of(task)->source_sum && !comparison_of(task)->match;
}

void pin_source(Task *task, const Rows *history)
{
    Facts *facts = &task->object->facts;
    facts->version = history_latest(history);
    text_set(&facts->version_at, rows_get(history, 0, "timestamp"));
    facts->streamed = history_ends_in_stream(history);
    comparison_of(task)->source_version = facts->version;
}

static Verdict absorb_pin_source(Task *task, const Outcome *outcome)
{
    pin_source(task, outcome->rows);
    return NEXT;
}

const Step step_pin_source = {
    .name = "pin_source",
    .effect = EFFECT_READ,
    .plan = plan_source_history,
    .absorb = absorb_pin_source,
};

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
    char *sql =
        build(task->object->facts.columns, (Side){&source, comparison_of(task)->source_version},
              (Side){&made, comparison_of(task)->target_version});
    if (!sql)
        return task_fail(task, CODE_MANUAL, "it has a column whose type Hoist cannot read");
    return run_on_source(task, action, sql);
}

/* A query that cannot be analysed has met other columns too. */
static bool shows_other_columns(const Task *task, const Outcome *outcome, const char *row_type)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return outcome_code(outcome) == CODE_STATEMENT_FAILED &&
               outcome_says(outcome,
                            TEXT_LIST("UNRESOLVED_COLUMN", "DATATYPE_MISMATCH", "SQLSTATE: 42"));
    size_t last = CHECKSUM_VALUES + 1 + (size_t)cJSON_GetArraySize(task->object->facts.columns);
    return !text_equal_ignoring_case(
        rows_cell(outcome->rows, row_of(outcome->rows, "target"), last), row_type);
}

Verdict plan_checksum(Task *task, Action *action)
{
    return run_comparison(task, action,
                          comparison_of(task)->row_type ? checksum_typed_sql : checksum_sql);
}

void review_null_columns(Object *object, const char *filled)
{
    g_autoptr(GString) empty = g_string_new(NULL);
    for (const cJSON *column = object->facts.columns->child; column && filled;
         column = column->next)
        if (*filled++ == '0')
            text_join(empty, ", ", json_text(column, "name"));
    object_unwarn(object, CODE_ALL_NULL_COLUMN);
    /* Delta's log says what each file holds, so nothing in it is misread. */
    if (empty->len && object_is_copy(object) && !object_is_delta(object))
        object_warn(object, CODE_ALL_NULL_COLUMN, "every row has NULL in %s", empty->str);
}

static void review_nulls(Object *object, const Rows *rows)
{
    size_t row = row_of(rows, "source"), at = CHECKSUM_VALUES;
    g_autoptr(GString) filled = g_string_new(NULL);
    for (const cJSON *column = object->facts.columns->child; column; column = column->next)
        g_string_append_c(filled, text_equal(rows_cell(rows, row, ++at), "0") ? '0' : '1');
    bool has_rows = !text_equal(rows_cell(rows, row, CHECKSUM_ROWS), "0");
    review_null_columns(object, has_rows ? filled->str : NULL);
}

Verdict absorb_checksum(Task *task, const Outcome *outcome)
{
    Comparison *comparison = comparison_of(task);
    g_autofree char *row_type = g_steal_pointer(&comparison->row_type);
    if (row_type && shows_other_columns(task, outcome, row_type)) {
        comparison->other_columns = true;
        return NEXT;
    }
    if (outcome->status != OUTCOME_SUCCEEDED)
        return task_fail_outcome(task, outcome);
    g_autofree char *source = checksum_of(outcome->rows, "source");
    g_autofree char *target = checksum_of(outcome->rows, "target");
    if (!source || !target)
        return task_fail(task, CODE_PROTOCOL, "the checksum query gave no row for one side");
    text_set(&comparison->source_sum, source);
    text_set(&comparison->target_sum, target);
    comparison->match = text_equal(source, target);
    if (!comparison->match)
        pieces_distrust(task->object);
    review_nulls(task->object, outcome->rows);
    return NEXT;
}

const Step step_checksum = {
    .name = "verify",
    .effect = EFFECT_SCAN,
    .plan = plan_checksum,
    .absorb = absorb_checksum,
    .absorbs_failure = true,
};

static Verdict plan_differences(Task *task, Action *action)
{
    int64_t source = rows_in(comparison_of(task)->source_sum);
    int64_t target = rows_in(comparison_of(task)->target_sum);
    task->object->source_rows = source;
    task->object->target_rows = target;
    if (comparison_of(task)->partitions)
        return task_fail(task, CODE_VERIFY_MISMATCH,
                         "the source has %" PRId64 " rows and the target %" PRId64
                         ", and they differ in %s",
                         source, target, comparison_of(task)->partitions);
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

const Step step_find_differences = {
    .name = "find_differences",
    .effect = EFFECT_SCAN,
    .plan = plan_differences,
    .absorb = absorb_differences,
    .absorbs_failure = true,
};

static Verdict plan_count(Task *task, Action *action)
{
    TableName made = made_name(task->object);
    return run_sql(action,
                   row_counts_sql((Side){0}, (Side){&made, comparison_of(task)->target_version}));
}

static Verdict absorb_count(Task *task, const Outcome *outcome)
{
    int64_t proved = rows_in(comparison_of(task)->target_sum);
    int64_t found = text_to_int(rows_cell(outcome->rows, 0, CHECKSUM_ROWS), -1);
    if (found == proved)
        return NEXT;
    pieces_distrust(task->object);
    return task_fail(task, CODE_VERIFY_MISMATCH,
                     "the source has %" G_GINT64_FORMAT
                     " rows, but the target has %" G_GINT64_FORMAT,
                     proved, found);
}

const Step step_count_target = {
    .name = "count_target",
    .effect = EFFECT_READ,
    .plan = plan_count,
    .absorb = absorb_count,
};

void proof_take_source(Task *task, const char *checksum)
{
    Object *object = task->object;
    Proof *proof = &object->proof;
    text_set(&proof->checksum, checksum);
    text_set(&proof->source_id, object->facts.delta_id);
    text_set(&proof->created, facts_created(&object->facts));
    text_set(&proof->listing, object->facts.listing);
    text_take(&proof->shape, facts_shape(&object->facts));
    text_take(&proof->metadata, facts_metadata(&object->facts));
    if (object->state == STATE_ADOPTED)
        proof_note_carried(object);
    proof->source_version = comparison_of(task)->source_version;
    proof->newest = object->facts.newest;
    proof->is_patched = false;
    object->source_rows = rows_in(checksum);
}

void note_verified(Task *task)
{
    Object *object = task->object;
    const char *sum = comparison_of(task)->source_sum;
    if (sum)
        object->source_rows = object->target_rows = rows_in(sum);
    if (comparison_of(task)->is_deferred) {
        object_warn(object, CODE_PROOF_PENDING,
                    "its last rows were only counted, and have yet to pass the checksum");
        return;
    }
    text_take(&object->verified_at, time_now());
    object_unwarn(object, CODE_NOT_VERIFIED);
    finding_clear(object, CODE_VERIFY_MISMATCH);
    finding_clear(object, CODE_SCHEMA_MISMATCH);
    finding_clear(object, CODE_SOURCE_CHANGED);
    finding_clear(object, CODE_SOURCE_WRITTEN);
}

void proof_record(Task *task)
{
    proof_take_source(task, comparison_of(task)->source_sum);
    object_unwarn(task->object, CODE_PROOF_PENDING);
    task->object->target_rows = task->object->source_rows;
    task->object->proof.built = task->object->proof.unproven = false;
    note_verified(task);
}
