"""The web server: who gets in, what is refused, and the API."""

import contextlib
import os
import pwd
import re
import sqlite3

import pytest

from harness import wait_until
from harness.hoist import ROOT
from harness.preload import Clocks
from harness.web import Web

EMPTY = b"{}"


@pytest.fixture
def stranger(hoist):
    return Web(hoist)


@pytest.fixture
def web(stranger):
    stranger.sign_in()
    return stranger


def until_closed(connection):
    received = b""
    with contextlib.suppress(ConnectionError):
        while chunk := connection.recv(1 << 16):
            received += chunk
    return received


def test_without_listen_there_is_no_link(hoist):
    assert "listen = " in hoist.start().ctl("ui", code=1).err


def test_the_page_and_the_api_need_a_session(stranger):
    for cookie in None, f"hoist_{stranger.port}={'0' * 64}", f"hoist_{stranger.port}=":
        stranger.cookie = cookie
        for path in "/", "/main.js", "/api/databases", "/login", "/login?token=0":
            assert stranger.send(path).status == 401, path
        assert stranger.send("/api/pause", EMPTY).json["error"]["code"] == "NOT_SIGNED_IN"
    assert "hoistctl ui" in stranger.send("/").text
    assert stranger.send("/healthz").text == "ok\n"
    assert not stranger.hoist.json("status")["paused"]


def test_a_link_works_once_and_becomes_a_cookie(stranger):
    link = stranger.link()
    assert stranger.send(link, method="HEAD").status == 405
    first = stranger.send(link)
    assert (first.status, first.headers["Location"]) == (303, "./")
    assert "HttpOnly" in first.headers["Set-Cookie"] and "SameSite" in first.headers["Set-Cookie"]
    assert stranger.send(link).status == 401

    stranger.cookie = first.headers["Set-Cookie"].partition(";")[0]
    stranger.hoist.restart()
    assert stranger.send("/").status == 200
    kept = stranger.hoist.stored_bytes()
    for secret in link.partition("=")[2], stranger.cookie.partition("=")[2]:
        assert secret.encode() not in kept and secret not in stranger.hoist.log


def test_a_link_expires(stranger):
    early = stranger.link("--expires", "1s")
    after = stranger.hoist.json("ui", "--expires", "2s")["expires_at"]
    now = "SELECT 1 WHERE julianday('now') > julianday(?)"
    wait_until(lambda: stranger.hoist.query(now, after), "the link to expire")
    assert stranger.send(early).status == 401
    stranger.hoist.ctl("ui", "--expires", "2d", code=2)


def test_signing_out_and_revoking_end_a_session(web):
    assert web.send("/logout", EMPTY).status == 200
    assert web.send("/api/status").status == 401
    web.sign_in()
    unused = web.link()
    web.hoist.ctl("ui", "--revoke")
    assert web.send("/api/status").status == web.send(unused).status == 401


def test_a_foreign_host_or_origin_is_refused(web):
    for host in "other.example", "localhost.other.example", "a@127.0.0.1", "192.0.2.1", "":
        for path in "/", "/metrics", "/api/status":
            assert web.send(path, headers={"Host": host}).status == 403, host
    for origin in "http://other.example", "null", "http://127.0.0.1:1", web.url + ".other.example":
        reply = web.send("/api/pause", EMPTY, {"Origin": origin})
        assert (reply.status, reply.json["error"]["code"]) == (403, "FOREIGN_REQUEST")
    assert not web.call("status")["paused"]

    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert web.send("/api/pause", EMPTY, tunnel).json["result"]["paused"]


@pytest.mark.parametrize("url", ["https://hoist.example.com", "hoist.example.com"])
def test_behind_a_tls_proxy(hoist, url):
    web = Web(hoist, public_url=url)
    assert hoist.json("ui")["url"].startswith("https://hoist.example.com/login?token=")
    assert "; Secure" in web.sign_in().headers["Set-Cookie"]
    for host in "hoist.example.com", f"127.0.0.1:{web.port}":
        proxied = {"Host": host, "Origin": "https://hoist.example.com"}
        assert web.send("/api/pause", EMPTY, proxied).status == 200


def test_listening_beyond_loopback_must_be_asked_for(hoist):
    hoist.configure(daemon={"listen": "0.0.0.0:0"})
    assert "listen_beyond_loopback = yes" in hoist.hoistd(code=78).err
    web = Web(hoist, listen="0.0.0.0:0", listen_beyond_loopback="yes")
    assert web.send("/healthz", headers={"Host": "192.0.2.1:8642"}).status == 200
    assert web.send("/healthz", headers={"Host": "other.example"}).status == 403


def test_every_asset_is_served_under_a_policy_with_no_inline_script(web):
    for file in (ROOT / "daemon/web/assets").iterdir():
        reply = web.send(f"/{file.name}")
        assert reply.text == file.read_text()
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert web.send("/../hoist.conf").status == 404


def test_a_change_is_posted_as_json_and_recorded_under_its_user(web):
    assert web.send("/api/pause").status == 405
    assert web.send("/api/pause", EMPTY, {"Content-Type": "text/plain"}).status == 415
    for body in b"{", b"[]", b'{"a": "\xff"}':
        assert web.send("/api/pause", body).status == 400
    assert not web.call("status")["paused"]

    web.call("pause")
    recorded = "SELECT user FROM events WHERE step = 'pause' AND outcome = 'requested'"
    assert web.hoist.query(recorded) == [{"user": pwd.getpwuid(os.getuid()).pw_name}]


def test_an_argument_is_honoured_or_refused(warehouse, web):
    warehouse.seed("sales.orders")
    assert web.send("/api/retry?select=sales", method="POST").status == 400
    assert web.send("/api/enqueue?dry_run=true", b'{"all": true}').status == 400
    assert web.send("/api/tables", b'{"select": ["sales"]}', method="GET").status == 400
    for query in "state=done&state=failed", "all=maybe":
        assert web.send(f"/api/tables?{query}").status == 400
    assert web.send("/api/databases?brief=False&limit=5&limit=5").status == 200
    assert web.send("/api/resume?_=123", EMPTY).status == 200
    assert web.hoist.query("SELECT step FROM events WHERE step IN ('retry', 'enqueue')") == []


def test_the_api_has_the_manuals_commands_and_none_that_cuts_over_or_drops(web):
    source = (ROOT / "daemon/web/api.c").read_text().partition("query string")[0]
    commands = set(re.findall(r'"(\w+)"', source))
    manual = (ROOT / "docs/web.md").read_text().partition("| Command |")[2].partition("\n\n")[0]
    assert commands == set(re.findall(r"^\| `(\w+)`", manual, re.M))
    for command in commands:
        assert "no such command" not in (text := web.send(f"/api/{command}", EMPTY).text)
        assert "there is no command" not in text
    for command in "cutover", "commit", "rollback", "purge", "revert", "ui", "backup", "reload":
        assert web.send(f"/api/{command}", b'{"all": true}').status == 404


def test_the_api_answers_as_the_socket_does(warehouse, web):
    warehouse.seed("sales.orders", "hr.people")
    web.hoist.ctl("assess", "--all", "--wait")
    assert web.send("/api/databases").json == web.hoist.request("databases")
    reply = web.send("/api/tables?select=hr&select=sales.orders&limit=1").json
    assert reply == web.hoist.request("tables", select=["hr", "sales.orders"], limit=1)
    assert web.send("/api/show?object=sales.ordres").status == 404

    plan = web.call("table_sql", object="sales.orders")
    assert plan["problems"] == [] and plan["sql"][0].startswith("CREATE TABLE")


def test_names_are_found_in_any_letter_case(warehouse, web):
    warehouse.seed("sales.été")
    web.hoist.ctl("assess", "sales", "--wait")
    assert web.call("browse", database="Sales")["matches"] == 1
    reply = web.hoist.request("targets", names=[{"database": "SALES", "name": "ÉTÉ"}])
    assert reply["result"]["targets"] == [{"database": "sales", "name": "été", "state": "assessed"}]


def test_tables_are_searched_filtered_sorted_and_paged(hoist):
    def walk(**query):
        rows, after = [], None
        while True:
            page = web.call("browse", **query, limit=200, after=after)
            rows += [(row["database"], row["name"]) for row in page["tables"]]
            if not (after := page.get("next")):
                return rows

    # More than the daemon reads in two turns of its loop.
    estate = [(f"db{n % 7}", f"t{n}", n * 7919 % 4500) for n in range(4500)]
    hoist.start().stop()
    with contextlib.closing(sqlite3.connect(hoist.store)) as store, store:
        store.executemany("INSERT INTO objects (database, name, size_bytes) VALUES (?,?,?)", estate)
    web = Web(hoist)
    web.sign_in()
    by_size = [row[:2] for row in sorted(estate, key=lambda row: -row[2])]
    assert walk(sort="size", descending=True, database="db3") == [
        row for row in by_size if row[0] == "db3"
    ]
    assert walk(search=" .T4") == sorted(row for row in by_size if row[1].startswith("t4"))
    assert walk(search="%") == walk(state="done") == []
    assert web.call("browse", state="assessed")["matches"] == 4500


def test_over_large_requests_are_refused(web):
    start = f"POST /api/pause HTTP/1.1\r\nHost: localhost\r\nCookie: {web.cookie}\r\n"
    for rest, status in ("Content-Length: 1000001", b" 413 "), ("X: " + "x" * 16_000, b" 400 "):
        with web.connect() as connection:
            connection.sendall(f"{start}{rest}\r\n\r\n".encode())
            assert status in until_closed(connection)
    assert not web.call("status")["paused"]


def test_slow_and_surplus_connections_are_dropped_and_hold_up_nothing(warehouse, hoist, tmp_path):
    warehouse.seed("sales.orders")
    clocks = Clocks(tmp_path)
    web = Web(hoist, clocks.env)
    web.sign_in()
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(web.connect()) for _ in range(200)]
        wait_until(lambda: web.send("/healthz").status == 200)
        # The oldest made room, so it was closed before it had sent anything at all.
        crowd[0].setblocking(False)
        assert crowd[0].recv(1) == b""

        slow = crowd[-1]
        slow.sendall(b"GET /healthz HTTP/1.1\r\nX: ")
        web.hoist.ctl("enqueue", "sales", "--wait")
        assert web.call("status")["states"]["done"]["objects"] == 1

        def dropped():
            clocks.advance(1)
            try:
                slow.sendall(b"x")
            except ConnectionError:
                return True

        wait_until(dropped, "a request that trickles in to be dropped")


def test_a_flood_from_strangers_is_refused_and_spares_the_page(web):
    request = b"GET /nothing HTTP/1.1\r\nHost: localhost\r\n"

    def flood():
        with web.connect() as connection:
            connection.sendall((request + b"\r\n") * 400 + request + b"Connection: close\r\n\r\n")
            return b"429 Too Many Requests" in until_closed(connection)

    wait_until(flood, "a refusal")
    assert web.send("/api/status").status == 200


def test_too_many_commands_at_once_are_refused_and_may_be_abandoned(warehouse, web):
    warehouse.seed("sales.orders")
    with warehouse.hold("CREATE TABLE"), contextlib.ExitStack() as stack:
        number = web.call("enqueue", select=["sales"])["request_id"]
        wait = f"GET /api/request?request_id={number}&wait_ms=30000 HTTP/1.1\r\n"
        for _ in range(32):
            connection = stack.enter_context(web.connect())
            connection.sendall(f"{wait}Host: localhost\r\nCookie: {web.cookie}\r\n\r\n".encode())
        wait_until(lambda: web.send("/api/status").status == 429, "a refusal")
        assert web.send("/healthz", headers={"Cookie": ""}).status == 200
    wait_until(lambda: web.send("/api/status").status == 200, "room")
    web.hoist.wait_for("sales.orders", state="done")
