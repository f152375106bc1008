"""Turns what the warehouse has run into what the oracle is told."""

from __future__ import annotations

from collections import defaultdict

from localwh.executor import Execution
from localwh.sql.parser import parse

from .estate import HIVE, Estate, State, as_in_hive
from .oracle import Statement

# The oracle takes a function for a view that cannot be cut over.
VERBS = {"CREATE FUNCTION": "CREATE VIEW", "DROP FUNCTION": "DROP"}


def statement_of(execution: Execution, before: State, estate: Estate) -> Statement:
    if not (execution.writes and execution.took_effect):
        return Statement("", "", frozenset(), before, before, _shows_a_difference(execution))
    parsed = parse(execution.sql, ("main", "default"), execution.session.principal)
    name = ".".join(parsed.other_name if parsed.verb == "RENAME" else parsed.name)
    spelled = parsed.words if parsed.verb in ("GRANT", "DENY", "REVOKE") else ()
    grants = frozenset((parsed.grantee, as_in_hive(privilege)) for privilege in spelled)
    verb = VERBS.get(parsed.verb, parsed.verb)
    return Statement(verb, name.removeprefix(HIVE), grants, before, estate.look())


def _shows_a_difference(execution: Execution) -> bool:
    """Whether its answer has two checksums for one partition."""
    result = execution.result
    names = [column.name for column in result.columns] if result else []
    if not result or not {"piece", "checksum"} <= set(names):
        return False
    checksums = defaultdict(set)
    for row in result.rows:
        checksums[row[names.index("piece")]].add(row[names.index("checksum")])
    return any(len(each) > 1 for each in checksums.values())
