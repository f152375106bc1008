#include <stdio.h>
#include <unistd.h>

#include "common/units.h"
#include "ctl/command.h"
#include "ctl/output.h"
#include "ctl/progress.h"

enum { WATCH_EVERY = 2 * SECOND };

static void print_cause(const cJSON *cause)
{
    const char *code = json_text(cause, "code");
    int64_t databases = json_int(cause, "databases", 0);
    int64_t others = databases + json_int(cause, "objects", 0) - 1;
    g_autofree char *count = count_format(others, NULL);
    g_autofree char *more = others ? g_strdup_printf(" and %s more", count) : g_strdup("");
    say("  %s (%s%s%s): %s", code, databases ? "the database " : "", json_text(cause, "example"),
        more, code_meaning(code_parse(code)));
}

static void print_causes(const cJSON *needs)
{
    const cJSON *cause, *causes = json_get(needs, "causes");
    cJSON_ArrayForEach (cause, causes)
        print_cause(cause);
    if (json_flag(cJSON_GetArrayItem(causes, 0), "grave"))
        say("  `hoistctl errors` says what failed, and what to do.");
    if (json_int(needs, "objects", 0) > 0)
        say("  `hoistctl status --code CODE` lists the objects, and `hoistctl show` explains one.");
}

/* The causes are the whole estate's, so they are left out if a selection leaves out any of them. */
static void print_causes_or_counts(const cJSON *status, bool is_selection)
{
    const cJSON *row, *needs = json_get(status, "needs_person");
    int64_t here = 0, all = json_int(needs, "objects", 0) + json_int(needs, "databases", 0);
    cJSON_ArrayForEach (row, json_get(status, "databases"))
        here += json_int(row, "needs_person", 0);
    if (!is_selection || here >= all) {
        print_causes(needs);
        return;
    }
    g_autofree char *selected = count_format(here, NULL), *others = count_format(all - here, NULL);
    say("  %s in the selected databases, and %s in others. `hoistctl status` lists them by cause.",
        selected, others);
}

static void print_needs(const cJSON *status, bool is_selection)
{
    const cJSON *needs = json_get(status, "needs_person");
    if (json_int(needs, "count", 0) == 0)
        return;
    g_autofree char *count = count_format(json_int(needs, "count", 0), NULL);
    say("Needs a person: %s", count);
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(needs, "cutovers"))
        say("  %s\nNext: %s", json_text(row, "message"), json_text(row, "hint"));
    int64_t unnamed =
        json_int(needs, "cutover_count", 0) - cJSON_GetArraySize(json_get(needs, "cutovers"));
    g_autofree char *others = count_format(unnamed, "more cutover");
    if (unnamed > 0)
        say("  And %s.", others);
    print_causes_or_counts(status, is_selection);
    say_nothing();
}

/* Work that changes no object's state, and that the totals therefore do not show. */
static void print_under_way(const cJSON *status)
{
    const cJSON *work;
    cJSON_ArrayForEach (work, json_get(status, "under_way")) {
        const char *command = json_text(work, "command");
        int64_t pending = json_int(work, "pending", 0);
        g_autofree char *objects = count_format(pending, "object");
        if (pending == 0)
            say("Under way: %s, which is finding its objects", command);
        else if (!text_equal(command, "enqueue"))
            say("Under way: %s, with %s left", command, objects);
    }
}

static void print_queue(const cJSON *status)
{
    g_autoptr(GString) states = g_string_new(NULL);
    const cJSON *state;
    cJSON_ArrayForEach (state, json_get(status, "states")) {
        g_autofree char *count = count_format(json_int(state, "objects", 0), NULL);
        if (json_int(state, "objects", 0) > 0)
            g_string_append_printf(states, "%s%s %s", states->len ? ", " : "", count,
                                   state->string);
    }
    g_autofree char *left = size_format(json_int(status, "bytes_left", 0));
    int64_t unlisted = json_int(status, "unlisted_databases", 0);
    g_autofree char *databases = count_format(unlisted, "database");
    if (states->len && unlisted)
        say("Objects: %s; %s left, and %s not listed", states->str, left, databases);
    else if (states->len)
        say("Objects: %s; %s left", states->str, left);
    else
        say("Nothing is assessed yet. Start with `hoistctl plan --all`.");

    g_autofree char *time = duration_format(json_int(status, "estimate_seconds", 0) * SECOND);
    bool timed = json_int(status, "estimate_seconds", 0) > 0;
    say("Queue: %d of %d slots in use%s%s", cJSON_GetArraySize(json_get(status, "running")),
        (int)json_int(status, "concurrency", 0), timed ? "; it should drain in " : "",
        timed ? time : "");
    print_under_way(status);
    const char *code = json_text(status, "trouble_code");
    if (json_text(status, "paused_reason"))
        say("Held up: %s%s%s", json_text(status, "paused_reason"), code ? "\nNext: " : "",
            code ? code_hint(code_parse(code)) : "");
}

static void name_number(cJSON *row, const char *key, const char *const *names)
{
    int64_t number = json_int(row, key, -1);
    json_set_text(row, key, number >= 0 && number < 4 ? names[number] : NULL);
}

static void print_databases(const cJSON *databases)
{
    g_autoptr(cJSON) rows = json_copy(databases);
    cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        g_autofree char *target = g_strjoin(".", json_text(row, "target_catalog"),
                                            json_text(row, "target_database"), NULL);
        json_set_text(row, "target", target);
        if (json_int(row, "needs_person", 0) == 0)
            json_unset(row, "needs_person");
        name_number(row, "upgrade_assessment", TEXT_LIST("Manual", "In Place", "CTAS", "Mixed"));
        name_number(row, "upgrade_status", TEXT_LIST("Not Upgraded", "Failed", "Partial", "Full"));
    }
    print_table(COLUMNS({"DATABASE", "database"}, {"TARGET", "target"},
                        {"ASSESSMENT", "upgrade_assessment"}, {"STATUS", "upgrade_status"},
                        {"OBJECTS", "objects", CELL_NUMBER}, {"DONE", "objects_done", CELL_NUMBER},
                        {"FAILED", "objects_failed", CELL_NUMBER},
                        {"LEFT", "bytes_left", CELL_SIZE},
                        {"NEEDS A PERSON", "needs_person", CELL_NUMBER, .optional = true}),
                rows);
}

static void print_tables(const cJSON *rows)
{
    print_table(COLUMNS({"OBJECT", "name", CELL_NAME}, {"SIZE", "size_bytes", CELL_SIZE},
                        {"STRATEGY", "strategy"}, {"STATE", "state"},
                        {"ROWS", "target_rows", CELL_NUMBER, true}, {"TARGET", "target"},
                        {"ACTIVITY", "activity", .optional = true},
                        {"CUTOVER", "cutover", .optional = true},
                        {"ERROR", "error_code", .optional = true},
                        {"WARNINGS", "warnings", .optional = true}),
                rows);
}

static void print_functions(const cJSON *rows)
{
    print_table(COLUMNS({"FUNCTION", "name", CELL_NAME}, {"STATE", "state"}, {"TARGET", "target"},
                        {"ACTIVITY", "activity", .optional = true},
                        {"ERROR", "error_code", .optional = true},
                        {"WARNINGS", "warnings", .optional = true}),
                rows);
}

static void print_running(const cJSON *rows)
{
    print_table(COLUMNS({"RUNNING", "name", CELL_NAME}, {"FLOW", "flow"}, {"STEP", "step"},
                        {"SIZE", "size_bytes", CELL_SIZE}, {"SECONDS", "seconds", CELL_NUMBER}),
                rows);
}

static void print_each(const char *heading, const cJSON *tables,
                       char *(*format)(const cJSON *table))
{
    g_autoptr(cJSON) rows = json_copy(tables);
    cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        g_autofree char *text = format(row);
        json_set_text(row, "progress", text);
    }
    print_table(COLUMNS({heading, "name", CELL_NAME}, {"PROGRESS", "progress"}), rows);
}

static void print_parts(const cJSON *tables)
{
    print_each("IN PARTS", tables, parts_progress_format);
}

static void print_followed(const cJSON *tables)
{
    print_each("FOLLOWED", tables, following_format);
}

static void print_section(const cJSON *rows, void (*print)(const cJSON *rows))
{
    if (cJSON_GetArraySize(rows) == 0)
        return;
    say_nothing();
    print(rows);
}

static bool fetch_rows(Invocation *call, cJSON *status, const char *what, GError **error)
{
    g_autoptr(cJSON) pages = client_call_all(call->client, what, call->args, error);
    if (pages)
        json_set(status, what, cJSON_DetachItemFromObjectCaseSensitive(pages, what));
    return pages;
}

static cJSON *fetch(Invocation *call, GError **error)
{
    bool selects = false;
    for (const char *const *key = TEXT_LIST("all", "select", "workstream", "state", "code"); *key;
         key++)
        selects |= json_get(call->args, *key) != NULL;
    g_autoptr(cJSON) args = cJSON_CreateObject();
    json_set_flag(args, "with_databases", !selects && !call->json); /* which spares a request */
    g_autoptr(cJSON) status = client_call(call->client, "status", args, error);
    bool has_databases = cJSON_IsArray(json_get(status, "databases"));
    if (!status || !(has_databases || fetch_rows(call, status, "databases", error)) ||
        (selects && !(fetch_rows(call, status, "tables", error) &&
                      fetch_rows(call, status, "functions", error))))
        return NULL;
    return g_steal_pointer(&status);
}

static void print(const Invocation *call, const cJSON *status)
{
    if (call->json) {
        print_json(status);
        return;
    }
    print_needs(status, json_get(call->args, "select") != NULL);
    print_queue(status);
    print_section(json_get(status, "running"), print_running);
    print_section(json_get(status, "in_parts"), print_parts);
    print_section(json_get(status, "followed"), print_followed);
    print_section(json_get(status, "databases"), print_databases);
    print_section(json_get(status, "tables"), print_tables);
    print_section(json_get(status, "functions"), print_functions);
}

/* It ends when interrupted, and outlives a restart of the daemon. */
static ExitCode watch(Invocation *call)
{
    for (bool first = true;; first = false) {
        g_autoptr(GError) error = NULL;
        g_autoptr(cJSON) status = fetch(call, &error);
        if (!status && (first || error_code(error) != CODE_NO_DAEMON))
            return command_fail(call, error);
        if (!call->json)
            fputs(isatty(STDOUT_FILENO) ? "\033[H\033[2J" : first ? "" : "\n", stdout);
        if (status)
            print(call, status);
        else
            say_aside("The daemon is away.");
        if (fflush(stdout) != 0)
            return EXIT_REFUSED;
        g_usleep(WATCH_EVERY * 1000L);
    }
}

static ExitCode run(Invocation *call)
{
    json_set_flag(call->args, "brief", !call->json);
    if (json_flag(call->args, "watch"))
        return watch(call);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) status = fetch(call, &error);
    if (!status)
        return command_fail(call, error);
    print(call, status);
    return EXIT_OK;
}

const Command cmd_status = {
    .name = "status",
    .usage = "[SEL]",
    .summary = "Show the queue and each database, or the selected tables",
    .group = GROUP_LOOK,
    .selects = SELECTS_OPTIONALLY,
    .options = OPTIONS({"watch", NULL, "Show it again every two seconds"}),
    .run = run,
};
