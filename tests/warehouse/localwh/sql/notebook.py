"""A cluster's Python commands, with `spark`, `dbutils.notebook.exit` and `dbutils.fs.mounts`."""

import functools
import io
import traceback
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, NoReturn

from ..engine import Result, SqlError


class _Exit(BaseException):
    """Not an Exception, so that the command's own handlers let it pass."""


def _exit(value: object) -> NoReturn:
    raise _Exit(str(value))


def run_python(
    code: str, variables: dict[str, Any], spark: object, mounts: Mapping[str, str]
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
