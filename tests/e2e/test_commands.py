"""hoistctl as people and programs meet it, and the socket beneath it."""

import json
import os
import pty

import pytest

from harness.estate import COPY


def test_exit_codes(warehouse, hoist):
    warehouse.seed("sales.orders")
    assert "NO_DAEMON" in hoist.ctl("status", code=3).err
    hoist.start()
    assert "did you mean 'enqueue'" in hoist.ctl("enque", "sales", code=2).err
    assert "--all" in hoist.ctl("enqueue", code=2).err
    assert "did you mean `sales`" in hoist.ctl("enqueue", "slaes", code=2).err
    assert "did you mean `sales.orders`" in hoist.ctl("plan", "sales.ordres", code=2).err
    assert hoist.json("enqueue", "slaes", code=2)["error"]["code"] == "NO_MATCH"
    assert hoist.ctl("retry", "--wait").out == "Nothing to do.\n"
    hoist.ctl("set", "concurrency", "many", code=2)


def test_selectors(warehouse, hoist):
    warehouse.seed("sales.a1", "sales.a2", "sales.b", "hr.a1", "ops.c")
    (hoist.directory / "wave.txt").write_bytes(
        b"\xef\xbb\xbfOPS\r\n\r\n hive_metastore.`sales`.b\r\n"
    )

    def selected(*words):
        return {f"{r['database']}.{r['name']}" for r in hoist.json("assess", *words)["objects"]}

    hoist.start()
    assert selected("*.A1") == {"sales.a1", "hr.a1"}
    assert selected("s*.a?", "hr") == {"sales.a1", "sales.a2", "hr.a1"}
    assert selected("@wave.txt") == {"ops.c", "sales.b"}


def test_a_list_too_long_for_one_request_selects_the_same(warehouse, hoist):
    name = "t" * 200
    warehouse.seed(f"sales.{name}", "sales.other", "hr.last")
    (hoist.directory / "wave.txt").write_text(f"sales.{name}\n" * 4000 + "hr.last\n")
    objects = hoist.start().json("assess", "@wave.txt")["objects"]
    assert {row["name"] for row in objects} == {name, "last"}


def test_waiting_draws_a_bar_on_a_terminal_and_lines_elsewhere(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=2_000_000)
    ours, theirs = pty.openpty()
    hoist.env["TERM"] = "xterm"
    with warehouse.hold(COPY):
        drawn = hoist.start().background("enqueue", "sales", "--wait", stderr=theirs)
        seen = b""
        while b"0 of 1 object, 0 B of 2" not in seen:
            seen += os.read(ours, 1000)
        plain = hoist.background("enqueue", "sales", "--wait")
        assert plain.stdout.readline().startswith("0 of 1 object")
    assert "\r░".encode() in seen and drawn.communicate()[0] == "1 migrated.\n"
    assert "\r" not in plain.communicate()[0]
    os.close(ours)
    os.close(theirs)


def test_watch_goes_on_showing_the_status(warehouse, hoist):
    warehouse.seed("sales.orders")
    watching = hoist.start().background("--json", "status", "--watch")
    hoist.ctl("enqueue", "sales", "--wait")
    assert any('"upgrade_status":3' in "".join(line.split()) for line in watching.stdout)
    watching.terminate()
    watching.communicate()


def test_text_from_the_warehouse_cannot_steer_the_terminal(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.fail(COPY, "[BAD_THING] \x1b[2J\x07 happened. SQLSTATE: 42000")
    shown = hoist.start().ctl("enqueue", "sales", "--wait", code=1).text
    shown += hoist.ctl("errors").text + hoist.ctl("show", "sales.orders").text + hoist.log
    assert "happened" in shown and "\x1b" not in shown and "\x07" not in shown


@pytest.mark.parametrize(
    "line",
    [
        b"nonsense",
        b"[]",
        b'{"command": "nonsense"}',
        b'{"command": "enqueue", "args": {"select": "sales"}}',
        b'{"command": "enqueue", "args": {"select": [1]}}',
        b'{"command": "status", "args": {"a": "\xff"}}',
        b"[" * 100_000,
        b" " * 1_100_000,
    ],
    ids=range(8),
)
def test_a_bad_request_gets_an_error_and_harms_nobody(hoist, line):
    with hoist.start().connect() as bystander:
        reply = json.loads(hoist.send(line + b"\n"))
        assert not reply["ok"] and reply["error"]["code"] and reply["error"]["message"]
        bystander.sendall(b'{"command": "status"}\n')
        assert bystander.recv(100).startswith(b'{"ok":true')


def test_a_program_can_queue_and_follow_work_on_the_socket(warehouse, hoist):
    warehouse.seed("sales.orders")
    queued = hoist.start().request("enqueue", select=["sales"])["result"]
    while not hoist.request("request", wait_ms=1000, **queued)["result"]["finished"]:
        pass
    (row,) = hoist.request("request_objects", **queued)["result"]["objects"]
    assert (row["target"], row["outcome"]) == ("main.sales.orders", "ok")
    assert hoist.query("SELECT user FROM events WHERE step = 'enqueue'")[0]["user"]


def test_every_chunk_of_a_result_is_read(warehouse, hoist):
    warehouse.seed(*(f"sales.t{number}" for number in range(25)))
    warehouse.switch(chunk_rows=4)
    hoist.start().ctl("enqueue", "sales", "--wait")
    assert list(hoist.states().values()) == ["done"] * 25 and warehouse.requests("chunk")


def test_a_plan_for_a_program_hides_and_changes_nothing(warehouse, hoist):
    warehouse.seed("sales.orders", "locked.away")
    warehouse.sql("CREATE VIEW sales.v AS SELECT\t'a\nb' AS c FROM sales.orders")
    warehouse.fail("SHOW TABLES IN .*locked", "[INSUFFICIENT_PERMISSIONS] No. SQLSTATE: 42501")
    reply = hoist.start().ctl("plan", "--all", "--csv")
    assert "locked: " in reply.err and "locked" not in reply.out and "sales,orders," in reply.out
    assert "SELECT\t'a\nb' AS c" in hoist.ctl("plan", "sales", "--sql").out


def test_refusals_past_the_first_twenty_are_in_the_json(warehouse, hoist):
    warehouse.seed(*(f"sales.t{number}" for number in range(21)))
    hoist.start().ctl("assess", "sales")
    purge = ("purge", "sales", "--dry-run")
    assert "1 more are not shown; --json lists all." in hoist.ctl(*purge, code=1).out
    refused = hoist.json(*purge, code=1)["objects"]
    assert [row["detail"]["code"] for row in refused] == ["NOT_CUT_OVER"] * 21
