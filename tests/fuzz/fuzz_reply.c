/* Any bytes from the workspace are read without a fault, and come out as valid text.
 *
 * The first byte picks the HTTP status, and the rest is the body. */
#include <stdint.h>

#include "daemon/warehouse/reply.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void assert_text(const char *text)
{
    g_assert(!text || g_utf8_validate(text, -1, NULL));
}

static void assert_grid(const Rows *rows)
{
    for (size_t row = 0; row < rows_count(rows); row++)
        for (size_t column = 0; column < rows->names->len; column++)
            assert_text(rows_cell(rows, row, column));
    assert_text(rows_get(rows, 0, "status_code"));
}

static void read_error(const char *message, const char *error_code, const char *sql_state)
{
    g_autoptr(Outcome) outcome = g_new0(Outcome, 1);
    Code trouble = failure_read(outcome, message, error_code, sql_state);
    g_assert(outcome->status != OUTCOME_SUCCEEDED && outcome->message);
    g_assert(!trouble == (outcome->status != OUTCOME_REFUSED));
    assert_text(outcome->message);
    assert_text(outcome->error_class);
}

static void read_as_statement(const cJSON *reply)
{
    const cJSON *status = json_get(reply, "status"), *error = json_get(status, "error");
    read_error(json_text(error, "message"), json_text(error, "error_code"),
               json_text(status, "sql_state"));
    g_autoptr(Rows) rows = result_begin(json_get(reply, "manifest"));
    if (rows && result_add_chunk(rows, json_get(reply, "result")))
        assert_grid(rows);
}

static void read_as_command(const cJSON *reply)
{
    const cJSON *results = json_get(reply, "results");
    g_autofree char *summary = reply_plain_text(json_text(results, "summary"));
    read_error(summary, NULL, NULL);
    g_autoptr(Rows) rows = result_of_command(results);
    if (rows)
        assert_grid(rows);
}

static void read_as_history(const cJSON *reply)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(reply, "res")) {
        g_autofree char *tag = history_row_tag(row);
        assert_text(tag);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int statuses[] = {200, 302, 400, 401, 403, 404, 429, 503};
    if (!size)
        return 0;
    g_autoptr(GString) body = g_string_new_len((const char *)data + 1, (gssize)size - 1);
    HttpReply reply = {statuses[data[0] % G_N_ELEMENTS(statuses)], .sent = true, .body = body->str,
                       .length = body->len};
    g_auto(Answer) answer = {0};
    answer_read(&answer, &reply);
    if (answer.kind == ANSWER_OK)
        g_assert(reply.status == 200 && cJSON_IsObject(answer.json));
    else
        g_assert(answer.message);
    /* Reading a 503 as a refusal would let a write be sent twice. */
    g_assert(reply.status != 503 || answer.kind == ANSWER_LOST);
    assert_text(answer.message);
    read_as_statement(answer.json);
    read_as_command(answer.json);
    read_as_history(answer.json);
    return 0;
}
