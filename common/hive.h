#pragma once

/* The catalog under which Databricks shows the Hive metastore. */
#define HIVE_CATALOG "hive_metastore"
