"""Chooses what the world does next, by the themes of the run."""

from __future__ import annotations

from collections.abc import Callable

from .dice import Dice
from .estate import (
    ADMIN,
    BASE,
    CONTAINERS,
    DATABASE,
    FUNCTION,
    KINDS,
    OTHER_TABLE,
    OWNER,
    STAFF,
    TOP_VIEW,
    VIEW,
    target_of,
)
from .stage import Stage


class Acts:
    """Each method spells one act for a source."""

    def __init__(self, stage: Stage, dice: Dice, themes: list[str], sources: list[str]) -> None:
        self.stage, self.dice, self.themes, self.sources = stage, dice, themes, sources
        self.aim: str | None = None  # what Hoist has just looked at

    def choose(self, source: str, during_command: bool) -> str:
        acts: dict[Callable[[str], str], int] = {self._mishap: 1, self._change_rows: 1}
        acts[self._second_command] = during_command
        for theme, act, weight in [
            ("rows", self._change_rows, 5),
            ("adoption", self._change_rows, 2),
            ("parts", self._change_rows, 3),
            ("parts", self._change_partition, 3),
            ("grants", self._change_grants, 6),
            ("views", self._redefine, 6),
            ("failures", self._fail, 4),
            ("proxy", self._change_rows, 3),
            ("proxy", self._hold, 3),
            ("own grants", self._change_own_grant, 8),
            ("functions", self._redefine_function, 6),
            ("functions", self._fail, 1),
            ("owners", self._change_grant_beneath, 5),
            ("delays", self._delay, 4),
            ("delays", self._change_grants, 3),
            ("damage", self._damage, 4),
            ("damage", self._change_rows, 3),
            ("objects", self._change_object, 3),
            ("stores", self._save if during_command else self._save_or_restore, 4),
        ]:
            acts[act] = acts.get(act, 0) + weight * (theme in self.themes)
        return self.dice.weighted(acts)(source)

    def in_a_hook(self, source: str) -> list[str]:
        anew = (f"create {source} {self.kind(source)}", f"grant {source} SELECT bob")
        return list(self.dice.weighted({(f"comment {source}",): 3, anew: 2, ("fail hook",): 1}))

    def _side(self, source: str) -> str:
        return self.aim or self.dice.choice([source, target_of(source)])

    def kind(self, source: str) -> str:
        if source == FUNCTION:
            return "function"
        return self.dice.weighted(dict.fromkeys(KINDS, 1) | {"view": 4})

    def _change_rows(self, source: str) -> str:
        name = self._side(source)
        if self.stage.oracle.history.state[source].kind in ("VIEW", "FUNCTION"):
            return f"redefine {source}"
        if self.dice.chance(25):
            return f"delete {name}"
        return f"insert {name} {self.dice.weighted({'etl': 3, OWNER: 2, ADMIN: 3})}"

    def _redefine(self, source: str) -> str:
        view = source if source == TOP_VIEW else VIEW
        if self.dice.chance(30):
            return f"redefine {target_of(view)} {self.dice.choice([view, target_of(BASE)])}"
        return f"redefine {view} {self.dice.choice(self.sources[: self.sources.index(view)])}"

    def _redefine_function(self, source: str) -> str:
        if self.dice.chance(25):
            copy = f"copy {FUNCTION}"
            return self.dice.choice([copy, f"{copy} as_is", f"redefine {target_of(FUNCTION)}"])
        short_name = OTHER_TABLE.removeprefix(f"{DATABASE}.")
        return f"redefine {FUNCTION} {self.dice.choice([BASE, OTHER_TABLE, short_name])}"

    def _change_grant_beneath(self, source: str) -> str:
        stands = ("etl", "SELECT") in self.stage.oracle.history.state[OTHER_TABLE].grants
        return f"{'revoke' if stands else 'grant'} {OTHER_TABLE} SELECT etl"

    def _delay(self, source: str) -> str:
        return f"delay {self.dice.choice(['grant', 'job'])}"

    def _damage(self, source: str) -> str:
        return f"damage {target_of(source)}"

    def _fail(self, source: str) -> str:
        return f"fail {self.dice.weighted({'write': 3, 'any': 1})}"

    def _hold(self, source: str) -> str:
        return "hold"

    def _change_partition(self, source: str) -> str:
        name = self.aim or self.dice.weighted({source: 4, target_of(source): 1})
        if not self.stage.estate.is_partitioned(name):
            return f"insert {name} {OWNER}"
        return f"{self.dice.choice(['drop', 'overwrite', 'rename', 'share'])}_partition {name}"

    def _change_grants(self, source: str) -> str:
        dice = self.dice
        name = dice.weighted({source: 6, target_of(source): 3, DATABASE: 1})
        verb = dice.weighted({"revoke": 4, "grant": 3, "deny": 3, "own": 1, "comment": 1})
        if verb == "comment":
            return f"comment {source}"
        if verb == "own":
            return f"own {self._side(source)} eve"
        usual = {"SELECT ann": 3, "MODIFY etl": 3, "SELECT etl": 2, "SELECT analysts": 3}
        right = dice.weighted(usual | {"SELECT bob": 1, "SELECT,MODIFY eve": 1})
        return f"{verb} {source if verb == 'deny' and name != DATABASE else name} {right}"

    def _change_own_grant(self, source: str) -> str:
        """One that Hoist would make too. It stands first on the target, and then in Hive."""
        state, target = self.stage.oracle.history.state, target_of(source)
        if self.dice.chance(40):
            name, kind = self.dice.choice(list(CONTAINERS.items()))
            verb = "revoke" if (STAFF, f"USE {kind}") in state[name].grants else "grant"
            return f"{verb} {name} USE_{kind} {STAFF}"
        lacking = [name for name in (target, source) if ("eve", "SELECT") not in state[name].grants]
        return f"grant {lacking[0]} SELECT eve" if lacking else f"revoke {target} SELECT eve"

    def _change_object(self, source: str) -> str:
        name = self._side(source)
        verb = self.dice.weighted({"create": 6, "drop": 2, "copy": 1})
        if verb != "create":
            return f"{verb} {source if verb == 'copy' else name}"
        kind = (
            self.kind(source)
            if name == source or source == FUNCTION
            else self.dice.choice(["delta", "view"])
        )
        return f"create {name} {kind}"

    def _save(self, source: str) -> str:
        if self.stage.saved and self.dice.chance(20):
            return "restore"
        return f"save {self.dice.choice(['backup', 'snapshot'])}"

    def _save_or_restore(self, source: str) -> str:
        return "restore" if self.stage.saved and self.dice.chance(50) else self._save(source)

    def _mishap(self, source: str) -> str:
        return self.dice.choice(["kill", "wait", "jump 3600", "jump -3600"])

    def _second_command(self, source: str) -> str:
        verb = self.dice.choice(
            ["cancel", "rollback", "pause", "verify", "refresh", "revert", "purge"]
        )
        return (
            "also pause"
            if verb == "pause"
            else f"also {verb} {self.dice.choice([source, DATABASE])}"
        )
