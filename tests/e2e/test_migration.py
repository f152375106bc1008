"""The queue, the states and the markers of a migration."""

import pytest

from harness import stays, wait_until
from harness.estate import COPY, outcome_of, warnings_of
from harness.mishaps import BROKEN, spoil_checksums


def test_concurrency_is_reached_and_never_passed_and_large_tables_go_first(warehouse, hoist):
    warehouse.seed(*({"name": f"sales.t{n}", "bytes": 1000 * n} for n in range(1, 10)))
    with warehouse.hold(COPY) as hold:
        hoist.start(migrate={"concurrency": 3}).ctl("enqueue", "sales")
        hold.wait(3)
        stays(lambda: warehouse.stats()["in_flight"] == 3)
        assert {each.text[-3:-1] for each in warehouse.writes(COPY)} == {"t7", "t8", "t9"}
    hoist.ctl("enqueue", "sales", "--wait")
    assert warehouse.stats()["peak"] == 3 and len(warehouse.writes(COPY)) == 9


def test_a_large_copy_is_polled_until_larger_ones_have_proved_quick(warehouse, hoist):
    sizes = {"first": 50 * 10**9, "smaller": 5 * 10**9, "larger": 500 * 10**9}
    warehouse.seed(*({"name": f"sales.{name}", "bytes": size} for name, size in sizes.items()))
    warehouse.switch(statement_seconds=0.01)
    hoist.start()
    polled = []
    for name in sizes:
        before = len(warehouse.requests("poll"))
        hoist.ctl("enqueue", f"sales.{name}", "--wait")
        polled.append(len(warehouse.requests("poll")) > before)
    assert polled == [True, False, True]


@pytest.mark.both_engines
def test_a_bare_copy_is_described_only_if_its_checksum_shows_other_columns(warehouse, hoist):
    db, catalog = warehouse.db, warehouse.catalog
    rows = {
        "same": None,
        "wider": "1 AS id, 'a' AS s, 2 AS extra",
        "narrower": "1 AS id",
        "retyped": "CAST(1 AS SMALLINT) AS id, 'a' AS s",
    }
    warehouse.sql(f"CREATE SCHEMA IF NOT EXISTS {db}")
    for name, later in rows.items():
        table, copy = f"hive_metastore.{db}.{name}", f"AS SELECT \\* FROM .*`{name}`"
        create = f"CREATE TABLE {table} USING parquet AS SELECT"
        warehouse.sql(f"{create} 1 AS id, 'a' AS s")
        if later:
            warehouse.meanwhile(copy, f"DROP TABLE {table}", at="start")
            warehouse.meanwhile(copy, f"{create} {later}", at="start")
    hoist.start().ctl("enqueue", db, "--wait")
    for name in rows:
        source, target = (f"DESCRIBE {each}.{db}.{name}" for each in ("hive_metastore", catalog))
        assert [row[:2] for row in warehouse.sql(target)] == [
            row[:2] for row in warehouse.sql(source)
        ]
    assert len(warehouse.writes(COPY)) == 1 + 3 * 2
    described = hoist.query("SELECT name FROM events WHERE step = 'inspect' ORDER BY name")
    assert [row["name"] for row in described] == ["narrower", "retyped", "wider"]


def test_looking_writes_nothing(warehouse, hoist):
    warehouse.seed("sales.a", {"name": "sales.b", "format": "delta"}, "sales.taken")
    warehouse.sql("CREATE SCHEMA main.sales", "CREATE TABLE main.sales.taken (theirs INT)")
    hoist.start(migrate={"max_table_size": "1TB"}).ctl("assess", "sales")
    assert set(hoist.states().values()) == {"assessed"}
    shown = hoist.ctl("plan", "--all", "--sql").out
    assert "DEEP CLONE `hive_metastore`.`sales`.`b`" in shown and "TARGET_EXISTS" in shown
    assert "sales,a,table,parquet" in hoist.ctl("plan", "sales", "--csv").out
    assert warehouse.writes() == []

    hoist.ctl("enqueue", "sales.?", "--wait")
    mark = warehouse.mark()
    hoist.ctl("verify", "sales.?", "--wait")
    hoist.ctl("revert", "sales", "--dry-run")
    hoist.ctl("enqueue", "sales.?", "--wait")
    assert warehouse.writes(after=mark) == []


def test_a_daemon_killed_during_a_copy_finishes_it_unasked(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=50 * 10**9)
    with warehouse.hold(COPY) as hold:
        waiting = hoist.start().background("enqueue", "sales", "--wait")
        hold.wait()
        hoist.kill()
    hoist.start()
    assert "1 migrated" in waiting.communicate()[0] and waiting.returncode == 0
    assert len(warehouse.writes(COPY)) == 1


@pytest.mark.parametrize("command", ["retry", "enqueue"])
def test_a_failure_is_recorded_and_goes_away_with_a_rerun(warehouse, hoist, command):
    warehouse.seed("sales.bad")
    warehouse.alter("hive_metastore.sales.bad", read_error=BROKEN)
    assert "A bad footer." in hoist.start().ctl("enqueue", "sales", "--wait", code=1).out
    (message,) = hoist.database("sales")["upgrade_messages"]
    assert set(message) == {"table", "step", "code", "message", "hint", "statement_id", "at"}
    assert (message["table"], message["code"]) == ("bad", "SOURCE_BROKEN")
    assert hoist.database("sales")["upgrade_status"] == 1
    assert "SOURCE_BROKEN (1 object)" in hoist.ctl("errors").out
    assert message["statement_id"] in hoist.ctl("show", "sales.bad").out

    warehouse.alter("hive_metastore.sales.bad", read_error=None)
    hoist.ctl(command, "sales", "--wait")
    assert hoist.database("sales")["upgrade_messages"] == []
    assert hoist.database("sales")["upgrade_status"] == 3


@pytest.mark.parametrize("step", ["RENAME TO", "DESCRIBE DETAIL", "SHOW GRANTS", "upgraded_to"])
def test_a_rerun_does_not_copy_again(warehouse, hoist, step):
    warehouse.seed("sales.orders")
    with warehouse.fail(step, "[PERMISSION_DENIED] Not yet. SQLSTATE: 42501"):
        hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("failed", "PERMISSION_DENIED")
    hoist.ctl("retry", "--wait")
    assert len(warehouse.writes(COPY)) == 1
    assert list(warehouse.tables("main.")) == ["main.sales.orders"]
    assert warehouse.table("main.sales.orders")["properties"]["upgraded_from"]
    assert warehouse.table("hive_metastore.sales.orders")["properties"]["upgraded_to"]


def test_a_kept_copy_is_not_published_once_its_source_has_moved(warehouse, hoist):
    warehouse.seed("sales.orders")
    with warehouse.fail("RENAME TO", "[PERMISSION_DENIED] Not yet. SQLSTATE: 42501"):
        hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    warehouse.sql("INSERT INTO sales.orders VALUES (1, 'late')")
    hoist.ctl("retry", "--wait")
    assert [table["rows"] for table in warehouse.tables("main.").values()] == [11]


def test_a_passing_fault_is_retried_up_to_max_attempts(warehouse, hoist):
    warehouse.seed("sales.once", "sales.always")
    message = "[DELTA_CONCURRENT_APPEND] Files were added. SQLSTATE: 2D521"
    warehouse.fail(r"AS SELECT .*`once`", message, times=1)
    always = warehouse.fail(r"AS SELECT .*`always`", message)
    hoist.start(migrate={"max_attempts": 3}).ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.once") == ("done", None)
    assert outcome_of(hoist, "sales.always") == ("failed", "RETRIES_EXHAUSTED")
    assert always.hits == hoist.table("sales.always")["attempts"] == 3


@pytest.mark.parametrize("listing", [True, False])
@pytest.mark.parametrize("writes", [1, None])
def test_a_source_that_changes_is_copied_again(warehouse, hoist, writes, listing):
    warehouse.seed("sales.orders")
    warehouse.switch(metadata_column=listing)
    insert = "INSERT INTO hive_metastore.sales.orders VALUES (1, 'late')"
    warehouse.meanwhile("AS SELECT", insert, times=writes)
    hoist.start(migrate={"max_attempts": 3}).ctl("enqueue", "sales", "--wait", code=None)
    made = [table["rows"] for table in warehouse.tables("main.").values()]
    assert (made, hoist.table("sales.orders")["error_code"]) == (
        ([11], None) if writes else ([], "SOURCE_CHANGING")
    )


def test_a_copy_that_differs_never_gets_its_name(warehouse, hoist):
    warehouse.seed("sales.orders")
    spoil_checksums(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("failed", "VERIFY_MISMATCH")
    assert not warehouse.tables("main.") and not warehouse.writes("RENAME")


def test_each_way_of_skipping(warehouse, hoist):
    skip = {"databricks.labs.ucx.skip": "true"}
    warehouse.seed("sales.small", "sales.tmp_1", "sales.mapped", "play.toy", "ucx.all")
    warehouse.seed({"name": "sales.big", "bytes": 2001}, {"name": "sales.ucx", "properties": skip})
    warehouse.sql("ALTER DATABASE ucx SET DBPROPERTIES ('databricks.labs.ucx.skip' = 'true')")
    hoist.set_mapping("sales.mapped,<Skip>", "play,<Skip>")
    hoist.start(migrate={"max_table_size": "2kB", "skip": "sales.TMP_*"})
    hoist.ctl("enqueue", "--all", "--wait")
    states = hoist.states()
    assert (states.pop("sales.small"), states.pop("sales.big")) == ("done", "too_large")
    assert set(states.values()) == {"skipped"} and len(states) == 5
    assert [each["code"] for each in hoist.database("sales")["upgrade_messages"]] == ["TOO_LARGE"]
    assert [hoist.database(db)["upgrade_status"] for db in ("sales", "play")] == [2, 0]
    hoist.ctl("enqueue", "sales", "--any-size", "--wait")
    assert hoist.database("sales")["upgrade_status"] == 3


def test_an_unknown_size_is_measured_only_by_enqueue(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=500)
    warehouse.switch(metadata_column=False)
    warehouse.fail("binaryFile", "[INSUFFICIENT_PERMISSIONS] No ANY FILE. SQLSTATE: 42501")
    hoist.start(migrate={"max_table_size": "1kB"}).ctl("assess", "sales")
    assert hoist.states() == {"sales.orders": "too_large"} and not warehouse.writes()
    hoist.ctl("enqueue", "sales", "--wait")
    assert hoist.table("sales.orders")["size_bytes"] == 500


def test_every_assessment_and_status_of_a_database(warehouse, hoist):
    warehouse.seed("copied.a", "mixed.a", "idle.a", "broken.a")
    for name in ("inplace.a", "mixed.b"):
        warehouse.seed(name, location=f"s3://lake/{name}")
    for name in ("byhand.a", "mixed.c"):
        warehouse.seed(name, location=f"dbfs:/databricks-datasets/{name}")
    warehouse.sql("CREATE DATABASE vacant", "CREATE VIEW copied.v AS SELECT * FROM copied.a")
    warehouse.alter("hive_metastore.broken.a", read_error=BROKEN)
    hoist.start().ctl("assess", "--all")
    hoist.ctl(
        "enqueue", "copied", "mixed", "broken", "inplace", "byhand", "vacant", "--wait", code=1
    )
    rows = hoist.query("SELECT * FROM databases WHERE database NOT IN ('default', 'broken')")
    assert {r["database"]: (r["upgrade_assessment"], r["upgrade_status"]) for r in rows} == {
        "byhand": (0, 0),
        "inplace": (1, 3),
        "copied": (2, 3),
        "idle": (2, 0),
        "mixed": (3, 2),
        "vacant": (1, 3),
    }
    assert hoist.database("broken")["upgrade_status"] == 1 and hoist.database("copied")["views"]
    assert ["vacant"] in warehouse.sql("SHOW SCHEMAS IN main")


def test_a_missing_catalog_refuses_the_whole_request(warehouse, hoist):
    warehouse.seed("sales.orders", "hr.people")
    warehouse.switch(storage_root=False)
    hoist.set_mapping("sales,fresh")
    assert "CATALOG_MISSING" in hoist.start().ctl("plan", "sales").out
    assert "--create-catalogs" in hoist.ctl("enqueue", "--all", code=1).err
    assert not warehouse.writes()
    assert "--location" in hoist.ctl("enqueue", "sales", "--create-catalogs", "--wait", code=1).out
    hoist.ctl("enqueue", "sales", "--create-catalogs", "--location", "s3://lake/uc", "--wait")
    assert warehouse.table("fresh.sales.orders")["rows"] == 10


def test_two_tables_with_one_target_are_both_named(warehouse, hoist):
    warehouse.seed("a.items", "b.items", "b.other")
    hoist.set_mapping("a,main.shop", "b,main.shop")
    hoist.start().ctl("enqueue", "a", "b", "--wait", code=1)
    assert hoist.table("a.items")["error"] == "a.items and b.items both map to main.shop.items"
    assert list(warehouse.tables("main.")) == ["main.shop.other"]


def test_odd_names_are_quoted_and_one_bad_database_stops_no_other(warehouse, hoist):
    warehouse.seed("north-east.a", "select.order", "2024.1e5", "locked.a")
    warehouse.switch(hive_any_names=True)
    warehouse.fail("SHOW TABLES IN .*locked", "[INSUFFICIENT_PERMISSIONS] No. SQLSTATE: 42501")
    assert (
        "locked: PERMISSION_DENIED" in hoist.start().ctl("enqueue", "--all", "--wait", code=1).out
    )
    assert hoist.states() == dict.fromkeys(["2024.1e5", "north-east.a", "select.order"], "done")
    assert hoist.database("locked")["upgrade_status"] == 1


def test_column_case_is_kept_and_the_default_catalog_is_never_used(warehouse, hoist):
    warehouse.seed("shop.items", rows=3, columns="OrderId INT, NetEUR DOUBLE")
    warehouse.sql(
        "CREATE CATALOG uc", "CREATE SCHEMA main.shop", "CREATE TABLE main.shop.items (x INT)"
    )
    hoist.set_mapping("<Root>,UC")
    hoist.start().ctl("enqueue", "SHOP.Items", "--wait")
    assert list(warehouse.records("SELECT * FROM uc.shop.items LIMIT 1")[0]) == [
        "OrderId",
        "NetEUR",
    ]
    assert warehouse.table("uc.shop.items")["rows"] == 3
    assert warehouse.table("main.shop.items")["version"] == 0


def test_markers_of_earlier_runs(warehouse, hoist):
    warehouse.seed("sales.c", "sales.d")
    for name in "abe":
        warehouse.seed(f"sales.{name}", properties={"upgraded_to": f"main.old.{name}"})
    warehouse.sql(
        "CREATE SCHEMA main.old",
        "CREATE SCHEMA main.sales",
        "CREATE TABLE main.old.a TBLPROPERTIES ('upgraded_from' = 'hive_metastore.sales.a')"
        " AS SELECT * FROM sales.a",
        "CREATE TABLE main.old.e (unrelated INT)",
        "CREATE TABLE main.sales.c (theirs INT)",
    )
    warehouse.fault("error_before", pattern="`old`.`a`", status=503, retry_after=0)
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert (hoist.table("sales.a")["state"], hoist.table("sales.a")["target"]) == (
        "adopted",
        "main.old.a",
    )
    assert "STALE_MARKER" in warnings_of(hoist, "sales.b")
    assert outcome_of(hoist, "sales.c") == ("failed", "TARGET_EXISTS")
    assert outcome_of(hoist, "sales.e") == ("manual", "MANUAL")
    assert "NOT_VERIFIED" in warnings_of(hoist, "sales.a")
    hoist.ctl("verify", "sales.a", "--wait")
    assert not warnings_of(hoist, "sales.a")

    warehouse.sql("DROP TABLE sales.d")
    mark = warehouse.mark()
    hoist.ctl("enqueue", "sales", "--wait", code=1)
    assert hoist.table("sales.d")["state"] == "done" and not warehouse.writes(after=mark)


def test_a_lost_store_adopts_and_copies_nothing(warehouse, hoist, new_hoist):
    warehouse.seed("sales.orders", "sales.secret_santa")
    hoist.start().ctl("enqueue", "sales", "--wait")
    mark = warehouse.mark()
    fresh = new_hoist().start()
    fresh.ctl("enqueue", "sales", "--wait", code=1)
    assert fresh.table("sales.orders")["state"] == "adopted" and not warehouse.writes(after=mark)
    # Its name makes the warehouse mask both markers, and masked means unknown.
    assert "hides" in fresh.table("sales.secret_santa")["error"]


def test_a_table_made_by_others_during_the_copy_is_left_alone(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.meanwhile("AS SELECT", "CREATE TABLE main.sales.orders (theirs INT)")
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.orders") == ("failed", "TARGET_EXISTS")
    assert [table["rows"] for table in warehouse.tables("main.").values()] == [0]


@pytest.mark.parametrize("describe_fails", [False, True])
def test_a_missing_serde_needs_a_cluster(warehouse, hoist, describe_fails):
    warehouse.seed("sales.feed", format="hive", cluster_only=True)
    warehouse.switch(serde_describe_fails=describe_fails)
    hoist.start().ctl("enqueue", "sales", "--wait", code=1)
    assert outcome_of(hoist, "sales.feed") == ("failed", "SERDE_MISSING")
    assert "ClassNotFoundException" in hoist.table("sales.feed")["error"]
    assert len([each for each in warehouse.ledger("feed") if each.error]) == 1
    hoist.restart(warehouse={"cluster_id": warehouse.cluster_id}).ctl("retry", "--wait")
    assert [each.source for each in warehouse.writes(COPY)] == ["cluster"]


def test_workstreams_run_apart(warehouse, hoist):
    warehouse.seed("sales.managed", {"name": "sales.outside", "location": "s3://lake/outside"})
    warehouse.sql("CREATE VIEW sales.v AS SELECT * FROM sales.managed")
    hoist.start()
    expected = dict.fromkeys(["sales.managed", "sales.outside", "sales.v"], "assessed")
    for workstream, name in [("external", "outside"), ("managed", "managed"), ("views", "v")]:
        assert hoist.json("enqueue", "sales", "--workstream", workstream, "--wait")["total"] == 1
        expected[f"sales.{name}"] = "done"
        assert hoist.states() == expected


def test_an_object_takes_one_operation_at_a_time(warehouse, hoist):
    warehouse.seed("sales.orders")
    with warehouse.hold(COPY) as hold:
        hoist.start().ctl("enqueue", "sales")
        hold.wait()
        assert "BUSY" in hoist.ctl("verify", "sales", code=1).out
        assert "sales.orders" in hoist.ctl("status").out


def test_an_enqueue_joins_an_assessment_under_way(warehouse, hoist):
    warehouse.seed("sales.orders")
    with warehouse.hold("SHOW GRANTS") as hold:
        looking = hoist.start().background("assess", "sales")
        hold.wait()
        hoist.ctl("enqueue", "sales")
    looking.communicate()
    hoist.wait_for("sales.orders", state="done")


def test_an_idle_daemon_sends_nothing(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start().ctl("enqueue", "sales", "--wait")
    wait_until(lambda: not hoist.query("SELECT 1 FROM tasks"), "the queue to drain")
    calls = warehouse.stats()["calls"]
    hoist.restart()
    stays(lambda: warehouse.stats()["calls"] == calls)


def test_a_failed_copy_is_reported_only_once_its_staging_table_is_gone(warehouse, hoist):
    warehouse.seed("sales.orders")
    spoil_checksums(warehouse, target_rows=9)
    with warehouse.hold("DROP TABLE") as drop:
        request = hoist.start().json("enqueue", "sales")["request_id"]
        drop.wait()
        assert not hoist.request("request", request_id=request)["result"]["finished"]
    assert hoist.request("request", request_id=request, wait_ms=30000)["result"]["failed"] == 1
    assert not warehouse.tables("main.")
