"""A cutover's freeze: when it begins, what it waits for, and how long it may last."""

from harness import stays, wait_until
from harness.cutover import (
    ETL,
    GO,
    SOURCE,
    TARGET,
    add_writer,
    hive_side,
    migrate,
    pause_status,
    seed_orders,
    write_hook,
)


def test_the_freeze_of_unchanged_tables_copies_and_scans_nothing(warehouse, hoist):
    huge = {"bytes": 10**13, "rows": 10**9}
    warehouse.seed("sales.d", format="delta", **huge)
    warehouse.seed("sales.p", **huge)
    warehouse.seed("sales.pp", partitioned_by=["s"], **huge)
    warehouse.seed("sales.e", location="s3://lake/e", **huge)
    migrate(hoist)
    mark = warehouse.mark()
    hoist.ctl("cutover", "sales", *GO)
    statements = warehouse.ledger(after=mark)
    assert len(warehouse.writes("DENY MODIFY", after=mark)) == 4
    assert [each.text for each in statements if each.scanned] == []
    assert not warehouse.writes("CREATE |INSERT |SYNC ", after=mark)


def test_max_freeze_undoes_it_while_paused_and_with_no_slot_free(warehouse, hoist):
    seed_orders(warehouse, bytes=10**10)
    writer = add_writer(warehouse, "sales.orders")
    hoist.configure(migrate={"concurrency": 1})
    migrate(hoist)
    before = hive_side(warehouse)
    warehouse.meanwhile("DENY", f"INSERT INTO {SOURCE} VALUES (0, 'last')", at="start")
    with warehouse.hold("CREATE OR REPLACE") as copy:
        options = ("--writer-job", writer, "--max-freeze", "5s", "--accept", "FREEZE_TOO_LONG")
        waiting = hoist.background("cutover", "sales", *options, *GO)
        copy.wait()
        hoist.ctl("pause")
        assert pause_status(warehouse, writer) == "PAUSED" and warehouse.stats()["held"] == 1
        out = waiting.communicate()[0]
    assert waiting.returncode == 1 and "the freeze passed 5s during `copy`" in out
    assert "FREEZE_EXCEEDED" in out and hive_side(warehouse) == before


def test_it_waits_for_runs_and_shows_the_freeze(warehouse, hoist):
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    migrate(hoist)
    with warehouse.hold("INSERT", source=["job"]) as insert:
        warehouse.run_job(writer)
        insert.wait()
        waiting = hoist.background("cutover", "sales", "--writer-job", writer, *GO)
        assert any("lock, frozen for" in line for line in waiting.stdout)
        wait_until(lambda: pause_status(warehouse, writer) == "PAUSED")
        assert not warehouse.writes("DENY")
    waiting.communicate()
    assert waiting.returncode == 0 and warehouse.table(TARGET)["rows"] == 11


def test_it_locks_only_once_it_has_a_slot(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.items")
    writer = add_writer(warehouse, "sales.orders")
    hoist.configure(migrate={"concurrency": 2})
    wait = '[ "$1" = prepare ] && until [ -e go ]; do sleep 0.05; done'
    migrate(hoist, hook=write_hook(hoist.directory, wait))
    waiting = hoist.background("cutover", "sales.orders", "--writer-job", writer, *GO)
    log = hoist.directory / "hook.log"
    wait_until(lambda: log.exists() and "prepare" in log.read_text())
    with warehouse.hold("DESCRIBE.*`items`") as other:
        hoist.ctl("verify", "sales.items")
        other.wait()
        hoist.ctl("set", "concurrency", 1)
        (hoist.directory / "go").touch()
        wait_until(
            lambda: (
                not hoist.query(
                    "SELECT 1 FROM tasks WHERE attempt_kind = 'program' AND status = 'active'"
                )
            )
        )
        stays(lambda: not hoist.query("SELECT 1 FROM cutovers WHERE locked_at"), "nothing froze")
        assert pause_status(warehouse, writer) == "UNPAUSED"
    waiting.communicate()
    assert waiting.returncode == 0


def test_it_keeps_its_slot_from_the_lock_on(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed(*[f"bulk.t{n}" for n in range(4)])
    hook = write_hook(hoist.directory)
    hoist.configure(migrate={"concurrency": 2})
    migrate(hoist, hook=hook)
    with warehouse.hold("CREATE TABLE", times=1) as first:
        hoist.ctl("enqueue", "bulk.t0")
        first.wait()
        with warehouse.hold("DENY MODIFY") as lock:
            hoist.ctl("enqueue", "bulk.t1", "--wait")
            waiting = hoist.background("cutover", "sales", *GO)
            lock.wait(1)
            copies = warehouse.hold("CREATE TABLE")
            first.release()
            hoist.ctl("enqueue", "bulk")
            copies.wait()
        waiting.communicate()
    assert waiting.returncode == 0

    copies.wait(2)
    mark = warehouse.mark()
    hoist.ctl("rollback", "sales", "--yes")
    stays(lambda: not warehouse.ledger(after=mark), "nothing was sent without a slot")
    copies.release()
    hoist.wait_for("sales.orders", cutover=None)
    assert warehouse.stats()["peak"] == 2


def test_a_source_that_will_not_keep_still_is_copied_once_it_is_locked(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start(migrate={"max_attempts": 2}).ctl("assess", "sales", "--wait")
    insert = f"INSERT INTO {SOURCE} VALUES (0, 'more')"
    writer = warehouse.meanwhile("CREATE .*TABLE", insert, principal=ETL, times=2)
    hoist.ctl("cutover", "sales", *GO)
    assert writer.hits == 2 and "SOURCE_CHANGING" in hoist.log
    assert warehouse.table(TARGET)["rows"] == 12
