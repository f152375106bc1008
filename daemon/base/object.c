#include "daemon/base/object.h"

#include "daemon/base/findings.h"

#include "common/text.h"
#include "common/units.h"
#include "daemon/base/hints.h"

const EnumNames kind_names = ENUM_NAMES("table", "view", "function");
const EnumNames state_names = ENUM_NAMES("assessed", "queued", "running", "waiting", "done",
                                         "failed", "adopted", "skipped", "too_large", "manual");
const EnumNames workstream_names = ENUM_NAMES(NULL, "managed", "external", "views", "functions");
const EnumNames strategy_names =
    ENUM_NAMES(NULL, "view", "manual", "convert", "clone", "ctas", "sync", "function");
const EnumNames cutover_names = ENUM_NAMES(NULL, "running", "held", "committed", "purged");

const Field facts_fields[] = {
    FIELD(Facts, type, TEXT),        FIELD(Facts, provider, TEXT),
    FIELD(Facts, location, TEXT),    FIELD(Facts, comment, TEXT),
    FIELD(Facts, owner, TEXT),       FIELD(Facts, columns, ARRAY),
    FIELD(Facts, partitions, ARRAY), FIELD(Facts, properties, OBJECT),
    FIELD(Facts, details, OBJECT),   FIELD(Facts, delta_id, TEXT),
    FIELD(Facts, version, INT),      FIELD(Facts, version_at, TEXT),
    FIELD(Facts, streamed, FLAG),    FIELD(Facts, listing, TEXT),
    FIELD(Facts, newest, INT),       FIELD(Facts, files, INT),
    FIELD(Facts, folders, INT),      FIELD(Facts, on_cluster, FLAG),
    FIELD(Facts, read_at, INT),      {0},
};

const Field proof_fields[] = {
    FIELD(Proof, published, FLAG),      FIELD(Proof, unproven, FLAG),
    FIELD(Proof, built, FLAG),          FIELD(Proof, target_id, TEXT),
    FIELD(Proof, target_version, INT),  FIELD(Proof, target_head, TEXT),
    FIELD(Proof, target_listing, TEXT), FIELD(Proof, target_text, TEXT),
    FIELD(Proof, sent_text, TEXT),      FIELD(Proof, made_from, TEXT),
    FIELD(Proof, location, TEXT),       FIELD(Proof, replacing, TEXT),
    FIELD(Proof, restating, FLAG),      FIELD(Proof, source_id, TEXT),
    FIELD(Proof, source_version, INT),  FIELD(Proof, listing, TEXT),
    FIELD(Proof, created, TEXT),        FIELD(Proof, checksum, TEXT),
    FIELD(Proof, shape, TEXT),          FIELD(Proof, metadata, TEXT),
    FIELD(Proof, time_zone, TEXT),      FIELD(Proof, renamed, TEXT),
    FIELD(Proof, source_marked, FLAG),  FIELD(Proof, newest, INT),
    FIELD(Proof, appending, COUNT),     FIELD(Proof, pieces_of, TEXT),
    FIELD(Proof, part_writes, COUNT),   FIELD(Proof, is_patched, FLAG),
    FIELD(Proof, carried, OBJECT),      FIELD(Proof, has_carried, FLAG),
    FIELD(Proof, unsettled, FLAG),      {0},
};

bool proof_is_at_rest(const Proof *proof)
{
    return proof->published && proof->shape && !proof->built && !proof->replacing &&
           !proof->appending && !proof->unsettled && !proof->restating;
}

static const Field source_grants_fields[] = {
    FIELD(SourceGrants, read, FLAG),
    FIELD(SourceGrants, source, ARRAY),
    FIELD(SourceGrants, owner, TEXT),
    FIELD(SourceGrants, beneath_read, FLAG),
    FIELD(SourceGrants, beneath, ARRAY),
    FIELD(SourceGrants, unknown, ARRAY),
    FIELD(SourceGrants, carried, TEXT),
    FIELD(SourceGrants, read_at, INT),
    {0},
};

const Field adopted_target_fields[] = {
    FIELD(AdoptedTarget, seen, FLAG),
    FIELD(AdoptedTarget, own_rows, FLAG),
    FIELD(AdoptedTarget, plain_folder, TEXT),
    {0},
};

static const Field rate_fields[] = {FIELD(Rate, bytes, COUNT), FIELD(Rate, time, COUNT), {0}};

static const Field pace_fields[] = {
    FIELD_AS(TablePace, copying, RECORD, "copying", rate_fields),
    FIELD_AS(TablePace, comparing, RECORD, "comparing", rate_fields),
    FIELD(TablePace, listing, INT),
    {0},
};

const Field notes_fields[] = {
    FIELD(Notes, findings, OBJECT),
    FIELD(Notes, upkeep, TEXT),
    FIELD(Notes, taken, TEXT),
    FIELD(Notes, kept_rights, TEXT),
    FIELD(Notes, dropping, FLAG),
    FIELD_AS(Notes, grants, RECORD, "grants", source_grants_fields),
    FIELD_AS(Notes, adopted, RECORD, "adopted", adopted_target_fields),
    FIELD_AS(Notes, pace, RECORD, "pace", pace_fields),
    {0},
};

const Field failure_fields[] = {
    FIELD(Failure, code, TEXT),
    FIELD(Failure, message, TEXT),
    FIELD(Failure, hint, TEXT),
    FIELD(Failure, step, TEXT),
    FIELD(Failure, statement_id, TEXT),
    FIELD(Failure, at, TEXT),
    {0},
};

const Field object_fields[] = {
    FIELD(Object, id, INT),
    FIELD_AS(Object, source.schema, TEXT, "database", NULL),
    FIELD_AS(Object, source.name, TEXT, "name", NULL),
    FIELD_AS(Object, target.catalog, TEXT, "target_catalog", NULL),
    FIELD_AS(Object, target.schema, TEXT, "target_schema", NULL),
    FIELD_AS(Object, target.name, TEXT, "target_name", NULL),
    FIELD_AS(Object, kind, ENUM, "kind", &kind_names),
    FIELD(Object, format, TEXT),
    FIELD(Object, size_bytes, INT),
    FIELD_AS(Object, workstream, ENUM, "workstream", &workstream_names),
    FIELD_AS(Object, strategy, ENUM, "strategy", &strategy_names),
    FIELD_AS(Object, state, ENUM, "state", &state_names),
    FIELD(Object, state_since, TEXT),
    FIELD(Object, skip_reason, TEXT),
    FIELD(Object, attempts, INT),
    FIELD(Object, enqueued, FLAG),
    FIELD(Object, gone, FLAG),
    FIELD(Object, options, OBJECT),
    FIELD(Object, requested_by, TEXT),
    FIELD(Object, requested_at, TEXT),
    FIELD(Object, staging, TEXT),
    FIELD(Object, twin, TEXT),
    FIELD(Object, source_rows, INT),
    FIELD(Object, target_rows, INT),
    FIELD(Object, verified_at, TEXT),
    FIELD_AS(Object, error.code, TEXT, "error_code", NULL),
    FIELD_AS(Object, error.message, TEXT, "error", NULL),
    FIELD_AS(Object, error.hint, TEXT, "error_hint", NULL),
    FIELD_AS(Object, error.step, TEXT, "error_step", NULL),
    FIELD_AS(Object, error.statement_id, TEXT, "error_statement_id", NULL),
    FIELD_AS(Object, error.at, TEXT, "error_at", NULL),
    FIELD(Object, warnings, ARRAY),
    FIELD_AS(Object, cutover, ENUM, "cutover", &cutover_names),
    FIELD(Object, purge_after, TEXT),
    FIELD_AS(Object, proof, RECORD, "proof", proof_fields),
    FIELD_AS(Object, notes, RECORD, "notes", notes_fields),
    FIELD_AS(Object, facts, RECORD, "facts", facts_fields),
    {0},
};

Object *object_new(void)
{
    Object *object = g_new0(Object, 1);
    record_init(object_fields, object);
    object->source.catalog = g_strdup(HIVE_CATALOG);
    return object;
}

void object_free(Object *object)
{
    if (!object)
        return;
    record_clear(object_fields, object);
    g_free(object->source.catalog);
    g_free(object);
}

TableName object_source(const Object *object)
{
    TableName name = object->source;
    if (object->proof.renamed)
        name.name = object->proof.renamed;
    return name;
}

TableName object_staging(const Object *object)
{
    return (TableName){object->target.catalog, object->target.schema, object->staging};
}

TableName object_twin(const Object *object)
{
    return (TableName){object->source.catalog, object->source.schema, object->twin};
}

void object_set_state(Object *object, State state)
{
    if (object->state != state)
        text_take(&object->state_since, time_now());
    object->state = state;
}

bool object_is_migrated(const Object *object)
{
    return object->state == STATE_DONE || object->state == STATE_ADOPTED;
}

bool object_is_copy(const Object *object)
{
    return object->strategy == STRATEGY_CTAS || object->strategy == STRATEGY_CLONE;
}

bool object_is_unverified(const Object *object)
{
    const Proof *proof = &object->proof;
    if (!proof->published || object->kind != KIND_TABLE)
        return false;
    return object_is_copy(object) ? !proof->checksum || proof->replacing : !proof->shape;
}

bool object_is_delta(const Object *object)
{
    return text_equal(object->facts.provider, "delta");
}

void object_warn(Object *object, Code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *shortened = text_shorten(message, 2000);

    object_unwarn(object, code);
    cJSON *warning = json_append_object(object->warnings);
    json_set_text(warning, "code", code_name(code));
    json_set_text(warning, "message", shortened);
    json_set_text(warning, "hint", code_hint(code));
    answer_fit_hints(warning, object, NULL);
}

static cJSON *warning_of(const Object *object, Code code)
{
    cJSON *warning = object->warnings->child;
    while (warning && !text_equal(json_text(warning, "code"), code_name(code)))
        warning = warning->next;
    return warning;
}

void object_unwarn(Object *object, Code code)
{
    cJSON_Delete(cJSON_DetachItemViaPointer(object->warnings, warning_of(object, code)));
}

bool object_has_warning(const Object *object, Code code)
{
    return warning_of(object, code);
}

void object_set_error(Object *object, const char *step, Code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    failure_set(&object->error, step, code, message);
    failure_fit_hint(&object->error, object, NULL);
}

void object_clear_error(Object *object)
{
    record_reset(failure_fields, &object->error);
    finding_read_gravest(object, &object->error);
}

void failure_set(Failure *failure, const char *step, Code code, const char *message)
{
    text_set(&failure->code, code_name(code));
    text_take(&failure->message, text_shorten(message, 2000));
    text_set(&failure->hint, code_hint(code));
    text_set(&failure->step, step);
    text_set(&failure->statement_id, NULL);
    text_take(&failure->at, time_now());
}

void failure_copy(Failure *to, const Failure *from)
{
    record_copy(failure_fields, to, from);
}

bool failure_outranks(const Failure *later, const Failure *earlier)
{
    return later->code && (!earlier->code || code_parse(later->code) == CODE_OUTCOME_UNKNOWN);
}

bool facts_are_of_view(const Facts *facts)
{
    return text_equal_ignoring_case(facts->type, "VIEW");
}

const char *facts_created(const Facts *facts)
{
    const char *created = json_text(facts->details, "Created Time");
    return text_equal_ignoring_case(created, "UNKNOWN") ? NULL : created;
}

bool object_has_another_source(const Object *object)
{
    const char *created = facts_created(&object->facts);
    return !text_equal(object->facts.delta_id, object->proof.source_id) ||
           (created && object->proof.created && !text_equal(created, object->proof.created));
}

char *facts_identity(const Facts *facts)
{
    if (facts_are_of_view(facts))
        return g_strdup("a view");
    if (facts->delta_id)
        return g_strconcat("the Delta table ", facts->delta_id, NULL);
    return g_strconcat("a table at ", facts->location ?: "no location", NULL);
}

void facts_clear(Facts *facts)
{
    record_clear(facts_fields, facts);
}

char *table_name_text(const TableName *name)
{
    return g_strjoin(".", name->catalog, name->schema, name->name, NULL);
}

char *table_name_short(const TableName *name)
{
    return g_strjoin(".", name->schema, name->name, NULL);
}

bool table_name_parse(const char *text, TableName *name)
{
    g_autofree char *lower = g_utf8_strdown(text ? text : "", -1);
    g_autoptr(GString) bare = g_string_new(lower);
    g_string_replace(bare, "`", "", 0);
    g_auto(GStrv) parts = g_strsplit(bare->str, ".", 4);
    if (g_strv_length(parts) != 3)
        return false;
    for (int i = 0; i < 3; i++)
        if (!*g_strstrip(parts[i]) || strpbrk(parts[i], " /"))
            return false;
    table_name_copy(name, &(TableName){parts[0], parts[1], parts[2]});
    return true;
}

void table_name_copy(TableName *to, const TableName *from)
{
    text_set(&to->catalog, from->catalog);
    text_set(&to->schema, from->schema);
    text_set(&to->name, from->name);
}

bool table_name_equal(const TableName *a, const TableName *b)
{
    return text_equal_ignoring_case(a->catalog, b->catalog) &&
           text_equal_ignoring_case(a->schema, b->schema) &&
           text_equal_ignoring_case(a->name, b->name);
}

void table_name_clear(TableName *name)
{
    table_name_copy(name, &(TableName){0});
}
