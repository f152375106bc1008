#include "daemon/engine/answer.h"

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

Result answer_already(Request *request)
{
    json_set_int(request->result, "already", json_int(request->result, "already", 0) + 1);
    return RESULT_OK;
}
