"""The reference rewriter, judged by Spark's own analyser."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from query_generator import COLUMNS, DEFAULT_SCHEMA, MOVES, generate

from harness.hoist import BUILD

QUERIES = int(os.environ.get("HOIST_TEST_QUERIES", "1000"))
TARGETS = {source: ".".join(target) for source, target in MOVES.items()}
RELATION = re.compile(r"Relation spark_catalog\.(\w+\.\w+)\[")


def rewrite(queries, directory):
    moves = {source: ["spark_catalog", *target] for source, target in MOVES.items()}
    request = directory / "rewrite.json"
    request.write_text(json.dumps({"schema": DEFAULT_SCHEMA, "moves": moves, "queries": queries}))
    tool = BUILD / "tests/tools/rewrite_queries"
    return json.loads(subprocess.run([tool, request], check=True, stdout=subprocess.PIPE).stdout)


def analyse(warehouse, queries, directory):
    tables = [name.split(".") for name in [*TARGETS, *TARGETS.values()]]
    setup = [
        f"CREATE DATABASE {schema} LOCATION '{(directory / schema).as_uri()}'"
        for schema in {schema for schema, _ in tables}
    ]
    setup += [f"CREATE TABLE {s}.`{t}` ({COLUMNS}) USING parquet" for s, t in tables]
    request, answer = directory / "request.json", directory / "answer.json"
    request.write_text(json.dumps({"setup": [*setup, f"USE {DEFAULT_SCHEMA}"], "queries": queries}))
    code = Path(__file__).with_name("spark_plans.py").read_text()
    warehouse.python(f"{code}\nanalyse(spark, {str(request)!r}, {str(answer)!r})")
    return json.loads(answer.read_text())


def shape(plan):
    """The plan without aliases or its tables' names, and with ids in order of appearance. Two
    queries of one shape bind every column alike."""
    lines = [line.lstrip(" :+-") for line in RELATION.sub("Relation [", plan).lower().splitlines()]
    text = "\n".join(line for line in lines if not line.startswith("subqueryalias"))
    ids = {}
    numbered = r"(?:#|cterelation[dr]ef )\d+"
    return re.sub(numbered, lambda found: f"#{ids.setdefault(found[0], len(ids))}", text)


@pytest.mark.spark
def test_the_rewriter_finds_and_moves_the_tables_that_spark_reads(warehouse, tmp_path):
    queries = [generate(seed) for seed in range(QUERIES)]
    results = rewrite(queries, tmp_path)
    plans = analyse(warehouse, queries + [result["sql"] for result in results], tmp_path)
    faults = []
    for query, result, old, new in zip(queries, results, plans, plans[QUERIES:], strict=False):
        read = RELATION.findall(old.get("plan", ""))
        if "error" in old or "error" in new or result["notes"]:
            faults.append((query, result, old.get("error"), new.get("error")))
        elif sorted(result["tables"]) != sorted(read):
            faults.append((query, "found", result["tables"], "Spark reads", read))
        elif RELATION.findall(new["plan"]) != [TARGETS[table] for table in read]:
            faults.append((query, "rewritten to read other tables", result["sql"]))
        elif shape(old["plan"]) != shape(new["plan"]):
            faults.append((query, "rewritten to mean something else", result["sql"]))
    assert not faults, f"{len(faults)} queries, such as:\n" + "\n".join(map(str, faults[:8]))
