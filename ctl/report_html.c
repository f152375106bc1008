/* The audit record as one page that needs no other file and runs no script. */
#include "common/text.h"
#include "ctl/report.h"

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>Hoist migration report</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif }\n"
    "body { margin: 2rem } h1 { margin-bottom: 0 }\n"
    "ul { display: flex; flex-wrap: wrap; gap: .5rem 2rem; list-style: none; padding: 0 }\n"
    "li b { font-size: 1.6em } table { border-collapse: collapse; width: 100% }\n"
    "th, td { text-align: left; vertical-align: top; padding: .5rem 1rem .5rem 0;\n"
    "  border-bottom: 1px solid #8885 }\n"
    "th { position: sticky; top: 0; background: Canvas } tr { break-inside: avoid }\n"
    "td div { overflow-wrap: anywhere; min-width: 7em } td span { opacity: .7 }\n"
    "tr.done td:first-child, tr.adopted td:first-child { box-shadow: inset 3px 0 #2a9d6a }\n"
    "tr.failed td:first-child { box-shadow: inset 3px 0 #d64545 }\n"
    "td:first-child, th:first-child { padding-left: .75rem }\n"
    "</style>\n<main>\n<h1>Hoist migration report</h1>\n";

/* One line of a cell. A NULL key ends the cell. */
typedef struct {
    const char *key, *label;
} Line;

#define LINES(...) ((const Line[]){__VA_ARGS__, {0}})

static const struct {
    const char *heading;
    const Line *lines;
} cells[] = {
    {"Object", LINES({"source"}, {"target", "to"})},
    {"Strategy", LINES({"strategy"}, {"format", "from"}, {"size_bytes", "bytes"})},
    {"State", LINES({"state"}, {"state_since", "since"}, {"cutover", "cutover"},
                    {"purge_after", "purge after"})},
    {"Rows", LINES({"source_rows", "source"}, {"target_rows", "target"})},
    {"Proof", LINES({"checksum", "checksum"}, {"source_version", "source version"},
                    {"target_version", "target version"}, {"verified_at", "verified"})},
    {"Asked for", LINES({"requested_by", "by"}, {"requested_at", "at"})},
    {"Errors and warnings",
     LINES({"error_code"}, {"error"}, {"skip_reason", "skipped:"}, {"warnings"})},
};

static G_GNUC_PRINTF(2, 3) void append_escaped(GString *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_string_append(out, text);
}

static void add_html(GString *out, const cJSON *row)
{
    append_escaped(out, "<tr class=\"%s\">", json_text(row, "state"));
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        g_string_append(out, "<td>");
        for (const Line *line = cells[i].lines; line->key; line++) {
            g_autofree char *text = report_cell(row, line->key);
            if (*text && line->label)
                append_escaped(out, "<div><span>%s</span> %s</div>", line->label, text);
            else if (*text)
                append_escaped(out, "<div>%s</div>", text);
        }
    }
    g_string_append_c(out, '\n');
}

static void wrap_html(GString *out, const cJSON *about)
{
    g_autoptr(GString) start = g_string_new(head);
    g_autofree char *workspace = report_cell(about, "workspace_id");
    append_escaped(start, "<p>Workspace %s, as of %s, by Hoist %s.\n<ul>",
                   *workspace ? workspace : "unknown", json_text(about, "generated_at"),
                   json_text(about, "version"));
    const cJSON *states = json_get(about, "states"), *state;
    cJSON_ArrayForEach (state, states)
        append_escaped(start, "<li><b>%d</b> %s", (int)json_int(states, state->string, 0),
                       state->string);
    g_string_append(start, "</ul>\n<table>\n<thead><tr>");
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        append_escaped(start, "<th>%s", cells[i].heading);
    g_string_append(start, "\n<tbody>\n");
    g_string_prepend(out, start->str);
    g_string_append(out, "</table>\n</main>\n</html>\n");
}

const ReportFormat report_html = {add_html, wrap_html};
