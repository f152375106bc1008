"""The engine that runs SQL on Apache Spark, with a Hive metastore and Delta Lake."""
