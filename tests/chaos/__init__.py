"""Runs the scenarios in tests/scenarios under kills and faults, and checks Hoist's promises."""

from .scenario import Scenario
from .trial import Trial

__all__ = ["Scenario", "Trial"]
