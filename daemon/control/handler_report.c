/* The audit record of each object. */
#include "common/units.h"
#include "daemon/control/internal.h"
#include "daemon/control/walk.h"
#include "daemon/store/objects.h"
#include "daemon/store/status.h"

static cJSON *audit_row(Call *call, const char *database, const char *name)
{
    g_autoptr(Object) object = store_object_named(call->store, database, name);
    cJSON *row = object ? store_table_row(call->store, database, name) : NULL;
    if (!row)
        return NULL;
    g_autofree char *source = table_name_text(&object->source);
    json_unset(row, "activity");
    json_set_text(row, "source", source);
    json_set_text(row, "checksum", object->proof.checksum);
    json_set_text(row, "source_id", object->proof.source_id);
    result_set_known(row, "source_version", object->proof.source_version);
    json_set_text(row, "target_id", object->proof.target_id);
    result_set_known(row, "target_version", object->proof.target_version);
    json_set_text(row, "requested_by", object->requested_by);
    json_set_text(row, "requested_at", object->requested_at);
    json_set_text(row, "skip_reason", object->skip_reason);
    return row;
}

static CallStatus run_report(Call *call, GError **error)
{
    static const Listing listing = {"objects", .object = audit_row};
    CallStatus status = walk_run(call, &listing, error);
    if (status == CALL_DONE) {
        g_autofree char *now = time_now();
        json_set_text(call->result, "generated_at", now);
        json_set_text(call->result, "workspace_id", engine_workspace_id(call->engine));
        json_set_text(call->result, "version", HOIST_VERSION);
    }
    return status;
}

const Handler handler_report = {"report", false, run_report};
