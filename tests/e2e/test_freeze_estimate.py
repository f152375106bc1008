"""The estimate of a freeze rests on a count of its statements, which must follow the flows."""

import pytest

from harness.cutover import ETL, GO, OWNER, write_hook
from harness.large import GB, add_to

DAYS = {"partitioned_by": ["day"], "partitions": 3, "bytes": 30 * GB}
TABLES = {
    "clone": {"format": "delta"},
    "copy": {},
    "text": {"format": "csv"},
    "shared_log": {"format": "delta", "location": "s3://lake/log"},
    "shared_files": {"location": "s3://lake/files"},
    "clone_in_parts": DAYS | {"format": "delta"},
    "copy_in_parts": DAYS,
    "shared_in_parts": DAYS | {"location": "s3://lake/parts"},
}


def seed(warehouse, in_use):
    for name, spec in TABLES.items():
        owner = {"owner": OWNER} if in_use else {}
        warehouse.seed(f"sales.{name}", columns="id BIGINT, day INT", **spec | owner)
    warehouse.sql("CREATE VIEW sales.view AS SELECT id FROM hive_metastore.sales.clone")
    if in_use:
        warehouse.sql(f"GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO `{ETL}`")


def new_row(name):
    table = f"hive_metastore.sales.{name}"
    is_large = "partitions" in TABLES[name]
    return add_to(1, table=table) if is_large else f"INSERT INTO {table} VALUES (7, 7)"


def is_listing(statement):
    """These are timed for each table, and so are not counted."""
    text = statement.text
    return "_metadata" in text and not statement.writes and "row_sum" not in text


@pytest.mark.parametrize("hooked", [False, True], ids=["straight", "hooked"])
@pytest.mark.parametrize("in_use", [False, True], ids=["idle", "in_use"])
def test_each_kind_is_expected_to_take_the_statements_that_it_does(
    warehouse, hoist, tmp_path, in_use, hooked
):
    seed(warehouse, in_use)
    hoist.start(cutover={"hook": write_hook(tmp_path)} if hooked else {})
    hoist.ctl("enqueue", "sales", "--wait")
    for name in TABLES if in_use else ():
        warehouse.sql(new_row(name))
        warehouse.meanwhile(f"DENY MODIFY.*`{name}`", new_row(name), at="start")
    answers = hoist.json("cutover", "sales", *GO)["objects"]

    (freeze,) = hoist.query("SELECT locked_at, thawed_at FROM cutovers")

    def sent_for(name):
        statements = warehouse.ledger(f"`sales`.`{name}`", source=["warehouse"])
        return sum(
            freeze["locked_at"] < each.start * 1000 < freeze["thawed_at"] and not is_listing(each)
            for each in statements
        )

    expected = {each["name"]: each["detail"]["freeze_statements"] for each in answers}
    sent = {name: sent_for(name) for name in [*TABLES, "view"]}
    assert expected == pytest.approx(sent, rel=0.1, abs=2), "see daemon/looks/freeze_cost.c"
