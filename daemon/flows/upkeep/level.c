#include "daemon/flows/upkeep/level.h"

#include "daemon/looks/reread.h"
#include "daemon/plan/markers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/view.h"

static bool has_work_owing(const Object *object)
{
    return object->state != STATE_DONE || object->error.code || object->notes.findings->child ||
           !proof_is_at_rest(&object->proof) || object->proof.pieces_of ||
           object_has_warning(object, CODE_PROOF_PENDING);
}

static bool is_same_table(const Object *object)
{
    return !facts_are_of_view(&object->facts) && !object_has_another_source(object);
}

static bool has_same_definition(const Object *object)
{
    g_autofree char *shape = facts_shape(&object->facts);
    g_autofree char *metadata = facts_metadata(&object->facts);
    return text_equal(shape, object->proof.shape) && text_equal(metadata, object->proof.metadata);
}

static bool has_same_rows(const Task *task)
{
    const Object *object = task->object;
    if (object_is_delta(object))
        return source_log_is_quiet(task);
    return object->facts.listing && text_equal(object->facts.listing, object->proof.listing);
}

bool source_is_level(const Task *task)
{
    const Object *object = task->object;
    if (has_work_owing(object) || object->size_bytes > task->settings->part_size)
        return false;
    switch (target_kind(object)->id) {
    case TARGET_VIEW: {
        g_autofree char *digest = view_definition_digest(object);
        return facts_are_of_view(&object->facts) && text_equal(digest, object->proof.shape);
    }
    case TARGET_SYNCED: /* a Delta pair shares one log */
        return is_same_table(object) &&
               text_equal(object->facts.location, object->proof.location) &&
               (object_is_delta(object) || (has_same_definition(object) && has_same_rows(task)));
    case TARGET_COPY:
        return is_same_table(object) && has_same_definition(object) && has_same_rows(task) &&
               object->proof.checksum && !metadata_needs_review(object);
    default:
        return false;
    }
}
