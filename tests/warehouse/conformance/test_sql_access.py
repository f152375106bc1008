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
# A switch, its other value, statements, and text in their outcome with only the one or the other.
SWITCHES = [
    ("storage_root", False, ["CREATE CATALOG c"], "storage root"),
    ("metadata_column", False, ["SELECT DISTINCT _metadata.file_path FROM sales.p"], "part-"),
    ("managed_rename_refused", True, ["ALTER TABLE sales.d RENAME TO sales.e"], "NOT_ALLOWED"),
    ("hive_rename_refused", True, ["ALTER TABLE sales.p RENAME TO sales.e"], "not supported"),
    ("hive_any_names", True, ["CREATE SCHEMA `north-east`"], "not a valid name"),
    ("substitute_variables", False, ["SELECT '${x}'"], "${x}"),
    ("timezone", "Asia/Tokyo", ["SELECT current_timezone()"], "Tokyo"),
    ("tables_per_schema", 1, ["CREATE TABLE main.default.t (id INT)"], "QUOTA_EXCEEDED"),
    ("sync_status", "TIMEOUT", [SYNC], "TIMEOUT"),
    ("replace_keeps_grants", False, [RECLONE, GRANTS], "SELECT"),
    ("reclone_is_incremental", False, [RECLONE], "'1', '0', '100']"),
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
        "rename_keeps_grants",
        False,
        ["ALTER TABLE main.default.c RENAME TO main.default.e", "SHOW GRANTS ON main.default.e"],
        "SELECT",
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
    (
        "uc_admins_pass",
        False,
        ["ALTER TABLE main.default.c OWNER TO ann", "SELECT count(*) FROM main.default.c"],
        "PERMISSION_DENIED",
    ),
]


@pytest.mark.parametrize(("name", "value", "sql", "sign"), SWITCHES, ids=[s[0] for s in SWITCHES])
def test_a_switch_changes_the_outcome(memory_server, name, value, sql, sign):
    def outcome(switches):
        warehouse = memory_server.open()
        try:
            warehouse.sql(*ESTATE)
            warehouse.switch(**switches)
            return str(warehouse.sql(*sql))
        except SqlFailed as failure:
            return str(failure)
        finally:
            warehouse.close()

    assert (sign in outcome({})) != (sign in outcome({name: value}))
