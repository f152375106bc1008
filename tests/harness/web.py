"""A plain HTTP client of a test daemon's web server."""

from __future__ import annotations

import contextlib
import http.client
import json
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from .hoist import TIMEOUT, Hoist


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Web:
    """Starts the daemon on a free port of loopback, which it keeps across restarts."""

    def __init__(
        self, hoist: Hoist, env: Mapping[str, str] | None = None, **daemon: object
    ) -> None:
        self.hoist = hoist
        hoist.start(env, daemon={"listen": "127.0.0.1:0", **daemon})
        self.port = int(hoist.json("ui")["port"])
        hoist.configure(daemon={"listen": f"127.0.0.1:{self.port}"})
        self.url = f"http://127.0.0.1:{self.port}"
        self.cookie: str | None = None

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT)

    def send(
        self,
        path: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        method: str | None = None,
    ) -> Response:
        """A GET, or with a body a POST of JSON."""
        usual = {"Cookie": self.cookie} if self.cookie else {}
        usual |= {} if body is None else {"Content-Type": "application/json"}
        method = method or ("GET" if body is None else "POST")
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        with contextlib.closing(connection):
            connection.request(method, path, body, usual | dict(headers or {}))
            reply = connection.getresponse()
            return Response(reply.status, reply.headers, reply.read().decode())

    def link(self, *options: str) -> str:
        """The path and query of a new link."""
        url = urlsplit(self.hoist.json("ui", *options)["url"])
        return f"{url.path}?{url.query}"

    def sign_in(self) -> Response:
        reply = self.send(self.link())
        self.cookie = reply.headers["Set-Cookie"].partition(";")[0]
        return reply

    def call(self, command: str, /, **args: Any) -> Any:
        reply = self.send(f"/api/{command}", json.dumps(args).encode())
        assert reply.status == 200, reply.text
        return reply.json["result"]
