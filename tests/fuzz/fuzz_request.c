/* Any line on the socket is refused with a reason, or is a request that prints and reads back. */
#include <stdint.h>
#include <string.h>

#include "daemon/control/request_line.h"
#include "daemon/plan/selection.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) line = g_string_new_len(size ? (const char *)data : "", (gssize)size);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) request = request_line_parse(line->str, line->len, &error);
    g_assert(!request != !error);
    if (!request)
        return 0;
    g_autofree char *printed = json_print(request);
    g_autoptr(cJSON) again = request_line_parse(printed, strlen(printed), NULL);
    g_assert(again && !strchr(printed, '\n'));

    g_autoptr(Selection) selection = selection_parse(json_get(request, "args"), &error);
    g_assert(!selection != !error);
    if (selection && selection_names(selection, "sales", "orders"))
        g_assert(selection_reaches(selection, "sales"));
    return 0;
}
