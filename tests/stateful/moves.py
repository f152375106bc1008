"""Chooses the next step. Any can come at any time, but those that lead further come oftener."""

from __future__ import annotations

from .acts import Acts
from .commands import (
    ACCEPTABLE,
    COMMANDS,
    JOB_OPTIONS,
    LIKELY,
    LIKELY_FOR_A_FUNCTION,
    MISMATCHES,
    WAIVERS,
    known_commands,
)
from .dice import Dice
from .estate import (
    BASE,
    CONTAINERS,
    DATABASE,
    FUNCTION,
    KINDS,
    OBJECTS,
    OTHER_TABLE,
    STAFF,
    TOP_VIEW,
    VIEW,
    target_of,
)
from .hook import IN_THE_FREEZE, PHASES
from .script import Interruption, Step
from .sequels import sequel_of
from .stage import Stage

PATIENCE = 10  # commands in a row that write nothing
# A run has only some of these. With all at once, few would get as far as a purge.
THEMES = (
    "rows",
    "grants",
    "objects",
    "stores",
    "adoption",
    "parts",
    "views",
    "failures",
    "proxy",
    "own grants",
    "functions",
    "owners",
    "hook",
    "delays",
    "damage",
)
LATER_THEMES = {"functions", "owners", "damage"}  # which need targets from the start
SMALL_PARTS = "set part_size 100"  # one row
LARGE_KINDS = {
    "partitioned": 9,
    "partitioned_delta": 5,
    "external_partitioned": 2,
    "mounted_partitioned": 5,
}


class Moves:
    def __init__(self, stage: Stage, dice: Dice) -> None:
        self.stage, self.dice = stage, dice
        self.themes = [each for each in THEMES if dice.chance(22)] or [dice.choice(THEMES)]
        chosen = {BASE, *(each for each in (OTHER_TABLE, VIEW) if dice.chance(50))}
        if "views" in self.themes:
            chosen |= {OTHER_TABLE, VIEW, TOP_VIEW} if dice.chance(50) else {VIEW}
        if "functions" in self.themes:
            chosen |= {OTHER_TABLE, FUNCTION}
        if "owners" in self.themes:
            chosen |= {OTHER_TABLE, VIEW}
        self.sources = [each for each in OBJECTS if each in chosen]
        self.acts = Acts(stage, dice, self.themes, self.sources)
        self.sequel: list[Step] = []
        self.favourites = [verb for verb in COMMANDS if dice.chance(25)]
        self.has_job = dice.chance(60 if "delays" in self.themes else 25)

    def opening(self) -> list[Step]:
        steps = [Step("add_job")] if self.has_job else []
        kinds = dict.fromkeys(KINDS, 1) | {"delta": 4, "parquet": 3, "view": 0}
        if "proxy" in self.themes:
            steps.append(Step("lose_history"))
        if "hook" in self.themes:
            steps.append(Step("add_hook"))
        if "parts" in self.themes or "damage" in self.themes:
            steps.append(Step(SMALL_PARTS))
            kinds |= LARGE_KINDS
        has_two_owners = TOP_VIEW in self.sources or {"functions", "owners"} & set(self.themes)
        for source in self.sources:
            usual = {FUNCTION: "function", VIEW: "view", TOP_VIEW: "view"}
            kind = usual.get(source) or self.dice.weighted(kinds)
            owner = " eve" if source == OTHER_TABLE and has_two_owners else ""
            steps.append(Step(f"create {source} {kind}{owner}"))
            steps.append(
                Step(f"grant {source} {'SELECT' if source == FUNCTION else 'SELECT,MODIFY'} etl")
            )
        if "owners" in self.themes:
            steps += [Step(f"redefine {VIEW} {OTHER_TABLE}"), Step(f"grant {DATABASE} USAGE etl")]
        if FUNCTION in self.sources and VIEW in self.sources and self.dice.chance(70):
            steps += [Step(f"redefine {VIEW} {FUNCTION}"), Step(f"grant {VIEW} SELECT bob")]
        elif FUNCTION in self.sources:
            steps.append(Step(f"grant {FUNCTION} SELECT bob"))
        if "own grants" in self.themes:
            steps += [Step(f"grant {name} USE_{kind} {STAFF}") for name, kind in CONTAINERS.items()]
        if TOP_VIEW in self.sources:
            steps.append(Step(f"grant {TOP_VIEW} SELECT bob"))
        if LATER_THEMES & set(self.themes) and "adoption" not in self.themes:
            steps.append(Step(f"hoistctl enqueue {DATABASE}"))
        return steps

    def next(self, dice: Dice) -> Step | None:
        """None once the run leads nowhere: all is purged, or all is refused."""
        if self.stage.idle_commands > PATIENCE:
            return None
        self.dice = self.acts.dice = dice
        if self.sequel and dice.chance(85):
            return self.sequel.pop(0)
        step = self._any_step()
        has_target = self.stage.oracle.history.state[target_of(BASE)].type
        if step and has_target and not self.sequel and dice.chance(60):
            self.sequel = sequel_of(step, dice)
        return step

    def _any_step(self) -> Step | None:
        dice = self.dice
        places = {name: row["cutover"] or row["state"] for name, row in self.stage.tables().items()}
        source = dice.weighted({s: 1 if places.get(s) == "purged" else 8 for s in self.sources})
        stands_at = places.get(source)
        is_purged = all(places.get(each) == "purged" for each in self.sources if each != FUNCTION)
        if is_purged and dice.chance(50):
            return Step("restore") if self.stage.saved else None
        if not self.stage.oracle.history.state[source].type and dice.chance(40):
            return Step(f"create {source} {self.acts.kind(source)}")
        if self.stage.is_following and dice.chance(15):
            return Step("hour")
        if self.stage.rig.delayed_calls.holds and dice.chance(15):
            return Step("deliver")
        if self.stage.rig.held_writes.holds:
            if dice.chance(60 if stands_at in ("committed", "purged") else 10):
                return Step("deliver")
            if dice.chance(40):
                return self._command("cutover", source)
        if dice.chance(40):
            return Step(self.acts.choose(source, during_command=False))
        if self.stage.oracle.history.state[target_of(source)].is_damaged and dice.chance(40):
            return self._command(dice.weighted({"verify": 2, "refresh": 1}), source)
        if "adoption" in self.themes and stands_at in (None, "assessed") and dice.chance(70):
            if not self.stage.oracle.history.pairs[source].target_is_theirs:
                return Step(f"copy {source}")
            return self._command("adopt", source)
        if self.stage.refusals.get(source) == "STORE_BEHIND" and dice.chance(40):
            return self._command("reconcile", source)
        if dice.chance(12):
            return self._command(dice.choice(known_commands()), source)
        likely = LIKELY.get(stands_at, LIKELY[None])
        if source == FUNCTION and stands_at in ("done", "failed", "adopted"):
            likely = LIKELY_FOR_A_FUNCTION
        weights = {
            v: likely.get(v, 0) * (4 if v in self.favourites else 1) for v in known_commands()
        }
        return self._command(dice.weighted(weights), source)

    def _command(self, verb: str, source: str) -> Step:
        dice = self.dice
        operands = {"adopt": [source, target_of(source)], "mapping set": [source, "<Skip>"]}
        takes_one = verb.startswith("mapping") or verb == "diff"
        selector = source if takes_one else dice.choice([source, DATABASE])
        words = [verb, *operands.get(verb, [selector])]
        words += [option for option, percent in COMMANDS[verb].items() if dice.chance(percent)]
        if verb == "cutover" and self.has_job:
            words += dice.choice(JOB_OPTIONS)
        if verb == "cutover" and "reconcile" in known_commands():
            words.append("--accept LOCKED_OUT")  # a copy by hand has no grants
        waiver = self._waiver(verb, self.stage.refusals.get(source, ""))
        if waiver and waiver not in words and dice.chance(50):
            words.append(waiver)
        count = dice.weighted({0: 5, 1: 4, 2: 1})
        interruptions = [each for _ in range(count) for each in self._interruption(verb, source)]
        if "hook" in self.themes and verb == "cutover" and dice.chance(50):
            hook = f"hook_{dice.choice(IN_THE_FREEZE)}"
            interruptions = [Interruption(1, hook, act) for act in self.acts.in_a_hook(source)]
        if "damage" in self.themes and verb == "verify" and dice.chance(60):
            interruptions = [Interruption(1, "difference", "fail any")]
        return Step(" ".join(["hoistctl", *words]), tuple(interruptions))

    def _waiver(self, verb: str, code: str) -> str | None:
        if verb == "purge" and code in ACCEPTABLE + MISMATCHES:
            return f"--accept {code}"
        if verb == "cutover" and code in MISMATCHES and "reconcile" in known_commands():
            return f"--accept {code}"
        return WAIVERS.get(code, {}).get(verb)

    def _interruption(self, verb: str, source: str) -> list[Interruption]:
        """An act, and perhaps what makes Hoist's checks too old to rely on."""
        dice, gaps = self.dice, self.stage.gaps.seen[verb]
        if "hook" in self.themes and verb in ("cutover", "commit", "rollback") and dice.chance(60):
            nth, counted = 1, f"hook_{dice.choice(PHASES)}" if verb == "cutover" else "hook"
        elif gaps and dice.chance(60):
            gap = dice.weighted(gaps[dice.choice(list(gaps))])
            nth, counted = gap.nth, gap.name(source)
            self.acts.aim = counted if dice.chance(60) else None
        else:
            counted, most = dice.choice(
                [(source, 6), (source, 20), (target_of(source), 4), (target_of(source), 12)]
                + [("write", 10), ("any", 60), ("call", 8)]
            )
            nth = dice.randint(1, most)
        acts = [self.acts.choose(source, during_command=True)]
        acts += dice.weighted({(): 4, ("wait",): 5, ("stall",): 1, ("kill",): 1})
        self.acts.aim = None
        return [Interruption(nth, counted, act) for act in acts]
