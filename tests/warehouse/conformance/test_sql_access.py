"""Grants are enforced, and each switch changes what it says it does."""

import pytest

from harness import SqlFailed

DENIALS = ("INSUFFICIENT_PERMISSIONS", "PERMISSION_DENIED")


def allowed(warehouse, principal, sql, **how):
    try:
        warehouse.sql(sql, principal=principal, **how)
    except SqlFailed as failure:
        assert failure.error_class in DENIALS, failure
        return False
    return True


@pytest.mark.both_engines
def test_legacy_grants_are_inherited_and_a_denial_beats_them(warehouse):
    db, ann, staff = warehouse.db, warehouse.name("ann"), warehouse.name("staff")
    warehouse.seed(f"{db}.t", rows=0)
    warehouse.set_principal(ann, groups=[staff])
    read, write = f"SELECT count(*) FROM {db}.t", f"INSERT INTO {db}.t VALUES (1, 'a')"
    warehouse.sql(f"GRANT SELECT, MODIFY ON SCHEMA {db} TO {staff}")
    assert not allowed(warehouse, ann, read)
    warehouse.sql(f"GRANT USAGE ON SCHEMA {db} TO {staff}", f"DENY `MODIFY` ON {db}.t TO `users`")
    assert allowed(warehouse, ann, read) and not allowed(warehouse, ann, write)
    assert not allowed(warehouse, ann, f"DROP TABLE {db}.t")
    assert not allowed(warehouse, ann, f"SELECT * FROM binaryFile.`s3://lake/{db}`")
    assert allowed(warehouse, "admin", write)
    shown = warehouse.sql(f"SHOW GRANTS ON TABLE {db}.t")
    assert [staff, "SELECT", "DATABASE", db] in shown
    assert ["users", "DENIED_MODIFY", "TABLE", f"`{db}`.`t`"] in shown
    assert ["admin", "OWN", "TABLE", f"`{db}`.`t`"] in shown


@pytest.mark.both_engines
def test_unity_catalog_needs_use_rights_and_has_no_denials(warehouse):
    catalog, ann = warehouse.catalog, warehouse.name("ann")
    view = f"{catalog}.default.v"
    warehouse.sql(f"CREATE VIEW {view} AS SELECT 1 AS id", f"GRANT SELECT ON VIEW {view} TO {ann}")
    assert not allowed(warehouse, ann, f"SELECT count(*) FROM {view}")
    warehouse.sql(f"GRANT USE CATALOG, USE_SCHEMA ON CATALOG {catalog} TO `account users`")
    assert allowed(warehouse, ann, f"SELECT count(*) FROM {view}")
    assert warehouse.sql(f"SHOW GRANTS ON TABLE {view}") == [[ann, "SELECT", "TABLE", view]]
    for sql, error_class in {
        f"DENY SELECT ON {view} TO {ann}": "UC_COMMAND_NOT_SUPPORTED",
        f"GRANT SELECT ON {view} TO users": "PRINCIPAL_DOES_NOT_EXIST",
        f"GRANT MODIFY ON {view} TO {ann}": "PRIVILEGE_NOT_APPLICABLE",
        f"GRANT SELECT ON {view}2 TO {ann}": "TABLE_OR_VIEW_NOT_FOUND",
    }.items():
        with pytest.raises(SqlFailed, match=error_class):
            warehouse.sql(sql)


def test_owners_and_clusters_without_access_control_pass_a_denial(warehouse):
    warehouse.seed("sales.t", owner="ann")
    warehouse.sql("GRANT USAGE, MODIFY ON SCHEMA sales TO users", "DENY MODIFY ON sales.t TO users")
    write = "INSERT INTO sales.t VALUES (1, 'a')"
    assert allowed(warehouse, "ann", write) and not allowed(warehouse, "bob", write)
    assert allowed(warehouse, "bob", write, cluster=True, enforce_grants=False)
    warehouse.switch(owners_pass_deny=False)
    assert not allowed(warehouse, "ann", write)


def test_a_hive_view_lends_its_owners_tables_only(warehouse):
    warehouse.seed("sales.own", {"name": "sales.other", "owner": "bob"})
    for table in ("own", "other"):
        warehouse.sql(f"CREATE VIEW sales.v_{table} AS SELECT * FROM sales.{table}")
        warehouse.sql(f"GRANT SELECT ON VIEW sales.v_{table} TO ann")
    warehouse.sql("GRANT USAGE ON SCHEMA sales TO ann")
    assert allowed(warehouse, "ann", "SELECT count(*) FROM sales.v_own")
    assert not allowed(warehouse, "ann", "SELECT count(*) FROM sales.v_other")


def test_a_hive_view_lends_nothing_that_a_view_below_it_could_not(warehouse):
    warehouse.seed("sales.t", owner="bob")
    warehouse.sql(
        "CREATE VIEW sales.v1 AS SELECT * FROM sales.t",
        "CREATE VIEW sales.v2 AS SELECT * FROM sales.v1",
        "GRANT USAGE ON SCHEMA sales TO ann",
        "GRANT SELECT ON sales.v2 TO ann",
    )
    assert not allowed(warehouse, "ann", "SELECT count(*) FROM sales.v2")
    warehouse.sql("GRANT SELECT ON sales.t TO ann")
    assert allowed(warehouse, "ann", "SELECT count(*) FROM sales.v2")


@pytest.fixture
def view(warehouse):
    """Bob's, over a table of the admin's, in a catalog that everyone may use."""
    warehouse.sql(
        "CREATE TABLE main.default.t AS SELECT 1 AS id",
        "CREATE VIEW main.default.v AS SELECT * FROM main.default.t",
        "ALTER VIEW main.default.v OWNER TO bob",
        "GRANT USE CATALOG, USE SCHEMA ON CATALOG main TO `account users`",
    )
    return "main.default.v"


def test_a_unity_catalog_view_reads_with_its_owners_rights(warehouse, view):
    read = f"SELECT count(*) FROM {view}"
    warehouse.sql(f"GRANT SELECT ON {view} TO ann", "GRANT SELECT ON main.default.t TO ann")
    assert not allowed(warehouse, "ann", read)
    warehouse.sql("REVOKE SELECT ON main.default.t FROM ann")
    warehouse.sql("GRANT SELECT ON main.default.t TO bob")
    assert allowed(warehouse, "ann", read)


def test_only_its_owner_edits_a_view_and_it_goes_only_to_ones_own_groups(warehouse, view):
    warehouse.set_principal("bob", groups=["staff"])
    give, edit = f"ALTER VIEW {view} OWNER TO ", f"ALTER VIEW {view} AS SELECT 2 AS id"
    assert not allowed(warehouse, "bob", give + "ann")
    assert not allowed(warehouse, "admin", give + "ann")
    assert allowed(warehouse, "bob", give + "staff")
    assert allowed(warehouse, "bob", edit) and not allowed(warehouse, "admin", edit)
    assert allowed(warehouse, "admin", give + "admin")
    warehouse.switch(uc_admins_pass=True)
    assert allowed(warehouse, "admin", give + "ann")


@pytest.mark.parametrize(
    ("table", "right", "usage"),
    [
        ("sales.t", "ALTER TABLE {} OWNER TO ann", "USAGE ON SCHEMA sales"),
        ("main.default.t", "ALTER TABLE {} OWNER TO ann", "USE SCHEMA ON SCHEMA main.default"),
        ("main.default.t", "GRANT MANAGE ON {} TO ann", "USE SCHEMA ON SCHEMA main.default"),
    ],
)
def test_owners_and_managers_need_to_use_the_schema(warehouse, table, right, usage):
    warehouse.sql("CREATE SCHEMA sales", f"CREATE TABLE {table} (id INT)", right.format(table))
    warehouse.sql("GRANT USE CATALOG ON CATALOG main TO ann")
    tries = [f"DESCRIBE {table}", f"GRANT SELECT ON {table} TO bob", f"DROP TABLE {table}"]
    assert not any(allowed(warehouse, "ann", sql) for sql in tries)
    warehouse.sql(f"GRANT {usage} TO ann")
    assert all(allowed(warehouse, "ann", sql) for sql in tries)


def test_a_catalogs_owner_manages_what_it_may_not_read(warehouse):
    warehouse.sql("CREATE TABLE main.default.t (id INT)", "ALTER CATALOG main OWNER TO ann")
    assert not allowed(warehouse, "ann", "SELECT count(*) FROM main.default.t")
    assert allowed(warehouse, "ann", "DROP TABLE main.default.t")
    with pytest.raises(SqlFailed, match="SCHEMA_NOT_FOUND"):
        warehouse.sql("CREATE TABLE main.nope.t (id INT)", principal="ann")


ESTATE = (
    "CREATE SCHEMA sales",
    "CREATE TABLE sales.d AS SELECT 1 AS id",
    "CREATE TABLE sales.p USING parquet LOCATION 'dbfs:/mnt/raw/p' AS SELECT 1 AS id",
    "CREATE TABLE main.default.c DEEP CLONE sales.d",
    "GRANT SELECT ON main.default.c TO ann",
)
GRANTS = "SHOW GRANTS ann ON main.default.c"
RECLONE = "CREATE OR REPLACE TABLE main.default.c DEEP CLONE sales.d"
SYNC = "SYNC TABLE main.default.p FROM sales.p"
# A switch, its other value, statements, and text that their outcome has only with that value.
GAINS = [
    ("storage_root", False, ["CREATE CATALOG c"], "storage root"),
    ("managed_rename_refused", True, ["ALTER TABLE sales.d RENAME TO sales.e"], "NOT_ALLOWED"),
    ("hive_rename_refused", True, ["ALTER TABLE sales.p RENAME TO sales.e"], "not supported"),
    ("substitute_variables", False, ["SELECT '${x}'"], "${x}"),
    ("timezone", "Asia/Tokyo", ["SELECT current_timezone()"], "Tokyo"),
    ("tables_per_schema", 1, ["CREATE TABLE main.default.t (id INT)"], "QUOTA_EXCEEDED"),
    ("sync_status", "TIMEOUT", [SYNC], "TIMEOUT"),
    ("tables_per_schema", 1, [SYNC], "QUOTA_EXCEEDED"),
    ("hive_view_reads_uc", False, ["CREATE VIEW sales.v AS SELECT * FROM main.default.c"], "UC_"),
    ("uc_view_reads_hive", False, ["CREATE VIEW main.default.v AS SELECT * FROM sales.d"], "UC_"),
    (
        "mounts",
        {"dbfs:/mnt/raw": "s3://raw"},
        ["CREATE TABLE main.default.t (id INT) LOCATION 's3a://raw/p/y=1'", SYNC],
        "LOCATION_OVERLAP",
    ),
    (
        "adds_properties",
        True,
        ["CREATE TABLE main.default.t (id INT)", "SHOW TBLPROPERTIES main.default.t"],
        "enableDeletionVectors",
    ),
    (
        "redaction",
        "user",
        ["ALTER TABLE sales.d SET TBLPROPERTIES ('a' = 'users')", "SHOW TBLPROPERTIES sales.d"],
        "redacted",
    ),
    (
        "reclone_keeps_metadata",
        True,
        ["COMMENT ON TABLE main.default.c IS 'mine'", RECLONE, "DESCRIBE DETAIL main.default.c"],
        "mine",
    ),
    (
        "revoke_erases_grant",
        False,
        [
            "GRANT MODIFY ON sales.d TO ann",
            "DENY MODIFY ON sales.d TO ann",
            "REVOKE MODIFY ON sales.d FROM ann",
            "SHOW GRANTS ann ON sales.d",
        ],
        "MODIFY",
    ),
    ("reclone_is_incremental", False, [RECLONE], "'1', '0', '100']"),
]
# Likewise, with text that it has only by default.
LOSSES = [
    ("metadata_column", False, ["SELECT DISTINCT _metadata.file_path FROM sales.p"], "part-"),
    ("hive_any_names", True, ["CREATE SCHEMA `north-east`"], "not a valid name"),
    ("replace_keeps_grants", False, [RECLONE, GRANTS], "SELECT"),
    (
        "rename_keeps_grants",
        False,
        ["ALTER TABLE main.default.c RENAME TO main.default.e", "SHOW GRANTS ON main.default.e"],
        "SELECT",
    ),
    (
        "uc_admins_pass",
        True,
        ["ALTER TABLE main.default.c OWNER TO ann", "SELECT count(*) FROM main.default.c"],
        "PERMISSION_DENIED",
    ),
]
SWITCHES = [pytest.param(*row, row in GAINS, id=row[0]) for row in GAINS + LOSSES]


@pytest.mark.parametrize(("name", "value", "sql", "sign", "gained"), SWITCHES)
def test_a_switch_changes_the_outcome(memory_server, name, value, sql, sign, gained):
    def outcome(switches):
        warehouse = memory_server.open()
        try:
            warehouse.sql(*ESTATE)
            warehouse.switch(**switches)
            return str(warehouse.sql(*sql, principal="admin"))
        except SqlFailed as failure:
            return str(failure)
        finally:
            warehouse.close()

    assert (sign in outcome({}), sign in outcome({name: value})) == (not gained, gained)
