"""A scenario is an estate, an admin's commands, and the end that they must come to."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .trial import Trial

FOLDER = Path(__file__).resolve().parents[1] / "scenarios"


@dataclass(frozen=True)
class Scenario:
    """Decorates a function of a Trial, in any file of tests/scenarios.

    Whatever goes wrong on the way, it must end as an undisturbed run of it does: with the same
    tables, grants, jobs and states, and no more copies made.
    """

    same_end: bool = True  # False where writers run meanwhile; the function then checks the end
    spark: bool = False  # whether the soak runs it on Spark too: it shares no names, and is small

    def __call__(self, script: Callable[[Trial], Any]) -> Script:
        return Script(script.__name__, script, self)


@dataclass(frozen=True)
class Script:
    name: str
    run: Callable[[Trial], Any]
    about: Scenario


def load_scripts(names: list[str] | None = None) -> list[Script]:
    """The named ones, or all, in the order of their files."""
    scripts: dict[str, Script] = {}
    for found in pkgutil.iter_modules([str(FOLDER)]):
        module = importlib.import_module(f"scenarios.{found.name}")
        scripts |= {each.name: each for each in vars(module).values() if isinstance(each, Script)}
    if unknown := set(names or ()) - set(scripts):
        raise SystemExit(f"no scenario {', '.join(unknown)}; there are {', '.join(scripts)}")
    return [scripts[name] for name in names or scripts]
