/* The undo as files, for the day when the daemon or its store is gone. */
#include <errno.h>
#include <stdio.h>

#include "common/units.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/internal.h"
#include "daemon/plan/fence.h"
#include "daemon/store/objects.h"

char *undo_script_path(const Task *task, const char *extension)
{
    return g_strdup_printf("%s/undo/cutover-%" G_GINT64_FORMAT ".%s", task->settings->state_dir,
                           cutover_id_of(task), extension);
}

static void add_table(GString *script, const Object *object, const cJSON *record)
{
    TableName renamed = object->source;
    renamed.name = (char *)json_text(record, "rename_to");
    g_string_append_c(script, '\n');
    if (renamed.name)
        sql_append(script, "ALTER TABLE %T RENAME TO %T;\n", &renamed, &object->source);
    g_autoptr(cJSON) statements = fence_statements(FENCE_LIFTED, object->kind, &object->source,
                                                   json_get(record, "grants"), NULL);
    for (const cJSON *statement = statements->child; statement; statement = statement->next)
        g_string_append_printf(script, "%s;\n", statement->valuestring);
}

static char *tables_script(Store *store, const Cutover *cutover)
{
    GString *script = g_string_new(NULL);
    g_string_printf(script,
                    "-- Restores the names and grants of the sources of cutover %" G_GINT64_FORMAT
                    ".\n-- It serves at any point. Pass over a RENAME whose table is not there.\n",
                    cutover->id);
    for (int64_t after = 0;;) {
        g_autoptr(GArray) ids = store_members(store, cutover->id, after, SLICE);
        for (guint i = 0; i < ids->len; i++) {
            after = g_array_index(ids, int64_t, i);
            g_autoptr(Object) object = store_object(store, after);
            g_autoptr(cJSON) record = store_member_record(store, cutover->id, after);
            add_table(script, object, record);
        }
        if (ids->len < SLICE)
            return g_string_free(script, false);
    }
}

/* One body for POST /api/2.2/jobs/update on each line. */
static char *jobs_script(Store *store, const Cutover *cutover)
{
    GString *script = g_string_new(NULL);
    g_autoptr(GPtrArray) jobs = store_cutover_jobs(store, cutover->id);
    for (guint i = 0; i < jobs->len; i++) {
        const CutoverJob *job = jobs->pdata[i];
        const cJSON *undo = json_get(job->record, "undo");
        g_autofree char *settings = undo && undo->child ? json_print(undo) : NULL;
        if (settings)
            g_string_append_printf(script, "{\"job_id\":%s,\"new_settings\":%s}\n", job->job_id,
                                   settings);
    }
    return g_string_free(script, false);
}

/* Cutovers are numbered afresh after a lost or restored store, just when the old files count. */
static bool keep_older(const char *path, const char *text, GError **error)
{
    g_autofree char *older = NULL, *now = time_now();
    g_autofree char *aside = g_strconcat(path, ".until-", now, NULL);
    if (g_file_get_contents(path, &older, NULL, NULL) && text_equal(older, text))
        return true;
    return rename(path, aside) == 0 || errno == ENOENT ||
           error_set(error, CODE_SYSTEM, "%s: %s", path, g_strerror(errno));
}

/* An empty text makes no file. */
static bool save(const char *path, const char *text, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0750) != 0)
        return error_set(error, CODE_SYSTEM, "%s: %s", folder, g_strerror(errno));
    if (!keep_older(path, text, error))
        return false;
    return !*text || g_file_set_contents_full(
                         path, text, -1,
                         G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0640, error);
}

Verdict undo_script_save(Task *task, Cutover *cutover)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *tables_path = undo_script_path(task, "sql");
    g_autofree char *jobs_path = undo_script_path(task, "jobs.jsonl");
    g_autofree char *tables = tables_script(task->store, cutover);
    g_autofree char *jobs = jobs_script(task->store, cutover);
    if (save(tables_path, tables, &error) && save(jobs_path, jobs, &error))
        return NEXT;
    return task_fail(task, CODE_SYSTEM, "the undo script could not be saved: %s", error->message);
}
