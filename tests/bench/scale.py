"""Measures the daemon itself on a large estate, with statements that take no time."""

import argparse
import math
import time
from pathlib import Path

from harness import Hoist, wait_until
from harness.warehouse import Json

from . import estate, report
from .measure import Bench, bench_on, finish, migrate

_TABLES_A_DATABASE = 1000
_LEDGER_LIMIT = 10_000  # so that the warehouse does not grow with the run


def _estate(count: int) -> list[Json]:
    names = estate.names(count, math.ceil(count / _TABLES_A_DATABASE))
    tables = estate.model(count, seed=1)
    return [table | {"name": name} for table, name in zip(tables, names, strict=True)]


def _migration(bench: Bench, count: int) -> Json:
    print(f"Migrating {count:,} tables", flush=True)
    times: list[float] = []
    with (
        bench.workspace(_estate(count), ledger_limit=_LEDGER_LIMIT) as warehouse,
        bench.hoist(warehouse) as hoist,
    ):

        def time_status() -> None:
            began = time.monotonic()
            # With a timeout, Python would poll for the process's end, and add its own delay.
            hoist.ctl("status", timeout=None)
            times.append((time.monotonic() - began) * 1000)

        run = migrate(bench, hoist, count, "--all", sample=time_status)
    print(f"  {run['seconds']:.0f} s, of which the daemon ran {run['daemon_cpu_seconds']:.0f} s")
    times.sort()
    return run | {
        "tables": count,
        "status_calls": len(times),
        "status_median_ms": times[len(times) // 2],
        "status_p99_ms": times[math.ceil(len(times) * 0.99) - 1],
    }


def _pending(hoist: Hoist) -> int:
    states = hoist.request("status")["result"]["states"]
    return int(states["queued"]["objects"] + states["running"]["objects"])


def _restart_ms(bench: Bench, count: int) -> float:
    """From starting the daemon to its first poll of a copy that was running when it was killed."""
    print(f"Restarting with {count:,} tables queued", flush=True)
    with (
        bench.workspace(_estate(count), ledger_limit=_LEDGER_LIMIT) as warehouse,
        bench.hoist(warehouse) as hoist,
    ):
        copy = warehouse.hold("CREATE TABLE")
        finish(hoist, "enqueue", _estate(count)[0]["name"])
        copy.wait()
        finish(hoist, "enqueue", "--all")
        wait_until(lambda: _pending(hoist) == count, "every table to be queued", timeout=1200)
        wait_until(lambda: warehouse.requests("poll"), "a copy to be polled")
        hoist.kill()
        began = warehouse.now()
        hoist.spawn()
        polls = wait_until(
            lambda: [poll["at"] for poll in warehouse.requests("poll") if poll["at"] > began],
            "the first poll",
        )
        return float(min(polls) - began) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-scale ARGS=", description=__doc__)
    parser.add_argument("--tables", type=int, default=100_000, help="and a tenth as many")
    parser.add_argument("--output", type=Path, default=Path("build/bench-scale.json"))
    options = parser.parse_args()
    with bench_on("memory") as bench:
        small, large = (_migration(bench, options.tables // share) for share in (10, 1))
        restart = _restart_ms(bench, options.tables)
    figures = {
        **{key: large[key] for key in ("rss_mb", "status_p99_ms")},
        "growth_10x": large["daemon_cpu_seconds"] / small["daemon_cpu_seconds"],
        "restart_ms": restart,
        **{key: large[key] for key in ("warehouse_cpu_share", "warehouse_cores")},
        "runs": [small, large],
    }
    report.write(options.output, figures, options.tables == parser.get_default("tables"))


if __name__ == "__main__":
    main()
