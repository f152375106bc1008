"""Tokens from another program: `token_command`, and the profiles of `databricks` and `az`."""

import json
import os
import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from harness import wait_until
from harness.estate import COPY, LARGE

FIRST, SECOND = "first-secret-token", "second-secret-token"
RESOURCE = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d"
TOKYO = timezone(timedelta(hours=9))


@pytest.fixture(autouse=True)
def no_token_file(warehouse, hoist):
    warehouse.seed("sales.orders", bytes=LARGE)
    for token in (FIRST, SECOND):
        warehouse.add_token(token=token)
    hoist.configure(warehouse={"token_file": None})
    (hoist.directory / "bin").mkdir()
    hoist.env["PATH"] = f"{hoist.directory}/bin:{hoist.env['PATH']}"


def program(hoist, name, body):
    """It notes its arguments, with a bar after each, and then runs `body`."""
    path, runs = hoist.directory / "bin" / name, hoist.directory / "runs"
    draft = path.with_name("draft")
    draft.write_text(f"#!/bin/sh\necho \"$(printf '%s|' \"$@\")\" >>'{runs}'\n{body}\n")
    draft.chmod(0o755)
    draft.replace(path)


def runs(hoist):
    path = hoist.directory / "runs"
    return path.read_text().splitlines() if path.exists() else []


def printing(**fields):
    return f"echo '{json.dumps(fields, indent=2)}'"


def test_no_shell_reads_the_command(hoist):
    program(hoist, "get token", f"echo {FIRST}")
    hoist.configure(warehouse={"token_command": "'bin/get token' \"a b\" $HOME * --key=hush"})
    out = hoist.hoistd("--check").out
    assert runs(hoist) == ["a b|$HOME|*|--key=hush|"]
    assert "the token from `bin/get token`" in out and "hush" not in out and FIRST not in out

    hoist.configure(warehouse={"token_command": f'"{hoist.directory}/bin/get token"'})
    hoist.hoistd("--check")
    hoist.configure(warehouse={"token_command": "cat hush | jq .token"})
    out = hoist.hoistd("--check", code=1).out
    assert "no shell runs it" in out and "hush" not in out


@pytest.mark.parametrize(
    ("profile", "name", "arguments"),
    [
        ("auth_type = databricks-cli", "databricks", "auth|token|--profile|move|"),
        ("databricks_cli_path = dbx", "dbx", "auth|token|--profile|move|"),
        ("auth_type = azure-cli", "az", f"account|get-access-token|--resource|{RESOURCE}|"),
        ("azure_tenant_id = acme", "az", "--output|json|--tenant|acme|"),
    ],
)
def test_a_profile_from_a_login(warehouse, hoist, profile, name, arguments):
    (hoist.directory / ".databrickscfg").write_text(f"[move]\nhost = {warehouse.url}\n{profile}\n")
    program(hoist, name, printing(**{"accessToken" if name == "az" else "access_token": FIRST}))
    hoist.configure(warehouse={"host": None, "profile": "move"}).hoistd("--check")
    (run,) = runs(hoist)
    assert arguments in run

    hoist.configure(warehouse={"token_file": hoist.token_file}).hoistd("--check")
    assert len(runs(hoist)) == 1


@pytest.mark.parametrize(
    "expiry",
    [
        lambda end: {"expiry": datetime.fromtimestamp(end, UTC).isoformat()},
        lambda end: {"expiresOn": f"{datetime.fromtimestamp(end, TOKYO):%Y-%m-%d %H:%M:%S.%f}"},
        lambda end: {"expires_on": int(end), "expiresOn": "2999-01-01 00:00:00.000000"},
    ],
    ids=["databricks", "old az", "az"],
)
def test_a_token_is_renewed_before_its_end(warehouse, hoist, expiry):
    program(hoist, "tokens", printing(access_token="first-of-all", **expiry(time.time() + 3600)))
    warehouse.add_token(token="first-of-all")
    hoist.configure(warehouse={"token_command": "tokens"})
    with warehouse.hold(COPY) as copy:
        hoist.start({"TZ": "JST-9"}).ctl("enqueue", "sales")
        copy.wait()
        assert len(runs(hoist)) == 1
        program(hoist, "tokens", printing(access_token=FIRST, **expiry(time.time() + 6)))
        warehouse.revoke_token("first-of-all")
        wait_until(lambda: len(runs(hoist)) >= 3, "a renewal that no refusal caused")
    hoist.wait_for("sales.orders", state="done")
    assert len(warehouse.writes(COPY)) == 1


def test_a_failure_pauses_the_queue_and_shows_no_token(hoist):
    jwt = "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhZG1pbiJ9.c2ln"
    program(hoist, "tokens", f"echo {FIRST}; echo 'Log in again. {FIRST} {jwt}' >&2; exit 3")
    hoist.start(warehouse={"token_command": "tokens"}).ctl("enqueue", "sales")
    hoist.wait_for_trouble("CREDENTIALS")
    assert hoist.json("status")["paused_reason"].endswith("exited with 3: Log in again. *** ***")
    program(hoist, "tokens", f"echo {SECOND}")
    hoist.wait_for("sales.orders", state="done")
    hoist.stop()
    kept = hoist.stored_bytes()
    for secret in (FIRST, SECOND, jwt):
        assert secret not in hoist.log and secret.encode() not in kept


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (None, "could not be started"),
        (f"echo Your token is {FIRST}", "neither a token alone"),
        (printing(token=FIRST), "neither a token alone"),
        ("while :; do echo 0123456789; done", "more than 64 KiB"),
    ],
    ids=["missing", "prose", "other JSON", "endless"],
)
def test_a_command_that_gives_no_token_is_named(hoist, body, words):
    if body:
        program(hoist, "tokens", body)
    out = hoist.configure(warehouse={"token_command": "tokens"}).hoistd("--check", code=1).out
    assert words in out and "`tokens`" in out and FIRST not in out


def test_a_command_that_hangs_holds_up_neither_the_socket_nor_a_stop(hoist):
    os.mkfifo(hoist.directory / "never")
    program(hoist, "tokens", "echo $$ >pid; read line <never")
    hoist.start(warehouse={"token_command": "tokens"})
    assert hoist.request("enqueue", select=["sales"])["ok"]
    pid = hoist.directory / "pid"
    wait_until(lambda: pid.exists() and pid.read_text(), "the command to start")
    hoist.ctl("status")
    hoist.stop()
    assert len(runs(hoist)) == 1 and not os.path.exists(f"/proc/{pid.read_text().strip()}")
