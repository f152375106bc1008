"""Listens for each workspace, and routes the tests' control calls.

The first workspace is `main`. A test opens one of its own, on its own port, so that its ledger,
faults and jobs meet no other test's. On `memory` it gets its own engine too; Spark is shared.
"""

from __future__ import annotations

import functools
import re
import secrets
import socket
import ssl
from pathlib import Path

import orjson
from aiohttp import web

from .api.call import reply
from .control import Control
from .engine import Engine, Json, SqlError, make_engine
from .gateway import add_routes
from .workspace import Workspace

LARGEST_REQUEST = 256 * 2**20


class Endpoint(Control):
    """A workspace, and the ports on which it answers."""

    def __init__(self, server: Server, engine: Engine) -> None:
        super().__init__(Workspace(engine, server.token))
        self._server = server
        self._app = web.Application(client_max_size=LARGEST_REQUEST)
        self._app.router.add_post("/control/{workspace}/{method:[a-z][a-z_]*}", server.control)
        add_routes(self._app, self._workspace)
        self._runner = web.AppRunner(self._app, access_log=None, shutdown_timeout=0.1)
        self._sites: dict[web.SockSite, tuple[int, bool]] = {}
        self._closed_ports: list[tuple[int, bool]] = []

    async def listen(self, port: int = 0, tls: bool = False) -> str:
        if not self._runner.server:
            await self._runner.setup()
        listener = socket.create_server(("127.0.0.1", port))
        port = listener.getsockname()[1]
        context = self._server.tls_context if tls else None
        site = web.SockSite(self._runner, listener, ssl_context=context, backlog=1024)
        await site.start()
        self._sites[site] = (port, tls)
        return f"{'https' if tls else 'http'}://127.0.0.1:{port}"

    async def set_reachable(self, reachable: bool) -> None:
        if reachable:
            while self._closed_ports:
                await self.listen(*self._closed_ports.pop())
            return
        while self._sites:
            site, address = self._sites.popitem()
            self._closed_ports.append(address)
            await site.stop()
        for connection in self._runner.server.connections if self._runner.server else ():
            connection.force_close()

    async def about(self) -> Json:
        return {"engine": self._engine.name, "directory": str(self._server.directory)}

    async def open(self) -> Json:
        server, name = self._server, secrets.token_hex(4)
        engine = server.engine
        if engine.name == "memory":
            engine = make_engine("memory", server.directory)
        endpoint = server.endpoints[name] = Endpoint(server, engine)
        return {"workspace": name, "url": await endpoint.listen()}

    async def close(self) -> None:
        server = self._server
        server.endpoints = {name: e for name, e in server.endpoints.items() if e is not self}
        await self._workspace.close()
        await self._runner.cleanup()
        if self._engine is not server.engine:
            self._engine.close()
        elif self.changed_engine and not any(e.changed_engine for e in server.endpoints.values()):
            self._engine.reset()


class Server:
    def __init__(self, engine: Engine, directory: Path, token: str) -> None:
        self.engine = engine
        self.directory = directory
        self.token = token
        self.endpoints: dict[str, Endpoint] = {}

    async def start(self, port: int) -> str:
        self.endpoints["main"] = Endpoint(self, self.engine)
        return await self.endpoints["main"].listen(port)

    async def stop(self) -> None:
        for endpoint in list(self.endpoints.values()):
            await endpoint.close()

    @functools.cached_property
    def tls_context(self) -> ssl.SSLContext:
        import trustme  # Slow to import, and seldom needed.

        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.directory / "ca.pem")
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1", "localhost").configure_cert(context)
        return context

    async def control(self, request: web.Request) -> web.Response:
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return reply({"error": "control calls need the token given with --token"}, 403)
        try:
            endpoint = self.endpoints[request.match_info["workspace"]]
            method = getattr(endpoint, request.match_info["method"])
            result = await method(**orjson.loads(await request.read() or b"{}"))
        except (AttributeError, LookupError, TypeError, ValueError, re.error, SqlError) as error:
            return reply({"error": f"{type(error).__name__}: {error}"}, 400)
        return reply({"result": result})
