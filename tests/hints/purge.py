"""Hints of purge, and of the warnings that hold it back.

A purge reads the whole workspace, so these cases have a daemon apart from the others' tables.
"""

from harness.mishaps import DENIED

from .case import case
from .cutover import prints_statement

ROW = "VALUES (0, 'new')"


def purge_with_waivers(desk, *codes, name=None):
    name = name or desk.table
    command = desk.meet_in(codes[0], "purge", select=name).command
    waivers = []
    for code in codes:
        desk.hint_in(desk.shown, code).says(f"purge needs --accept {code}")
        waivers += ["--accept", code]
    desk.hoist.ctl(*command, *waivers)
    desk.expect(name, cutover="purged")
    assert "--accept" not in str(desk.row(name)["warnings"])


@case("NOT_CUT_OVER", "RETENTION", "PURGE_BEGUN", "SOURCE_MISSING", daemon="purge")
def a_purge_that_is_too_early(desk):
    desk.migrate()
    desk.reload(cutover={"retention": "1d"})
    hint = desk.meet_in("NOT_CUT_OVER", "purge")
    hint.run("cutover")
    desk.reload(cutover={"retention": "0"})
    desk.meet_in("RETENTION", "purge").says("once that time has passed")
    desk.warehouse.advance(days=1.01)
    desk.queue("purge")
    desk.meet_in("PURGE_BEGUN", "rollback").says("Go on with the targets")
    desk.meet_in("SOURCE_MISSING", "verify").says("Nothing needs doing")
    assert desk.rows() == 10


@case("VIEW_READS_SOURCE", "FILES_SHARED", "ESTATE_UNREADABLE", "MOUNT_UNKNOWN", daemon="purge")
def a_source_that_others_need(desk):
    desk.sql("CREATE DATABASE {db} LOCATION 'dbfs:/mnt/team/lake'")
    desk.cut_over()
    desk.sql("CREATE VIEW {db}.v AS SELECT * FROM {db}.t")
    desk.sql("CREATE TABLE {db}.sharer (id INT) USING parquet LOCATION 'dbfs:/mnt/team/lake/t'")
    desk.seed("namesake", location="s3://b/raw/t")
    desk.warehouse.seed("secret.x")
    with desk.warehouse.fail("`secret`", DENIED):
        hint = desk.meet_in("FILES_SHARED", "purge", select=desk.table)
    desk.hint_in(desk.shown, "ESTATE_UNREADABLE").says("let Hoist read it")
    desk.hint_in(desk.shown, "VIEW_READS_SOURCE").says("drop what reads it", "DROP VIEW {db}.v")
    refusal = hint.says("or drop it", "DROP TABLE {db}.sharer").again(code=1).text
    desk.hint_in(refusal, "MOUNT_UNKNOWN", hint.command).again("--accept MOUNT_UNKNOWN")
    desk.expect(cutover="purged")
    desk.sql("DROP TABLE {db}.namesake")


@case("SOURCE_WRITTEN", daemon="purge")
def a_write_after_the_cutover(desk):
    desk.cut_over()
    desk.sql(f"INSERT INTO {{source}} {ROW}")
    hint = desk.meet_in("SOURCE_WRITTEN", "purge")
    hint.run("refs")
    prints_statement(hint, "Adds the source's new rows")
    hint.again("--accept SOURCE_WRITTEN")
    desk.expect(cutover="purged")


@case("TARGET_GONE", "NOT_OWN", "SOURCE_REPLACED", daemon="purge")
def sides_that_were_replaced(desk):
    desk.cut_over()
    desk.sql("DROP TABLE {target}")
    desk.meet_in("TARGET_GONE", "purge").run("rollback")
    desk.expect(cutover=None)

    desk.queue("refresh", failed=1)
    desk.queue("enqueue")
    desk.queue("cutover")
    desk.sql("DROP TABLE {target}")
    desk.copy_by_hand()
    hint = desk.meet_in("NOT_OWN", "purge").says("holds all the rows")
    desk.sql("DROP TABLE {source}", "CREATE VIEW {source} AS SELECT 1 AS id")
    refusal = hint.again("--accept NOT_OWN", code=1).text
    hint = desk.hint_in(refusal, "SOURCE_REPLACED", (*hint.command, "--accept", "NOT_OWN"))
    hint.says("Drop or rename it", "DROP VIEW {source}").again()
    desk.expect(cutover="purged")


LOSSES = ("PRINCIPAL_UNMAPPED", "GRANT_NOT_CARRIED", "NO_OWNER")


@case(*LOSSES, daemon="purge")
def lost_grants_after_the_cutover(desk):
    def hints():
        return {each["code"]: each["hint"] for each in desk.row()["warnings"]}

    desk.seed(owner="admins")
    desk.sql(
        "GRANT SELECT ON TABLE {source} TO users", "GRANT READ_METADATA ON TABLE {source} TO audit"
    )
    desk.queue("enqueue")
    before = hints()
    desk.queue("cutover")
    assert not any("refresh" in hint for hint in hints().values())
    desk.queue("rollback")
    assert hints() == before
    desk.queue("cutover")
    purge_with_waivers(desk, *LOSSES)


@case("NO_OWNER", daemon=None)
def views_that_an_admin_hands_over(desk):
    """Hoist is no metastore admin here, so it may not give a view away."""
    desk.warehouse.set_principal("hoist", admin=True)
    desk.hoist.token_file.write_text(desk.warehouse.add_token("hoist"))
    desk.hoist.restart()
    desk.seed(owner="bob")
    desk.sql(
        "GRANT ALL PRIVILEGES, MANAGE ON CATALOG main TO hoist",
        "GRANT USAGE ON DATABASE {db} TO bob",
    )
    for name in "vw":
        desk.sql(
            f"CREATE VIEW {{db}}.{name} AS SELECT * FROM {{db}}.t",
            f"ALTER VIEW {{db}}.{name} OWNER TO bob",
        )
    desk.queue("enqueue")
    desk.queue("cutover")
    hint = desk.meet_in_show("NO_OWNER", desk.view)
    hint.run("verify")
    assert desk.warnings(desk.view) == {"NO_OWNER"}
    hint.says(f"hand main.{desk.view} to its owner", "ALTER VIEW main.{db}.v OWNER TO bob")
    hint.run("verify")
    assert not desk.warnings(desk.view)

    hint = desk.meet_in("NO_OWNER", "purge", select=f"{desk.db}.w")
    hint.says("to its owner", "ALTER VIEW main.{db}.w OWNER TO bob")
    desk.hoist.ctl(*hint.command)
    assert not desk.warnings(f"{desk.db}.w")


LASTING = ("TIME_ZONE", "UNPARSED_TEXT", "HEADER_ROWS", "PROPERTY_MASKED", "STALE_MARKER")
LASTING += ("TARGET_OVERWRITTEN", "METADATA_LOST")


@case(*LASTING, "VIEW_IS_MEMBER", "VIEW_ANSI_MODE", daemon="purge")
def warnings_that_only_a_person_can_judge(desk):
    properties = {"skip.header.line.count": "1", "secret": "x", "upgraded_to": "main.old.t"}
    desk.seed(format="csv", columns="id INT, ts TIMESTAMP", properties=properties)
    desk.warehouse.switch(ansi_mode=False)
    desk.sql("CREATE VIEW {db}.v AS SELECT CAST(id AS TINYINT) n, is_member('a') m FROM {db}.t")
    desk.warehouse.switch(ansi_mode=True)
    desk.warehouse.answer(
        "SELECT 'source'.*`v`", list("abc"), [["source", "1", "1"], ["target", "1", "1"]]
    )
    desk.queue("enqueue")
    desk.sql("INSERT INTO {source} SELECT * FROM {source}")
    more = f"INSERT INTO {desk.target} SELECT * FROM {desk.target}"
    desk.warehouse.meanwhile("CREATE OR REPLACE|INSERT OVERWRITE", more, at="start")
    desk.queue("refresh", desk.table)
    desk.queue("cutover", hold=True)
    desk.sql("ALTER TABLE {source} SET TBLPROPERTIES ('late' = 'yes')")
    desk.queue("commit")
    purge_with_waivers(desk, "VIEW_IS_MEMBER", "VIEW_ANSI_MODE", name=desk.view)
    purge_with_waivers(desk, *LASTING)


COLUMNS = ("BUCKETING_LOST", "VOID_COLUMN", "ALL_NULL_COLUMN", "VARCHAR_WIDENED")


@case(*COLUMNS, daemon="purge")
def columns_that_change_on_the_way(desk):
    desk.sql(
        "CREATE DATABASE {db}",
        "CREATE TABLE {source} (id INT, s VARCHAR(1), blank INT, untyped VOID) USING parquet"
        " CLUSTERED BY (id) INTO 2 BUCKETS",
        "INSERT INTO {source} VALUES (1, 'a', NULL, NULL)",
    )
    desk.warehouse.fail("AS SELECT", "[DELTA_EXCEED_CHAR_VARCHAR_LIMIT] Long. SQLSTATE: 22001", 1)
    desk.warehouse.answer(
        "SELECT 'source'", list("abcdefg"), [[side, *"111100"] for side in ("source", "target")]
    )
    desk.queue("enqueue")
    desk.queue("cutover")
    purge_with_waivers(desk, *COLUMNS)


@case("PARTITION_FILES_MISSING", "UNREGISTERED_FILES")
def partitions_and_folders_that_disagree(desk):
    """The memory engine keeps the two alike, so its answers stand in until the mend."""
    desk.migrate(columns="id INT, day INT", partitioned_by=["day"], partitions=2)
    days = [[f"day={day}"] for day in range(3)]
    for code, pattern, rows, words in [
        ("PARTITION_FILES_MISSING", "SHOW PARTITIONS", days, "drop the empty partitions"),
        ("UNREGISTERED_FILES", "binaryFile", [["3", "1000", "3"]], "register the partitions"),
    ]:
        with desk.warehouse.answer(pattern, list("abc")[: len(rows[0])], rows):
            desk.queue("refresh")
        desk.meet_in_show(code).says(words).run("refresh")
        assert not desk.warnings()


@case("PROOF_PENDING", daemon="purge")
def a_proof_that_is_owed(desk):
    desk.migrate(bytes=60 * 10**9)
    desk.warehouse.meanwhile("DENY MODIFY", f"INSERT INTO {desk.source} {ROW}", at="start")
    with desk.warehouse.hold("DENY MODIFY", at="end") as lock:
        waiting = desk.hoist.background("cutover", desk.db, "--proof", "after", "--yes", "--wait")
        lock.wait()
        checksum = desk.fail("SELECT 'target', count.*xxhash64")
    waiting.communicate()
    desk.hoist.wait_for(desk.table, activity=None, error_code="PERMISSION_DENIED")
    checksum.release()
    desk.meet_in_show("PROOF_PENDING").run("verify")
    assert not desk.warnings()
