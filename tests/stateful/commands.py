"""The commands that the search gives, and when each is likely."""

from __future__ import annotations

import functools

from .rig import WRITER_JOB
from .stage import build_has

# Each command's options, with how often in a hundred each is given unprompted.
COMMANDS: dict[str, dict[str, int]] = {
    "assess": {},
    "plan": {"--grants": 50},
    "enqueue": {"--ignore-deny": 25, "--any-size": 20, "--copy": 10},
    "retry": {"--ignore-deny": 15, "--any-size": 10},
    "refresh": {
        "--ignore-deny": 10,
        "--discard-target-writes": 10,
        "--dry-run": 15,
        "--every 1h": 15,
    },
    "diff": {"--key id": 30, "--sql": 30},
    "verify": {"--rows": 50},
    "cancel": {},
    "adopt": {},
    "revert": {"--dry-run": 5},
    "refs": {},
    "jobs": {},
    "waves": {},
    "summary": {},
    "events": {},
    "cutover": {"--hold": 35, "--each": 15, "--proof after": 20, "--dry-run": 3},
    "commit": {},
    "rollback": {"--keep-target": 10, "--dry-run": 5},
    "purge": {"--accept NOT_VERIFIED": 5, "--accept SOURCE_WRITTEN": 5, "--dry-run": 3},
    "reconcile": {},
    "report": {},
    "status": {},
    "mapping set": {},
    "mapping unset": {},
}
# The likely commands, by a source's cutover if it is in one, or else by its state.
LIKELY: dict[str | None, dict[str, int]] = {
    None: {"enqueue": 8, "assess": 1},
    "assessed": {"enqueue": 4, "cutover": 4},
    "skipped": {"mapping unset": 2, "enqueue": 1},
    "failed": {"retry": 3, "refresh": 2, "revert": 2, "cutover": 2},
    "done": {"cutover": 6, "refresh": 3, "revert": 3, "verify": 2, "diff": 1},
    "adopted": {"verify": 5, "cutover": 4, "adopt": 1},
    "running": {"rollback": 1, "reconcile": 1},
    "held": {"commit": 5, "rollback": 3},
    "committed": {"purge": 6, "rollback": 5, "verify": 1},
}
LIKELY_FOR_A_FUNCTION = {"refresh": 6, "revert": 3, "verify": 1, "retry": 1, "enqueue": 1}
# What an admin might add after a refusal. Any other code is tried with --accept.
WAIVERS = {
    "DENY_NOT_PORTABLE": dict.fromkeys(("enqueue", "retry", "refresh"), "--ignore-deny"),
    "TOO_LARGE": dict.fromkeys(("enqueue", "retry"), "--any-size"),
    "TARGET_WRITTEN": {"refresh": "--discard-target-writes", "rollback": "--keep-target"},
    "SOURCE_MISSING": {"rollback": "--keep-target"},
}
JOB_OPTIONS: tuple[list[str], ...] = (
    [],
    ["--jobs auto"],
    [f"--writer-job {WRITER_JOB}"],
    ["--accept JOB_NOT_GIVEN"],
)
ACCEPTABLE = ("NOT_VERIFIED", "SOURCE_WRITTEN", "NOT_OWN", "VIEW_READS_SOURCE", "NO_OWNER")
MISMATCHES = ("VERIFY_MISMATCH", "SCHEMA_MISMATCH", "VIEW_ROWS_DIFFER")


@functools.cache
def known_commands() -> list[str]:
    return [verb for verb in COMMANDS if build_has(verb.split()[0])]
