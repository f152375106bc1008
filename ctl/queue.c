#include "ctl/queue.h"

#include "common/selector.h"
#include "common/units.h"
#include "ctl/output.h"
#include "ctl/progress.h"

/* How long a daemon may stay away before it counts as gone rather than restarting. */
enum {
    RESTART_PATIENCE = 10 * MINUTE,
    RECONNECT_EVERY = 50,
    LOOK_EVERY = 250,
    PROBLEMS_SHOWN = 20
};

typedef cJSON *(*Ask)(Client *client, const char *command, const cJSON *args, GError **error);

static cJSON *ask_patiently(Invocation *call, Ask ask, const char *command, const cJSON *args,
                            Progress *progress, GError **error)
{
    for (int64_t since = clock_monotonic();; g_usleep(RECONNECT_EVERY * 1000L)) {
        g_autoptr(GError) cause = NULL;
        cJSON *result = ask(call->client, command, args, &cause);
        if (result)
            return result;
        if (error_code(cause) != CODE_NO_DAEMON || clock_monotonic() - since > RESTART_PATIENCE) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        progress_note(progress, "the daemon is away; the work goes on when it is back");
    }
}

/* Without --wait, a warehouse that is out of reach is no reason to keep the caller. */
static bool is_far_enough(const cJSON *report, bool wait)
{
    return json_flag(report, "finished") ||
           (!wait && (json_flag(report, "accepted") || json_text(report, "trouble_code")));
}

static cJSON *await(Invocation *call, const Queueing *how, cJSON *args, bool wait, GError **error)
{
    g_auto(Progress) progress = {0};
    json_set_int(args, "wait_ms", LOOK_EVERY);
    json_set_text(args, "until", wait ? "finished" : "accepted");
    for (;;) {
        g_autoptr(cJSON) report =
            ask_patiently(call, client_call, "request", args, &progress, error);
        if (!report || is_far_enough(report, wait))
            return g_steal_pointer(&report);
        g_autofree char *more = how->progress ? how->progress(report) : NULL;
        if (!call->json)
            progress_show(&progress, report, more);
    }
}

static int by_name(const void *a, const void *b)
{
    const cJSON *one = *(const cJSON *const *)a, *other = *(const cJSON *const *)b;
    return g_strcmp0(json_text(one, "database"), json_text(other, "database"))
               ?: g_strcmp0(json_text(one, "name"), json_text(other, "name"));
}

/* Takes the rows out of `objects`. The daemon pages them in the order in which it met them. */
static cJSON *sorted(cJSON *objects)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    while (objects && objects->child)
        g_ptr_array_add(rows, cJSON_DetachItemViaPointer(objects, objects->child));
    g_ptr_array_sort(rows, by_name);
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < rows->len; i++)
        cJSON_AddItemToArray(list, rows->pdata[i]);
    return list;
}

cJSON *queue_follow(Invocation *call, const Queueing *how, bool wait, GError **error)
{
    g_autoptr(cJSON) args =
        client_call(call->client, how->request ?: call->command->name, call->args, error);
    g_autoptr(cJSON) report = args ? await(call, how, args, wait, error) : NULL;
    if (!report)
        return NULL;
    if (json_text(report, "error_code")) {
        error_set(error, code_parse(json_text(report, "error_code")), "%s",
                  json_text(report, "error"));
        return NULL;
    }
    g_auto(Progress) progress = {0};
    g_autoptr(cJSON) pages = ask_patiently(call, client_call_all, how->lists ?: how->objects ?: "request_objects",
                                           args, &progress, error);
    if (!pages)
        return NULL;
    if (how->lists)
        json_set(report, "listed", g_steal_pointer(&pages));
    else
        json_set(report, "objects", sorted(json_get(pages, "objects")));
    json_set_flag(report, "waited", wait);
    return g_steal_pointer(&report);
}

int64_t queue_count(const cJSON *report, const char *outcome)
{
    int64_t count = 0;
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(report, "objects"))
        count += text_equal(json_text(object, "outcome"), outcome);
    return count;
}

/* Why an object was not done, where that is no fault of it or of its target; else NULL. */
static const char *counts_by_cause(const cJSON *object)
{
    switch (code_parse(json_text(json_get(object, "detail"), "code"))) {
    case CODE_SOURCE_CHANGED:
        return "behind";
    case CODE_CANCELLED:
        return "cancelled";
    case CODE_BUSY:
    case CODE_NOT_MIGRATED:
    case CODE_NOT_CUT_OVER:
    case CODE_RETENTION:
        return "refused";
    default:
        return NULL;
    }
}

static bool is_refusal(const Queueing *how, const cJSON *report, const cJSON *detail)
{
    return json_flag(report, "dry_run") ||
           (how->refuses_each && cJSON_GetArraySize(json_get(detail, "problems")) > 0);
}

/* In `status`, only what is in the state `failed` has failed. */
static const char *counts_as(const Queueing *how, const cJSON *report, const cJSON *object)
{
    const char *total = json_text(object, "counts_as"), *state = json_text(object, "state");
    const cJSON *detail = json_get(object, "detail");
    if (!how->migrates && text_equal(total, "failed"))
        return counts_by_cause(object) ?: is_refusal(how, report, detail) ? "refused" : total;
    if (!how->migrates)
        return json_flag(detail, "unproved") ? "unproved" : total;
    if (json_flag(detail, "adopted"))
        return "adopted";
    if (text_equal(total, "passed_over") && text_equal(state, "skipped"))
        return "skipped";
    if (!text_equal(total, "failed") || text_equal(state, "failed"))
        return total;
    bool is_migrated = text_equal(state, "done") || text_equal(state, "adopted");
    return counts_by_cause(object) ?: is_migrated ? "flawed" : "refused";
}

static int64_t count_as(const Queueing *how, const cJSON *report, const char *total)
{
    int64_t count = 0;
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(report, "objects"))
        count += text_equal(counts_as(how, report, object), total);
    return count;
}

static const cJSON *failed_databases(const cJSON *report)
{
    return json_get(json_get(report, "result"), "unlisted");
}

static void print_problems(const Queueing *how, const cJSON *report)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, failed_databases(report))
        print_problem(json_text(row, "database"), row);
    int64_t found = 0;
    cJSON_ArrayForEach (row, json_get(report, "objects")) {
        const cJSON *detail = json_get(row, "detail");
        if (!json_text(detail, "code") || code_parse(json_text(detail, "code")) == CODE_SKIPPED ||
            found++ >= PROBLEMS_SHOWN)
            continue;
        g_autofree char *name = row_name(row);
        if (how->print_failure)
            how->print_failure(report, row);
        else
            print_problem(name, detail);
    }
    if (found > PROBLEMS_SHOWN)
        say("%d more are not shown; --json lists all. `hoistctl errors` groups failures by cause, "
            "but has no refusals.",
            (int)(found - PROBLEMS_SHOWN));
}

static void print_notes(const cJSON *report)
{
    const cJSON *object, *note;
    cJSON_ArrayForEach (object, json_get(report, "objects"))
        cJSON_ArrayForEach (note, json_get(json_get(object, "detail"), "notes"))
            say("Note: %s", note->valuestring);
}

static void add_count(GString *line, int64_t count, const char *what)
{
    g_autofree char *number = count_format(count, NULL);
    if (count > 0)
        g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", number, what);
}

static const struct {
    const char *total, *words;
} other_totals[] = {
    {"flawed", "done with an error"}, {"adopted", "adopted"}, {"unproved", "not proved"},
    {"behind", "out of date"},        {"skipped", "skipped"}, {"passed_over", "passed over"},
    {"too_large", "too large"},       {"manual", "manual"},   {"waiting", "waiting"},
    {"cancelled", "cancelled"},       {"refused", "refused"}, {"failed", "failed"},
};

static void print_summary(const Queueing *how, const cJSON *report)
{
    if (!json_flag(report, "accepted")) {
        say("The request is recorded, and starts once this clears: %s",
            json_text(report, "paused_reason"));
        return;
    }
    int64_t already = json_int(json_get(report, "result"), "already", 0), warned = 0;
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(report, "objects"))
        warned += cJSON_GetArraySize(json_get(object, "warnings")) > 0;

    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *done =
        g_strconcat(json_flag(report, "dry_run") ? "would be " : "", how->done, NULL);
    add_count(line, queue_count(report, "pending") + queue_count(report, "selected"), "queued");
    add_count(line, count_as(how, report, "ok") - already, done);
    add_count(line, already, "done before");
    for (size_t i = 0; i < G_N_ELEMENTS(other_totals); i++)
        add_count(line, count_as(how, report, other_totals[i].total), other_totals[i].words);
    int unlisted = cJSON_GetArraySize(failed_databases(report));
    add_count(line, unlisted, unlisted == 1 ? "database not listed" : "databases not listed");
    if (!line->len)
        g_string_append(line, "Nothing to do");
    say("%s.", line->str);
    if (!json_flag(report, "finished"))
        say("Follow it with `hoistctl status --watch`.");
    else if (warned && how->warns && !json_flag(report, "dry_run"))
        say("%d with warnings. `hoistctl status --all` lists them, and `hoistctl show DB.TABLE` "
            "explains one.",
            (int)warned);
}

static void print_report(const Queueing *how, const cJSON *report)
{
    if (how->print && json_flag(report, "finished"))
        how->print(report);
    if (!how->informs) {
        print_notes(report);
        print_problems(how, report);
    }
    if (how->print_end && json_flag(report, "finished"))
        how->print_end(report);
    if (how->done)
        print_summary(how, report);
}

ExitCode queue_conclude(const Invocation *call, const Queueing *how, const cJSON *report)
{
    if (call->json)
        print_json(report);
    else
        print_report(how, report);
    bool failed = queue_count(report, "failed") > 0 || failed_databases(report) ||
                  (queue_count(report, "waiting") > 0 && json_flag(report, "waited"));
    return failed && (call->wait || !how->informs) ? EXIT_REFUSED : EXIT_OK;
}

/* Selectors may match more by the time of the answer, so the listed objects take their place. */
static bool select_listed(cJSON *args, const cJSON *rehearsal, GError **error)
{
    json_unset(args, "all");
    json_unset(args, "select");
    cJSON *select = json_array_at(args, "select");
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(rehearsal, "objects")) {
        if (!text_equal(json_text(object, "outcome"), "ok"))
            continue;
        g_autofree char *name = row_name(object);
        g_autofree char *selector = selector_exact(name);
        if (!selector)
            return error_set(error, CODE_USAGE,
                             "no selector matches `%s` alone, so an answer could not be held to "
                             "this list; leave it out, or give --yes",
                             name);
        json_append_text(select, selector);
    }
    return true;
}

/* `*confirmed` gets the dry run's report if the answer was yes. */
static ExitCode rehearse(Invocation *call, const Queueing *how, cJSON **confirmed)
{
    g_autoptr(GError) error = NULL;
    json_set_flag(call->args, "dry_run", true);
    g_autoptr(cJSON) report = queue_follow(call, how, true, &error);
    json_unset(call->args, "dry_run");
    if (!report)
        return command_fail(call, error);
    g_autofree char *question = queue_count(report, "ok") > 0 ? how->question(report) : NULL;
    if (!question)
        return queue_conclude(call, how, report);

    say_all_aside(call->json);
    print_report(how, report);
    say_all_aside(false);
    if (!select_listed(call->args, report, &error))
        return command_fail(call, error);
    if (how->narrow)
        how->narrow(call->args, report);
    ExitCode code = command_confirm(call, question);
    if (code == EXIT_OK)
        *confirmed = g_steal_pointer(&report);
    return code;
}

/* What the rehearsal refused or passed over was not asked for again, but was selected. */
static void add_left_out(cJSON *report, const cJSON *rehearsal)
{
    cJSON *objects = json_get(report, "objects");
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(rehearsal, "objects"))
        if (!text_equal(json_text(object, "outcome"), "ok"))
            cJSON_AddItemToArray(objects, json_copy(object));
    json_set_int(report, "total", cJSON_GetArraySize(objects));
    json_set_int(report, "failed",
                 json_int(report, "failed", 0) + json_int(rehearsal, "failed", 0));
    json_set(report, "objects", sorted(objects));
}

ExitCode queue_run(Invocation *call, const Queueing *how)
{
    bool dry_run = json_flag(call->args, "dry_run");
    g_autoptr(cJSON) rehearsal = NULL;
    if (how->question && !call->yes && !dry_run) {
        ExitCode code = rehearse(call, how, &rehearsal);
        if (!rehearsal)
            return code;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) report =
        queue_follow(call, how, call->wait || how->always_waits || dry_run, &error);
    if (!report)
        return command_fail(call, error);
    if (rehearsal)
        add_left_out(report, rehearsal);
    return queue_conclude(call, how, report);
}
