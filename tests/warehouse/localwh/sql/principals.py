"""Users and groups."""

from dataclasses import dataclass

from ..engine import ADMIN
from . import errors


@dataclass(frozen=True)
class Principal:
    groups: tuple[str, ...] = ()
    exists: bool = True
    workspace_local: bool = False


class Principals:
    def __init__(self) -> None:
        self.known = {
            ADMIN: Principal(("admins",)),
            "users": Principal(workspace_local=True),
            "admins": Principal(workspace_local=True),
        }

    def groups_of(self, name: str) -> frozenset[str]:
        groups, pending = {"users", "account users"}, [name, "users", "account users"]
        while pending:
            principal = self.known.get(pending.pop())
            new = set(principal.groups) - groups if principal else set()
            groups |= new
            pending += new
        return frozenset(groups)

    def check_exists(self, name: str, in_unity: bool) -> None:
        principal = self.known.get(name)
        if principal and (not principal.exists or (in_unity and principal.workspace_local)):
            text = f"Could not find principal with name {name}."
            raise errors.error("PRINCIPAL_DOES_NOT_EXIST", "42704", text)
