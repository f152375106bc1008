"""Tests wait for conditions, never for a length of time."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_until(condition: Callable[[], T | None], what: str = "", timeout: float = 120) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout:g} s for {what or 'a condition'}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def stays(condition: Callable[[], object], what: str = "", seconds: float = 0.5) -> None:
    """Fails if the condition stops holding. A slow machine can only make it pass."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert condition(), f"it did not stay true that {what or 'the condition held'}"
        time.sleep(0.05)
