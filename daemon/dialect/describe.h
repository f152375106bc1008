/* Reading what DESCRIBE and SHOW return. */
#pragma once

#include "daemon/base/object.h"
#include "daemon/base/rows.h"

#define PROPERTY_FEATURE "delta.feature."
#define PROPERTY_CONSTRAINT "delta.constraints."
#define PROPERTY_MAPPING_MODE "delta.columnMapping.mode"
#define PROPERTY_CLUSTERING "clusteringColumns" /* a JSON array of column paths */

/* DESCRIBE TABLE [EXTENDED]: replaces the type, provider, location, comment, owner, columns,
 * partitions and details. */
void describe_parse(const Rows *rows, Facts *facts);

/* DESCRIBE cuts wide structs short. This query gives those columns' whole types, or is NULL if
 * there are none. */
char *describe_types_sql(const TableName *table, const Facts *facts);
void describe_parse_types(const Rows *rows, Facts *facts);

/* The properties that DESCRIBE EXTENDED showed, if they are only markers and the metastore's own.
 * NULL if there are others, which only SHOW TBLPROPERTIES gives exactly. */
cJSON *describe_plain_properties(const Facts *facts);
/* One that Hoist set, from among any others. NULL unless it shows just once, and unmasked. */
char *describe_own_property(const Facts *facts, const char *key);

/* SHOW TBLPROPERTIES, as key: value. */
cJSON *properties_parse(const Rows *rows);

/* DESCRIBE DETAIL of a Delta table: its id, properties and file count. Returns its size. */
int64_t detail_parse(const Rows *rows, Facts *facts);

/* What it shows too, for a table that has not been described. */
void detail_parse_comment(const Rows *rows, Facts *facts);
void detail_parse_partitions(const Rows *rows, Facts *facts);
/* Whether it shows the same table in the same folder, with as many files and bytes. */
bool detail_shows_same_files(const Rows *rows, const Facts *facts, int64_t size);

/* The size in the `Statistics` row, or -1. */
int64_t describe_size(const Facts *facts);

/* The warehouse hides values that look secret. Such a value is unknown, and is never copied. */
bool value_is_masked(const char *value);
