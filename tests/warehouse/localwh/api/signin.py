"""Checking tokens, and issuing them: OAuth machine-to-machine, and Entra's form of it."""

from __future__ import annotations

import base64
from urllib.parse import parse_qsl

from aiohttp import web

from ..engine import Json
from .call import ApiError, Call, refusal, route

DATABRICKS_RESOURCE = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d"
TENANT = "11111111-2222-3333-4444-555555555555"


def expired(call: Call) -> ApiError:
    status = call.workspace.switches.expired_status
    cause = "io.jsonwebtoken.ExpiredJwtException: JWT expired" if status == 400 else "Invalid Token"
    return ApiError(
        status,
        f"<html><head><title>Error {status} {cause}</title></head><body><h2>HTTP ERROR {status}"
        f"</h2>Problem accessing {call.request.path}. Reason:<pre>{cause}</pre></body></html>",
    )


def authenticate(call: Call) -> str:
    """Returns the caller's name."""
    scheme, _, given = call.request.headers.get("Authorization", "").partition(" ")
    if scheme != "Bearer" or not given:
        message = "Credential was not sent or was of an unsupported type for this API."
        raise ApiError(401, {"error_code": 401, "message": message})
    token = call.workspace.identity.tokens.get(given)
    if not token:
        raise ApiError(403, {"error_code": 403, "message": "Invalid access token."})
    if token.expires_at <= call.workspace.clock.now():
        raise expired(call)
    return token.principal


@route("discovery", "GET", "/.well-known/databricks-config", public=True)
async def host_metadata(call: Call) -> Json:
    if not call.workspace.switches.discovery:
        raise refusal(404, "NOT_FOUND", "Not found")
    return {
        "oidc_endpoint": f"{call.origin}/oidc",
        "workspace_id": call.workspace.switches.workspace_id,
    }


@route("discovery", "GET", "/oidc/.well-known/oauth-authorization-server", public=True)
async def oauth_metadata(call: Call) -> Json:
    return {
        "issuer": f"{call.origin}/oidc",
        "authorization_endpoint": f"{call.origin}/oidc/v1/authorize",
        "token_endpoint": f"{call.origin}/oidc/v1/token",
    }


@route("discovery", "GET", "/aad/auth", public=True)
async def tenant_redirect(call: Call) -> web.Response:
    location = f"{call.origin}/{TENANT}/oauth2/authorize?response_type=code"
    return web.Response(status=302, headers={"Location": location})


def oauth_error(status: int, code: str, description: str) -> ApiError:
    return ApiError(status, {"error": code, "error_description": description})


def grant(call: Call, form: dict[str, str], client_id: str, secret: str) -> Json:
    identity, seconds = call.workspace.identity, call.workspace.switches.token_seconds
    if form.get("grant_type") != "client_credentials":
        raise oauth_error(400, "unsupported_grant_type", "The grant type is not supported")
    client = identity.clients.get(client_id)
    if not client or client.secret != secret:
        raise oauth_error(401, "invalid_client", "Client authentication failed")
    token = identity.issue(client.principal, seconds)
    return {"access_token": token, "token_type": "Bearer", "expires_in": int(seconds)}


@route("token", "POST", "/oidc/v1/token", public=True)
async def oauth_token(call: Call) -> Json:
    form = dict(parse_qsl(call.raw_body.decode()))
    basic = call.request.headers.get("Authorization", "").removeprefix("Basic ")
    try:
        client_id, _, secret = base64.b64decode(basic).decode().partition(":")
    except ValueError:
        raise oauth_error(401, "invalid_client", "Client authentication failed") from None
    if "all-apis" not in form.get("scope", "").split():
        raise oauth_error(400, "invalid_scope", "The scope must be all-apis")
    return grant(call, form, client_id, secret) | {"scope": "all-apis"}


@route("token", "POST", "/{tenant}/oauth2/token", public=True)
async def entra_token(call: Call) -> Json:
    form = dict(parse_qsl(call.raw_body.decode()))
    if form.get("resource") != DATABRICKS_RESOURCE:
        raise oauth_error(400, "invalid_resource", "AADSTS500011: The resource was not found")
    body = grant(call, form, form.get("client_id", ""), form.get("client_secret", ""))
    return body | {"expires_in": str(body["expires_in"]), "resource": form["resource"]}
