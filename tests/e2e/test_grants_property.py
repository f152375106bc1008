"""Over random grants, denials, groups and mappings, nobody gains a right.

The warehouse is the judge: each user tries each thing on both sides. HOIST_GRANT_SEEDS sets how
many estates are tried.
"""

import os
import random

import pytest

from harness.access import may, reads, writes

USERS = ["ann", "bob", "cyd", "dee"]
GROUPS = ["red", "blue", "local"]
DATABASES = [f"d{number}" for number in range(6)]
TABLES = [f"{db}.{db}_t{number}" for db in DATABASES for number in range(2)]
VIEWS = [f"{db}.{db}_v" for db in DATABASES[:3]]
ON_TABLE = ["SELECT", "SELECT", "MODIFY", "READ_METADATA", "ALL PRIVILEGES"]
ON_DATABASE = [*ON_TABLE, "USAGE", "USAGE", "USAGE", "CREATE"]


def change_rights(warehouse, chance, count, verbs):
    for _ in range(count):
        verb = chance.choice(verbs)
        on, privileges = chance.choice(
            [(f"TABLE {chance.choice(TABLES + VIEWS)}", ON_TABLE)] * 10
            + [(f"DATABASE {chance.choice(DATABASES)}", ON_DATABASE)] * 14
            + [("CATALOG hive_metastore", ON_DATABASE)] * (verb != "DENY")
        )
        who = chance.choice([*USERS, *GROUPS, *GROUPS, "users"])
        joint = "FROM" if verb == "REVOKE" else "TO"
        warehouse.sql(f"{verb} {chance.choice(privileges)} ON {on} {joint} {who}")


def make_estate(warehouse, hoist, chance):
    warehouse.set_principal("local", workspace_local=True)
    for user in USERS:
        warehouse.set_principal(user, groups=chance.sample(GROUPS, chance.randrange(3)))
    warehouse.seed(*[{"name": t, "owner": chance.choice(["admin"] * 3 + USERS)} for t in TABLES])
    for view in VIEWS:
        warehouse.sql(f"CREATE VIEW {view} AS SELECT * FROM {chance.choice(TABLES)}")
    change_rights(warehouse, chance, 100, ["GRANT"] * 15 + ["DENY"])

    warehouse.sql("CREATE CATALOG other")
    places = ["main.merged", "other.merged", "other.apart"]
    lines = [f"{db},{chance.choice(places)}" for db in chance.sample(DATABASES, 3)]
    lines += [f"{table},{chance.choice(places)}" for table in chance.sample(TABLES, 1)]
    hoist.set_mapping(*lines)
    hoist.start(
        migrate={
            "schema_grants": chance.choice(["tables", "keep"]),
            "write_grants": chance.choice(["copy", "copy", "cutover"]),
        },
        principals=chance.choice([{}, {"users": "account users"}, {"red": "<Skip>"}]),
    )


def creates(warehouse, user, schema):
    made = may(warehouse, user, f"CREATE TABLE {schema}.probe (id INT)")
    warehouse.sql(f"DROP TABLE IF EXISTS {schema}.probe")
    return made


def evidence(warehouse, user, row):
    lines = [f"{user} gained a right on {row['target']} ({row['error_code']})"]
    for name in (f"hive_metastore.{row['database']}.{row['name']}", row["target"]):
        lines += [str(grant) for grant in warehouse.sql(f"SHOW GRANTS ON TABLE {name}")]
    lines += [str(g) for g in warehouse.sql(f"SHOW GRANTS ON SCHEMA {name.rpartition('.')[0]}")]
    return "\n".join(lines)


def check_nobody_gained(warehouse, hoist):
    """Returns how many rights did carry over."""
    carried, present, feeders = 0, warehouse.tables(), {}
    for name, row in hoist.tables().items():
        if row["target"] not in present:
            continue
        feeders.setdefault(row["target"].rpartition(".")[0], set()).add(row["database"])
        for user in USERS:
            for act in (reads, writes) if row["kind"] == "table" else (reads,):
                if act(warehouse, user, row["target"]):
                    assert act(warehouse, user, name), evidence(warehouse, user, row)
                    carried += 1
    for schema, databases in feeders.items():
        for user in USERS:
            if creates(warehouse, user, schema):
                assert any(creates(warehouse, user, db) for db in databases), f"{user} in {schema}"
    return carried


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOIST_GRANT_SEEDS", "8"))))
def test_nobody_can_do_on_a_target_what_they_could_not_on_its_source(warehouse, hoist, seed):
    chance = random.Random(seed)
    make_estate(warehouse, hoist, chance)
    hoist.ctl("enqueue", *chance.sample(DATABASES, 3), "--wait", code=None)
    hoist.ctl("enqueue", "--all", "--wait", code=None)
    errors = {row["error_code"] for row in hoist.tables().values() if row["state"] == "failed"}
    assert errors <= {"DENY_NOT_PORTABLE", "SCHEMA_SHARED"}
    carried = check_nobody_gained(warehouse, hoist)

    change_rights(warehouse, chance, 60, ["GRANT"] * 3 + ["REVOKE"] * 25 + ["DENY"])
    hoist.ctl("assess", "--all", "--wait", code=None)
    hoist.ctl("refresh", "--all", "--wait", code=None)
    hoist.ctl("retry", "--wait", code=None)
    assert carried + check_nobody_gained(warehouse, hoist) > 0
