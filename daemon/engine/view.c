#include "daemon/engine/view.h"

#include "daemon/store/objects.h"

void view_assess(Store *store, Object *view)
{
    g_autoptr(cJSON) reads = view_reads(&view->facts);
    store_dependencies_set(store, view->id, reads);
    g_autoptr(RefsScan) scan = view_scan(&view->facts);
    object_unwarn(view, CODE_VIEW_IS_MEMBER);
    if (view_has_note(scan, REFS_IS_MEMBER))
        object_warn(view, CODE_VIEW_IS_MEMBER,
                    "the view calls is_member(), which is kept as it is");
    g_autofree char *doubt = view_doubt(scan);
    if (doubt && !object_is_migrated(view) && !view->proof.published) {
        view->strategy = STRATEGY_MANUAL;
        object_set_error(view, "assess", CODE_VIEW_UNSURE, "%s", doubt);
    }
}
