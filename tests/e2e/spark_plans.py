"""A cluster command: asks Spark for the analysed plan of each query.

The session is a second one on the same Spark, without Delta and with its catalog in memory: the
Hive metastore would take minutes for as many lookups.
"""

import json
from concurrent.futures import ThreadPoolExecutor


def plain_session(spark):
    jvm, sql = spark._jvm, spark._jvm.org.apache.spark.sql
    options = {
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.catalog.spark_catalog": "builtin",
        "spark.sql.debug.maxToStringFields": "1000",
    }
    none, as_map = jvm.scala.Option.empty(), jvm.PythonUtils.toScalaMap
    extensions = sql.SparkSessionExtensions()
    return sql.classic.SparkSession(
        spark._jsc.sc(), none, none, extensions, as_map(options), as_map({})
    )


def analyse(spark, request_path, answer_path):
    with open(request_path) as file:
        request = json.load(file)
    session = plain_session(spark)
    for statement in request["setup"]:
        session.sql(statement)

    def plan(query):
        try:
            return {"plan": session.sql(query).queryExecution().analyzed().toString()}
        except Exception as error:
            return {"error": str(error)[:400]}

    with ThreadPoolExecutor(2) as threads:
        plans = list(threads.map(plan, request["queries"]))
    with open(answer_path, "w") as file:
        json.dump(plans, file)
