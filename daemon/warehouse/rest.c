/* One request to the workspace's API. */
#include "daemon/warehouse/internal.h"

enum { LOST_WRITE_WAIT = 5 * SECOND };

static void end_unknown(Call *call)
{
    call_finish(call, OUTCOME_ENDED);
}

/* No history shows these requests, and none runs for long. */
static void outwait(Call *call)
{
    call_after(call, call->writes ? MIN(call->settle_time, LOST_WRITE_WAIT) : 0, end_unknown);
}

static void on_answer(void *data, Answer *answer)
{
    Call *call = data;
    call_note(call, answer);
    call->outcome->reply = g_steal_pointer(&answer->json);
    if (answer->kind == ANSWER_OK)
        call_finish(call, OUTCOME_SUCCEEDED);
    else if (answer->kind == ANSWER_REJECTED)
        call_finish(call,
                    text_equal(answer->error_code, "ABORTED") ? OUTCOME_HICCUP : OUTCOME_FAILED);
    else if (answer->kind == ANSWER_LOST && call->writes)
        outwait(call);
    else if (answer->kind == ANSWER_REFUSED || answer->status == 503)
        call_finish(call, OUTCOME_REFUSED);
    else
        call_finish(call, OUTCOME_HICCUP);
}

static void start(Call *call, const Action *action)
{
    api_send(call->warehouse->api, &call->exchange,
             &(ApiRequest){action->method, action->text, action->body}, on_answer, call);
}

const Driver rest_driver = {start, outwait};
