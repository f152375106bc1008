#include "daemon/looks/uses.h"

#include <string.h>

#include "common/function_name.h"
#include "daemon/dialect/sql.h"
#include "daemon/looks/request.h"
#include "daemon/plan/uses.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/uses.h"

enum { HISTORY_ROWS = 1000, REASON_LENGTH = 200, LINEAGE_SAMPLE = 3 };

static cJSON *found(Task *task, const char *list)
{
    return json_array_at(task->row.answer, list);
}

Verdict uses_unknown(Task *task, const char *origin, const char *reason)
{
    g_autofree char *shortened = text_shorten(reason, REASON_LENGTH);
    cJSON *entry = json_append_object(found(task, "unknown"));
    json_set_text(entry, "origin", origin);
    json_set_text(entry, "reason", shortened);
    return NEXT;
}

void uses_note_unassessed(Task *task)
{
    if (store_has_unassessed(task->store))
        uses_unknown(task, "view text",
                     "not every database is assessed; run `hoistctl assess --all`");
    else if (store_has_skipped_unassessed(task->store))
        uses_unknown(task, "view text", "skipped objects are not assessed, and may include views");
}

Verdict uses_add_views(Task *task, Action *action)
{
    g_autoptr(cJSON) readers = store_readers(task->store, task->object, USES_MOST + 1);
    cJSON *uses = found(task, "uses");
    int count = 0;
    for (const cJSON *view = readers->child; view && count < USES_MOST;
         view = view->next, count++) {
        cJSON *use = json_append_object(uses);
        bool cut_over = text_equal(json_text(view, "cutover"), "committed");
        json_set_text(use, "kind", name_is_function(json_text(view, "id")) ? "function" : "view");
        json_set_text(use, "id", json_text(view, "id"));
        json_set_text(use, "access", "reads");
        json_set_text(use, "origin", "view text");
        json_set_text(use, "state", cut_over ? "cut over" : json_text(view, "state"));
    }
    if (cJSON_GetArraySize(readers) > USES_MOST)
        uses_unknown(task, "view text", "more views read it than are listed");
    uses_note_unassessed(task);
    return NEXT;
}

static const Step step_uses_views = {
    .name = "uses_views", .effect = EFFECT_NONE, .plan = uses_add_views};

typedef struct {
    bool is_whole; /* the commits that were read cover the last 7 days */
    cJSON *uses;
} Writers;

static const RecordType writers_type = {
    .name = "recent_writers",
    .size = sizeof(Writers),
    .fields = FIELDS(FIELD(Writers, is_whole, FLAG), FIELD(Writers, uses, ARRAY)),
};

static Writers *read_writers(Task *task, const Rows *history)
{
    task_reset_record(task, &writers_type);
    Writers *writers = task_record(task, &writers_type);
    int64_t since = warehouse_now(engine_warehouse(task->engine)) - USES_RECENT;
    writers->is_whole = uses_from_history(writers->uses, history, since);
    return writers;
}

static bool finds_uses(const Flow *flow)
{
    for (const Line *line = flow->lines; !line_is_end(line); line++)
        if (line->call == &find_uses)
            return true;
    return false;
}

void uses_keep_history(Task *task, const Rows *history)
{
    if (finds_uses(task->root))
        read_writers(task, history);
}

static Verdict report_writers(Task *task, Writers *writers)
{
    if (!writers->is_whole)
        uses_unknown(task, "Delta history", "the commits that were read cover less than 7 days");
    store_history_uses_set(task->store, task->object, writers->uses);
    while (writers->uses->child)
        cJSON_AddItemToArray(found(task, "uses"), cJSON_DetachItemFromArray(writers->uses, 0));
    return NEXT;
}

static Verdict plan_history(Task *task, Action *action)
{
    if (task->object->kind == KIND_VIEW)
        return NEXT;
    if (!object_is_delta(task->object))
        return uses_unknown(task, "Delta history", "only a Delta table records its writers");
    Writers *writers = task_record(task, &writers_type);
    if (writers->is_whole)
        return report_writers(task, writers);
    TableName source = object_source(task->object);
    return run_sql(action,
                   sql_format("DESCRIBE HISTORY %T LIMIT %i", &source, (int64_t)HISTORY_ROWS));
}

static Verdict absorb_history(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return uses_unknown(task, "Delta history", outcome->message);
    return report_writers(task, read_writers(task, outcome->rows));
}

const Step step_uses_history = {
    .name = "uses_history",
    .effect = EFFECT_READ,
    .plan = plan_history,
    .absorb = absorb_history,
    .absorbs_failure = true,
};

#define NO_LINEAGE "Databricks keeps none for Hive tables"
#define LINEAGE_SEEN "lineage_seen"
#define LINEAGE_ASKED "lineage_asked" /* "request count" */

/* Lineage is not meant to cover Hive tables. So a request asks only about its first few, unless
 * this workspace has shown some. */
static bool lineage_is_worth_asking(const Task *task)
{
    g_autofree char *seen = store_meta(task->store, LINEAGE_SEEN);
    if (seen || task->row.tries > 0)
        return true;
    g_autofree char *asked = store_meta(task->store, LINEAGE_ASKED);
    g_autofree char *request = g_strdup_printf("%" G_GINT64_FORMAT " ", task_request(task));
    int64_t count = text_starts(asked, request) ? text_to_int(asked + strlen(request), 0) : 0;
    if (count >= LINEAGE_SAMPLE)
        return false;
    text_take(&asked, g_strdup_printf("%s%" G_GINT64_FORMAT, request, count + 1));
    store_set_meta(task->store, LINEAGE_ASKED, asked);
    return true;
}

static Verdict plan_lineage(Task *task, Action *action)
{
    if (!lineage_is_worth_asking(task))
        return uses_unknown(task, "lineage", NO_LINEAGE);
    g_autofree char *name = table_name_text(&task->object->source);
    g_autofree char *escaped = g_uri_escape_string(name, NULL, FALSE);
    Verdict verdict =
        run_rest(action, "GET",
                 g_strconcat("/api/2.0/lineage-tracking/table-lineage?table_name=", escaped,
                             "&include_entity_lineage=true", NULL),
                 NULL);
    action->optional = true;
    return verdict;
}

static Verdict absorb_lineage(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return uses_unknown(task, "lineage", outcome->message);
    cJSON *uses = found(task, "uses");
    int before = cJSON_GetArraySize(uses);
    uses_from_lineage(uses, outcome->reply);
    if (cJSON_GetArraySize(uses) == before)
        return uses_unknown(task, "lineage", NO_LINEAGE);
    store_set_meta(task->store, LINEAGE_SEEN, "1");
    return NEXT;
}

static const Step step_uses_lineage = {
    .name = "uses_lineage",
    .effect = EFFECT_READ,
    .plan = plan_lineage,
    .absorb = absorb_lineage,
    .absorbs_failure = true,
};

const Sequence find_uses = {
    .name = "find_uses",
    .lines = LINES({.step = &step_uses_views}, {.step = &step_uses_history},
                   {.step = &step_uses_lineage}),
};
