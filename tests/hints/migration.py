"""Hints of enqueue, refresh, verify and revert, on tables."""

from harness.estate import CTAS
from harness.mishaps import BROKEN, DENIED, spoil_checksums

from .case import SLOW, case

ROW = "VALUES (0, 'new')"

# What the warehouse answers to the copy, and the words of the hint that stand for its end.
REFUSALS = {
    "PERMISSION_DENIED": (DENIED, "Give Hoist's principal the right"),
    "NOT_FOUND": ("[SCHEMA_NOT_FOUND] Gone. SQLSTATE: 42704", "Bring back what was dropped"),
    "QUOTA_EXCEEDED": ("[QUOTA_EXCEEDED.UC_RESOURCE_QUOTA_EXCEEDED] Full.", "the quota raised"),
    "RETRIES_EXHAUSTED": ("[DELTA_CONCURRENT_APPEND] Again. SQLSTATE: 2D521", "has cleared"),
    "STATEMENT_FAILED": ("[DIVIDE_BY_ZERO] No. SQLSTATE: 22012", "Mend what the message names"),
}


@case(*REFUSALS)
def refused_statements(desk):
    for code, (message, _) in REFUSALS.items():
        desk.seed(code.lower())
        desk.fail(f"AS SELECT .*`{code.lower()}`", message)
    desk.meet_in("NOT_FOUND", "enqueue")
    desk.warehouse.clear_faults()
    for code, (_, words) in REFUSALS.items():
        desk.hint_in(desk.shown, code).says(words).run("retry")
        desk.expect(f"{desk.db}.{code.lower()}", state="done")


@case("PERMISSION_DENIED")
def one_hint_for_many_tables(desk):
    for name in "abc":
        desk.seed(name)
    with desk.fail("RENAME TO"):
        desk.queue("enqueue", failed=3)
    desk.meet("PERMISSION_DENIED", "errors", desk.db).run("retry --code")
    assert desk.shown.count("Next:") == 1


@case("PERMISSION_DENIED")
def commands_that_retry_does_not_repeat(desk):
    with desk.fail("SHOW TABLES"):
        desk.seed()
        hint = desk.meet_in("PERMISSION_DENIED", "enqueue")
    hint.run("enqueue")
    for command, *options in ("refresh", "--dry-run"), ("revert", "--yes", "--wait"):
        with desk.fail("DESCRIBE.*`t`"):
            hint = desk.meet("PERMISSION_DENIED", command, desk.table, *options)
        hint.says(f"the same `{command}` command").again()
    desk.expect(state="assessed")


@case("STORAGE_REFUSED", "SOURCE_BROKEN")
def unreadable_sources(desk):
    desk.seed(location="s3://closed/t")
    desk.seed("repaired")
    desk.seed("left")
    desk.warehouse.switch(closed_storage=["s3://closed/"])
    for name in "repaired", "left":
        desk.warehouse.alter(f"hive_metastore.{desk.db}.{name}", read_error=BROKEN)
    hint = desk.meet_in("STORAGE_REFUSED", "enqueue")
    desk.warehouse.switch(closed_storage=[])
    hint.says("that can read the folder").run("retry")

    desk.warehouse.alter(f"hive_metastore.{desk.db}.repaired", read_error=None)
    desk.hint_in(desk.shown, "repaired: SOURCE_BROKEN").says("Repair it").run("retry")
    desk.meet_in_show("SOURCE_BROKEN", f"{desk.db}.left").run("mapping set")
    desk.expect(f"{desk.db}.left", state="skipped")


@case("TOO_LARGE", "MANUAL", "SKIPPED", "NOT_MIGRATED")
def tables_that_are_held_back(desk):
    desk.seed("big", bytes=10**13)
    desk.seed(location="dbfs:/databricks-datasets/t")
    desk.meet_in("TOO_LARGE", "enqueue").run("enqueue")
    desk.expect(f"{desk.db}.big", state="done")
    hint = desk.hint_in(desk.shown, "MANUAL").says(f"Make {desk.target} by hand")
    desk.copy_by_hand()
    hint.run("adopt")
    desk.expect(state="adopted")

    desk.seed("later")
    desk.meet_in("NOT_MIGRATED", "refresh", select=f"{desk.db}.later").run("enqueue")
    desk.expect(f"{desk.db}.later", state="done")

    desk.seed("mapped")
    mapped = f"{desk.db}.mapped"
    desk.hoist.ctl("mapping", "set", mapped, "<Skip>")
    (row,) = desk.hoist.json("enqueue", mapped, "--wait")["objects"]
    hint = desk.hint_in("{code}\nNext: {hint}".format(**row["detail"]), "SKIPPED")
    desk.hoist.ctl("mapping", "unset", mapped)
    hint.says("Remove what the message names").run("enqueue")
    desk.expect(mapped, state="done")


@case("CATALOG_MISSING", "STATEMENT_FAILED", daemon=None)
def a_missing_catalog(desk):
    desk.seed()
    desk.warehouse.switch(storage_root=False)
    desk.hoist.set_mapping("<Root>,fresh")
    desk.reload()
    refusal = desk.meet_in("CATALOG_MISSING", "enqueue").again("--create-catalogs", code=1)
    desk.hint_in(refusal.text, "STATEMENT_FAILED").run("enqueue", URL="s3://lake/uc")
    desk.expect(state="done")


@case("TARGET_EXISTS", "NOT_VERIFIED", "NOT_FOUND")
def a_taken_name(desk):
    desk.seed()
    desk.seed("other")
    mistyped = desk.meet("NOT_FOUND", "adopt", desk.table, desk.target)
    desk.copy_by_hand()
    desk.sql("CREATE TABLE main.{db}.other (theirs INT)")
    hint = desk.meet_in("other: TARGET_EXISTS", "enqueue")
    hint.says("Drop or rename", "DROP TABLE main.{db}.other").run("retry")
    desk.meet_in_show("TARGET_EXISTS").run("adopt")
    mistyped.says("Create the target").again()
    desk.meet_in_show("NOT_VERIFIED").run("verify")
    assert not desk.warnings()


@case("TARGET_COLLISION", "TARGET_NAME")
def targets_that_cannot_be(desk):
    desk.seed()
    desk.seed("twin")
    desk.hoist.ctl("mapping", "set", f"{desk.db}.twin", desk.target)
    hint = desk.meet_in("TARGET_COLLISION", "enqueue")
    hint.run("mapping set", NEW_TARGET=f"{desk.target}2")
    hint.run("retry")
    desk.expect(f"{desk.db}.twin", state="done")

    desk.warehouse.switch(hive_any_names=True)
    desk.seed("it's odd")
    hint = desk.meet_in("TARGET_NAME", "enqueue")
    hint.run("mapping set", NEW_TARGET=f"main.{desk.db}.odd")
    hint.run("retry")
    assert desk.rows(f"main.{desk.db}.odd") == 10


@case("VERIFY_MISMATCH", "SOURCE_CHANGING")
def first_copies_that_differ(desk):
    desk.seed()
    with spoil_checksums(desk.warehouse, pattern=f".*`{desk.db}`"):
        hint = desk.meet_in("VERIFY_MISMATCH", "enqueue")
    hint.run("retry")

    desk.seed("busy")
    insert = f"INSERT INTO hive_metastore.{desk.db}.busy {ROW}"
    with desk.warehouse.meanwhile("AS SELECT .*`busy`", insert, times=None):
        hint = desk.meet_in("SOURCE_CHANGING", "enqueue")
    hint.says("Pause its writers").run("retry")
    desk.expect(f"{desk.db}.busy", state="done")


@case("SOURCE_CHANGED", "VERIFY_MISMATCH", "SCHEMA_MISMATCH", "TARGET_WRITTEN")
def copies_that_come_to_differ(desk):
    desk.migrate()
    desk.sql(f"INSERT INTO {{source}} {ROW}")
    desk.meet_in("SOURCE_CHANGED", "verify").run("refresh")
    assert desk.rows() == 11

    desk.sql("DELETE FROM {target} WHERE id = 1")
    desk.queue("verify", failed=1)
    hint = desk.meet_in_show("VERIFY_MISMATCH")
    hint.run("diff", code=1)
    hint.run("refresh")
    assert desk.rows() == 11 and not desk.errors()

    desk.sql("ALTER TABLE {target} ADD COLUMNS (extra INT)")
    desk.meet_in("SCHEMA_MISMATCH", "verify").run("refresh")
    assert not desk.errors()

    desk.sql(f"INSERT INTO {{target}} {ROW}", f"INSERT INTO {{source}} {ROW}, (1, 'more')")
    hint = desk.meet_in("TARGET_WRITTEN", "refresh")
    assert "The rows that differ" in hint.run("diff", code=1).out
    hint.run("refresh")
    assert desk.rows() == 13


@case("SOURCE_CHANGED", "VERIFY_MISMATCH", "TARGET_GONE", "NOT_OWN")
def adopted_targets_that_come_to_differ(desk):
    desk.adopt()
    desk.queue("verify")
    for code, damage, words in [
        ("SOURCE_CHANGED", f"INSERT INTO {{source}} {ROW}", "up to date by hand"),
        ("VERIFY_MISMATCH", "DELETE FROM {target} WHERE id = 1", "Mend the adopted target"),
        ("TARGET_GONE", "DROP TABLE {target}", "make it anew by hand"),
    ]:
        desk.sql(damage)
        hint = desk.meet_in(code, "verify").says(words)
        desk.copy_by_hand()
        hint.run("verify")
        assert not desk.errors()
    desk.meet_in("NOT_OWN", "refresh").run("verify")


@case("TARGET_GONE", "NOT_OWN", "BUSY")
def targets_that_are_lost(desk):
    desk.migrate()
    desk.sql("DROP TABLE {target}")
    desk.meet_in("TARGET_GONE", "verify").run("enqueue")
    desk.sql("DROP TABLE {target}", "CREATE TABLE {target} (theirs INT)")
    hint = desk.meet_in("NOT_OWN", "refresh")
    hint.says("drop or rename it", "DROP TABLE {target}").run("enqueue")
    assert desk.rows() == 10

    hint = desk.meet("BUSY", "adopt", desk.table, f"{desk.target}2")
    hint.run("revert")
    desk.sql("CREATE TABLE {target}2 AS SELECT * FROM {source}")
    hint.again()
    desk.expect(state="adopted")


@case("SOURCE_MISSING", "MANUAL")
def sources_that_are_lost(desk):
    desk.migrate()
    desk.seed("other")
    desk.sql("DROP TABLE {source}", "CREATE VIEW {source} AS SELECT * FROM {db}.other")
    desk.queue("enqueue", f"{desk.db}.other")
    hint = desk.meet_in("MANUAL", "refresh", select=desk.table)
    hint.says(f"drop {desk.target}", "DROP TABLE {target}").run("revert")
    hint.run("enqueue")
    desk.expect(state="done", kind="view")

    desk.seed("gone")
    desk.queue("enqueue", f"{desk.db}.gone")
    desk.sql("DROP TABLE {db}.gone")
    desk.meet_in("SOURCE_MISSING", "verify", select=f"{desk.db}.gone").run("assess")


@case("SOURCE_MISSING")
def a_revert_after_the_source_was_made_anew(desk):
    desk.migrate()
    desk.sql("DROP TABLE {source}")
    desk.seed(rows=3)
    hint = desk.meet_in("SOURCE_MISSING", "revert")
    hint.says(f"drop {desk.target}", "DROP TABLE {target}").again()
    desk.expect(state="assessed")


@case("BUSY", "CANCELLED", daemon=None)
def work_under_way(desk):
    desk.seed(bytes=SLOW)
    with desk.warehouse.hold(CTAS) as copy:
        waiting = desk.hoist.background("enqueue", desk.db, "--wait")
        copy.wait()
        desk.meet_in("BUSY", "verify").run("cancel")
    desk.hint_in(waiting.communicate()[0], "CANCELLED", waiting.args[1:]).again()
    desk.expect(state="done")


@case("OUTCOME_UNKNOWN", "SERDE_MISSING", "CLUSTER_NEEDED", daemon=None)
def what_the_warehouse_cannot_do(desk):
    desk.warehouse.switch(history=False)
    desk.migrate()
    desk.sql("INSERT INTO {source} SELECT * FROM {source}")
    with desk.warehouse.fault("drop_before", pattern="OR REPLACE|INSERT OVERWRITE", times=None):
        hint = desk.meet_in("OUTCOME_UNKNOWN", "refresh")
    hint.says("if it is not there").run("retry")
    assert desk.rows() == 20

    desk.seed("feed", format="hive", cluster_only=True)
    serde = desk.meet_in("SERDE_MISSING", "enqueue").says("Set `cluster_id`").says("restart")
    convert = desk.meet_in("CLUSTER_NEEDED", "enqueue", "--convert").says("Set `cluster_id`")
    desk.hoist.restart(warehouse={"cluster_id": desk.warehouse.cluster_id})
    serde.run("retry")
    convert.again()


@case("SYNC_REFUSED", "LOCATION_OVERLAP", "NO_EXTERNAL_LOCATION", "WAITS_FOR_CUTOVER", daemon=None)
def tables_that_cannot_be_synced(desk):
    desk.seed(location="s3://lake/t")
    desk.warehouse.switch(sync_status="NOT_EXTERNAL")
    desk.meet_in("SYNC_REFUSED", "enqueue").run("enqueue")
    desk.expect(state="done", strategy="ctas")

    desk.warehouse.switch(sync_status="")
    desk.seed("outer", location="s3://lake/outer")
    desk.seed("within", location="s3://lake/outer/within")
    desk.meet_in("LOCATION_OVERLAP", "enqueue").run("enqueue")

    desk.seed("live", format="delta", location="s3://lake/live")
    desk.warehouse.alter(f"hive_metastore.{desk.db}.live", commit="STREAMING UPDATE")
    desk.warehouse.advance(7200)
    desk.meet_in("WAITS_FOR_CUTOVER", "enqueue").run("cutover")
    desk.expect(f"{desk.db}.live", state="done")

    desk.warehouse.switch(locations_exist=False)
    desk.seed("bare", location="s3://elsewhere/bare")
    desk.meet("NO_EXTERNAL_LOCATION", "plan", f"{desk.db}.bare").run("enqueue")
    desk.expect(f"{desk.db}.bare", state="done")


@case("USAGE", "NO_MATCH", "BAD_INPUT", "SYSTEM", "MAPPING_CHANGED", daemon=None)
def mistakes_at_the_keyboard(desk):
    desk.seed()
    assert "--rows" in desk.meet("USAGE", "verify", "--row-by-row").run("help").out
    desk.meet("NO_MATCH", "show", desk.table).run("assess")
    desk.hoist.ctl("show", desk.table)

    mapping, folder = desk.hoist.directory / "new.csv", desk.hoist.directory / "out"
    mapping.write_text("Element,Target,Notes\n<Root>,main,\na,b.c.d.e,\n")
    hint = desk.meet("BAD_INPUT", "mapping", "import", mapping)
    mapping.write_text("Element,Target,Notes\n<Root>,main,\na,b.c,\n")
    hint.says("Mend what the message names").again()
    hint = desk.meet("SYSTEM", "report", "--output", folder / "report.csv")
    folder.mkdir()
    hint.says("Mend what the message names").again()

    desk.hoist.set_mapping("by_hand,fin")
    hint = desk.meet("MAPPING_CHANGED", "mapping", "set", "a", "b")
    hint.run("reload")
    desk.hoist.ctl(*hint.says("repeat the change").command)
