#include "daemon/engine/answer.h"

#include "common/text.h"

void answer_failure(cJSON *to, const Failure *failure)
{
    json_set_text(to, "code", failure->code);
    json_set_text(to, "message", failure->message);
    json_set_text(to, "hint", failure->hint);
}

void answer_problem(cJSON *to, Code code, const char *message)
{
    answer_failure(to,
                   &(Failure){(char *)code_name(code), (char *)message, (char *)code_hint(code)});
}

void advise_rerun(Failure *failure, const char *command)
{
    if (!failure->hint || code_parse(failure->code) == CODE_TARGET_GONE)
        return;
    GString *hint = g_string_new(failure->hint);
    g_autofree char *again = g_strdup_printf("`hoistctl %s` again", command);
    g_string_replace(hint, "`hoistctl retry`", again, 0);
    text_take(&failure->hint, g_string_free(hint, false));
}

Result answer_already(Request *request)
{
    json_set_int(request->result, "already", json_int(request->result, "already", 0) + 1);
    return RESULT_OK;
}
