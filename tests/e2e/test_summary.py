"""The estate on one screen, and the short output of `assess` and `plan`."""

import contextlib
import os
import pty
import re

import pytest

from harness.jobs import add_sql_job
from harness.large import GB, seed_days
from harness.mishaps import DENIED


def seed_estate(warehouse):
    warehouse.seed(
        {"name": "sales.orders", "format": "delta", "bytes": 200 * GB},
        {"name": "sales.events", "bytes": 40 * GB},
        {"name": "lake.raw", "bytes": 60 * GB, "location": "dbfs:/mnt/lake/raw"},
        {"name": "lake.gold", "format": "delta", "bytes": 900 * GB, "location": "s3://b/gold"},
        {"name": "hr.piped", "bytes": GB, "properties": {"pipelines.pipelineId": "1"}},
        {"name": "hr.old", "bytes": 5000 * GB},
    )
    warehouse.sql("CREATE VIEW sales.recent AS SELECT * FROM sales.orders")


def sizes(rows, key):
    return {row[key]: (row["objects"], row["bytes"] // GB) for row in rows}


def on_terminal(hoist, *words):
    ours, theirs = pty.openpty()
    process = hoist.background(*words, stdout=theirs, stderr=None)
    os.close(theirs)
    seen = b""
    with contextlib.suppress(OSError):  # a terminal ends with EIO
        while part := os.read(ours, 65536):
            seen += part
    os.close(ours)
    assert process.wait() == 0
    return seen.decode().replace("\r\n", "\n")


def test_it_adds_up_an_estate_before_anything_is_copied(warehouse, hoist):
    seed_estate(warehouse)
    hoist.set_mapping("hr.old,<Skip>")
    hoist.start(migrate={"concurrency": 1}).ctl("assess", "--all")
    mark = warehouse.mark()
    summary = hoist.json("summary", "--price-per-hour", "12.50")
    screen = hoist.ctl("summary", "--price-per-hour", "12.50").out
    assert warehouse.ledger(after=mark) == []

    counts = [summary[key] for key in ("databases", "tables", "views", "skipped", "migrated")]
    assert counts == [3, 5, 1, 1, 0]
    by_strategy = sizes(summary["strategies"], "strategy")
    assert by_strategy.pop("manual")[0] == 1
    assert by_strategy == {"sync": (2, 960), "clone": (1, 200), "ctas": (1, 40), "view": (1, 0)}
    assert sizes(summary["formats"], "format")["delta"] == (2, 1100)
    assert [row["name"] for row in summary["largest"]][:4] == ["gold", "orders", "raw", "events"]
    assert sizes(summary["mounts"], "mount") == {"dbfs:/mnt/lake/": (1, 60)}
    assert summary["storage"] == {"extra_bytes": 240 * GB, "bytes_to_copy": 240 * GB}
    (cause,) = summary["needs_person"]
    assert (cause["code"], cause["count"], cause["example"]) == ("MANUAL", 1, "hr.piped")

    # Five objects at 4 s, 240 GB copied at 15 s, and 60 GB only compared at 5 s.
    estimate = summary["estimate"]
    assert estimate["seconds"] == pytest.approx(5 * 4 + 240 * 15 + 60 * 5, abs=1)
    assert estimate["cost"] == pytest.approx(12.5 * estimate["seconds"] / 3600)
    assert "about 1.1 hours" in screen and "about 13.61" in screen
    assert screen.count("(assumed)") == 2 and "240.0 GB extra" in screen
    assert summary["jobs"] is None and re.search(r"Jobs +unknown", screen)
    assert summary["streams"] is None and re.search(r"Streams +unknown", screen)
    assert len(screen.splitlines()) <= 30 and max(map(len, screen.splitlines()[1:])) <= 80

    hoist.ctl("set", "concurrency", "10")
    assert hoist.json("summary")["estimate"]["seconds"] == 4 + 200 * 15, "the largest takes longest"
    assert hoist.json("summary", "lake")["storage"]["extra_bytes"] == 0
    assert hoist.json("summary", "--workstream", "views")["objects"] == 1


@pytest.mark.parametrize(("kind", "seconds"), [("parquet", 1500), ("delta", 10_000 + 500)])
def test_a_large_tables_parts_share_the_slots(warehouse, hoist, kind, seconds):
    """1,000 GB on ten slots, at 10 s to copy and 5 s to compare. A clone is one statement."""
    seed_days(warehouse, 100, format=kind)
    hoist.start(migrate={"concurrency": 10}).ctl("assess", "--all")
    assert hoist.json("summary")["estimate"]["seconds"] == 4 + seconds


def test_rates_are_measured_once_there_is_ground_for_them(warehouse, hoist):
    warehouse.seed("sales.small", {"name": "sales.large", "bytes": 2 * GB}, "hr.people")
    hoist.start().ctl("assess", "--all")
    for table, measured in ("sales.small", [True, False]), ("sales.large", [True, True]):
        hoist.ctl("enqueue", table, "--wait")
        estimate = hoist.json("summary")["estimate"]
        assert [estimate[rate]["measured"] for rate in ("per_object", "per_gb")] == measured
    summary = hoist.json("summary", "sales")
    assert summary["migrated"] == 2 and summary["estimate"]["seconds"] == 0
    assert summary["storage"]["bytes_to_copy"] == 0 < summary["storage"]["extra_bytes"]
    assert hoist.ctl("summary").out.count("(measured)") == 2


def test_it_says_what_it_does_not_know(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.other", "hr.people", "secret.pay")
    assert "assess --all" in hoist.start().ctl("summary").err
    hoist.ctl("assess", "sales.orders")
    with warehouse.fail("SHOW TABLES.*secret", DENIED):
        hoist.ctl("assess", "secret", code=None)
    summary = hoist.json("summary")
    assert summary["unknown"] == {"databases": 3, "objects": 1, "sizes": 0}  # `default` is one
    assert [(row["kind"], row["example"]) for row in summary["needs_person"]] == [
        ("database", "secret")
    ]
    assert "3 databases not listed, 1 object not assessed" in hoist.ctl("summary").out
    assert "higher" not in hoist.ctl("summary", "sales.orders").out


def test_jobs_and_streams_are_counted_once_they_are_read(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.clicks", "hr.people", format="delta")
    warehouse.alter("hive_metastore.sales.clicks", commit="STREAMING UPDATE")
    add_sql_job(warehouse, "coded", "DELETE FROM sales.orders", "DELETE FROM sales.clicks")
    add_sql_job(warehouse, "given", "DELETE FROM $table", parameters={"table": "hr.people"})
    hoist.start().ctl("assess", "--all")
    hoist.ctl("jobs")
    for database, by_hand, streams in ("sales", 1, 1), ("hr", 0, 0):
        summary = hoist.json("summary", database)
        assert [summary["jobs"][key] for key in ("total", "using", "by_hand")] == [2, 1, by_hand]
        assert summary["streams"] == {"count": streams, "tables": streams}
    screen = hoist.ctl("summary").out
    assert "2 of 2 known to use these tables, 1 to change by hand" in screen
    assert "1 found, on 1 table" in screen


def test_the_page_stands_alone_and_keeps_text_as_text(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=GB, location="dbfs:/mnt/<b>&\x1b[2J/orders")
    hoist.start().ctl("assess", "--all")
    saved = hoist.ctl("summary", "--html", "move.html", "--price-per-hour", "4000")
    assert "Wrote move.html" in saved.err and not saved.out
    page = (hoist.directory / "move.html").read_text()
    assert "sales.orders" in page and "<svg" in page and "<b>10.00</b>" in page
    assert "/mnt/&lt;b&gt;&amp;" in page and "\x1b" not in page + hoist.ctl("summary").out
    assert not re.search("<script|src=|href=|url[(]", page)


def test_bad_input(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start().ctl("assess", "--all")
    for price in ("", "-1", "$5", "1,5", "nan", "1e3", "9" * 400):
        assert "16.80" in hoist.ctl("summary", f"--price-per-hour={price}", code=2).err
    assert "did you mean 'sales'" in hoist.ctl("summary", "sale", code=2).err
    assert "nowhere/a.html" in hoist.ctl("summary", "--html", "nowhere/a.html", code=1).err
    assert hoist.request("request_summary", request_id=99)["error"]["code"] == "NO_MATCH"


def test_a_large_selection_is_short_on_a_terminal_and_whole_in_a_pipe(warehouse, hoist):
    warehouse.seed(
        *({"name": f"sales.t{n}", "bytes": n * GB, "location": f"s3://b/{n}"} for n in range(101))
    )
    hoist.set_mapping("sales,absent.sales")
    short = on_terminal(hoist.start(), "assess", "--all")
    assert len(short.splitlines()) < 40 and "101 tables" in short and "--full" in short
    assert re.findall(r"sales\.t(\d+)", short) == [str(n) for n in range(100, 90, -1)]
    assert short.endswith("101 assessed.\n")

    piped = hoist.ctl("assess", "--all").out
    assert len(piped.splitlines()) == 103 and "Storage" not in piped
    full = on_terminal(hoist, "assess", "--all", "--full")
    assert "sales.t50 " in full and "Storage" in full
    assert "Storage" not in on_terminal(hoist, "assess", "sales.t1")

    planned = on_terminal(hoist, "plan", "--all", "--copy")
    assert len(planned.splitlines()) < 40 and "sales.t0 and 100 more: CATALOG_MISSING" in planned
    assert re.search(r"ctas +101", planned) and "TB extra" in planned
