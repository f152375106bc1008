"""A cluster's Python commands, with `spark`, `dbutils.notebook.exit` and `dbutils.fs.mounts`."""

import functools
import io
import traceback
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NoReturn

from ..engine import Result, Row, SqlError


class _Exit(BaseException):
    """Not an Exception, so that the command's own handlers let it pass."""


def _exit(value: object) -> NoReturn:
    raise _Exit(str(value))


class _Rows:
    """The little of a DataFrame that `spark.sql` gives. Values are strings."""

    def __init__(self, result: Result) -> None:
        self.columns = [column.name for column in result.columns]
        self._rows = result.rows

    def collect(self) -> list[Row]:
        return self._rows

    def first(self) -> Row | None:
        return self._rows[0] if self._rows else None

    def count(self) -> int:
        return len(self._rows)


class Spark:
    """`sql` knows catalogs and grants; everything else is the engine's own session."""

    def __init__(self, session: object, execute: Callable[[str], Result]) -> None:
        self._session, self._execute = session, execute

    def sql(self, text: str) -> _Rows:
        return _Rows(self._execute(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)


def run_python(
    code: str, variables: dict[str, Any], spark: Spark, mounts: Mapping[str, str]
) -> Result:
    output = io.StringIO()
    listed = [
        SimpleNamespace(mountPoint=point.removeprefix("dbfs:"), source=source)
        for point, source in mounts.items()
    ]
    variables.update(
        spark=spark,
        dbutils=SimpleNamespace(
            notebook=SimpleNamespace(exit=_exit), fs=SimpleNamespace(mounts=lambda: listed)
        ),
        print=functools.partial(print, file=output),
    )
    try:
        exec(compile(code, "<command>", "exec"), variables)
    except _Exit as value:
        return Result(text=str(value))
    except (Exception, SystemExit) as failure:
        raise SqlError("", "", "".join(traceback.format_exception_only(failure)).strip()) from None
    return Result(text=output.getvalue().rstrip("\n"))
