#include "daemon/plan/markers.h"

#include <string.h>

#include "common/text.h"
#include "daemon/dialect/copy.h"
#include "daemon/dialect/definition.h"
#include "daemon/dialect/describe.h"

#define STAGING_PREFIX "_hoist_"
#define TWIN_PREFIX "hoist_twin_"
enum { ID_LENGTH = 32 };

static char *name_new(const char *prefix)
{
    g_autofree char *uuid = g_uuid_string_random();
    GString *name = g_string_new(uuid);
    g_string_replace(name, "-", "", 0);
    return g_string_free(g_string_prepend(name, prefix), false);
}

char *staging_name_new(void)
{
    return name_new(STAGING_PREFIX);
}

char *twin_name_new(void)
{
    return name_new(TWIN_PREFIX);
}

static bool is_prefix_and_id(const char *name, const char *prefix)
{
    if (!text_starts(name, prefix))
        return false;
    const char *id = name + strlen(prefix);
    return strspn(id, "0123456789abcdef") == ID_LENGTH && !id[ID_LENGTH];
}

bool name_is_scratch(const char *name)
{
    return text_any(name, is_prefix_and_id, TEXT_LIST(STAGING_PREFIX, TWIN_PREFIX));
}

char *cutover_token_new(int64_t number)
{
    g_autofree char *uuid = g_uuid_string_random();
    return g_strdup_printf("%s-%" G_GINT64_FORMAT, uuid, number);
}

const char *cutover_token_number(const char *token)
{
    const char *dash = strrchr(token, '-');
    return dash ? dash + 1 : token;
}

/* The name itself could hold a word for which the warehouse masks the value. */
static char *name_digest(const Object *object)
{
    g_autofree char *name = table_name_short(&object->source);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    return g_strndup(digest, 12);
}

char *cutover_mark_text(MarkPhase phase, const char *token, const Object *object)
{
    g_autofree char *digest = name_digest(object);
    return g_strjoin(" ", phase == MARK_COMMITTED ? "committed" : "locked", token, digest, NULL);
}

CutoverMark cutover_mark_read(const cJSON *properties, const Object *object)
{
    CutoverMark mark = {MARK_NONE};
    const char *text = json_text(properties, PROPERTY_CUTOVER);
    if (!text || value_is_masked(text))
        return (CutoverMark){text ? MARK_HIDDEN : MARK_NONE};
    g_auto(GStrv) words = g_strsplit(text, " ", 4);
    g_autofree char *digest = name_digest(object);
    if (g_strv_length(words) == 3 && text_equal(words[2], digest)) {
        mark.phase = text_equal(words[0], "committed") ? MARK_COMMITTED : MARK_LOCKED;
        g_strlcpy(mark.token, words[1], sizeof mark.token);
    }
    return mark;
}

/* Databricks' editor offers its quick fix for just these words. */
char *deprecation_comment(const Object *object)
{
    g_autofree char *target = table_name_text(&object->target);
    g_autofree char *source = table_name_text(&object->source);
    return g_strdup_printf("This table is deprecated. Please use %s instead of %s.", target,
                           source);
}

/* Version 0.1.0 wrote this, and the earlier comment after it. */
static char *released_comment(const Object *object, const char *earlier)
{
    g_autofree char *target = table_name_text(&object->target);
    return g_strconcat("Deprecated: use ", target, ".", earlier ? " " : "", earlier, NULL);
}

bool comment_is_deprecation(const Object *object, const char *comment)
{
    g_autofree char *words = deprecation_comment(object), *start = released_comment(object, NULL);
    return text_starts(comment, words) || text_starts(comment, start);
}

bool comment_is_as_deprecated(const Object *object, const char *earlier)
{
    g_autofree char *words = deprecation_comment(object), *old = released_comment(object, earlier);
    return text_any(object->facts.comment, text_equal, TEXT_LIST(words, old));
}

bool markers_say_skip(const cJSON *properties)
{
    return text_equal_ignoring_case(json_text(properties, PROPERTY_UCX_SKIP), "true");
}

void markers_add_origin(cJSON *properties, const Object *object, const char *workspace_id)
{
    g_autofree char *source = table_name_text(&object->source);
    json_set_text(properties, PROPERTY_UPGRADED_FROM, source);
    json_set_text(properties, PROPERTY_UPGRADED_WORKSPACE, workspace_id);
}

bool markers_name_source(const cJSON *properties, const Object *object, const char *workspace_id)
{
    bool marked = json_get(properties, PROPERTY_UPGRADED_FROM);
    const char *from = json_text(properties, marked ? PROPERTY_UPGRADED_FROM : PROPERTY_SOURCE);
    const char *workspace =
        json_text(properties, marked ? PROPERTY_UPGRADED_WORKSPACE : PROPERTY_WORKSPACE);
    g_autofree char *source = table_name_text(&object->source);
    return text_equal_ignoring_case(from, source) &&
           (!workspace || text_equal(workspace, workspace_id));
}

static bool is_bookkeeping(const char *key)
{
    return text_any(key, text_equal_ignoring_case,
                    TEXT_LIST("transient_lastDdlTime", "numFiles", "numFilesErasureCoded",
                              "numPartitions", "numRows", "rawDataSize", "totalSize",
                              "COLUMN_STATS_ACCURATE", "STATS_GENERATED_VIA_STATS_TASK",
                              "bucketing_version", "last_modified_by", "last_modified_time",
                              "external", "external.table.purge", "is_managed_location", "owner",
                              "location", "path", "provider", "comment", "table_type")) ||
           text_any(key, text_starts,
                    TEXT_LIST("spark.sql.", "option.", "view.", "delta.", "upgraded_", "hoist.",
                              "clusteringColumns"));
}

cJSON *properties_portable(const cJSON *properties)
{
    cJSON *portable = cJSON_CreateObject();
    const cJSON *property;
    cJSON_ArrayForEach (property, properties)
        if (!is_bookkeeping(property->string) && !value_is_masked(property->valuestring))
            cJSON_AddStringToObject(portable, property->string, property->valuestring);
    return portable;
}

cJSON *properties_to_carry(const Facts *facts)
{
    cJSON *carried = properties_portable(facts->properties);
    const cJSON *property;
    cJSON_ArrayForEach (property, facts->properties)
        if (text_equal(facts->provider, "delta") && is_delta_setting(property->string) &&
            !value_is_masked(property->valuestring))
            cJSON_AddStringToObject(carried, property->string, property->valuestring);
    return carried;
}

void proof_note_carried(Object *object)
{
    cJSON_Delete(object->proof.carried);
    object->proof.carried = properties_to_carry(&object->facts);
    object->proof.has_carried = true;
}

bool metadata_has_changed(const Object *object)
{
    const Proof *proof = &object->proof;
    g_autofree char *metadata = facts_metadata(&object->facts);
    g_autoptr(cJSON) properties = properties_to_carry(&object->facts);
    bool is_comparable = proof->metadata && !comment_is_deprecation(object, object->facts.comment);
    return (is_comparable && !text_equal(metadata, proof->metadata)) ||
           (proof->has_carried && !cJSON_Compare(properties, proof->carried, true));
}

bool metadata_needs_review(const Object *object)
{
    return metadata_has_changed(object) || !object->proof.has_carried || !object->proof.metadata;
}

cJSON *properties_for_copy(const Object *object, const char *workspace_id)
{
    cJSON *properties = properties_portable(object->facts.properties);
    g_autofree char *source = table_name_text(&object->source);
    json_set_text(properties, PROPERTY_SOURCE, source);
    json_set_text(properties, PROPERTY_WORKSPACE, workspace_id);
    markers_add_origin(properties, object, workspace_id);
    if (object->proof.replacing)
        json_set_text(properties, PROPERTY_BUILD, object->proof.replacing);
    if (object_is_delta(object))
        return properties;
    /* Mapping shuts out older readers, so it is turned on only where a name needs it. */
    if (copy_needs_column_mapping(&object->facts))
        json_set_text(properties, PROPERTY_MAPPING_MODE, "name");
    if (copy_has_defaults(&object->facts))
        json_set_text(properties, "delta.feature.allowColumnDefaults", "supported");
    return properties;
}

static void feed(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)(text ? text : ""), text ? strlen(text) + 1 : 1);
}

static GChecksum *digest_columns(const Facts *facts, const char *one_key, const char *other_key)
{
    GChecksum *digest = g_checksum_new(G_CHECKSUM_SHA256);
    const cJSON *column;
    cJSON_ArrayForEach (column, facts->columns) {
        feed(digest, json_text(column, one_key));
        feed(digest, json_text(column, other_key));
    }
    return digest;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* "[a=1, b=2]", in whatever order, less what the metastore adds or moves by itself. */
static void feed_options(GChecksum *digest, const char *options)
{
    g_auto(GStrv) parts = g_strsplit_set(options ? options : "", "[], ", -1);
    qsort(parts, g_strv_length(parts), sizeof *parts, by_text);
    for (char **part = parts; *part; part++)
        if (**part && !text_any(*part, text_starts, TEXT_LIST("path=", "serialization.format=1")))
            feed(digest, *part);
}

char *facts_shape(const Facts *facts)
{
    g_autoptr(GChecksum) digest = digest_columns(facts, "name", "type");
    g_autofree char *partitions = json_print(facts->partitions);
    feed(digest, partitions);
    feed(digest, facts->provider);
    feed(digest, json_text(facts->details, "Serde Library"));
    feed_options(digest, json_text(facts->details, "Storage Properties"));
    return g_strndup(g_checksum_get_string(digest), ID_LENGTH);
}

static int by_key(const void *a, const void *b)
{
    return strcmp((*(const cJSON *const *)a)->string, (*(const cJSON *const *)b)->string);
}

char *facts_metadata(const Facts *facts)
{
    g_autoptr(GChecksum) digest = digest_columns(facts, "comment", "default");
    feed(digest, facts->comment);

    g_autoptr(cJSON) portable = properties_portable(facts->properties);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    cJSON *property;
    cJSON_ArrayForEach (property, portable)
        g_ptr_array_add(sorted, property);
    g_ptr_array_sort(sorted, by_key);
    for (guint i = 0; i < sorted->len; i++) {
        feed(digest, ((cJSON *)sorted->pdata[i])->string);
        feed(digest, ((cJSON *)sorted->pdata[i])->valuestring);
    }
    return g_strndup(g_checksum_get_string(digest), ID_LENGTH);
}
