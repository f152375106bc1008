#include "daemon/plan/warnings.h"

#include "common/text.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/types.h"

static bool is_text_format(const Facts *facts)
{
    if (text_equal(facts->provider, "hive"))
        return text_mentions(json_text(facts->details, "InputFormat"), "TextInputFormat");
    return text_any(facts->provider, text_mentions, TEXT_LIST("csv", "json", "xml"));
}

static bool is_timestamp(const Type *type)
{
    return text_equal(type->name, "timestamp");
}

static char *joined(GString *list)
{
    return g_string_free(list, list->len == 0);
}

static char *zoned_columns(const Facts *facts)
{
    GString *list = g_string_new(NULL);
    const cJSON *column;
    cJSON_ArrayForEach (column, facts->columns) {
        const char *name = json_text(column, "name");
        if (text_equal(facts->provider, "delta") ||
            !(is_text_format(facts) || json_contains(facts->partitions, name)))
            continue;
        g_autoptr(Type) type = type_parse(json_text(column, "type"));
        if (type_holds(type, is_timestamp))
            text_join(list, ", ", name);
    }
    return joined(list);
}

bool facts_depend_on_zone(const Facts *facts)
{
    g_autofree char *columns = zoned_columns(facts);
    return columns;
}

static char *find_zone(const Object *object)
{
    g_autofree char *columns = zoned_columns(&object->facts);
    const char *zone = object->proof.time_zone;
    return columns ? g_strdup_printf("timestamps stored as text (%s) are read in %s", columns,
                                     zone ? zone : "the warehouse's time zone")
                   : NULL;
}

static char *find_void(const Object *object)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const cJSON *column;
    cJSON_ArrayForEach (column, object->facts.columns) {
        const char *text = json_text(column, "type");
        g_autoptr(Type) type = text_mentions(text, "void") ? type_parse(text) : NULL;
        if (type_holds(type, type_is_void))
            text_join(list, ", ", json_text(column, "name"));
    }
    return list->len ? g_strdup_printf("VOID in %s is %s", list->str,
                                       object_is_delta(object) ? "kept" : "copied as STRING")
                     : NULL;
}

static char *find_buckets(const Object *object)
{
    const char *columns = json_text(object->facts.details, "Bucket Columns");
    return columns ? g_strdup_printf("the source is bucketed by %s; the copy is not", columns)
                   : NULL;
}

static char *find_unparsed(const Object *object)
{
    const char *options = json_text(object->facts.details, "Storage Properties");
    if (!is_text_format(&object->facts) || text_mentions(options, "mode=FAILFAST"))
        return NULL;
    return g_strdup(text_mentions(options, "mode=DROPMALFORMED")
                        ? "any line that does not parse is dropped, and so is not in the copy"
                        : "any value that does not parse is read, and so copied, as NULL");
}

static char *find_header(const Object *object)
{
    for (const char *const *key = TEXT_LIST("skip.header.line.count", "skip.footer.line.count");
         *key; key++)
        if (json_int(object->facts.properties, *key, 0) > 0 ||
            text_mentions(json_text(object->facts.details, "Storage Properties"), *key))
            return g_strdup_printf("the source has %s, which Spark may not honour", *key);
    return NULL;
}

static char *find_masked(const Object *object)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const cJSON *property;
    cJSON_ArrayForEach (property, object->facts.properties)
        if (value_is_masked(property->valuestring) && !text_starts(property->string, "upgraded_"))
            text_join(list, ", ", property->string);
    return list->len && !object_is_delta(object)
               ? g_strdup_printf("not copied, since the value is masked: %s", list->str)
               : NULL;
}

static const struct {
    Code code;
    char *(*find)(const Object *object);
} copy_warnings[] = {
    {CODE_TIME_ZONE, find_zone},         {CODE_VOID_COLUMN, find_void},
    {CODE_BUCKETING_LOST, find_buckets}, {CODE_UNPARSED_TEXT, find_unparsed},
    {CODE_HEADER_ROWS, find_header},     {CODE_PROPERTY_MASKED, find_masked},
};

void warnings_review(Object *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(copy_warnings); i++) {
        g_autofree char *message = object_is_copy(object) ? copy_warnings[i].find(object) : NULL;
        if (message)
            object_warn(object, copy_warnings[i].code, "%s", message);
        else
            object_unwarn(object, copy_warnings[i].code);
    }
}
