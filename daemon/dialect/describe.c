#include "daemon/dialect/describe.h"

#include <string.h>

#include "common/text.h"
#include "daemon/dialect/sql.h"

typedef enum { IN_COLUMNS, IN_PARTITIONS, IN_DETAILS, IN_DEFAULTS, IN_OTHER } Section;

static const struct {
    const char *heading;
    Section section;
} sections[] = {
    {"# Partition Information", IN_PARTITIONS},   {"# Partitioning", IN_PARTITIONS},
    {"# Detailed Table Information", IN_DETAILS}, {"# Detailed View Information", IN_DETAILS},
    {"# Column Default Values", IN_DEFAULTS},
};

static Section section_of(const char *heading)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (text_equal_ignoring_case(sections[i].heading, heading))
            return sections[i].section;
    return IN_OTHER;
}

static void replace(cJSON **slot, cJSON *value)
{
    cJSON_Delete(*slot);
    *slot = value;
}

static void read_detail(Facts *facts, const char *key, const char *value)
{
    if (text_equal(key, "Type"))
        text_set(&facts->type, value);
    else if (text_equal(key, "Provider"))
        text_take(&facts->provider, g_ascii_strdown(value, -1));
    else if (text_equal(key, "Location"))
        text_set(&facts->location, value);
    else if (text_equal(key, "Comment"))
        text_set(&facts->comment, *value ? value : NULL);
    else if (text_equal(key, "Owner"))
        text_set(&facts->owner, value);
    else
        json_set_text(facts->details, key, value);
}

static void read_default(Facts *facts, const char *name, const char *value)
{
    cJSON *column;
    cJSON_ArrayForEach (column, facts->columns)
        if (text_equal(json_text(column, "name"), name))
            json_set_text(column, "default", value);
}

static void read_column(Facts *facts, const char *name, const char *type, const char *comment)
{
    cJSON *column = json_append_object(facts->columns);
    json_set_text(column, "name", name);
    json_set_text(column, "type", type);
    if (!text_empty(comment))
        json_set_text(column, "comment", comment);
}

/* Older Delta runtimes print "Part 0" and then the name. */
static void read_partition(Facts *facts, const char *heading, const char *name, const char *type)
{
    if (!text_equal(name, "# col_name"))
        json_append_text(facts->partitions,
                         text_equal_ignoring_case(heading, "# Partitioning") ? type : name);
}

void describe_parse(const Rows *rows, Facts *facts)
{
    char **texts[] = {&facts->type, &facts->provider, &facts->location, &facts->comment,
                      &facts->owner};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        text_set(texts[i], NULL);
    replace(&facts->columns, cJSON_CreateArray());
    replace(&facts->partitions, cJSON_CreateArray());
    replace(&facts->details, cJSON_CreateObject());

    /* A column may have any name, but it always has a type; headings have none. */
    const char *heading = NULL;
    Section section = IN_COLUMNS;
    for (size_t row = 0; row < rows_count(rows); row++) {
        const char *name = rows_cell(rows, row, 0), *value = rows_cell(rows, row, 1);
        if (text_empty(value)) {
            if (text_starts(name, "# "))
                section = section_of(heading = name);
        } else if (section == IN_COLUMNS) {
            read_column(facts, name ? name : "", value, rows_cell(rows, row, 2));
        } else if (section == IN_PARTITIONS && name) {
            read_partition(facts, heading, name, value);
        } else if (section == IN_DETAILS && name) {
            read_detail(facts, name, value);
        } else if (section == IN_DEFAULTS) {
            read_default(facts, name, rows_cell(rows, row, 2));
        }
    }
}

static bool is_cut_short(const cJSON *column)
{
    return text_mentions(json_text(column, "type"), " more field");
}

char *describe_types_sql(const TableName *table, const Facts *facts)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const cJSON *column;
    cJSON_ArrayForEach (column, facts->columns)
        if (is_cut_short(column))
            sql_append(list, "%stypeof(first(%N))", list->len ? ", " : "",
                       json_text(column, "name"));
    /* An aggregate, so that there is a row even if the table has none. */
    return list->len ? sql_format("SELECT %s FROM (SELECT * FROM %T LIMIT 0)", list->str, table)
                     : NULL;
}

void describe_parse_types(const Rows *rows, Facts *facts)
{
    size_t index = 0;
    cJSON *column;
    cJSON_ArrayForEach (column, facts->columns)
        if (is_cut_short(column))
            json_set_text(column, "type", rows_cell(rows, 0, index++));
}

/* The row quotes nothing, so only keys whose values hold no comma can be told apart.
 * Spark puts a space after the comma between two properties, but not for a Delta table. */
#define PLAIN_PROPERTY \
    "(transient_lastDdlTime|upgraded_\\w+|hoist\\.\\w+|delta\\.min\\w+Version)=[\\w .:@+-]+"

cJSON *describe_plain_properties(const Facts *facts)
{
    static GRegex *plain;
    if (!plain)
        plain = g_regex_new("^\\[(" PLAIN_PROPERTY "(, ?" PLAIN_PROPERTY ")*)?\\]\\z", 0, 0, NULL);
    const char *shown = json_text(facts->details, "Table Properties") ?: "[]";
    if (!g_regex_match(plain, shown, 0, NULL))
        return NULL;
    cJSON *properties = cJSON_CreateObject();
    g_autofree char *list = g_strndup(shown + 1, strlen(shown) - 2);
    g_auto(GStrv) pairs = g_strsplit(list, ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) halves = g_strsplit(g_strchug(*pair), "=", 2);
        json_set_text(properties, halves[0], halves[1]);
    }
    return properties;
}

char *describe_own_property(const Facts *facts, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("(?:^\\[|, ?)\\Q%s\\E=([\\w -]+)(?=,|\\]\\z)", key);
    g_auto(GStrv) pieces =
        g_regex_split_simple(pattern, json_text(facts->details, "Table Properties") ?: "", 0, 0);
    return g_strv_length(pieces) == 3 ? g_strdup(pieces[1]) : NULL;
}

cJSON *properties_parse(const Rows *rows)
{
    cJSON *properties = cJSON_CreateObject();
    for (size_t row = 0; row < rows_count(rows); row++)
        if (rows_cell(rows, row, 0) && rows_cell(rows, row, 1))
            cJSON_AddStringToObject(properties, rows_cell(rows, row, 0), rows_cell(rows, row, 1));
    return properties;
}

static cJSON *list_in(const Rows *rows, const char *column)
{
    const char *text = rows_get(rows, 0, column);
    return text ? json_parse(text, strlen(text), NULL) : NULL;
}

/* SHOW TBLPROPERTIES lists these among the properties too. */
static void read_layout(const Rows *rows, cJSON *properties)
{
    g_autoptr(cJSON) features = list_in(rows, "tableFeatures"),
                     keys = list_in(rows, "clusteringColumns");
    const cJSON *feature;
    cJSON_ArrayForEach (feature, features) {
        g_autofree char *key = g_strconcat(PROPERTY_FEATURE, feature->valuestring, NULL);
        json_set_text(properties, key, "supported");
    }
    if (cJSON_GetArraySize(keys) > 0)
        json_set_text(properties, PROPERTY_CLUSTERING, rows_get(rows, 0, "clusteringColumns"));
}

int64_t detail_parse(const Rows *rows, Facts *facts)
{
    const char *text = rows_get(rows, 0, "properties");
    g_autoptr(cJSON) properties = text ? json_parse(text, strlen(text), NULL) : NULL;
    replace(&facts->properties, cJSON_CreateObject());
    const cJSON *property;
    cJSON_ArrayForEach (property, properties)
        if (property->string && cJSON_IsString(property))
            cJSON_AddStringToObject(facts->properties, property->string, property->valuestring);
    read_layout(rows, facts->properties);
    text_set(&facts->delta_id, rows_get(rows, 0, "id"));
    facts->files = text_to_int(rows_get(rows, 0, "numFiles"), -1);
    return text_to_int(rows_get(rows, 0, "sizeInBytes"), -1);
}

void detail_parse_comment(const Rows *rows, Facts *facts)
{
    const char *comment = rows_get(rows, 0, "description");
    text_set(&facts->comment, text_empty(comment) ? NULL : comment);
}

void detail_parse_partitions(const Rows *rows, Facts *facts)
{
    g_autoptr(cJSON) names = list_in(rows, "partitionColumns");
    replace(&facts->partitions, cJSON_CreateArray());
    const cJSON *name;
    cJSON_ArrayForEach (name, names)
        json_append_text(facts->partitions, name->valuestring ?: "");
}

bool detail_shows_same_files(const Rows *rows, const Facts *facts, int64_t size)
{
    return text_equal(rows_get(rows, 0, "id"), facts->delta_id) &&
           text_equal(rows_get(rows, 0, "location"), facts->location) &&
           text_to_int(rows_get(rows, 0, "numFiles"), -1) == facts->files &&
           text_to_int(rows_get(rows, 0, "sizeInBytes"), -1) == size;
}

int64_t describe_size(const Facts *facts)
{
    const char *statistics = json_text(facts->details, "Statistics");
    g_auto(GStrv) words = g_strsplit(statistics ? statistics : "", " ", 3);
    return words[0] && text_starts(words[1], "bytes") ? text_to_int(words[0], -1) : -1;
}

bool value_is_masked(const char *value)
{
    return text_mentions(value, "***(redacted)");
}
