"""Each way of signing in, over real TLS where it matters."""

import contextlib
import itertools
import select
import socket
import socketserver
import threading

import pytest

from harness import wait_until
from harness.estate import COPY

APPLICATION = "0a1b2c3d-0000-4000-8000-000000000001"
SECRET = "dose-of-secret-0123"
POLLED = 10**10  # bytes: so large that its copy is not waited for in the request


@pytest.fixture
def tls(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.add_client(APPLICATION, SECRET)
    url, ca_file = warehouse.listen_tls()
    hoist.configure(warehouse={"host": url, "ca_file": ca_file, "token_file": None})
    (hoist.directory / "secret").write_text(SECRET + "\n")
    return url


def assert_migrates_and_tells_no_secret(warehouse, hoist, env=None):
    hoist.start(env).ctl("enqueue", "sales", "--wait")
    told = hoist.ctl("--json", "show", "sales.orders").text + hoist.ctl("--json", "status").text
    hoist.stop()
    kept = hoist.stored_bytes()
    for secret in (SECRET, warehouse.token, *warehouse.issued_tokens()):
        assert secret not in told + hoist.log and secret.encode() not in kept


def test_oauth_with_a_private_ca(warehouse, hoist, tls):
    hoist.configure(warehouse={"client_id": APPLICATION, "client_secret_file": "secret"})
    assert_migrates_and_tells_no_secret(warehouse, hoist)
    assert len(warehouse.issued_tokens()) == 1


def test_oauth_where_the_workspace_does_not_name_its_endpoint(warehouse, hoist, tls):
    warehouse.switch(discovery=False)
    hoist.configure(warehouse={"client_id": APPLICATION, "client_secret_file": "secret"})
    assert_migrates_and_tells_no_secret(warehouse, hoist)
    assert [each["status"] for each in warehouse.requests("discovery")] == [404, 200]


def test_a_token_is_renewed_before_it_is_refused(warehouse, hoist, tls):
    warehouse.alter("hive_metastore.sales.orders", bytes=POLLED)
    warehouse.switch(token_seconds=2)
    hoist.configure(warehouse={"client_id": APPLICATION, "client_secret_file": "secret"})

    def renewed_in_time():
        """A stalled machine can let any one token run out, but not each of them."""
        calls = [each for each in warehouse.requests() if each["status"]]
        renewals = [n for n, each in enumerate(calls) if each["call"] == "token"]
        spans = [calls[start:end] for start, end in itertools.pairwise(renewals)]
        return any({each["status"] for each in span} == {200} for span in spans)

    with warehouse.hold(COPY):
        hoist.start().ctl("enqueue", "sales")
        wait_until(renewed_in_time, "a new token, with the old one never refused")
    hoist.wait_for("sales.orders", state="done")
    assert len(warehouse.writes(COPY)) == 1


@pytest.mark.parametrize("status", [400, 401])
def test_a_token_that_expires_early_is_replaced_at_no_cost(warehouse, hoist, tls, status):
    warehouse.alter("hive_metastore.sales.orders", bytes=POLLED)
    warehouse.switch(expired_status=status)
    hoist.configure(warehouse={"client_id": APPLICATION, "client_secret_file": "secret"})
    with warehouse.hold(COPY) as hold:
        hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales")
        hold.wait()
        warehouse.expire_tokens()
        wait_until(lambda: len(warehouse.issued_tokens()) > 1, "a new token")
    hoist.wait_for("sales.orders", state="done")
    assert status in {each["status"] for each in warehouse.requests()}
    assert len(warehouse.writes(COPY)) == 1


def test_an_entra_secret(warehouse, hoist, tls):
    env = {"ARM_CLIENT_ID": APPLICATION, "ARM_CLIENT_SECRET": SECRET, "ARM_TENANT_ID": "tenant"}
    assert_migrates_and_tells_no_secret(warehouse, hoist, env | {"AZURE_AUTHORITY_HOST": tls})
    assert warehouse.requests("token")[0]["path"].startswith("/tenant/oauth2/")


def test_an_entra_tenant_is_found_from_the_workspace(warehouse, hoist, tls):
    env = {"ARM_CLIENT_ID": APPLICATION, "ARM_CLIENT_SECRET": SECRET, "AZURE_AUTHORITY_HOST": tls}
    assert_migrates_and_tells_no_secret(warehouse, hoist, env)
    assert warehouse.requests("token")[0]["path"].startswith("/11111111-")


def test_a_wrong_client_secret_pauses_the_queue_until_it_is_mended(hoist, tls):
    secret = hoist.directory / "secret"
    secret.write_text("mistyped-secret")
    hoist.start(warehouse={"client_id": APPLICATION, "client_secret_file": "secret"})
    hoist.ctl("enqueue", "sales")
    hoist.wait_for_trouble("CREDENTIALS")
    assert "mistyped-secret" not in hoist.ctl("status").text + hoist.log
    secret.write_text(SECRET)
    hoist.wait_for("sales.orders", state="done")


def test_the_usual_variables(warehouse, hoist, tls):
    hoist.configure(warehouse={"host": None})
    env = {"DATABRICKS_HOST": tls, "DATABRICKS_TOKEN": warehouse.token}
    assert_migrates_and_tells_no_secret(warehouse, hoist, env)


def test_a_profile(warehouse, hoist, tls):
    (hoist.directory / ".databrickscfg").write_text(
        f"[DEFAULT]\ntoken = wrong\n\n[move]\nhost = {tls}/\n"
        f"client_id = {APPLICATION}\nclient_secret = {SECRET}\n"
    )
    hoist.configure(warehouse={"host": None, "profile": "move"})
    assert_migrates_and_tells_no_secret(warehouse, hoist)


def test_a_certificate_that_cannot_be_verified_gets_no_token(warehouse, hoist, tls):
    hoist.configure(warehouse={"ca_file": None, "token_file": hoist.token_file})
    assert "ca_file" in hoist.hoistd("--check", code=1).text
    hoist.start().ctl("enqueue", "sales")
    hoist.wait_for_trouble("TLS_UNTRUSTED")
    assert not warehouse.requests()


def test_plain_http_is_for_loopback_only(hoist):
    hoist.configure(warehouse={"host": "http://workspace.invalid"})
    reply = hoist.hoistd("--check", code=None)
    assert reply.code and "https" in reply.text


@contextlib.contextmanager
def proxy_to(port):
    """A CONNECT proxy that leads to that port alone. Yields its URL and what it was asked."""
    asked = []

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline().decode())
            while self.rfile.readline().strip():
                pass
            with socket.create_connection(("127.0.0.1", port)) as far, contextlib.suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}", asked
        server.shutdown()


def test_a_proxy(warehouse, hoist, tls):
    with proxy_to(int(tls.rpartition(":")[2])) as (url, asked):
        hoist.configure(warehouse={"proxy": url, "token_file": hoist.token_file})
        assert_migrates_and_tells_no_secret(warehouse, hoist)
    assert asked and all(line.startswith("CONNECT ") for line in asked)
