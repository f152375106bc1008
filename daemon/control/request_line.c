#include "daemon/control/request_line.h"

#include "common/error.h"
#include "common/text.h"

static const char *fault_of(const cJSON *request)
{
    if (!json_text(request, "command"))
        return "it must be an object with a `command`";

    /* An argument put beside `args` would be ignored, and `dry_run` is one. */
    const cJSON *member;
    cJSON_ArrayForEach (member, request)
        if (!text_any(member->string, text_equal, TEXT_LIST("command", "args")))
            return "it may hold only `command` and `args`";
    return NULL;
}

cJSON *request_line_parse(const char *line, size_t length, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) request = json_parse(line, length, &cause);
    if (cJSON_IsNull(json_get(request, "args")))
        json_unset(request, "args");
    const char *fault = request ? fault_of(request) : cause->message;
    if (fault) {
        error_set(error, CODE_USAGE, "bad request: %s", fault);
        return NULL;
    }
    return g_steal_pointer(&request);
}
