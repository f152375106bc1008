#include "common/units.h"
#include "ctl/migrate_options.h"
#include "ctl/output.h"
#include "ctl/queue.h"

static void print_findings(const cJSON *object)
{
    g_autofree char *name = row_name(object);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(object, "problems"))
        print_problem(name, entry);
    if (text_equal(json_text(object, "outcome"), "failed") && !json_get(object, "problems")->child)
        print_problem(name, json_get(object, "detail"));
}

typedef struct {
    const char *text;
    const cJSON *first;
    int others;
} Note;

/* A note that many objects share is said once. */
static void print_notes(const cJSON *objects)
{
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    const cJSON *object, *entry;
    cJSON_ArrayForEach (object, objects) {
        cJSON_ArrayForEach (entry, json_get(object, "notes")) {
            Note *note = g_hash_table_lookup(by_text, entry->valuestring);
            if (note) {
                note->others++;
                continue;
            }
            note = g_memdup2(&(Note){entry->valuestring, object}, sizeof *note);
            g_ptr_array_add(notes, note);
            g_hash_table_insert(by_text, entry->valuestring, note);
        }
    }
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        g_autofree char *name = row_name(note->first);
        g_autofree char *others = g_strdup_printf(" and %d more", note->others);
        say("%s%s: %s", name, note->others ? others : "", note->text);
    }
}

static void print_details(const cJSON *object)
{
    g_autofree char *name = row_name(object);
    const cJSON *statement, *grants = json_get(object, "grants");
    if (cJSON_GetArraySize(json_get(object, "sql")) > 0) {
        say_nothing();
        say("-- %s", name);
    }
    cJSON_ArrayForEach (statement, json_get(object, "sql")) {
        print_exact(statement->valuestring);
        say(";");
    }
    if (cJSON_GetArraySize(grants) == 0)
        return;
    say_nothing();
    say("Grants of %s", name);
    print_table(
        COLUMNS({"PRINCIPAL", "principal"}, {"HAS", "action"}, {"ON", "on"}, {"OUTCOME", "outcome"},
                {"TO", "to", .optional = true}, {"GETS", "privilege", .optional = true},
                {"TARGET", "target", .optional = true}, {"WHY", "reason", .optional = true}),
        grants);
}

/* Adds `plan`: {objects, copies, bytes, problems, estimate_seconds}. */
static void add_totals(Invocation *call, cJSON *report)
{
    int64_t moving = 0, copies = 0, bytes = 0, problems = 0;
    const cJSON *object;
    cJSON_ArrayForEach (object, json_get(report, "objects")) {
        bool moves = text_equal(json_text(object, "action"), "migrate");
        bool copied = moves && text_any(json_text(object, "strategy"), text_equal,
                                        TEXT_LIST("ctas", "clone"));
        moving += moves;
        copies += copied;
        bytes += copied ? json_int(object, "size_bytes", 0) : 0;
        problems += cJSON_GetArraySize(json_get(object, "problems")) > 0;
    }
    cJSON *totals = json_object_at(report, "plan");
    json_set_int(totals, "objects", moving);
    json_set_int(totals, "bytes", bytes);
    g_autoptr(cJSON) estimate = client_call(call->client, "estimate", totals, NULL);
    json_set(totals, "estimate_seconds", json_copy(json_get(estimate, "estimate_seconds")));
    json_set_int(totals, "copies", copies);
    json_set_int(totals, "problems", problems);
}

static void print_totals(const cJSON *totals)
{
    g_autofree char *objects = count_format(json_int(totals, "objects", 0), "object");
    g_autofree char *size = size_format(json_int(totals, "bytes", 0));
    g_autofree char *time = duration_format(json_int(totals, "estimate_seconds", 0) * SECOND);
    bool timed = json_int(totals, "estimate_seconds", 0) > 0;
    say("%s to migrate, %s to copy%s%s; %d with problems. Nothing was changed.", objects, size,
        timed ? ", in about " : "", timed ? time : "", (int)json_int(totals, "problems", 0));
}

static void print_unlisted(const cJSON *report)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(json_get(report, "result"), "unlisted"))
        print_problem(json_text(row, "database"), row);
}

static void print(const cJSON *report)
{
    const cJSON *objects = json_get(report, "objects"), *row;
    if (objects->child)
        print_table(COLUMNS({"OBJECT", "name", CELL_NAME}, {"SIZE", "size_bytes", CELL_SIZE},
                            {"STRATEGY", "strategy"}, {"TARGET", "target"}, {"ACTION", "action"},
                            {"PROBLEMS", "problems", .optional = true},
                            {"WARNINGS", "warnings", .optional = true}),
                    objects);
    cJSON_ArrayForEach (row, objects)
        print_details(row);
    say_nothing();
    print_unlisted(report);
    cJSON_ArrayForEach (row, objects)
        print_findings(row);
    print_notes(objects);
    print_totals(json_get(report, "plan"));
}

static void print_as_csv(const cJSON *report)
{
    print_csv(COLUMNS({"", "database"}, {"", "name"}, {"", "kind"}, {"", "format"},
                      {"", "size_bytes", CELL_NUMBER}, {"", "workstream"}, {"", "strategy"},
                      {"", "target"}, {"", "action"}, {"", "problems"}, {"", "warnings"}),
              json_get(report, "objects"));
    say_all_aside(true);
    print_unlisted(report);
    say_all_aside(false);
}

static ExitCode run(Invocation *call)
{
    bool csv = json_flag(call->args, "csv");
    if (csv && call->json)
        return command_refuse(call, CODE_USAGE, "give only one of --csv and --json");
    Queueing how = {
        .informs = true, .print = csv ? print_as_csv : print, .objects = "plan_objects"};
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) report = queue_follow(call, &how, true, &error);
    if (!report)
        return command_fail(call, error);
    add_totals(call, report);
    return queue_conclude(call, &how, report);
}

const Command cmd_plan = {
    .name = "plan",
    .usage = "SEL",
    .summary = "Show what enqueue would do, and what would fail",
    .details = "It assesses first, and writes nothing to the warehouse.",
    .group = GROUP_LOOK,
    .selects = SELECTS_ALWAYS,
    .queues = true,
    .options = OPTIONS({"sql", NULL, "Show the statements that would move each object"},
                       {"grants", NULL, "Show who would gain or lose what"},
                       {"csv", NULL, "Write CSV"}, MIGRATE_OPTIONS),
    .run = run,
};
