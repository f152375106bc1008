"""Who did and waived what: `events`, and the same in the report."""

import contextlib
import csv
import io
import re

from chaos import Trial
from compat import recording, resume
from harness.cutover import ETL, GO, OWNER, SOURCE, TARGET, seed_orders
from harness.mishaps import DENIED
from harness.preload import Clocks


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(reply.out)))


def told(hoist, *words):
    return [event["act"] or event["step"] for event in hoist.json("events", *words)["events"]]


def test_every_act_and_waiver_has_its_person_and_its_time(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    warehouse.seed("hr.people")
    warehouse.sql(f"DENY SELECT ON TABLE {SOURCE} TO interns")
    hoist.start(cutover={"retention": "0"}).ctl("enqueue", "sales", "--ignore-deny", "--wait")
    hoist.ctl("enqueue", "hr", "--wait")
    warehouse.sql(f"INSERT INTO {TARGET} VALUES (1, 'stray')")
    hoist.ctl("refresh", "sales", "--discard-target-writes", "--wait")
    hoist.ctl("cutover", "sales", "--hold", *GO)
    hoist.ctl("commit", "sales", *GO)
    hoist.ctl("rollback", "sales", "--keep-target", *GO)
    hoist.ctl("cutover", "sales", *GO)
    warehouse.sql(f"INSERT INTO {SOURCE} VALUES (2, 'late')")
    hoist.ctl("purge", "sales", "--dry-run", "--accept", "SOURCE_WRITTEN")
    hoist.ctl("purge", "sales", "--accept", "SOURCE_WRITTEN", *GO)
    hoist.ctl("revert", "hr", *GO)

    people, orders = hoist.json("report")["objects"]
    me = orders["requested_by"]
    story = [
        "waived",
        "waived",
        "cut_over",
        "committed",
        "waived",
        "rolled_back",
        "cut_over",
        "waived",
        "purged",
    ]
    assert [act["act"] for act in orders["acts"]] == story
    assert all(act["user"] == me and act["at"] for act in orders["acts"])
    waivers = [act["detail"] for act in orders["acts"] if act["act"] == "waived"]
    assert waivers[0] == "DENY_NOT_PORTABLE: --ignore-deny, for DENY SELECT on the table to interns"
    named = ["--ignore-deny", "--discard-target-writes", "--keep-target", "SOURCE_WRITTEN"]
    assert all(name in waiver for name, waiver in zip(named, waivers, strict=True))
    assert [act["act"] for act in people["acts"]] == ["reverted"] and not people["cut_over_by"]

    row = rows_of(hoist.ctl("report", "sales"))[0]
    assert row["cut_over_by"] == row["rolled_back_by"] == row["purged_by"] == me
    assert row["rolled_back_at"] <= row["cut_over_at"] <= row["purged_at"]
    for text in row["acts"], hoist.ctl("report", "--html").out, hoist.ctl("events", "sales").out:
        assert all(name in text for name in named)

    assert told(hoist, "hr") == ["enqueue", "revert", "reverted"]
    assert [what for what in told(hoist, "sales.orders") if what in story] == story
    assert told(hoist, "--state", "assessed") == told(hoist, "hr")
    assert re.search(r"enqueue requested .* sales --ignore-deny\n", hoist.ctl("events").out)
    assert "drop_source" in told(hoist, "sales", "--steps") and "drop_source" not in told(hoist)
    assert [row["user"] for row in rows_of(hoist.ctl("events", "hr", "--csv"))] == [me] * 3


def test_access_before_and_after_is_what_the_warehouse_holds(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start().ctl("assess", "sales")
    assert hoist.json("report")["objects"][0]["access_after"] is None
    hoist.ctl("cutover", "sales", *GO)
    (orders,) = hoist.json("report")["objects"]
    assert {"principal": ETL, "action": "MODIFY", "on": "table"} in orders["access_before"]

    names = {"catalog": "main", "schema": "main.sales", "table": TARGET}
    after = {(row["principal"], row["action"], names[row["on"]]) for row in orders["access_after"]}
    held = {(row["principal"], row["action"], row["object"]) for row in warehouse.grants("main")}
    assert after == {grant for grant in held if "@example.com" in grant[0]}
    assert {(ETL, "MODIFY", TARGET), (OWNER, "OWN", TARGET)} <= after
    assert f"{ETL}: MODIFY on table" in rows_of(hoist.ctl("report"))[0]["access_after"]


def test_errors_are_counted_and_never_green(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.fine", "hr.people", "secret.pay", bytes=1000)
    with warehouse.fail("SHOW TABLES.*secret", DENIED):
        hoist.start().ctl("enqueue", "--all", "--wait", code=1)
    warehouse.sql(f"INSERT INTO {SOURCE} VALUES (1, 'new')")
    hoist.ctl("verify", "sales", "--wait", code=1)
    assert hoist.table("sales.orders")["state"] == "done"

    report = hoist.json("report")
    assert report["errors"] == 2 and report["unlisted"][0]["database"] == "secret"
    totals = rows_of(hoist.ctl("report", "--totals"))
    assert [(row["database"], row["migrated"], row["errors"]) for row in totals] == [
        ("hr", "1", "0"),
        ("sales", "2", "1"),
        ("secret", "0", "1"),
    ]
    assert report["databases"][0]["bytes"] == 1000 and hoist.json("report", "hr")["errors"] == 0
    page = hoist.ctl("report", "--html").out
    tones = re.findall(r'<tr class="(\w+)"><td><div>hive_metastore\.([\w.]+)', page)
    assert tones == [("done", "hr.people"), ("done", "sales.fine"), ("error", "sales.orders")]
    assert "<b>2</b> errors" in page and "secret could not be listed" in page


def test_events_come_in_pages_and_a_command_is_found_by_any_of_its_objects(warehouse, hoist):
    warehouse.seed(*(f"sales.t{number}" for number in range(510)), "zoo.last", "hr.people")
    hoist.start().ctl("pause")
    hoist.ctl("assess", "hr")
    hoist.ctl("enqueue", "sales", "zoo")
    hoist.ctl("cancel", "sales", "zoo", "--wait")
    assert told(hoist, "zoo") == ["enqueue", "cancel"] and "cancel" not in told(hoist, "hr")

    for _ in range(250):
        hoist.request("pause")
    stored = [row["id"] for row in hoist.query("SELECT id FROM events ORDER BY id")]
    assert [event["id"] for event in hoist.json("events", "--steps")["events"]] == stored
    first = hoist.request("events")["result"]
    assert len(first["events"]) == 200 and first["next"] == stored[199]
    own = hoist.request("events", object="hr.people")["result"]["events"]
    assert own and [event["id"] for event in own] == [e["id"] for e in hoist.events("hr.people")]
    assert "did you mean 'zoo'" in hoist.ctl("events", "zo", code=2).err
    hoist.ctl("--json", "events", "--csv", code=2)


def test_a_plan_as_csv_has_a_row_for_each_grant(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("hr.people")
    hoist.set_mapping("hr.people,<Skip>")
    planned = hoist.start().json("plan", "--all", "--grants")["objects"]
    rows = rows_of(hoist.ctl("plan", "--all", "--grants", "--csv"))
    assert len(rows) == sum(max(len(each["grants"]), 1) for each in planned)
    (read,) = [row for row in rows if (row["principal"], row["has"]) == (ETL, "SELECT")]
    assert (read["name"], read["gets"], read["granted_on"]) == ("orders", "SELECT", TARGET)
    plain = rows_of(hoist.ctl("plan", "--all", "--csv"))
    assert len(plain) == 2 and list(read)[: len(plain[0])] == list(plain[0])


def test_the_acts_of_a_released_store_are_kept(warehouse, tmp_path):
    stops = recording.stops_of(recording.FOLDER / "0.1.0-format11")
    last = [stop for stop in stops if stop.scenario.stem == "cutover_and_purge"][-1]
    with contextlib.closing(Trial(warehouse, tmp_path / "hoist")) as trial:
        resume.restore(trial, last, Clocks(tmp_path))
        resume.finish(trial, last, go_on=False)
        (orders,) = trial.hoist.json("report", "sales.orders")["objects"]
        assert [act["act"] for act in orders["acts"]][-2:] == ["cut_over", "purged"]
        assert orders["cut_over_by"] and orders["cut_over_at"] <= orders["purged_at"]
        assert {"enqueue", "cutover", "purge"} <= set(told(trial.hoist, "sales.orders"))
