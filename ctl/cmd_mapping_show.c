/* Looking at the mapping, and writing it out. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/csv.h"
#include "ctl/command.h"
#include "ctl/output.h"

static void print_targets(const cJSON *result)
{
    const cJSON *entries = json_get(result, "entries"), *targets = json_get(result, "targets");
    if (entries) {
        say("%s: %s", json_text(result, "path"), entries->child ? "its lines" : "no entries");
        if (entries->child)
            print_table(COLUMNS({"LINE", "line", CELL_NUMBER}, {"ELEMENT", "element"},
                                {"AS WRITTEN", "override"}, {"TARGET", "target"},
                                {"STAYS AT", "stays_at", .optional = true},
                                {"NOTES", "notes", .optional = true}),
                        entries);
    }
    if (entries && cJSON_GetArraySize(targets))
        say_nothing();
    if (cJSON_GetArraySize(targets))
        print_table(COLUMNS({"SOURCE", "element"}, {"TARGET", "target"},
                            {"LINE", "line", CELL_NUMBER}, {"DECIDED BY", "decided_by"},
                            {"STAYS AT", "stays_at", .optional = true}),
                    targets);
    if (json_flag(result, "file_changed"))
        say_aside("The file has changed since it was loaded; `hoistctl reload` puts it in force.");
}

/* The mapping has an answer for any name, assessed or not. */
static cJSON *resolve_unassessed(Invocation *call, GError **error)
{
    g_autoptr(cJSON) args = cJSON_CreateObject();
    json_set(args, "elements", json_copy(json_get(call->args, "select")));
    cJSON *result = client_call(call->client, "mapping_resolve", args, NULL);
    if (result) {
        say_aside("Note: %s", (*error)->message);
        g_clear_error(error);
    }
    return result;
}

static ExitCode run_show(Invocation *call)
{
    g_autoptr(GError) error = NULL;
    bool whole = !call->args->child;
    g_autoptr(cJSON) result = client_call_all(call->client, "mapping_show", call->args, &error);
    if (!result && error_code(error) == CODE_NO_MATCH && json_get(call->args, "select"))
        result = resolve_unassessed(call, &error);
    g_autoptr(cJSON) lines =
        result && whole ? client_call_all(call->client, "mapping_entries", NULL, &error) : NULL;
    if (error)
        return command_fail(call, error);
    if (lines)
        json_set(result, "entries", cJSON_DetachItemFromObject(lines, "entries"));
    (call->json ? print_json : print_targets)(result);
    return EXIT_OK;
}

const Command cmd_mapping_show = {
    .name = "mapping show",
    .usage = "[SEL]",
    .summary = "Show where each database and table goes, and the line that decides it",
    .group = GROUP_MAPPING,
    .selects = SELECTS_OPTIONALLY,
    .run = run_show,
};

static char *fetch_ucx(Invocation *call, GError **error)
{
    static const char *const columns[] = {"workspace_name", "catalog_name", "src_schema",
                                          "dst_schema",     "src_table",    "dst_table"};
    g_autoptr(cJSON) result = client_call_all(call->client, "mapping_ucx", NULL, error);
    if (!result)
        return NULL;
    const cJSON *tables = json_get(result, "tables"), *table;
    if (!cJSON_GetArraySize(tables)) {
        error_set(error, CODE_NO_MATCH,
                  "UCX's mapping has a line for each table, and no table "
                  "that would be migrated has been assessed");
        return NULL;
    }
    GString *text = g_string_new(NULL);
    csv_append_row(text, columns, G_N_ELEMENTS(columns));
    cJSON_ArrayForEach (table, tables) {
        const char *cells[G_N_ELEMENTS(columns)];
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            cells[i] = json_text(table, columns[i]);
        csv_append_row(text, cells, G_N_ELEMENTS(columns));
    }
    return g_string_free(text, false);
}

static char *fetch_own(Invocation *call, GError **error)
{
    g_autoptr(cJSON) result = client_call(call->client, "mapping_export", NULL, error);
    if (!result)
        return NULL;
    int fd = memfd_create("mapping", MFD_CLOEXEC);
    if (fd < 0) {
        error_set(error, CODE_SYSTEM, "cannot make a buffer: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GMappedFile) file = client_download(call->client, result, fd, error)
                                      ? g_mapped_file_new_from_fd(fd, false, error)
                                      : NULL;
    close(fd);
    return file ? g_strndup(g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                : NULL;
}

static bool print_text(const Invocation *call, char *text, GError **error)
{
    if (call->json) {
        g_autoptr(cJSON) result = cJSON_CreateObject();
        json_set_text(result, "csv", text);
        print_json(result);
    } else if (isatty(STDOUT_FILENO)) {
        for (char *rest = g_strchomp(text); rest;)
            say("%s", strsep(&rest, "\n"));
    } else if (fputs(text, stdout) == EOF || fflush(stdout) == EOF) {
        return error_set(error, CODE_SYSTEM, "cannot write the mapping: %s", g_strerror(errno));
    }
    return true;
}

static ExitCode run_export(Invocation *call)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = (json_flag(call->args, "ucx") ? fetch_ucx : fetch_own)(call, &error);
    bool written = text && (call->count ? g_file_set_contents(call->words[0], text, -1, &error)
                                        : print_text(call, text, &error));
    return written ? EXIT_OK : command_fail(call, error);
}

const Command cmd_mapping_export = {
    .name = "mapping export",
    .usage = "[FILE]",
    .summary = "Write the mapping in force as CSV",
    .group = GROUP_MAPPING,
    .max_words = 1,
    .options = OPTIONS({"ucx", NULL, "Write UCX's mapping.csv, with a line for each table"}),
    .run = run_export,
};
