#include "daemon/looks/source_change.h"

#include "daemon/dialect/checksum.h"
#include "daemon/dialect/history.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/history.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/reread.h"
#include "daemon/looks/source.h"
#include "daemon/looks/uses.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/strategy.h"

static const RecordType change_type = {
    .name = "source_change",
    .size = sizeof(SourceChange),
    .fields = FIELDS(FIELD(SourceChange, how, TEXT), FIELD(SourceChange, sum, TEXT)),
};

/* The pass's slow readings, each with the digest of the files as they were before it began. */
typedef struct {
    char *folder; /* the latest look at it */
    char *listed_folder;
    char *scanned_files, *sum;
} SlowReadings;

static const RecordType slow_type = {
    .name = "slow_readings",
    .size = sizeof(SlowReadings),
    .fields = FIELDS(FIELD(SlowReadings, folder, TEXT), FIELD(SlowReadings, listed_folder, TEXT),
                     FIELD(SlowReadings, scanned_files, TEXT), FIELD(SlowReadings, sum, TEXT)),
};

SourceChange *source_change_of(const Task *task)
{
    return task_record(task, &change_type);
}

static Verdict note_change(Task *task, const char *how)
{
    SourceChange *change = source_change_of(task);
    if (!change->how)
        change->how = g_strdup(how);
    return NEXT;
}

/* ---- The definition and the history ---- */

static Verdict plan_history(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autofree char *shape = facts_shape(&object->facts);
    if (object->proof.shape && !text_equal(shape, object->proof.shape))
        note_change(task, "its columns or its format changed");
    else if (object->proof.shape && object_has_another_source(object))
        note_change(task, "another table has taken its name");
    return object_is_delta(object) && !source_log_is_quiet(task) ? plan_source_history(task, action)
                                                                 : NEXT;
}

static Verdict absorb_history(Task *task, const Outcome *outcome)
{
    Proof *proof = &task->object->proof;
    if (history_falls_short(task, outcome->rows, proof->source_version))
        return AGAIN;
    pin_source(task, outcome->rows);
    uses_keep_history(task, outcome->rows);
    if (proof->source_version < 0)
        return NEXT;
    g_autofree char *rewind = history_rewind(outcome->rows, proof->source_version);
    if (rewind && proof->pieces_of) {
        g_autofree char *why = g_strconcat("every partition is compared, after ", rewind, NULL);
        task_event(task, "whole", why);
        pieces_distrust(task->object);
    }
    g_autofree char *writes = history_writes(outcome->rows, proof->source_version, INT64_MAX);
    if (writes)
        return note_change(task, writes);
    /* The same rows, at a version that the history will remember for longer. */
    if (!source_change_of(task)->how)
        proof->source_version = task->object->facts.version;
    return NEXT;
}

static const Step step_history = {.name = "source_history",
                                  .effect = EFFECT_READ,
                                  .plan = plan_history,
                                  .absorb = absorb_history};

const Sequence find_source_commits = {
    .name = "find_source_commits",
    .cursor = &change_type,
    .lines = LINES({.step = &step_history}),
};

/* ---- The rows ---- */

static bool may_have_other_rows(const Task *task)
{
    const Object *object = task->object;
    return !source_change_of(task)->how && !object_is_delta(object) &&
           !(object->facts.listing && text_equal(object->facts.listing, object->proof.listing));
}

/* NULL if nothing shows which files the table has. */
static const char *files_digest(const Task *task)
{
    const SlowReadings *slow = task_record(task, &slow_type);
    return task->object->facts.listing ?: slow->folder;
}

static Verdict judge_sum(Task *task, const char *sum)
{
    Object *object = task->object;
    text_set(&source_change_of(task)->sum, sum);
    if (!object->proof.checksum)
        return NEXT;
    if (!text_equal(sum, object->proof.checksum))
        return note_change(task, "its rows differ from those that were verified");
    text_set(&object->proof.listing, object->facts.listing); /* other files, with the same rows */
    return NEXT;
}

static Verdict plan_source_checksum(Task *task, Action *action)
{
    const Object *object = task->object;
    const SlowReadings *slow = task_record(task, &slow_type);
    if (slow->scanned_files && text_equal(slow->scanned_files, files_digest(task)))
        return judge_sum(task, slow->sum);

    TableName source = object_source(object);
    char *sql = checksum_sql(object->facts.columns, (Side){&source, -1}, (Side){0});
    if (sql)
        return run_on_source(task, action, sql);
    if (object->proof.checksum)
        return note_change(task, "its types changed");
    /* An adopted table whose types have no checksum is judged by its files alone. */
    bool moved = object->proof.shape && !text_equal(object->facts.listing, object->proof.listing);
    return moved ? note_change(task, "its files changed") : NEXT;
}

static Verdict absorb_source_checksum(Task *task, const Outcome *outcome)
{
    SlowReadings *slow = task_record(task, &slow_type);
    text_set(&slow->scanned_files, files_digest(task));
    text_take(&slow->sum, checksum_of(outcome->rows, "source"));
    return judge_sum(task, slow->sum);
}

static const Step step_source_checksum = {
    .name = "source_checksum",
    .effect = EFFECT_SCAN,
    .plan = plan_source_checksum,
    .absorb = absorb_source_checksum,
};

const Sequence find_source_change = {
    .name = "find_source_change",
    .lines = LINES({.call = &find_source_commits},
                   {.step = &step_source_checksum, .when = may_have_other_rows}),
};

/* ---- For a risky act ---- */

/* Text is listed by reading it, and a SerDe table is not listed at all. */
static bool is_slow_to_list(const Task *task)
{
    const Facts *facts = &task->object->facts;
    return facts_have_files(facts) && facts->location &&
           !text_any(facts->provider, text_equal, TEXT_LIST("delta", "parquet"));
}

static Verdict plan_folder(Task *task, Action *action)
{
    return run_about_source(task, action, folder_digest_sql(task->object->facts.location));
}

/* Reading by path needs ANY FILE. Without it, each round of checks reads all the rows. */
static Verdict absorb_folder(Task *task, const Outcome *outcome)
{
    SlowReadings *slow = task_record(task, &slow_type);
    text_take(&slow->folder, outcome->rows ? listing_digest(outcome->rows) : NULL);
    return NEXT;
}

static const Step step_digest_folder = {
    .name = "digest_folder",
    .effect = EFFECT_READ,
    .plan = plan_folder,
    .absorb = absorb_folder,
    .absorbs_failure = true,
};

static bool folder_is_new(const Task *task)
{
    const SlowReadings *slow = task_record(task, &slow_type);
    return !is_slow_to_list(task) || !slow->folder ||
           !text_equal(slow->folder, slow->listed_folder);
}

static Verdict plan_note_listing(Task *task, Action *action)
{
    SlowReadings *slow = task_record(task, &slow_type);
    text_set(&slow->listed_folder, slow->folder);
    return NEXT;
}

static const Step step_note_listing = {
    .name = "note_listing", .effect = EFFECT_NONE, .plan = plan_note_listing};

const Evidence evidence_source_change = {
    .look = {.name = "source_change",
             .lines = LINES({.step = &step_digest_folder, .when = is_slow_to_list},
                            {.step = &step_list_files, .when = folder_is_new},
                            {.step = &step_note_listing, .when = is_slow_to_list},
                            {.call = &find_source_change})},
    .from = EVIDENCE(&evidence_source_definition),
};

char *source_change_facts(const Task *task)
{
    const SourceChange *change = source_change_of(task);
    g_autofree char *identity = facts_identity(&task->object->facts);
    return g_strjoin("; ", change->how ?: "", identity, change->sum ?: files_digest(task), NULL);
}
