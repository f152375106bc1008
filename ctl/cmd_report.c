#include <errno.h>
#include <stdio.h>

#include "ctl/command.h"
#include "ctl/draft.h"
#include "ctl/report.h"

/* NULL if more than one is asked for. */
static const ReportFormat *choose_format(const Invocation *call)
{
    bool csv = json_flag(call->args, "csv"), html = json_flag(call->args, "html");
    const char *output = json_text(call->args, "output");
    if (csv + html + call->json > 1)
        return NULL;
    if (output && !csv && !html && !call->json) {
        const char *ending = strrchr(output, '.');
        if (text_same(ending, ".json"))
            return &report_json;
        html = text_starts(ending, ".htm");
    }
    return call->json ? &report_json : html ? &report_html : &report_csv;
}

typedef struct {
    const ReportFormat *format;
    GString *text;
    cJSON *states;
} Report;

static void add_page(cJSON *page, void *data)
{
    const Report *report = data;
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(page, "objects")) {
        const char *state = json_text(row, "state");
        json_set_int(report->states, state, json_int(report->states, state, 0) + 1);
        report->format->add(report->text, row);
    }
    if (json_text(page, "next"))
        return;
    json_unset(page, "objects");
    json_set(page, "states", json_copy(report->states));
    report->format->wrap(report->text, page);
}

static bool save(const char *path, const GString *text, GError **error)
{
    if (path)
        return draft_save_text(path, text->str, error);
    return (fputs(text->str, stdout) != EOF && fflush(stdout) != EOF) ||
           error_set(error, CODE_SYSTEM, "cannot write the report: %s", g_strerror(errno));
}

static ExitCode run(Invocation *call)
{
    const ReportFormat *format = choose_format(call);
    if (!format)
        return command_refuse(call, CODE_USAGE, "give only one of --csv, --json and --html");
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(cJSON) states = cJSON_CreateObject();
    /* The daemon takes only UTF-8, which a file's name need not be. */
    g_autofree char *path = g_strdup(json_text(call->args, "output"));
    json_unset(call->args, "output");
    Report report = {format, text, states};
    if (!client_call_each(call->client, "report", call->args, add_page, &report, &error) ||
        !save(path, text, &error))
        return command_fail(call, error);
    return EXIT_OK;
}

const Command cmd_report = {
    .name = "report",
    .usage = "[SEL]",
    .summary = "Write the audit record of each object, as CSV, JSON or HTML",
    .group = GROUP_LOOK,
    .selects = SELECTS_OPTIONALLY,
    .options = OPTIONS({"csv", NULL, "Write CSV (the default)"},
                       {"html", NULL, "Write one self-contained web page"},
                       {"output", "FILE", "Write to FILE, whose ending picks the format"}),
    .run = run,
};
