"""Who may do what: legacy table access control, and Unity Catalog's privileges."""

from ..engine import Session, SqlError
from . import errors
from .backend import SqlWorkspace
from .command import ANY_FILE, HIVE, Command
from .errors import Name

_CREATES = ("CREATE TABLE", "CREATE LIKE", "CREATE VIEW", "DEEP CLONE", "SHALLOW CLONE", "SYNC")
_MANAGES = ("GRANT", "DENY", "REVOKE", "SHOW GRANTS", "OWNER", "RENAME", "ALTER VIEW")
_DROPS = ("DROP", "DROP SCHEMA", "DROP CATALOG", "DROP FUNCTION")
_OPEN = ("OTHER", "USE", "SHOW SCHEMAS", "CREATE CATALOG", "REFRESH")


def ancestry(name: Name) -> list[Name]:
    """The object and what it inherits from, outermost first."""
    return [name] if name == ANY_FILE else [name[: n + 1] for n in range(len(name))]


def _right_to_use(name: Name) -> str:
    return "EXECUTE" if name[0] != HIVE and name[-1].endswith("()") else "SELECT"


class Access:
    """One principal's rights."""

    def __init__(self, workspace: SqlWorkspace, principal: str, superuser: bool = False) -> None:
        self.workspace, self.principal = workspace, principal
        self.registry, self.switches = workspace.registry, workspace.switches
        self.identities = workspace.principals.groups_of(principal) | {principal}
        self.admin = "admins" in self.identities
        self.unity_admin = superuser or (self.admin and self.switches.uc_admins_pass)

    def owns(self, name: Name) -> bool:
        return self.registry.get(name).owner in self.identities

    def _actions(self, name: Name) -> set[str]:
        grants = (grant for scope in ancestry(name) for grant in self.registry.get(scope).grants)
        return {action for principal, action in grants if principal in self.identities}

    def denied(self, name: Name, privilege: str) -> bool:
        if (self.admin or self.owns(name)) and self.switches.owners_pass_deny:
            return False
        return self.has_denial(name, privilege)

    def has_denial(self, name: Name, privilege: str) -> bool:
        return bool(self._actions(name) & {f"DENIED_{privilege}", "DENIED_ALL PRIVILEGES"})

    def _is_admin_of(self, name: Name) -> bool:
        return self.admin if name[0] == HIVE else self.unity_admin

    def holds(self, name: Name, privilege: str) -> bool:
        if self.denied(name, privilege):
            return False
        if self._is_admin_of(name) or self.owns(name):
            return True
        return bool(self._actions(name) & {privilege, "ALL PRIVILEGES"})

    def _refuse(self, name: Name, privilege: str) -> SqlError:
        noun = ("Catalog", "Schema", "Table", "any file")[len(name) - 1]
        if name[0] != HIVE:
            text = f"User does not have {privilege} on {noun} '{errors.dotted(name)}'."
            return errors.error("PERMISSION_DENIED", "42501", text)
        what = noun if name == ANY_FILE else f"{noun.lower()} {errors.quoted(name[1:] or name)}"
        text = f"Insufficient privileges: User does not have permission {privilege} on {what}."
        return errors.error("INSUFFICIENT_PERMISSIONS", "42501", text)

    def _need_one(self, name: Name, privilege: str) -> None:
        missing = name[0] != HIVE and name not in self.registry.records  # and will not be found
        if not missing and not self.holds(name, privilege):
            raise self._refuse(name, privilege)

    def enter(self, name: Name) -> None:
        if name in ((), ANY_FILE):
            return
        if name[0] != HIVE:
            self._need_one(name[:1], "USE CATALOG")
        if len(name) > 1:
            self._need_one(name[:2], "USAGE" if name[0] == HIVE else "USE SCHEMA")

    def need(self, name: Name, privilege: str) -> None:
        self.enter(name)
        self._need_one(name, privilege)

    def _manages(self, name: Name) -> bool:
        """Raises if it does, but may not use what holds the object."""
        if self._is_admin_of(name):
            return True
        scopes = [name] if name[0] == HIVE else ancestry(name)
        owned = next(filter(self.owns, scopes), None)
        if not owned and "MANAGE" not in self._actions(name):
            return False
        self.enter((owned or name)[:-1])
        return True

    def manage(self, name: Name) -> None:
        if not self._manages(name):
            raise self._refuse(name, "OWN" if name[0] == HIVE else "MANAGE")

    def read(self, name: Name) -> None:
        self.need(name, _right_to_use(name))
        self._read_below(name, frozenset())

    def _read_below(self, name: Name, outer: frozenset[Name]) -> None:
        """Unity Catalog asks a view's owner. Hive asks the reader, wherever the owner changes."""
        record = self.registry.get(name)
        if not record.view or name in outer:
            return
        for table in filter(
            self.registry.records.__contains__, record.view.reads + record.view.calls
        ):
            if HIVE not in (name[0], table[0]):
                Access(self.workspace, record.owner or "").need(table, _right_to_use(table))
            elif table[0] != name[0] or self.registry.get(table).owner != record.owner:
                self.need(table, _right_to_use(table))
            self._read_below(table, outer | {name})

    def _describe(self, name: Name) -> None:
        if len(name) < 3:
            self.enter(name)
        elif name[0] == HIVE:
            self.need(name, "READ_METADATA")
        elif not self._manages(name):
            self.need(name, _right_to_use(name))

    def _change_unity_view(self, command: Command) -> None:
        """It runs with its owner's rights, so nobody may borrow another's."""
        name = command.name
        if command.verb == "ALTER VIEW" and not self.owns(name):
            raise self._refuse(name, "OWN")
        if command.verb == "OWNER" and command.grantee not in self.identities:
            text = (
                f"Only a metastore admin can give the view '{errors.dotted(name)}' to "
                f"{command.grantee}, which is neither the user nor one of the user's groups."
            )
            raise errors.error("PERMISSION_DENIED", "42501", text)

    def _create(self, name: Name) -> None:
        self.need(name[:2], "CREATE" if name[0] == HIVE else "CREATE TABLE")

    def _check_target(self, command: Command) -> None:
        verb, name = command.verb, command.name
        exists = name in self.registry.records
        if verb in _CREATES:
            self._create(name)
            if exists and len(name) == 3 and "OR REPLACE" in command.flags:
                self.need(name, "MODIFY") if verb != "CREATE VIEW" else self.manage(name)
        elif verb == "CREATE FUNCTION":
            self.need(name[:2], "CREATE_NAMED_FUNCTION" if name[0] == HIVE else "CREATE FUNCTION")
            if exists and "OR REPLACE" in command.flags:
                self.manage(name)
        elif verb == "CREATE SCHEMA":
            if not exists:
                self.need(name[:1], "CREATE" if name[0] == HIVE else "CREATE SCHEMA")
        elif verb == "SHOW GRANTS" and command.grantee == self.principal:
            return
        elif not exists and (len(name) == 3 or name[0] != HIVE):
            self.enter(name)
        elif verb in _MANAGES + _DROPS or (verb == "DESCRIBE HISTORY" and name[0] == HIVE):
            self.manage(name)
            if name[0] != HIVE and self.registry.get(name).view and not self.unity_admin:
                self._change_unity_view(command)
        elif not command.writes:
            self._describe(name)
        elif len(name) < 3 or "VIEW" in command.flags:
            self.manage(name)
        else:
            self.need(name, "MODIFY")
            if name[0] != HIVE:
                self.need(name, "SELECT")

    def check(self, command: Command, session: Session) -> None:
        for ref in (*command.refs(), *command.calls):
            if ref.name[0] == HIVE and not session.enforce_grants:
                continue
            if ref.path is not None:
                if session.enforce_grants:
                    writes = ref is command.target and command.writes
                    self.need(ANY_FILE, "MODIFY" if writes else "SELECT")
            elif ref is command.target:
                if command.verb not in _OPEN:
                    self._check_target(command)
            elif ref is command.other and command.verb == "RENAME":
                self._create(ref.name)
            elif ref is command.other and command.verb == "SYNC":
                self.manage(ref.name)
            elif ref.name in self.registry.records:
                self.read(ref.name)
