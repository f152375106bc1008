"""Work that must not grow with the estate: what is read, in which order, and how much at once."""

import random
import re
import resource
from fnmatch import fnmatchcase

from harness import wait_until
from harness.cutover import GO
from harness.large import GB
from harness.mishaps import DENIED

NO_ANY_FILE = "[INSUFFICIENT_PERMISSIONS] No ANY FILE. SQLSTATE: 42501"
DAYS = {"columns": "id BIGINT, day INT", "partitioned_by": ["day"], "partitions": 3}


def listings_by_name(warehouse, hoist, *command):
    mark = warehouse.mark()
    hoist.ctl(*command, "--wait")
    statements = warehouse.ledger("_metadata", after=mark)
    return {re.findall(r"`(\w+)`", each.text)[-1] for each in statements}


def test_text_is_assessed_by_its_folder_where_that_shows_the_table(warehouse, hoist):
    warehouse.seed(
        {"name": "sales.flat", "format": "json"},
        {"name": "sales.days", **DAYS},
        {"name": "sales.odd", **DAYS},
        "sales.broken",
        format="csv",
        bytes=3 * GB,
    )
    registered = [[f"day={day}"] for day in range(4)]
    warehouse.answer("SHOW PARTITIONS .*odd", ["partition"], registered)
    error = {"class": "FAILED_READ_FILE", "sqlstate": "KD001", "message": "No."}
    warehouse.alter("hive_metastore.sales.broken", read_error=error)
    hoist.start()
    before = warehouse.bytes_read()
    hoist.ctl("assess", "sales.flat", "sales.days")
    assert warehouse.bytes_read() == before
    assert [hoist.table(f"sales.{name}")["size_bytes"] for name in ("flat", "days")] == [3 * GB] * 2

    assert listings_by_name(warehouse, hoist, "assess", "sales.odd") == {"odd"}
    assert "PARTITION_FILES_MISSING" in str(hoist.table("sales.odd")["warnings"])
    assert "SOURCE_BROKEN" in hoist.ctl("assess", "sales.broken", code=None).text


def test_a_folder_shows_that_text_is_unchanged_only_if_it_has_no_partitions(warehouse, hoist):
    warehouse.seed("sales.flat", {"name": "sales.days", **DAYS}, format="csv")
    hoist.start().ctl("assess", "sales")
    both = {"flat", "days"}
    assert listings_by_name(warehouse, hoist, "enqueue", "sales") == both
    mark = warehouse.mark()
    assert listings_by_name(warehouse, hoist, "refresh", "sales") == {"days"}
    with warehouse.fail("binaryFile", NO_ANY_FILE):
        assert listings_by_name(warehouse, hoist, "refresh", "sales") == both
    assert not warehouse.writes(after=mark)

    warehouse.sql("INSERT INTO sales.flat VALUES (1, 'new')")
    hoist.ctl("refresh", "sales.flat", "--wait")
    assert warehouse.table("main.sales.flat")["rows"] == 11
    assert not listings_by_name(warehouse, hoist, "refresh", "sales.flat")


def test_any_selectors_find_what_a_plain_search_would(warehouse, hoist):
    stems = ["a", "ab", "ab_", "aba", "b", "ba"]
    names = sorted(f"{database}.{table}" for database in stems for table in stems)
    warehouse.seed(*names)
    hoist.start(migrate={"skip": "*"}).ctl("assess", "--all")
    dice = random.Random(1)
    parts = [*stems, "*", "a*", "*a", "?", "a?", "*b*", "?b*", "a*a", "ab?", "*b_"]

    for turn in range(150):
        select = [
            ".".join(dice.choices(parts, k=dice.choice([1, 2, 2, 2])))
            for _ in range(dice.randint(1, 5))
        ]
        globs = [each if "." in each else f"{each}.*" for each in select]
        expected = [
            name
            for name in names
            if any(all(map(fnmatchcase, name.split("."), glob.split("."))) for glob in globs)
        ]
        found, page = [], {"next": None}
        while "next" in page:
            page = hoist.request("tables", select=select, limit=7, after=page["next"])["result"]
            found += page["tables"]
        assert [f"{row['database']}.{row['name']}" for row in found] == expected, select
        if turn % 15 == 0:
            assert hoist.json("verify", *select, "--wait", code=None)["total"] == len(expected)


def test_held_cutovers_are_committed_in_turn_and_a_stalled_one_holds_up_none(warehouse, hoist):
    warehouse.seed(*(f"hr.t{n}" for n in range(4)), owner="lead@example.com")
    hoist.start(migrate={"concurrency": 1}).ctl("enqueue", "hr", "--wait")
    hoist.ctl("cutover", "hr", "--each", "--hold", *GO)
    mark = warehouse.mark()
    with warehouse.fail("`t0` SET TBLPROPERTIES .*committed", DENIED):
        hoist.ctl("commit", "hr", *GO, code=1)
    statements = warehouse.ledger("`t[123]`", after=mark)
    order = [re.findall(r"`(t\d)`", each.text)[0] for each in statements]
    assert order == sorted(order) and set(order) == {"t1", "t2", "t3"}
    assert {row["cutover"] for row in hoist.tables().values()} == {"committed"}


def test_there_is_no_estimate_until_copies_of_such_a_size_have_finished(warehouse, hoist):
    def estimate(objects, size):
        reply = hoist.request("estimate", objects=objects, bytes=objects * size)
        return reply["result"]["estimate_seconds"]

    warehouse.seed("sales.a", "sales.b", "sales.c", bytes=1000)
    warehouse.seed("sales.large", bytes=2 * GB)
    hoist.start().ctl("enqueue", "sales.a", "--wait")
    assert estimate(1, 1000) and estimate(100, 1000) is None
    hoist.ctl("enqueue", "sales.b", "sales.c", "--wait")
    assert estimate(100, 1000) and estimate(1, GB) is None
    hoist.ctl("enqueue", "sales.large", "--wait")
    assert estimate(100, 500 * GB)


def test_concurrency_goes_to_1000_where_the_limit_on_open_files_allows(warehouse, hoist):
    warehouse.seed(*(f"sales.t{n}" for n in range(300)))
    hoist.start(migrate={"concurrency": 1000})
    with warehouse.hold("DESCRIBE TABLE"):
        hoist.ctl("enqueue", "sales")
        wait_until(lambda: warehouse.stats()["in_flight"] == 300, "every table to be under way")
        hoist.ctl("set", "concurrency", 1001, code=2)
        resource.prlimit(hoist.process.pid, resource.RLIMIT_NOFILE, (1024, 1024))
        assert hoist.json("set", "concurrency", 1000)["concurrency"] == 256
        assert "limit on open files" in hoist.log
        hoist.stop()
