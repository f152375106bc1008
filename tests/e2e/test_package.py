"""The release build as ops get it: by `make install`, and as a package under real systemd."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from harness import Hoist, wait_until
from harness.hoist import ROOT
from harness.machine import CannotBoot, Machine
from harness.mishaps import DENIED

# One worker runs them all, so that the release is built once.
pytestmark = [pytest.mark.xdist_group("package"), pytest.mark.timeout(1500)]

STORE = "/var/lib/hoist/hoist.db"
SETTINGS = "/etc/hoist/hoistd.conf"
KEPT = f"{SETTINGS} {STORE} /var/lib/hoist/mapping.csv"


def run(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    env["CFLAGS"] = "-g0 -Werror"
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}:\n{done.stdout[-3000:]}{done.stderr[-6000:]}"
    return done.stdout + done.stderr


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def files_below(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree without what git ignores, as a repository of its own."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout, so its sources cannot be listed")
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).split("\0")[:-1]:
        if os.path.lexists(ROOT / name):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    run("make", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def prefix(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("make", "install", f"PREFIX={folder}", cwd=clone)
    return folder


@pytest.fixture(scope="module")
def package(clone):
    need("dpkg")
    run("make", "deb", cwd=clone)
    assert run("git", "ls-files", "-mo", "--exclude-standard", cwd=clone) == ""
    (deb,) = clone.glob("build/hoist_*.deb")
    return deb


@pytest.fixture(scope="module")
def archive(clone):
    need("dpkg")
    run("make", "archive", cwd=clone)
    (packed,) = clone.glob("build/hoist-*.tar.gz")
    return packed


def boot(folder):
    try:
        return Machine(folder)
    except CannotBoot as reason:
        pytest.skip(f"systemd cannot be started here: {reason}")


@pytest.fixture
def machine(package, warehouse, tmp_path):
    """Set up as docs/operations.md says, with only the socket started."""
    machine = boot(tmp_path)
    try:
        warehouse.seed("sales.orders", "sales.customers")
        warehouse.sql("CREATE CATALOG ucx_1234567890")
        machine.write("/root/token", warehouse.token)
        machine.sh(f"""
            dpkg -i {machine.upload(package)}
            hoistd --init --host {warehouse.url} --warehouse-id local
            install -o hoist -m 600 /root/token /etc/hoist/token
            useradd -G hoist test-admin
            useradd -G hoist-monitor test-monitor
            systemctl start hoistd.socket
        """)
        machine.sh("hoistd --check", user="hoist")
        yield machine
        print(machine.sh("journalctl --no-pager -n 60", code=None).text)
    finally:
        machine.close()


def override(machine, *lines):
    machine.write(
        "/etc/systemd/system/hoistd.service.d/test.conf", "\n".join(["[Service]", *lines])
    )
    machine.sh("systemctl daemon-reload")


def wait_for_new_process(machine, old):
    def new():
        pid = machine.show("hoistd", "MainPID")
        return pid not in ("0", old) and machine.show("hoistd", "ActiveState") == "active" and pid

    return wait_until(new, "systemd to restart hoistd")


def test_make_install_runs_the_main_job(prefix, warehouse, tmp_path):
    warehouse.seed("sales.orders")
    hoist = Hoist(warehouse, tmp_path, build=prefix / "bin")
    try:
        hoist.start().ctl("enqueue", "sales", "--wait")
        assert hoist.database("sales")["upgrade_status"] == 3
        assert "main.sales.orders" in warehouse.tables()
    finally:
        hoist.close()


def test_uninstall_removes_what_install_put_below_destdir(clone, tmp_path):
    where = ["PREFIX=/opt/hoist", f"DESTDIR={tmp_path}"]
    run("make", "install", *where, cwd=clone)
    assert files_below(tmp_path / "opt/hoist") >= {
        "bin/hoistd",
        "bin/hoistctl",
        "lib/sysusers.d/hoist.conf",
        "lib/tmpfiles.d/hoist.conf",
        "share/bash-completion/completions/hoistctl",
        "share/zsh/site-functions/_hoistctl",
        "share/doc/hoist/examples/hoistd.conf",
    }
    unit = (tmp_path / "opt/hoist/lib/systemd/system/hoistd.service").read_text()
    assert "ExecStart=/opt/hoist/bin/hoistd " in unit
    run("make", "uninstall", *where, cwd=clone)
    assert files_below(tmp_path) == set()


def test_man_pages_cover_every_command_option_and_setting(prefix):
    need("man")

    def page(name):
        return run("env", "MANWIDTH=1000", "LC_ALL=C", "man", "-M", prefix / "share/man", name)

    sources = "".join(path.read_text() for path in ROOT.glob("ctl/**/*.c"))
    commands = re.findall(r'^const Command \w+ = \{\s*(?:\.name = )?"([a-z -]+)"', sources, re.M)
    options = re.findall(r"--[a-z-]+\b", run(prefix / "bin/hoistd", "--help"))
    settings = re.findall(r"^#(\w+) =", (ROOT / "conf/hoistd.conf").read_text(), re.M)
    for name, words in ("hoistctl", commands), ("hoistd", options), ("hoistd.conf", settings):
        text = page(name)
        assert len(words) > 5
        assert [word for word in words if word not in text] == []


def test_units_verify_and_are_sandboxed(prefix):
    need("systemd-analyze")
    folder = prefix / "lib/systemd/system"
    verify = ["systemd-analyze", "verify", "--recursive-errors=no", "--man=no"]
    assert run(*verify, *sorted(folder.iterdir())) == ""
    run(
        "systemd-analyze", "security", "--offline=true", "--threshold=20", folder / "hoistd.service"
    )


def test_lintian_finds_no_error(package, prefix):
    need("lintian")
    run("lintian", "--fail-on", "error", package)
    version = run("dpkg-deb", "--field", package, "Version")
    assert run(prefix / "bin/hoistd", "--version") == f"hoistd {version}"


def test_the_service_migrates_reloads_and_comes_back(machine, warehouse):
    override(machine, "RestartSec=100ms")
    assert machine.show("hoistd", "ActiveState") == "inactive"
    with warehouse.hold(r"CREATE TABLE.*orders") as copy:
        machine.sh("hoistctl enqueue sales", user="test-admin")
        copy.wait()
        wait_until(lambda: "running" in machine.show("hoistd", "StatusText"), "progress")
        pid = machine.show("hoistd", "MainPID")
        assert machine.sh(f"stat -c %U /proc/{pid}").out == "hoist\n"
        machine.sh(f"kill -KILL {pid}")
        wait_for_new_process(machine, pid)
    wait_until(lambda: machine.show("hoistd", "StatusText") == "Idle: 2 done", "the end")
    assert len(warehouse.writes(r"CREATE TABLE.*orders")) == 1
    assert "ucx_1234567890.sales.orders" in warehouse.tables()
    asked = machine.sh(
        f"sqlite3 -readonly {STORE} \"SELECT user FROM events WHERE step = 'enqueue'\""
    )
    assert "test-admin" in asked.out
    logged = "journalctl -o cat HOIST_DATABASE=sales HOIST_TABLE=orders"
    wait_until(lambda: "sales.orders" in machine.sh(logged).out, "the table's journal entry")

    machine.sh(f"sed -i 's/^#concurrency.*/concurrency = 3/' {SETTINGS}; systemctl reload hoistd")
    assert json.loads(machine.sh("hoistctl --json status").out)["concurrency"] == 3

    override(machine, "RestartSec=100ms", "WatchdogSec=6s", "WatchdogSignal=SIGKILL")
    pid = machine.sh(
        "systemctl restart hoistd; systemctl show --value -p MainPID hoistd"
    ).out.strip()
    machine.sh(f"kill -STOP {pid}")
    wait_for_new_process(machine, pid)
    wait_until(lambda: "Watchdog timeout" in machine.sh("journalctl -u hoistd").out, "its reason")


def test_bad_settings_fail_a_reload_and_cause_no_restart(machine):
    machine.sh(f"systemctl start hoistd; sed -i '1i colour = red' {SETTINGS}")
    machine.sh("systemctl reload hoistd", code=1)
    machine.sh("hoistctl status")
    wait_until(lambda: f"{SETTINGS}:1:" in machine.sh("journalctl -u hoistd").out, "the bad line")
    machine.sh("systemctl restart hoistd", code=1)
    assert machine.show("hoistd", "SubState") == "failed"
    assert machine.show("hoistd", "NRestarts") == "0"


def test_init_leaves_the_mapping_to_the_daemons_user(machine, warehouse):
    machine.sh(f"rm {SETTINGS}; hoistd --init --host {warehouse.url} --warehouse-id local")
    assert machine.sh("stat -c %U:%G /var/lib/hoist/mapping.csv").out == "hoist:hoist-monitor\n"


def test_an_import_keeps_a_mapping_that_root_wrote(machine):
    mapping = "/var/lib/hoist/mapping.csv"
    old = "Element,Target,Notes\n<Root>,old,\n"
    machine.write("/root/old.csv", old)
    machine.write("/root/new.csv", "Element,Target,Notes\n<Root>,new,\n")
    machine.sh(f"install -m 644 /root/old.csv {mapping}; hoistctl mapping import /root/new.csv")
    assert machine.sh(f"cat {mapping}.previous").out == old


def test_a_saved_mapping_keeps_its_group(machine):
    mapping = "/var/lib/hoist/mapping.csv"
    machine.write("/root/old.csv", "Element,Target,Notes\n<Root>,old,\n")
    machine.sh(f"install -o hoist -g hoist -m 664 /root/old.csv {mapping}")
    machine.sh("hoistctl mapping set sales new.sales")
    assert (
        machine.sh(f"grep -c new.sales {mapping}; stat -c %G:%a {mapping}").out == "1\nhoist:664\n"
    )


def test_monitoring_reads_status_and_nothing_else(machine, warehouse):
    def status():
        query = "SELECT database, upgrade_status FROM databases ORDER BY database"
        rows = machine.sh(f"sqlite3 -readonly {STORE} '{query}'", user="test-monitor").out
        return rows.split()

    override(machine, "Restart=no")
    machine.sh("hoistctl enqueue sales --wait", user="test-admin")
    assert status() == ["default|0", "sales|3"]
    refused = machine.sh("hoistctl status", user="test-monitor", code=3)
    assert "ermission" in refused.err or "group" in refused.err
    for user in "test-monitor", "test-admin":
        machine.sh("cat /etc/hoist/token", user=user, code=1)
    assert machine.sh("find /var/lib/hoist -writable", user="test-monitor").out == ""
    machine.sh(f"grep -r {warehouse.token} /var/lib/hoist {SETTINGS}", code=1)
    machine.sh(f"cat {STORE}", user="nobody", code=1)

    machine.sh("systemctl stop hoistd")
    assert status() == ["default|0", "sales|3"]

    warehouse.database("later")
    machine.sh("hoistctl assess later --wait; systemctl kill -s KILL hoistd")
    wait_until(lambda: machine.show("hoistd", "MainPID") == "0", "hoistd to die")
    assert status() == ["default|0", "later|0", "sales|3"]


def test_a_change_on_the_page_is_recorded_under_who_asked_for_the_link(machine):
    machine.sh(f"sed -i 's/^#listen =.*/listen = 127.0.0.1:0/' {SETTINGS}")
    link = machine.sh("hoistctl ui", user="test-admin").out.strip()
    client = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    client.open(link).close()
    client.open(Request(urljoin(link, "api/pause"), method="POST")).close()
    asked = f"sqlite3 -readonly {STORE} \"SELECT user FROM events WHERE step = 'pause'\""
    assert machine.sh(asked).out == "test-admin\n"


def test_a_workstream_is_one_task_with_a_credential_from_systemd(machine, warehouse):
    machine.sh(f"rm /etc/hoist/token; sed -i '/^token_file/d' {SETTINGS}")
    override(machine, "LoadCredential=token:/root/token")
    with warehouse.fail(r"CREATE TABLE.*orders", DENIED):
        machine.sh("systemctl start hoist-workstream@managed", code=1)
    assert machine.show("hoist-workstream@managed", "ExecMainStatus") == "1"
    failed = "journalctl -o json HOIST_TABLE=orders"
    wait_until(lambda: "HOIST_STATEMENT_ID" in machine.sh(failed).out, "the statement's id")

    machine.write(
        "/etc/systemd/system/hoist-workstream@managed.timer.d/now.conf",
        "[Timer]\nOnCalendar=\nOnActiveSec=0\nAccuracySec=1ms\n",
    )
    machine.sh("systemctl daemon-reload; systemctl enable --now hoist-workstream@managed.timer")
    wait_until(lambda: machine.show("hoist-workstream@managed", "SubState") == "dead", "the task")
    assert "ucx_1234567890.sales.orders" in warehouse.tables()


def test_an_upgrade_and_a_purge_keep_the_state(machine, package):
    machine.sh("hoistctl enqueue sales --wait")
    pid = machine.show("hoistd", "MainPID")
    machine.sh(f"dpkg -i /tmp/{package.name}")
    wait_for_new_process(machine, pid)
    assert json.loads(machine.sh("hoistctl --json status").out)["states"]["done"]["objects"] == 2
    machine.sh(f"dpkg --purge hoist; test ! -e /usr/bin/hoistd; ls {KEPT}")
    assert machine.show("hoistd", "MainPID") == "0"


def libraries_in(maps):
    return {Path(path) for path in re.findall(r"/\S+\.so[.\d]*$", maps, re.M)}


def test_the_archive_serves_with_its_own_libraries_and_red_hats_certificates(
    archive, warehouse, tmp_path
):
    url, authority = warehouse.listen_tls()
    warehouse.seed("sales.orders")
    warehouse.sql("CREATE CATALOG ucx_1234567890")
    with closing(boot(tmp_path)) as machine:
        machine.write("/root/token", warehouse.token)
        machine.write("/etc/pki/tls/certs/ca-bundle.crt", authority.read_text())
        machine.sh(f"""
            rm /etc/ssl/certs/ca-certificates.crt
            tar -C /usr/local --no-overwrite-dir -xf {machine.upload(archive)}
            systemd-sysusers && systemd-tmpfiles --create hoist.conf && systemctl daemon-reload
            hoistd --init --host {url} --warehouse-id local
            install -o hoist -m 600 /root/token /etc/hoist/token
        """)
        machine.sh("hoistd --check", user="hoist")
        machine.sh("systemctl enable --now hoistd; hoistctl enqueue sales --wait")
        loaded = libraries_in(machine.sh(f"cat /proc/{machine.show('hoistd', 'MainPID')}/maps").out)
    assert "ucx_1234567890.sales.orders" in warehouse.tables()
    assert Path("/usr/local/lib/hoist/libcurl.so.4") in loaded
    foreign = {path.name for path in loaded if path.parent != Path("/usr/local/lib/hoist")}
    assert [name for name in foreign if not re.match(r"ld-|lib(c|m|resolv|nss_\w+)\.", name)] == []


@pytest.mark.skipif(not os.environ.get("HOIST_TEST_GLIBC"), reason="HOIST_TEST_GLIBC is not set")
def test_the_archive_migrates_on_an_old_glibc(archive, warehouse, tmp_path):
    glibc = Path(os.environ["HOIST_TEST_GLIBC"]).resolve()
    (loader,) = glibc.glob("ld-linux*")
    unpacked = tmp_path / "unpacked"
    unpacked.mkdir()
    run("tar", "-C", unpacked, "-xf", archive)
    for name in "hoistd", "hoistctl":
        command = f"{loader} --library-path {glibc} {unpacked}/bin/{name}"
        (unpacked / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (unpacked / name).chmod(0o755)
    url, authority = warehouse.listen_tls()
    warehouse.seed("sales.orders")
    with closing(Hoist(warehouse, tmp_path, build=unpacked)) as hoist:
        hoist.start(warehouse={"host": url, "ca_file": authority})
        hoist.ctl("enqueue", "sales", "--wait")
        loaded = libraries_in(Path(f"/proc/{hoist.process.pid}/maps").read_text())
    assert "main.sales.orders" in warehouse.tables()
    assert {path.parent for path in loaded} == {glibc, unpacked / "lib/hoist"}
