"""SCIM: the caller, and users, groups and service principals by name."""

from __future__ import annotations

import re

from aiohttp import web

from ..engine import Json
from ..identity import principal_id
from ..workspace import Workspace
from .call import ApiError, Call, reply, route

PATH = "/api/2.0/preview/scim/v2"
COLLECTIONS = {
    "Users": ("user", "userName"),
    "Groups": ("group", "displayName"),
    "ServicePrincipals": ("service_principal", "applicationId"),
}
TERM = re.compile(r"""(\w+) eq (?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s"']+))(?: or |$)""", re.I)
BUILT_IN_GROUPS = ("admins", "users")


def scim_error(status: int, detail: str) -> ApiError:
    schemas = ["urn:ietf:params:scim:api:messages:2.0:Error"]
    return ApiError(status, {"schemas": schemas, "detail": detail, "status": str(status)})


def references(names: list[str]) -> list[Json]:
    return [{"display": name, "value": str(principal_id(name))} for name in sorted(names)]


def resource(workspace: Workspace, name: str, attribute: str) -> Json:
    principals = workspace.identity.principals
    body: Json = {"id": str(principal_id(name)), "displayName": name, attribute: name}
    body["groups"] = references(list(workspace.engine.groups_of(name) - {name}))
    if attribute != "displayName":
        return body | {"active": True}
    local = name in BUILT_IN_GROUPS or principals.get(name, {}).get("workspace_local")
    members = [each for each, about in principals.items() if name in about.get("groups", ())]
    return body | {
        "meta": {"resourceType": "WorkspaceGroup" if local else "Group"},
        "members": references(members),
    }


def names_in(text: str, attribute: str) -> list[str]:
    terms = list(TERM.finditer(text))
    if "".join(term[0] for term in terms) != text or any(
        term[1].lower() not in (attribute.lower(), "displayname") for term in terms
    ):
        raise scim_error(400, f"The filter is not supported: {text}")
    return [re.sub(r"\\(.)", r"\1", term[2] or term[3] or term[4] or "") for term in terms]


@route("me", "GET", PATH + "/Me")
async def me(call: Call) -> web.Response:
    body = resource(call.workspace, call.principal, "userName")
    return reply(body, headers={"X-Databricks-Org-Id": call.workspace.switches.workspace_id})


@route("scim", "GET", PATH + "/{collection:Users|Groups|ServicePrincipals}")
async def search(call: Call) -> Json:
    if not call.workspace.switches.scim:
        raise scim_error(403, "This API is accessible only by admins.")
    identity = call.workspace.identity
    kind, attribute = COLLECTIONS[call.request.match_info["collection"]]
    if "filter" in call.fields:
        names = names_in(call.fields["filter"], attribute)
    else:
        names = sorted({"admin", *BUILT_IN_GROUPS, *identity.principals})
    names = [name for name in names if identity.kind_of(name) == kind]
    start = max(call.number("startIndex", 1), 1)
    page = names[start - 1 :][: call.number("count", 10_000)]
    body: Json = {"totalResults": len(names), "startIndex": start, "itemsPerPage": len(page)}
    if page:
        body["Resources"] = [resource(call.workspace, name, attribute) for name in page]
    return body
