#include <errno.h>
#include <stdio.h>

#include "ctl/command.h"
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

static bool fetch(Invocation *call, const ReportFormat *format, GString *out, GError **error)
{
    g_autoptr(cJSON) states = cJSON_CreateObject();
    for (;;) {
        g_autoptr(cJSON) page = client_call(call->client, "report", call->args, error);
        if (!page)
            return false;
        const cJSON *row;
        cJSON_ArrayForEach (row, json_get(page, "objects")) {
            const char *state = json_text(row, "state");
            json_set_int(states, state, json_int(states, state, 0) + 1);
            format->add(out, row);
        }
        if (!json_text(page, "next")) {
            json_unset(page, "objects");
            json_set(page, "states", g_steal_pointer(&states));
            format->wrap(out, page);
            return true;
        }
        json_set_text(call->args, "after", json_text(page, "next"));
    }
}

static bool save(const char *path, const GString *text, GError **error)
{
    if (path)
        return g_file_set_contents(path, text->str, (gssize)text->len, error);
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
    if (!fetch(call, format, text, &error) || !save(json_text(call->args, "output"), text, &error))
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
