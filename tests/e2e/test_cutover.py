"""Cutover, commit and rollback, on the memory engine."""

import json
import re

from harness import wait_until
from harness.access import grants_on, reads, writes
from harness.cutover import (
    ANN,
    ETL,
    GO,
    OWNER,
    PHASES,
    SOURCE,
    TARGET,
    add_writer,
    causes,
    hive_side,
    jobs_for,
    migrate,
    pause_status,
    seed_orders,
    write_hook,
)
from harness.mishaps import DENIED


def test_a_cutover_moves_writers_readers_and_the_owner(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    writer, reader, jobs = jobs_for(warehouse)
    migrate(hoist, hook=write_hook(hoist.directory))
    warehouse.sql("INSERT INTO sales.orders VALUES (11, 'late')", principal=ETL)
    assert not writes(warehouse, ETL, TARGET)

    reply = hoist.ctl("cutover", "sales", *jobs, *GO)

    assert hoist.table("sales.orders")["cutover"] == "committed"
    assert hoist.table("sales.orders")["purge_after"]
    target, source = warehouse.table(TARGET), warehouse.table(SOURCE)
    assert (target["rows"], target["token"], target["owner"]) == (11, source["token"], OWNER)
    assert writes(warehouse, ETL, TARGET) and reads(warehouse, ANN, TARGET)
    assert not writes(warehouse, ETL, SOURCE)
    assert not reads(warehouse, ETL, SOURCE) and not reads(warehouse, ANN, SOURCE)
    assert source["comment"].startswith(f"This table is deprecated. Please use {TARGET} ")
    assert target["comment"] == "It's all orders"
    assert warehouse.job(writer)["parameters"] == [
        {"name": "table", "default": TARGET},
        {"name": "mode", "default": "append"},
    ]
    assert pause_status(warehouse, writer) == "UNPAUSED"
    export, report = warehouse.job(reader)["tasks"]
    assert export["spark_python_task"]["parameters"] == [f"--from={TARGET}", "-v"]
    assert report["notebook_task"]["base_parameters"] == {"sql": f"SELECT * FROM {TARGET} -- all"}
    assert (hoist.directory / "hook.log").read_text().split() == PHASES
    given = json.loads((hoist.directory / "hook.input").read_text())
    assert given == {"tables": [{"source": SOURCE, "target": TARGET}]}

    # The owner changes last, and a stream is told where to go on.
    assert "OWNER TO" in warehouse.writes()[-1].text
    version = int(re.search(r"startingVersion (\d+)", reply.out)[1])
    assert warehouse.value(f"SELECT count(*) FROM {TARGET} VERSION AS OF {version - 1}") == "11"
    assert "1 done before" in hoist.ctl("cutover", "sales", *GO).out


def test_it_migrates_what_is_not_migrated_and_syncs_a_stream_only_once_locked(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.live", format="delta", location="s3://lake/live")
    warehouse.alter("hive_metastore.sales.live", commit="STREAMING UPDATE")
    warehouse.sql("CREATE VIEW sales.both AS SELECT o.id FROM sales.orders o, sales.live l")
    hoist.start().ctl("assess", "sales", "--wait")
    assert "STREAM_RUNNING" in hoist.ctl("cutover", "sales", *GO, code=1).text
    assert not warehouse.writes()

    hoist.ctl("cutover", "sales", "--accept", "STREAM_RUNNING", *GO)

    assert {(row["state"], row["cutover"]) for row in hoist.tables().values()} == {
        ("done", "committed")
    }
    locked = warehouse.writes(r"DENY MODIFY .*`live`")[0]
    assert warehouse.writes("SYNC TABLE")[0].number > locked.number
    assert not warehouse.table("main.sales.live")["comment"]


def test_looking_is_free_and_a_cutover_needs_a_yes(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql("CREATE VIEW sales.recent AS SELECT * FROM sales.orders")
    writer, _, jobs = jobs_for(warehouse)
    migrate(hoist, hook=write_hook(hoist.directory))
    before, mark = hive_side(warehouse), warehouse.mark()

    out = hoist.ctl("cutover", "sales.orders", *jobs, "--dry-run").out
    asked = hoist.ctl("cutover", "sales.orders", *jobs, code=2)

    for text in (out, asked.out):
        assert "view sales.recent reads it" in text and "Expected freeze" in text
        assert f"job {writer} (load) would be paused and repointed" in text
        assert f"parameters/table: sales.orders -> {TARGET}" in text
    assert not warehouse.writes(after=mark) and hive_side(warehouse) == before
    assert not (hoist.directory / "hook.log").exists()
    assert hoist.table("sales.orders")["cutover"] is None


def test_each_refusal_names_its_evidence_and_is_waived_alone(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist)
    forgotten = add_writer(warehouse, "sales.orders")
    warehouse.add_lineage(SOURCE, forgotten)
    warehouse.add_lineage(SOURCE, 77, age=8 * 86400)
    continuous = add_writer(warehouse, "sales.orders", settings={"continuous": {}}, seconds=600)
    hard_coded = add_writer(warehouse, "other.table")
    stranger = add_writer(warehouse, "sales.orders", run_as="nobody@example.com")
    cluster = {"job_cluster_key": "old", "new_cluster": {"data_security_mode": "NONE"}}
    legacy = add_writer(warehouse, "sales.orders", settings={"job_clusters": [cluster]})
    wait_until(lambda: warehouse.table(SOURCE)["rows"] == 11)
    rest = ("--accept", "JOB_NOT_GIVEN")
    given = ("--writer-job", forgotten, "--writer-job", continuous, *rest, "--stop-runs")
    cases = [
        ("WRITER_NOT_GIVEN", f"job {forgotten} wrote", given[2:]),
        ("STREAM_RUNNING", f"job {continuous} is continuous", given[:-1]),
        ("JOB_NOT_REPOINTED", f"job {hard_coded}", (*given, "--writer-job", hard_coded)),
        ("JOB_CANNOT_REACH", "nobody@example.com", (*given, "--reader-job", stranger)),
        ("JOB_CANNOT_REACH", "runs on old", (*given, "--writer-job", legacy)),
        ("FREEZE_TOO_LONG", "the freeze would take", (*given, "--max-freeze", "1ms")),
    ]
    before, mark = hive_side(warehouse), warehouse.mark()
    for code, evidence, options in cases:
        other = "STREAM_RUNNING" if code == "WRITER_NOT_GIVEN" else "WRITER_NOT_GIVEN"
        text = hoist.ctl("cutover", "sales", *options, "--accept", other, *GO, code=1).text
        assert f"sales.orders: {code}" in text and evidence in text, text
        waived = hoist.ctl("cutover", "sales", *options, "--accept", code, "--dry-run").out
        assert re.search(f"accepted for .*{code}", waived)
    missing = hoist.ctl("cutover", "sales", *given, "--writer-job", 5, *GO, code=1)
    assert "JOB_NOT_FOUND" in missing.text
    assert not warehouse.writes(after=mark) and hive_side(warehouse) == before

    more = ("--writer-job", hard_coded, "--repointed", hard_coded, "--accept", "WRITER_NOT_GIVEN")
    hoist.ctl("cutover", "sales", *given[2:], *more, "--accept", "NO_HOOK", *GO)
    waivers = [e for e in hoist.events("sales.orders") if e["outcome"] == "accepted"]
    (accepted,) = {e["detail"]: e for e in waivers if "WRITER_NOT_GIVEN" in e["detail"]}.values()
    assert str(forgotten) in accepted["detail"] and accepted["user"]
    assert warehouse.runs(continuous)[0]["state"]["result_state"] == "CANCELED"
    assert warehouse.job(continuous)["continuous"] == {}
    assert hoist.table("sales.orders")["error_code"] is None


def test_bad_arguments_change_nothing(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist)
    for options in [
        ("--writer-job", "load"),
        ("--writer-job", '1,"x":2'),
        ("--repointed", "5"),
        ("--max-freeze", "soon"),
        ("--accept", "ANYTHING"),
        ("--accept", "STORE_BEHIND"),
        ("--each", "--hold", "--writer-job", "5"),
    ]:
        hoist.ctl("cutover", "sales", *options, *GO, code=2)
    assert "NOT_HELD" in hoist.ctl("commit", "sales", *GO, code=1).text
    assert hoist.table("sales.orders")["cutover"] is None


def test_a_held_cutover_outlasts_restarts_and_is_taken_whole(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.items")
    writer, _, jobs = jobs_for(warehouse)
    migrate(hoist)
    before = hive_side(warehouse)

    assert "is held" in hoist.ctl("cutover", "sales", *jobs, "--hold", *GO).out
    assert pause_status(warehouse, writer) == "PAUSED"
    assert reads(warehouse, ANN, SOURCE) and not writes(warehouse, ETL, SOURCE)
    assert not writes(warehouse, ETL, TARGET)
    for command in ("refresh", "revert", "cutover"):
        yes = ["--yes"] * (command != "refresh")
        assert "BUSY" in hoist.ctl(command, "sales.orders", "--wait", *yes, code=1).text
    hoist.restart()
    assert "sales.orders" in hoist.ctl("rollback", "sales.items", code=2).out
    assert "2 rolled back" in hoist.ctl("rollback", "sales.items", *GO).out
    assert hive_side(warehouse) == before

    hoist.ctl("cutover", "sales", *jobs, "--hold", *GO)
    assert "2 committed" in hoist.ctl("commit", "sales.items", *GO).out
    assert {row["cutover"] for row in hoist.tables().values()} == {"committed"}


def test_a_group_commits_together_or_not_at_all_unless_each(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.items", "sales.stock")
    warehouse.sql(f"GRANT SELECT, MODIFY ON TABLE sales.stock TO `{ETL}`")
    both = {"table": "sales.orders", "sql": "SELECT * FROM sales.orders JOIN sales.stock"}
    writer = add_writer(warehouse, "", parameters=both)
    migrate(hoist)
    before = hive_side(warehouse)
    with warehouse.fail("COMMENT ON .*`items` IS 'This table is dep", DENIED):
        report = hoist.json("cutover", "sales", "--writer-job", writer, *GO, code=1)
        assert causes(report) == {"PERMISSION_DENIED"}
        assert hive_side(warehouse) == before
        assert hoist.table("sales.items")["error_code"] == "PERMISSION_DENIED"

        hoist.ctl("cutover", "sales", "--each", "--writer-job", writer, *GO, code=1)
    cutovers = {name: row["cutover"] for name, row in hoist.tables().items()}
    assert cutovers == {
        "sales.items": None,
        "sales.orders": "committed",
        "sales.stock": "committed",
    }
    assert pause_status(warehouse, writer) == "UNPAUSED"

    hoist.ctl("rollback", "sales.orders", *GO)
    table, sql = (each["default"] for each in warehouse.job(writer)["parameters"])
    assert table == "sales.orders"
    assert re.fullmatch(r"SELECT \* FROM \S*(?<!main\.)sales.orders JOIN main.sales.stock", sql)


def test_a_rollback_after_the_commit_strands_no_rows_unasked(warehouse, hoist):
    warehouse.switch(page_size=1, merge_job_parameters=True)
    seed_orders(warehouse)
    writer, _, jobs = jobs_for(warehouse)
    migrate(hoist)
    before = hive_side(warehouse)
    hoist.ctl("cutover", "sales", *jobs, *GO)
    warehouse.run_job(writer)
    wait_until(lambda: warehouse.table(TARGET)["rows"] == 11)
    committed = hive_side(warehouse)

    text = hoist.ctl("rollback", "sales", *GO, code=1).text
    assert "TARGET_WRITTEN" in text and f"by {ETL}" in text and "--keep-target" in text
    assert hive_side(warehouse) == committed
    assert hoist.table("sales.orders")["cutover"] == "committed"

    hoist.ctl("rollback", "sales", "--keep-target", *GO)
    assert hive_side(warehouse) == before
    assert warehouse.table(TARGET)["rows"] == 11 and not writes(warehouse, ETL, TARGET)
    assert hoist.table("sales.orders")["purge_after"] is None
    assert causes(hoist.json("cutover", "sales", *jobs, *GO, code=1)) == {"TARGET_WRITTEN"}


def test_an_adopted_target_is_left_as_it_is(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.sql("CREATE SCHEMA main.sales", f"CREATE TABLE {TARGET} AS SELECT * FROM {SOURCE}")
    hoist.start().ctl("assess", "sales", "--wait")
    hoist.ctl("adopt", "sales.orders", TARGET)
    hoist.wait_for("sales.orders", state="adopted", activity=None)
    out = hoist.ctl("cutover", "sales", "--accept", "LOCKED_OUT", *GO).out
    assert "has made version 1," in out
    assert not reads(warehouse, ANN, SOURCE)
    hoist.ctl("rollback", "sales", *GO)
    assert [each.text for each in warehouse.writes() if "`main`" in each.text] == []


def test_the_watch_raises_a_late_write(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist, retention="0")
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(f"INSERT INTO {SOURCE} VALUES (0, 'late')", principal=OWNER)
    assert hoist.table("sales.orders")["error_code"] is None
    hoist.restart(cutover={"watch_interval": "1s"})
    row = hoist.wait_for("sales.orders", error_code="SOURCE_WRITTEN")
    assert (row["state"], row["cutover"]) == ("done", "committed")
    assert "SOURCE_WRITTEN" in hoist.ctl("purge", "sales", *GO, code=1).text


def test_hoist_keeps_the_rights_that_it_needs_until_the_purge(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist, retention="0")
    warehouse.switch(uc_admins_pass=False)
    hoist.ctl("cutover", "sales", *GO)
    assert warehouse.table(TARGET)["owner"] == OWNER
    hoist.ctl("rollback", "sales", *GO)
    assert grants_on(warehouse, TARGET) == {(ANN, "SELECT"), (ETL, "SELECT")}
    hoist.ctl("cutover", "sales", *GO)
    hoist.ctl("purge", "sales", *GO)
    assert grants_on(warehouse, TARGET) == {(ANN, "SELECT"), (ETL, "SELECT"), (ETL, "MODIFY")}


def test_a_table_that_is_busy_or_would_lose_a_denial_refuses_its_group(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.items")
    migrate(hoist)
    with warehouse.hold("DESCRIBE.*`items`") as look:
        hoist.ctl("verify", "sales.items")
        look.wait()
        text = hoist.ctl("cutover", "sales", *GO, code=1).text
    assert "sales.items: BUSY" in text and "together, so sales.items stops all of it" in text
    hoist.wait_for("sales.items", activity=None)
    warehouse.sql("GRANT USAGE, MODIFY ON DATABASE sales TO staff")
    warehouse.sql("DENY MODIFY ON TABLE sales.items TO interns")
    assert "sales.items: DENY_NOT_PORTABLE" in hoist.ctl("cutover", "sales", *GO, code=1).text
    assert not warehouse.writes("DENY")


def test_cancel_and_refresh_leave_a_cutover_alone(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist)
    hoist.ctl("cutover", "sales", "--hold", *GO)
    assert "hoistctl rollback" in hoist.ctl("cancel", "sales", "--wait", code=1).text
    hoist.ctl("commit", "sales", *GO)
    warehouse.sql(f"INSERT INTO {TARGET} SELECT * FROM {TARGET}")
    rows, sent = warehouse.table(TARGET)["rows"], len(warehouse.writes())
    hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait")
    assert (warehouse.table(TARGET)["rows"], len(warehouse.writes())) == (rows, sent)
