#include <stdio.h>

#include "ctl/command.h"
#include "ctl/output.h"
#include "ctl/rewrite/diff.h"
#include "ctl/rewrite/file.h"
#include "ctl/rewrite/targets.h"

static Findings *repoint(const Invocation *call, const SourceFile *file, Targets *targets,
                         GError **error)
{
    const char *catalog = json_text(call->args, "catalog");
    const char *schema = json_text(call->args, "schema");
    g_autoptr(RefsSession) session =
        refs_session_new(catalog ? catalog : HIVE_CATALOG, schema ? schema : "default");
    Repointer repointer = {session, targets_resolve, targets};
    Findings *findings = source_repoint(file->text, file->language, &repointer, error);
    if (!findings)
        g_prefix_error(error, "%s: ", file->path);
    return findings;
}

/* Every file is read before any is written, so that a bad one changes nothing. */
static bool gather_names(const Invocation *call, Targets *targets, GError **error)
{
    for (int i = 0; i < call->count; i++) {
        g_autoptr(SourceFile) file = source_file_read(call->words[i], error);
        g_autoptr(Findings) findings = file ? repoint(call, file, targets, error) : NULL;
        if (!findings)
            return false;
    }
    return targets_fetch(targets, call->client, error);
}

static void add_notes(cJSON *notes, const SourceFile *file, const Findings *findings)
{
    int64_t line = 1;
    size_t at = 0;
    for (guint i = 0; i < findings->notes->len; i++) {
        const SourceNote *note = &g_array_index(findings->notes, SourceNote, i);
        for (; at < note->at; at++)
            line += file->text[at] == '\n';
        cJSON *row = json_append_object(notes);
        json_set_text(row, "file", file->path);
        json_set_int(row, "line", line);
        json_set_text(row, "message", note->message);
    }
}

static bool rewrite_file(const Invocation *call, const char *path, Targets *targets, cJSON *result,
                         GError **error)
{
    g_autoptr(SourceFile) file = source_file_read(path, error);
    g_autoptr(Findings) findings = file ? repoint(call, file, targets, error) : NULL;
    if (!findings)
        return false;
    add_notes(json_array_at(result, "notes"), file, findings);
    if (findings->edits->len == 0)
        return true;
    g_autofree char *text = refs_apply(file->text, findings->edits);
    bool write = json_flag(call->args, "write");
    if (write && !source_file_replace(file, text, error))
        return false;
    g_autofree char *diff = diff_unified(path, file->text, text);
    cJSON *change = json_append_object(json_array_at(result, "changed"));
    json_set_text(change, "file", path);
    if (call->json)
        json_set_text(change, "diff", diff);
    else if (write)
        say("Rewrote %s", path);
    else
        print_exact(diff);
    return true;
}

/* On standard error, so that the output stays a patch. */
static void print_summary(const Invocation *call, cJSON *result)
{
    fflush(stdout);
    for (const cJSON *note = json_array_at(result, "notes")->child; note; note = note->next)
        say_aside("%s:%" G_GINT64_FORMAT ": %s", json_text(note, "file"), json_int(note, "line", 0),
                  json_text(note, "message"));
    for (const cJSON *row = json_array_at(result, "not_migrated")->child; row; row = row->next) {
        g_autofree char *name = row_name(row);
        const char *state = json_text(row, "state");
        say_aside("%s: left alone, as it is not migrated (%s)", name,
                  state ? state : "unknown to Hoist");
    }
    int changed = cJSON_GetArraySize(json_get(result, "changed"));
    g_autofree char *files = count_format(call->count, "file");
    if (changed == 0)
        say_aside("Nothing to change in %s.", files);
    else if (json_flag(result, "written"))
        say_aside("Changed %d of %s.", changed, files);
    else
        say_aside("Would change %d of %s. Add --write to do so.", changed, files);
}

static ExitCode run(Invocation *call)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Targets) targets = targets_new();
    if (!gather_names(call, targets, &error))
        return command_fail(call, error);
    g_autoptr(cJSON) result = cJSON_CreateObject();
    json_set_flag(result, "written", json_flag(call->args, "write"));
    json_array_at(result, "changed");
    for (int i = 0; i < call->count; i++)
        if (!rewrite_file(call, call->words[i], targets, result, &error))
            return command_fail(call, error);
    json_set(result, "not_migrated", targets_missing(targets));
    if (call->json)
        print_json(result);
    else
        print_summary(call, result);
    return EXIT_OK;
}

const Command cmd_rewrite = {
    .name = "rewrite",
    .usage = "FILE...",
    .summary = "Repoint SQL files and notebooks at the migrated tables",
    .details = "Reads .sql, .py, .scala and .ipynb files, and prints a diff. Names that are built "
               "at run time, and tables that are not migrated, are listed and left alone.",
    .group = GROUP_CUTOVER,
    .min_words = 1,
    .max_words = -1,
    .options = OPTIONS(
        {"write", NULL, "Change the files, instead of printing a diff"},
        {"schema", "NAME", "The schema that is current when a file starts (default: default)"},
        {"catalog", "NAME", "The catalog that is current then (default: hive_metastore)"}),
    .run = run,
};
