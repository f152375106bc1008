"""What a case works with: a database of its own, and the hints that it reads from real output."""

import os
import pty
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from harness import wait_until
from harness.cutover import GO
from harness.mishaps import DENIED

SLOW = 10**10  # bytes. A daemon's first copy of so many can be cancelled with no wait.


@dataclass(frozen=True)
class Declared:
    play: Callable
    codes: tuple[str, ...]
    daemon: str | None  # Cases that name the same one share it. None is one of its own.


CASES = {}


def case(*codes, daemon="shared"):
    """The function must read the hint of each of these codes, and leave no error behind."""

    def declare(play):
        assert play.__name__ not in CASES
        CASES[play.__name__] = Declared(play, codes, daemon)
        return play

    return declare


class Hint:
    """Each method fails unless the hint says to do that."""

    def __init__(self, desk, text, command=None):
        assert not re.search(r"\bDB\b|CATALOG\.SCHEMA", text), f"it names no object: {text}"
        self.desk, self.text, self.command = desk, text, command

    def says(self, words, *sql):
        """A step that a person takes. `sql` takes it, if it is one in the warehouse."""
        assert words in self.text, f"the hint does not say {words!r}: {self.text}"
        self.desk.sql(*sql)
        return self

    def run(self, start="", code=0, **blanks):
        """Runs its first command that starts so, as printed, but for blanks such as URL."""
        found = re.search(f"`(hoistctl {re.escape(start)}[^`]*)`", self.text)
        assert found, f"the hint has no `hoistctl {start}`: {self.text}"
        words = [blanks.get(word, word) for word in shlex.split(found[1])[1:]]
        return self.desk.at_terminal(words, code)

    def again(self, options="", code=0):
        """Repeats the command that failed, with the options that the hint says to add."""
        assert (options or "again") in self.text, f"the hint does not say that: {self.text}"
        return self.desk.hoist.ctl(*self.command, *options.split(), code=code)


class Desk:
    """A case's view of a daemon. Its usual table is `table`, with sides `source` and `target`."""

    def __init__(self, hoist, db):
        self.hoist, self.warehouse, self.db = hoist, hoist.warehouse, db
        self.table, self.view = f"{db}.t", f"{db}.v"
        self.source, self.target = f"hive_metastore.{db}.t", f"main.{db}.t"
        self.read = set()

    # Setting the scene. It goes through the socket, which costs less than hoistctl.

    def seed(self, name="t", **spec):
        self.warehouse.seed(f"{self.db}.{name}", **spec)

    def sql(self, *statements, **how):
        """{db}, {source} and {target} stand for the case's own."""
        return self.warehouse.sql(*(each.format(**vars(self)) for each in statements), **how)

    def queue(self, command, select=None, failed=0, **options):
        reply = self.hoist.request(command, select=[select or self.db], **options)
        assert reply["ok"], reply
        args = {"request_id": reply["result"]["request_id"], "wait_ms": 30_000}

        def finished():
            report = self.hoist.request("request", **args)["result"]
            return report if report["finished"] else None

        report = wait_until(finished, f"{command} to end")
        assert not report["error_code"] and report["failed"] == failed, self.hoist.request(
            "request_objects", **args
        )

    def migrate(self, **spec):
        self.seed(**spec)
        self.queue("enqueue")

    def cut_over(self, **spec):
        self.migrate(**spec)
        self.queue("cutover")

    def copy_by_hand(self, how="AS SELECT * FROM"):
        self.sql(
            "CREATE SCHEMA IF NOT EXISTS main.{db}",
            f"CREATE OR REPLACE TABLE {{target}} {how} {{source}}",
        )

    def adopt(self, **spec):
        self.seed(**spec)
        self.copy_by_hand()
        self.queue("adopt", self.table, target=self.target)

    def fail(self, pattern, message=DENIED):
        """Only statements about this case's database."""
        return self.warehouse.fail(f"(?s)^(?=.*`{self.db}`).*(?:{pattern})", message)

    # Reading hints

    def hint_in(self, text, code, command=None):
        found = re.search(rf"(?s)\b{code}(?!\w)[^\n]*\n.*?Next: ([^\n]*)", text)
        assert found, f"no hint for {code} in:\n{text}"
        self.read.add(re.search("[A-Z_]{4,}", code)[0])
        return Hint(self, found[1], command)

    def meet(self, code, *command):
        """Runs a command that must show the code."""
        self.shown = self.hoist.ctl(*command, code=None).text
        return self.hint_in(self.shown, code, command)

    def meet_in(self, code, command, *options, select=None):
        """The same for one that queues work on the case's database, or on `select`."""
        asks = command in ("cutover", "commit", "rollback", "purge", "revert")
        return self.meet(code, command, select or self.db, *options, *(GO if asks else ["--wait"]))

    def meet_in_show(self, code, name=None):
        hint = self.meet(code, "show", name or self.table)
        assert "hoistctl show" not in hint.text
        return hint

    def meet_in_status(self, code):
        """Trouble that holds the queue up."""
        wait_until(lambda: self.trouble() == code, code)
        return self.hint_in(code + self.hoist.ctl("status").out.partition("Held up")[2], code)

    def at_terminal(self, words, code):
        """Says yes if it asks."""
        keyboard, terminal = pty.openpty()
        try:
            os.write(keyboard, b"y\n")
            return self.hoist.ctl(*words, code=code, input=None, stdin=terminal)
        finally:
            os.close(keyboard)
            os.close(terminal)

    # Seeing it end

    def row(self, name=None):
        return self.hoist.table(name or self.table)

    def warnings(self, name=None):
        return {each["code"] for each in self.row(name)["warnings"]}

    def trouble(self):
        return self.hoist.request("status")["result"]["trouble_code"]

    def errors(self):
        return self.hoist.query("SELECT * FROM messages WHERE database = ?", self.db)

    def rows(self, name=None):
        return self.warehouse.table(name or self.target)["rows"]

    def expect(self, name=None, **fields):
        row = self.row(name)
        assert {key: row[key] for key in fields} == fields, row

    def reload(self, **sections):
        self.hoist.configure(**sections)
        assert self.hoist.request("reload")["ok"]
