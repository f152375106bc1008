"""Times a migration against the bound and the baseline, on the cost model and on Spark."""

import argparse
import time
from pathlib import Path
from statistics import median

from harness import Hoist
from harness.warehouse import Json

from . import baseline, estate, report
from .measure import Bench, bench_on, migrate, slot_use


class _Estimate:
    """What the daemon expects once a fifth of the bytes are done."""

    def __init__(self, hoist: Hoist, tables: list[Json]) -> None:
        self.hoist, self.fifth = hoist, sum(table["bytes"] for table in tables) / 5
        self.at = 0.0
        self.seconds: float | None = None

    def sample(self) -> None:
        if not self.at:
            status = self.hoist.request("status")["result"]
            if status["states"]["done"]["bytes"] >= self.fifth:
                self.at, self.seconds = time.monotonic(), status["estimate_seconds"]

    def figures(self) -> Json:
        """Call it as the migration ends. Having no estimate counts as being wholly wrong."""
        left = time.monotonic() - self.at if self.at else 0
        error = abs(self.seconds - left) / left if self.seconds is not None else 1.0
        return {
            "estimated_seconds_left": self.seconds,
            "seconds_left": left,
            "estimate_error": error,
        }


def _against_baseline(run: Json, phases: dict[str, float]) -> Json:
    total = sum(phases.values())
    print(f"  Hoist {run['seconds']:.1f} s, baseline {total:.1f} s", flush=True)
    return {
        "speedup": total / run["seconds"],
        "time_over_unverified": run["seconds"] / (total - phases["compare"]),
        "baseline_seconds": phases,
    }


def _model_run(bench: Bench, options: argparse.Namespace, seed: int) -> Json:
    tables = estate.model(options.tables, seed)
    bound = estate.bound(tables) * options.time_scale
    print(f"The model, seed {seed}: {len(tables)} tables, bound {bound:.1f} s", flush=True)
    with bench.workspace(tables, time_scale=options.time_scale) as w, bench.hoist(w) as hoist:
        estimate = _Estimate(hoist, tables)
        run = migrate(bench, hoist, len(tables), "--all", sample=estimate.sample)
        run |= estimate.figures() | {"slots": slot_use(w.ledger(), run["seconds"])}
    run |= {"seed": seed, "bound_seconds": bound, "time_over_bound": run["seconds"] / bound}
    if options.no_baseline:
        return run
    with bench.workspace(tables, time_scale=options.time_scale) as warehouse:
        run |= _against_baseline(run, baseline.run(warehouse, tables))
    run["speedup_model"] = run.pop("speedup")
    return run


def _model(options: argparse.Namespace) -> Json:
    with bench_on("memory") as bench:
        runs = [_model_run(bench, options, seed) for seed in options.seeds]
    keys = (
        *("time_over_bound", "speedup_model", "time_over_unverified", "statements_per_table"),
        *("estimate_error", "warehouse_cpu_share", "warehouse_cores"),
    )
    medians = {key: median(run[key] for run in runs) for key in keys if key in runs[0]}
    return medians | {"model": runs}


def _spark_run(bench: Bench, count: int, median_rows: int, stem: str) -> Json:
    """Each side has its own copy of the estate, since both mark their sources."""
    tables = estate.on_spark(count, median_rows, f"{stem}_hoist")
    rows = sorted((table["rows"] for table in tables), reverse=True)
    print(f"Spark, {stem}: {count} tables, {sum(rows):,} rows", flush=True)
    with bench.workspace(tables, generate_code=True) as warehouse, bench.hoist(warehouse) as hoist:
        databases = {table["name"].split(".")[0] for table in tables}
        run = migrate(bench, hoist, count, *databases, sample=lambda: None)
        run |= {"rows": rows, "slots": slot_use(warehouse.ledger(), run["seconds"])}
    tables = estate.on_spark(count, median_rows, f"{stem}_baseline")
    with bench.workspace(tables, generate_code=True) as warehouse:
        return run | _against_baseline(run, baseline.run(warehouse, tables))


def _spark(options: argparse.Namespace) -> Json:
    with bench_on("spark") as bench:
        _spark_run(bench, 4, 2000, "warming")
        run = _spark_run(bench, options.spark_tables, options.spark_rows, "timed")
    return {"speedup_spark": run["speedup"], "spark": run}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--only", choices=("model", "spark"))
    parser.add_argument("--tables", type=int, default=500)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--time-scale", type=float, default=0.1)
    parser.add_argument("--no-baseline", action="store_true", help="on the model")
    parser.add_argument("--spark-tables", type=int, default=12)
    parser.add_argument("--spark-rows", type=int, default=50_000, help="of the median table")
    parser.add_argument("--output", type=Path, default=Path("build/bench.json"))
    options = parser.parse_args()
    figures = _model(options) if options.only != "spark" else {}
    figures |= _spark(options) if options.only != "model" else {}
    sizes = ("tables", "seeds", "time_scale", "spark_tables", "spark_rows")
    full_size = all(getattr(options, name) == parser.get_default(name) for name in sizes)
    report.write(options.output, figures, full_size)


if __name__ == "__main__":
    main()
