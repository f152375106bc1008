"""Runs statements on the engine, under the tests' rules, and keeps the ledger of them."""

from __future__ import annotations

import asyncio
import itertools
import logging
import os
import re
from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from .compute import Compute
from .engine import UNSAVED, Column, Engine, Json, Result, Session, SqlError, Statement
from .rules import CLIENT_SOURCES, Rule, Triggers
from .switches import Switches

T = TypeVar("T")

THREADS = ThreadPoolExecutor(max_workers=64)
UNPOLLED_SECONDS = 15 * 60
LINGER_SECONDS = 1


async def call_engine(engine: Engine, work: Callable[[], T]) -> T:
    if engine.blocking:
        return await asyncio.get_running_loop().run_in_executor(THREADS, work)
    return work()


@dataclass(slots=True, eq=False)
class Execution:
    text: str  # as sent
    sql: str  # with its parameters filled in
    session: Session
    source: str  # warehouse, cluster, api (a request about grants), job or test
    language: Literal["sql", "python"] = "sql"
    tags: Sequence[Json] = ()
    options: Json | None = None  # the submit call's fields that shape the result
    job_id: int | None = None

    number: int = 0
    id: str = ""
    state: str = "PENDING"
    kind: str = "OTHER"
    writes: bool = False
    took_effect: bool = False
    scanned: Sequence[str] = ()
    started_at: float = 0
    ended_at: float | None = None
    polled_at: float = 0
    charged: float = field(default=0, metadata=UNSAVED)  # by the cost model, in scaled seconds
    held: bool = False
    forgotten: bool = False
    result: Result | None = None
    error: SqlError | None = None
    error_code: str = "BAD_REQUEST"
    task: asyncio.Task[None] | None = field(default=None, metadata=UNSAVED)
    finishing: Statement | None = field(default=None, metadata=UNSAVED)

    def describe(self) -> Json:
        return {
            "number": self.number,
            "id": self.id,
            "text": self.text,
            "tags": {tag["key"]: tag.get("value") for tag in self.tags},
            "principal": self.session.principal,
            "source": self.source,
            "job_id": self.job_id,
            "kind": self.kind,
            "state": self.state,
            "held": self.held,
            "writes": self.writes,
            "wrote": self.writes and self.took_effect,
            "scanned": list(self.scanned),
            "start": self.started_at,
            "end": self.ended_at,
            "charged": self.charged,
            "error": self.error.message if self.error else None,
        }


class Ended(Exception):
    """A rule ended the statement in this state."""


class Executor:
    def __init__(self, engine: Engine, switches: Switches, warehouse: Compute) -> None:
        self.engine = engine
        self.switches = switches
        self.warehouse = warehouse
        self.rules: Triggers[Rule] = Triggers()
        self.ledger: OrderedDict[str, Execution] = OrderedDict()
        self.unfinished: set[Execution] = set()
        self.counts: Counter[str] = Counter()
        self.in_flight = 0  # clients' statements: neither jobs' nor tests'
        self.peak = 0
        # Each sees a statement that has ended, before its client can.
        self.observers: list[Callable[[Execution], None]] = []
        self._numbers = itertools.count(1)
        self._id_prefix = f"01f0{os.urandom(2).hex()}-0000-1000-8000-"
        self._running = 0
        self._slot_queue: OrderedDict[Execution, asyncio.Event] = OrderedDict()

    def submit(self, execution: Execution) -> Execution:
        execution.started_at = execution.polled_at = self.engine.clock.now()
        statement = self._prepare(execution)
        self._record(execution, statement)
        rules = [
            rule
            for rule in self.rules.active
            if execution.source in rule.source and rule.fires(execution.text, execution.writes)
        ]
        if rules or statement.seconds or not self._can_run_inline():
            self._start(execution, statement, rules)
            return execution
        try:
            execution.result = statement.finish()
            execution.took_effect = True
            self._end(execution, "SUCCEEDED")
        except Exception as error:
            self._fail(execution, error)
        return execution

    def take_over(self, ledger: Sequence[Execution]) -> None:
        """Of a saved workspace. What had not ended runs for a moment longer, so that a client that
        starts now finds it running."""
        self._numbers = itertools.count(ledger[-1].number + 1 if ledger else 1)
        for execution in ledger:
            self.ledger[execution.id] = execution
            if execution.ended_at:
                continue
            self.unfinished.add(execution)
            self.in_flight += execution.source in CLIENT_SOURCES
            if execution.took_effect:
                self._end(execution, "SUCCEEDED")
            else:
                lingers = Rule(kind="hold", seconds=LINGER_SECONDS)
                self._start(execution, self._prepare(execution), [lingers])

    async def wait(self, execution: Execution, seconds: float | None = None) -> None:
        if execution.task:
            await asyncio.wait([execution.task], timeout=seconds)

    def cancel(self, execution: Execution) -> None:
        if execution.finishing:
            execution.finishing.cancel()
        elif execution.task:
            execution.task.cancel()

    def cancel_unpolled(self) -> None:
        oldest = self.engine.clock.now() - UNPOLLED_SECONDS
        for execution in self.unfinished:
            if execution.source == "warehouse" and execution.polled_at < oldest:
                self.cancel(execution)

    async def close(self) -> None:
        for execution in list(self.unfinished):
            self.cancel(execution)
        for execution in list(self.unfinished):
            await self.wait(execution, 30)

    def _can_run_inline(self) -> bool:
        return not (
            self.engine.blocking
            or self.switches.statement_seconds
            or self.warehouse.state != "RUNNING"
            or self._slots_are_full()
        )

    def _slots_are_full(self) -> bool:
        return 0 < self.switches.slots <= self._running

    def _prepare(self, execution: Execution) -> Statement:
        if execution.source == "cluster":
            return self.engine.prepare_command(execution.language, execution.sql, execution.session)
        statement = self.engine.prepare(execution.sql, execution.session)
        if execution.source == "api":  # Its request has paid for it.
            statement.seconds = 0
        return statement

    def _record(self, execution: Execution, statement: Statement) -> None:
        execution.number = next(self._numbers)
        execution.id = f"{self._id_prefix}{execution.number:012x}"
        execution.kind = statement.kind
        execution.writes = statement.writes
        execution.scanned = statement.scanned
        self.ledger[execution.id] = execution
        self.unfinished.add(execution)
        if execution.source in CLIENT_SOURCES:
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
            self.counts["statements"] += execution.source != "api"
            self.counts["writes"] += execution.writes
        if len(self.ledger) > self.switches.ledger_limit:
            self._forget_oldest()

    def _forget_oldest(self) -> None:
        ended = next((each for each in self.ledger.values() if each.ended_at), None)
        if ended:
            del self.ledger[ended.id]

    def _start(self, execution: Execution, statement: Statement, rules: list[Rule]) -> None:
        execution.task = asyncio.create_task(self._run(execution, statement, rules))
        # A task that is cancelled before its first step never reaches its own handlers.
        execution.task.add_done_callback(lambda _: self._end(execution, "CANCELED"))

    async def _run(self, execution: Execution, statement: Statement, rules: list[Rule]) -> None:
        needs_slot = execution.source == "warehouse"
        try:
            waited = needs_slot and await self._take_slot(execution)
            execution.state = "RUNNING"
            await self._apply(execution, rules, "start")
            began = self.engine.clock.now() if waited or rules else execution.started_at
            if waited or rules:
                statement = self._prepare(execution)  # What it reads may have changed.
            # The model's time is the whole statement's, so parsing it here is part of that.
            execution.charged = statement.seconds + self.switches.statement_seconds
            await asyncio.sleep(began + execution.charged - self.engine.clock.now())
            await self._apply(execution, rules, "commit")
            await self._finish(execution, statement)
            await self._apply(execution, rules, "end")
            self._end(execution, "SUCCEEDED")
        except asyncio.CancelledError:
            self._end(execution, "CANCELED")
        except Ended as ended:
            self._end(execution, str(ended))
        except Exception as error:
            self._fail(execution, error)
        finally:
            if needs_slot:
                self._leave_slot(execution)

    async def _take_slot(self, execution: Execution) -> bool:
        """Returns whether it had to wait."""
        waited = self.warehouse.state != "RUNNING" or self._slots_are_full()
        if self._slots_are_full():
            turn = self._slot_queue[execution] = asyncio.Event()
            await turn.wait()
        else:
            self._running += 1
        await self.warehouse.until_running()
        return waited

    def _leave_slot(self, execution: Execution) -> None:
        if self._slot_queue.pop(execution, None):
            return
        if self._slot_queue:
            self._slot_queue.popitem(last=False)[1].set()
        else:
            self._running -= 1

    async def _finish(self, execution: Execution, statement: Statement) -> None:
        execution.finishing = statement
        try:
            execution.result = await call_engine(self.engine, statement.finish)
            execution.took_effect = True
        finally:
            execution.finishing = None
            execution.scanned = statement.scanned

    async def _apply(self, execution: Execution, rules: list[Rule], at: str) -> None:
        """Others' statements go first, since another rule may end this one."""
        for rule in sorted(rules, key=lambda rule: rule.kind != "sql"):
            if rule.at == at:
                await self._apply_one(execution, rule)

    async def _apply_one(self, execution: Execution, rule: Rule) -> None:
        match rule.kind:
            case "hold":
                execution.held = True
                await rule.wait()
                execution.held = False
            case "sql":
                session = Session(rule.principal)
                await call_engine(self.engine, lambda: self.engine.execute(rule.sql, session))
            case "fail":
                execution.error_code = rule.error_code
                named = re.match(r"\[([\w.]+)]", rule.message)
                raise SqlError(named[1] if named else "", rule.sqlstate, rule.message)
            case "rows":
                execution.result = Result([Column(name) for name in rule.columns], rule.rows)
                raise Ended("SUCCEEDED")
            case "cancel":
                raise Ended("CANCELED")
            case "close":
                raise Ended("CLOSED")

    def _fail(self, execution: Execution, error: Exception) -> None:
        if not isinstance(error, SqlError):
            logging.error("the engine broke on: %s", execution.sql, exc_info=error)
            error = SqlError("LOCAL_WAREHOUSE_BUG", "42000", f"[LOCAL_WAREHOUSE_BUG] {error!r}")
        if error.error_class == "QUERY_CANCELED":
            self._end(execution, "CANCELED")
        else:
            execution.error = error.with_traceback(None)
            self._end(execution, "FAILED")

    def _end(self, execution: Execution, state: str) -> None:
        if execution.ended_at:
            return
        execution.state = state
        execution.ended_at = self.engine.clock.now()
        execution.task = None
        execution.held = False
        self.unfinished.discard(execution)
        if execution.source in CLIENT_SOURCES:
            self.in_flight -= 1
        for observe in self.observers:
            observe(execution)
