#include "daemon/engine/cutover/own_rows.h"

#include "daemon/dialect/checksum.h"
#include "daemon/engine/steps/steps.h"
#include "daemon/plan/places.h"
#include "daemon/plan/strategy.h"

bool object_is_adopted_table(const Object *object)
{
    return object->state == STATE_ADOPTED && object->kind == KIND_TABLE;
}

static const cJSON *seen(const Object *object)
{
    return object_is_adopted_table(object) ? json_get(object->notes, "adopted") : NULL;
}

bool adopted_is_unseen(const Object *object)
{
    return object_is_adopted_table(object) && !seen(object);
}

void adopted_record(Task *task)
{
    Object *object = task->object;
    const cJSON *made = json_get(task->vars, "made");
    g_autofree char *place = object_place(task->store, object);
    bool is_delta = text_equal(json_text(made, "provider"), "delta");
    /* Through an unknown mount a match is a guess, and a managed table is seldom synced. */
    bool doubtful = place_is_mounted(place) && object_is_copy(object);
    bool shares = !doubtful && text_same(json_text(made, "type"), "EXTERNAL") &&
                  is_delta == object_is_delta(object) &&
                  places_may_be_one(place, json_text(made, "location"));
    cJSON *note = json_object_at(object->notes, "adopted");
    json_set_flag(note, "own_rows", !shares && json_text(made, "location"));
    json_set_text(note, "plain_folder", is_delta ? NULL : json_text(made, "location"));
}

bool target_has_own_rows(const Object *object)
{
    return seen(object) ? json_flag(seen(object), "own_rows") : object_is_copy(object);
}

const char *target_plain_folder(const Object *object)
{
    return json_text(seen(object), "plain_folder");
}

bool source_needs_proof(const Object *object)
{
    return target_has_own_rows(object) && facts_have_files(&object->facts);
}

static bool has_checksum(const Object *object)
{
    TableName source = object_source(object);
    g_autofree char *sql = checksum_sql(object->facts.columns, (Side){&source, -1}, (Side){0});
    return sql != NULL;
}

static Verdict plan_rows(Task *task, Action *action)
{
    const Object *object = task->object;
    if (object->proof.checksum || json_get(task->vars, "changed") || has_checksum(object))
        return step_source_checksum.plan(task, action);
    if (object->proof.shape && !text_equal(object->facts.listing, object->proof.listing))
        json_set_text(task->vars, "changed", "its files changed");
    return NEXT;
}

static Verdict absorb_rows(Task *task, const Outcome *outcome)
{
    return step_source_checksum.absorb(task, outcome);
}

const Step step_source_rows = {"source_checksum", EFFECT_SCAN, plan_rows, absorb_rows};
