#include "daemon/looks/reread.h"

#include "daemon/dialect/describe.h"
#include "daemon/dialect/history.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/history.h"
#include "daemon/looks/source.h"
#include "daemon/looks/uses.h"
#include "daemon/plan/markers.h"

typedef struct {
    bool has_same_files, is_quiet;
    int64_t read_at; /* a later reading of the source voids `is_quiet` */
} Log;

static const RecordType log_type = {
    .name = "source_log",
    .size = sizeof(Log),
    .fields = FIELDS(FIELD(Log, has_same_files, FLAG), FIELD(Log, is_quiet, FLAG),
                     FIELD(Log, read_at, INT)),
};

static Log *log_of(const Task *task)
{
    return task_record(task, &log_type);
}

bool source_log_is_quiet(const Task *task)
{
    return log_of(task)->is_quiet && log_of(task)->read_at == task->object->facts.read_at;
}

/* A large table is seldom quiet, and one statement is nothing to it. */
static bool was_quiet(const Task *task)
{
    const Object *object = task->object;
    const Facts *facts = &object->facts;
    return object->proof.published && object->strategy == STRATEGY_CLONE &&
           object->size_bytes <= task->settings->part_size && facts->version >= 0 &&
           facts->version == object->proof.source_version &&
           text_equal(facts->delta_id, object->proof.source_id);
}

/* Whatever has failed here, the whole reading will meet and name. */
static Verdict absorb_detail(Task *task, const Outcome *outcome)
{
    Object *object = task->object;
    if (outcome->status != OUTCOME_SUCCEEDED ||
        !detail_shows_same_files(outcome->rows, &object->facts, object->size_bytes))
        return NEXT;
    log_of(task)->has_same_files = true;
    detail_parse(outcome->rows, &object->facts);
    detail_parse_comment(outcome->rows, &object->facts);
    return NEXT;
}

static const Step step_detail = {
    .name = "reread_detail",
    .effect = EFFECT_READ,
    .plan = plan_source_detail,
    .absorb = absorb_detail,
    .absorbs_failure = true,
};

static const Evidence evidence_detail = {
    .look = {.name = "source_detail", .lines = LINES({.step = &step_detail})},
};

static bool has_same_files(const Task *task)
{
    return log_of(task)->has_same_files;
}

static void take_as_quiet(Task *task, const Rows *history)
{
    Object *object = task->object;
    log_of(task)->is_quiet = true;
    pin_source(task, history);
    uses_keep_history(task, history);
    object->proof.source_version = object->facts.version;
    object->facts.read_at = log_of(task)->read_at = task->row.sent_at;
    task_learn(task, &evidence_source_definition);
}

static Verdict absorb_history(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED && task_knows(task, &evidence_detail) &&
        history_sets_only_properties(outcome->rows, task->object->proof.source_version))
        take_as_quiet(task, outcome->rows);
    return NEXT;
}

static const Step step_history = {
    .name = "reread_history",
    .effect = EFFECT_READ,
    .plan = plan_source_history,
    .absorb = absorb_history,
    .absorbs_failure = true,
};

const Sequence reread_source = {
    .name = "reread_source",
    .cursor = &log_type,
    .lines = LINES({.look = &evidence_detail, .when = was_quiet},
                   {.step = &step_history, .when = has_same_files},
                   {.look = &evidence_source_definition}),
};

/* ---- In a freeze ---- */

static bool is_cutovers_mark(const Object *object, const cJSON *setting)
{
    if (text_equal(setting->string, "comment"))
        return comment_is_deprecation(object, setting->valuestring);
    return text_any(setting->string, text_equal, TEXT_LIST(PROPERTY_CUTOVER, PROPERTY_UPGRADED_TO));
}

static bool has_only_marks(const Object *object, const cJSON *settings)
{
    for (const cJSON *setting = settings->child; setting; setting = setting->next)
        if (!is_cutovers_mark(object, setting))
            return false;
    return json_get(settings, PROPERTY_CUTOVER) ||
           json_get(object->facts.properties, PROPERTY_CUTOVER);
}

static Verdict plan_glance(Task *task, Action *action)
{
    return was_quiet(task) ? plan_source_history(task, action) : NEXT;
}

static Verdict absorb_glance(Task *task, const Outcome *outcome)
{
    Facts *facts = &task->object->facts;
    g_autoptr(cJSON) settings =
        outcome->status == OUTCOME_SUCCEEDED
            ? history_settings_since(outcome->rows, facts->version, facts->version_at)
            : NULL;
    if (!settings || !has_only_marks(task->object, settings))
        return NEXT;
    for (const cJSON *setting = settings->child; setting; setting = setting->next)
        if (text_equal(setting->string, "comment"))
            text_set(&facts->comment, setting->valuestring);
        else
            json_set_text(facts->properties, setting->string, setting->valuestring);
    take_as_quiet(task, outcome->rows);
    return NEXT;
}

const Step step_glance_at_source = {
    .name = "glance_at_log",
    .effect = EFFECT_READ,
    .plan = plan_glance,
    .absorb = absorb_glance,
    .absorbs_failure = true,
};

static Verdict absorb_shared_log(Task *task, const Outcome *outcome)
{
    Facts *facts = &task->object->facts;
    if (outcome->status != OUTCOME_SUCCEEDED)
        return NEXT;
    Facts now = {0};
    record_init(facts_fields, &now);
    describe_parse(outcome->rows, &now);
    g_autofree char *marker = describe_own_property(&now, PROPERTY_CUTOVER);
    bool is_same = text_equal(now.type, facts->type) && text_equal(now.provider, facts->provider) &&
                   text_equal(now.location, facts->location) &&
                   text_equal(facts_created(&now), facts_created(facts));
    facts_clear(&now);
    if (!is_same || !marker)
        return NEXT;
    json_set_text(facts->properties, PROPERTY_CUTOVER, marker);
    if (cutover_mark_read(facts->properties, task->object).phase == MARK_LOCKED)
        task_learn(task, &evidence_source_definition);
    return NEXT;
}

const Step step_glance_at_shared_log = {
    .name = "glance_at_shared_log",
    .effect = EFFECT_READ,
    .plan = plan_describe_source,
    .absorb = absorb_shared_log,
    .absorbs_failure = true,
};
