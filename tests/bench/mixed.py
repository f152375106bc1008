"""Migrates, refreshes and cuts over a realistic estate, and counts the calls that each takes."""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from harness import Hoist, Warehouse
from harness.cutover import GO
from harness.warehouse import Json, Statement

from . import baseline, mixed_estate, report
from .measure import Bench, bench_on, finish, migrate, shape

_POLLS = ("submit", "poll")  # a submit is counted as its statement
_CUT_OVER = 200


@contextmanager
def _workspace(bench: Bench, estate: list[Json], **switches: object) -> Iterator[Warehouse]:
    with bench.workspace(mixed_estate.tables_of(estate), **switches) as warehouse:
        mixed_estate.add_views_and_grants(warehouse, estate)
        yield warehouse


def _kind_of(statement: Statement, warehouse: Warehouse) -> str:
    side = "target" if f"`{warehouse.catalog}`" in statement.text else "source"
    return f"{shape(statement.text)} ({side})"


@contextmanager
def _counting(warehouse: Warehouse, objects: int) -> Iterator[dict[str, float]]:
    """Gets the statements and REST calls for each object, by kind."""
    profile: dict[str, float] = {}
    mark, before = warehouse.mark(), Counter[str](warehouse.stats()["calls"])
    yield profile
    calls = Counter[str](warehouse.stats()["calls"]) - before
    kinds = Counter({f"REST {name}": calls[name] for name in calls if name not in _POLLS})
    for each in warehouse.ledger(after=mark, source=["warehouse", "cluster"]):
        kinds[_kind_of(each, warehouse)] += 1
    profile |= {kind: count / objects for kind, count in kinds.most_common()}


def _calls_in_freeze(hoist: Hoist, mark: int, objects: int) -> dict[str, float]:
    """For each object, by kind. A REST call shows as the statement that it stands for."""
    (freeze,) = hoist.query("SELECT locked_at, thawed_at FROM cutovers")
    kinds = Counter(
        ("REST " if each.source == "api" else "") + _kind_of(each, hoist.warehouse)
        for each in hoist.warehouse.ledger(after=mark)
        if freeze["locked_at"] < each.start * 1000 < freeze["thawed_at"]
    )
    return {kind: count / objects for kind, count in kinds.most_common()}


def _cut_over(hoist: Hoist, estate: list[Json], scale: float) -> Json:
    """Whole databases, so that each view goes with its tables."""
    chosen = estate[:_CUT_OVER]
    databases = mixed_estate.databases_of(chosen)
    hoist.warehouse.switch(time_scale=scale)
    hoist.restart(migrate={"max_check_age": f"{round(60_000 * scale)}ms"})
    mark = hoist.warehouse.mark()
    with _counting(hoist.warehouse, len(chosen)) as profile:
        finish(hoist, "cutover", *databases, *GO)
    (request,) = hoist.query("SELECT max(id) AS id FROM requests")
    answers = hoist.request("request_objects", request_id=request["id"])["result"]["objects"]
    whole = answers[0]["detail"]["whole"]
    return {
        "calls_to_cut_over": sum(profile.values()),
        "mixed_freeze_seconds": whole["frozen_ms"] / 1000 / scale,
        "freeze_error": abs(whole["check"]["expected_freeze_ms"] / whole["frozen_ms"] - 1),
        "cutover_calls": profile,
        "freeze_calls": _calls_in_freeze(hoist, mark, len(chosen)),
    }


def _model(options: argparse.Namespace) -> Json:
    count, scale = options.objects, options.time_scale
    estate = mixed_estate.objects(count, databases=count // 100, seed=1)
    with bench_on("memory") as bench:
        print(f"The model: {count} objects", flush=True)
        with _workspace(bench, estate, time_scale=scale) as w, bench.hoist(w) as hoist:
            with _counting(w, count) as migration:
                run = migrate(bench, hoist, count, "--all", sample=lambda: None)
            w.switch(time_scale=0)
            with _counting(w, count) as refresh:
                finish(hoist, "refresh", "--all", "--wait")
            figures = {
                "calls_to_migrate": sum(migration.values()),
                "calls_to_refresh": sum(refresh.values()),
                **_cut_over(hoist, estate, options.freeze_scale),
                "migration_calls": migration,
                "refresh_calls": refresh,
                "migration": run,
            }
        if options.no_baseline:
            return figures
        with _workspace(bench, estate, time_scale=scale) as warehouse:
            phases = baseline.run(warehouse, estate, compares=False)
    ratio = run["seconds"] / sum(phases.values())
    return {"mixed_over_unverified": ratio, **figures, "baseline_seconds": phases}


def _spark_run(bench: Bench, count: int, seed: int) -> Json:
    """Each side has its own copy of the estate, since both mark their sources."""
    estate = mixed_estate.objects(count, 1, seed, f"hoist{seed}_", cut=100)
    with _workspace(bench, estate, generate_code=True) as w, bench.hoist(w) as hoist:
        run = migrate(bench, hoist, count, *mixed_estate.databases_of(estate), sample=lambda: None)
    estate = mixed_estate.objects(count, 1, seed, f"baseline{seed}_", cut=100)
    with _workspace(bench, estate, generate_code=True) as warehouse:
        began = time.monotonic()
        phases = baseline.run(warehouse, estate)
        seconds = time.monotonic() - began
    print(f"  Hoist {run['seconds']:.1f} s, baseline {seconds:.1f} s", flush=True)
    return {"speedup": seconds / run["seconds"], "seconds": run["seconds"], "baseline": phases}


def _spark(options: argparse.Namespace) -> Json:
    print(f"Spark: a warm-up, then {options.spark_objects} objects three times", flush=True)
    with bench_on("spark") as bench:
        _spark_run(bench, 4, seed=0)
        runs = [_spark_run(bench, options.spark_objects, seed) for seed in (1, 2, 3)]
    return {"mixed_speedup_spark": median(run["speedup"] for run in runs), "spark": runs}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-mixed ARGS=", description=__doc__)
    parser.add_argument("--only", choices=("model", "spark"))
    parser.add_argument("--objects", type=int, default=2000, help="100 to a database")
    parser.add_argument("--time-scale", type=float, default=0.1, help="of the migration")
    parser.add_argument("--freeze-scale", type=float, default=1.0, help="of the cutover")
    parser.add_argument("--no-baseline", action="store_true", help="on the model")
    parser.add_argument("--spark-objects", type=int, default=10)
    parser.add_argument("--output", type=Path, default=Path("build/bench-mixed.json"))
    options = parser.parse_args()
    figures = _model(options) if options.only != "spark" else {}
    figures |= _spark(options) if options.only != "model" else {}
    sizes = ("objects", "time_scale", "freeze_scale", "spark_objects")
    full_size = all(getattr(options, name) == parser.get_default(name) for name in sizes)
    report.write(options.output, figures, full_size)


if __name__ == "__main__":
    main()
