/* Whatever hoistctl reads from a list, the daemon accepts; and cleaning it again changes nothing.
 */
#include <stdint.h>

#include "common/selector.h"
#include "ctl/selectors.h"
#include "daemon/plan/selection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(cJSON) args = cJSON_CreateObject();
    cJSON *select = json_array_at(args, "select");
    if (!selectors_add_list(select, "list", (const char *)data, size, NULL))
        return 0;
    const cJSON *selector;
    cJSON_ArrayForEach (selector, select) {
        g_autofree char *again = selector_clean(selector->valuestring, NULL);
        g_assert_cmpstr(again, ==, selector->valuestring);
    }
    g_autoptr(Selection) selection = selection_parse(args, NULL);
    g_assert(selection);
    if (selection_names(selection, "sales", "tmp_1"))
        g_assert(selection_reaches(selection, "sales"));
    return 0;
}
