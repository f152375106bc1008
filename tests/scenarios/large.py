"""Large tables: parts, appended files, a proof that is put off, and `diff`."""

from chaos import Scenario
from harness import wait_until
from harness.cutover import GO
from harness.large import PART, SOURCE, add_to, overwrite, seed_days, seed_flat

ROW = f"INSERT INTO {SOURCE} VALUES (7, 7)"


@Scenario()
def copy_in_parts(trial):
    warehouse = trial.warehouse
    seed_days(warehouse, 4)
    trial.configure(daemon={"diff_rows": 1})
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.sql(add_to(1), f"ALTER TABLE {SOURCE} DROP PARTITION (day = 2)")
    trial.ctl("refresh", "sales", "--dry-run")
    warehouse.answer("greatest", list("abcd"), [["1", "1", "0", "0"]])
    warehouse.answer("AS only_in", ["only_in"], [["source"]])
    trial.ctl("diff", "sales.days", "--rows", "1", code=1)
    trial.ctl("refresh", "sales", "--every", "1d", "--wait")
    trial.ctl("verify", "sales", "--wait")
    trial.ctl("cutover", "sales", *GO)
    trial.expect(target_rows={"sales.days": 301}, cutover={"sales.days": "committed"})


@Scenario(same_end=False)
def part_that_moves_and_part_that_fails(trial):
    warehouse = trial.warehouse
    seed_days(warehouse, 4)
    warehouse.meanwhile(f"{PART}.*'0'", overwrite(0), at="start")
    refusal = warehouse.fail(f"{PART}.*'3'", "[INSUFFICIENT_PERMISSIONS] No. SQLSTATE: 42501")
    trial.configure(migrate={"concurrency": 1})
    trial.ctl("enqueue", "sales", "--wait", code=1)
    refusal.release()
    trial.ctl("retry", "--wait")
    warehouse.sql(*map(add_to, range(1, 4)))
    trial.ctl("refresh", "sales", "--wait")
    trial.expect(state={"sales.days": "done"}, target_rows={"sales.days": 304})


@Scenario()
def many_partitions(trial):
    seed_days(trial.warehouse, 4, format="delta")
    cut = [["source", str(key), "1", "1", "1", "1", "1", None, None] for key in range(4097)]
    trial.warehouse.answer(r"^(?!.*(md5|row_sum)).*LIMIT 4097", list("abcdefghi"), cut)
    trial.ctl("enqueue", "sales", "--wait")
    trial.expect(target_rows={"sales.days": 400})


@Scenario()
def clone_refreshed_in_parts(trial):
    seed_days(trial.warehouse, 3, format="delta")
    trial.ctl("enqueue", "sales", "--wait")
    trial.warehouse.sql(add_to(1), overwrite(2, rows=0))
    trial.ctl("refresh", "sales", "--wait")
    trial.expect(state={"sales.days": "done"}, target_rows={"sales.days": 201})


def cut_over_with_proof_after(trial, **spec):
    seed_flat(trial.warehouse, **spec)
    trial.ctl("enqueue", "sales", "--wait")
    trial.warehouse.meanwhile("DENY MODIFY", ROW, at="start")
    trial.ctl("cutover", "sales", "--proof", "after", *GO)
    trial.expect(target_rows={"sales.days": 101}, warnings={"sales.days": []})


@Scenario()
def append_with_proof_after(trial):
    cut_over_with_proof_after(trial)


@Scenario()
def clone_with_proof_after(trial):
    cut_over_with_proof_after(trial, format="delta")


@Scenario(same_end=False)
def cancelled_between_parts(trial):
    seed_days(trial.warehouse, 4)
    trial.ctl("assess", "sales", "--wait")
    with trial.warehouse.hold(PART) as parts:
        wait_until(lambda: trial.steer("enqueue", "sales"))
        parts.wait()
        wait_until(lambda: trial.steer("cancel", "sales"))
        # Not until they have ended: a statement that the warehouse forgets cannot be cancelled.
        wait_until(lambda: not trial.query("SELECT 1 FROM tasks WHERE helper AND NOT cancelled"))
    trial.wait_quiet()
    trial.expect(state={"sales.days": "assessed"})
