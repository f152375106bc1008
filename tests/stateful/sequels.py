"""What often follows a step. Some harm takes four or five steps in order, which chance alone would
seldom give. Other steps still come between them."""

from __future__ import annotations

import re

from .dice import Dice
from .script import Step, parse

# By a pattern for the step. {0} is what its group matched. A semicolon stands for a new line.
SEQUELS = {
    r"redefine (sales\.f\(\)) b": (
        "hoistctl revert sales; copy {0}; hoistctl adopt {0} main.{0}; hoistctl enqueue sales",
    ),
    r"copy (\S+) as_is": ("hoistctl adopt {0} main.{0}",),
    r"redefine (sales\.f\(\)|sales\.v)": (
        "hoistctl refresh {0}",
        "hoistctl refresh {0}; hoistctl refresh sales",
        "fail write; hoistctl refresh {0}; copy {0}; hoistctl revert {0}",
    ),
    r"revoke (sales\.b) SELECT": ("hoistctl cutover sales.v --hold", "hoistctl refresh sales.v"),
    r"revoke main\.(sales\.\S+)": ("insert {0} boss; hoistctl cutover {0}; hoistctl rollback {0}",),
    r"(?:share|rename)_partition (sales\S+)": ("hoistctl refresh {0}", "hoistctl cutover {0}"),
    r"damage main\.(\S+)": (
        "insert {0} boss; hoistctl refresh {0}; hoistctl verify {0};"
        " after 1 difference: fail any; hoistctl cutover {0}",
    ),
    r"delay (grant)": (
        "grant sales.a SELECT eve; hoistctl refresh sales.a;"
        " revoke sales.a SELECT eve; hoistctl refresh sales.a; deliver",
    ),
    r"hook_\w+: comment (\S+)": ("hoistctl rollback {0}",),
    r"hoistctl adopt (sales\.v)": (
        "hoistctl cutover {0} --hold --accept LOCKED_OUT; redefine {0};"
        " hoistctl commit {0}; hoistctl purge {0}",
        "hoistctl cutover {0} --accept LOCKED_OUT; hoistctl revert sales",
    ),
    r"hoistctl purge (sales\.[vw])": ("create {0} view; hoistctl purge sales",),
    r"save (\w+)": tuple(
        f"hoistctl rollback sales; after {nth} GRANT: restore; hoistctl purge sales"
        for nth in (1, 2)
    ),
}


def sequel_of(step: Step, dice: Dice) -> list[Step]:
    for pattern, sequels in SEQUELS.items():
        if found := re.search(pattern, str(step)):
            return parse(dice.choice(sequels).format(found[1]).replace(";", "\n"))
    return []
