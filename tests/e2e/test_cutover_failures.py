"""A cutover that fails at any point ends committed, or with everything as it was."""

import pytest

from harness.access import grants_on, writes
from harness.cutover import (
    ETL,
    GO,
    OWNER,
    PHASES,
    SCHEDULE,
    SOURCE,
    TARGET,
    add_writer,
    causes,
    hive_side,
    jobs_for,
    migrate,
    pause_status,
    seed_orders,
    write_hook,
)
from harness.mishaps import DENIED


def test_a_hook_that_fails_at_any_phase_undoes_everything(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    warehouse.sql("GRANT MODIFY ON TABLE sales.orders TO users")  # lifting the lock erases this
    warehouse.sql("DENY SELECT ON TABLE sales.orders TO interns")
    *_, jobs = jobs_for(warehouse)
    stopped = {"schedule": SCHEDULE | {"pause_status": "PAUSED"}}
    jobs += ("--writer-job", add_writer(warehouse, "`Sales`.Orders", settings=stopped))
    hook = write_hook(hoist.directory, 'grep -qx "$1" fail && echo "no deploy" && exit 3')
    hoist.start(migrate={"mark_sources": "cutover"}, cutover={"hook": hook, "rename_prefix": "x_"})
    hoist.ctl("enqueue", "sales", "--ignore-deny", "--wait")
    before, on_target = hive_side(warehouse), warehouse.grants("main")

    for phase in PHASES[:-1]:
        (hoist.directory / "fail").write_text(f"{phase}\nrollback\n")
        text = hoist.ctl("cutover", "sales", *jobs, *GO, code=1).text
        assert f"HOOK_FAILED: at `{phase}`" in text and "no deploy" in text
        assert hive_side(warehouse) == before, phase
        assert warehouse.grants("main") == on_target
        assert (hoist.directory / "hook.log").read_text().split()[-2:] == [phase, "rollback"]
        assert hoist.table("sales.orders")["cutover"] is None

    (hoist.directory / "fail").write_text("commit\n")
    assert "Note: HOOK_FAILED" in hoist.ctl("cutover", "sales", *jobs, *GO).out
    assert pause_status(warehouse, jobs[-1]) == "PAUSED"
    assert ("interns", "DENIED_SELECT") in grants_on(warehouse, "hive_metastore.sales.x_orders")


def test_a_failure_of_any_statement_or_job_call_ends_committed_or_as_before(warehouse, hoist):
    """Fails the first call, then the second, and so on, through a cutover and its rollback."""
    seed_orders(warehouse, format="delta")
    *_, jobs = jobs_for(warehouse)
    hoist.configure(migrate={"mark_sources": "cutover"})
    migrate(hoist, rename_prefix="old_")
    before, on_target = hive_side(warehouse), warehouse.grants(TARGET)
    ends = set()

    def statement(skip):
        return warehouse.fail("", DENIED, times=1, skip=skip)

    def job_call(skip):
        return warehouse.fault("error_before", r"jobs\..*|runs\..*", status=400, skip=skip)

    for spoil in (statement, job_call):
        for skip in range(500):
            with spoil(skip) as trigger:
                report = hoist.json("cutover", "sales", *jobs, *GO, code=None)
                end = report["objects"][0]["detail"]["course"]
                if end == "committed":
                    assert writes(warehouse, ETL, TARGET) and TARGET in str(warehouse.jobs())
                    assert "'PAUSED" not in str(warehouse.jobs())
                    if hoist.ctl("rollback", "sales", *GO, code=None).code:
                        assert "'PAUSED" not in str(warehouse.jobs())
                        hoist.ctl("rollback", "sales", *GO)
                assert hive_side(warehouse) == before, (spoil.__name__, skip)
                assert warehouse.grants(TARGET) == on_target
                if not trigger.hits:
                    break
                ends.add((spoil.__name__, end))
    assert len(ends) == 4


def test_an_undo_that_keeps_failing_says_so_and_goes_on(warehouse, hoist):
    seed_orders(warehouse)
    hoist.configure(migrate={"max_attempts": 2})
    migrate(hoist)
    before = hive_side(warehouse)
    hoist.ctl("cutover", "sales", "--hold", *GO)
    with warehouse.fail("REVOKE", DENIED):
        text = hoist.ctl("rollback", "sales", *GO, code=1).text
        assert "CUTOVER_STALLED" in text and "[PERMISSION_DENIED] No." in text
        assert hoist.table("sales.orders")["error_code"] == "CUTOVER_STALLED"
    hoist.wait_for("sales.orders", cutover=None, error_code=None)
    assert hive_side(warehouse) == before


@pytest.mark.parametrize("stop_at", ["hold", "end"])
@pytest.mark.parametrize("unverified", [True, False])
def test_the_undo_script_alone_restores_grants_names_and_jobs(
    warehouse, hoist, stop_at, unverified
):
    warehouse.switch(revoke_erases_grant=unverified, rename_keeps_grants=unverified)
    seed_orders(warehouse)
    warehouse.sql("GRANT MODIFY ON TABLE sales.orders TO users")
    warehouse.sql("GRANT ALL PRIVILEGES ON TABLE sales.orders TO `o'neil; --`")
    *_, jobs = jobs_for(warehouse)
    migrate(hoist, rename_prefix="old_" if stop_at == "end" else None)
    before = hive_side(warehouse)
    report = hoist.json("cutover", "sales", *jobs, *GO, *["--hold"] * (stop_at == "hold"))
    hoist.kill()
    assert hive_side(warehouse)["grants"] != before["grants"]

    script = hoist.directory / report["objects"][0]["detail"]["whole"]["undo_script"]
    lines = script.read_text().splitlines()
    warehouse.sql(*[line[:-1] for line in lines if line and not line.startswith("--")])
    for line in script.with_suffix(".jobs.jsonl").read_text().splitlines():
        warehouse.post("/api/2.2/jobs/update", line)

    after = hive_side(warehouse)
    assert list(after["tables"]) == [SOURCE]
    assert (after["grants"], after["jobs"]) == (before["grants"], before["jobs"])


def test_a_write_that_passes_the_lock_undoes_the_cutover(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist)
    before = hive_side(warehouse)
    late = f"INSERT INTO {SOURCE} VALUES (0, 'late')"
    hoist.ctl("cutover", "sales", "--hold", *GO)
    warehouse.sql(late, principal=OWNER)
    assert causes(hoist.json("commit", "sales", *GO, code=1)) == {"SOURCE_WRITTEN"}
    assert not warehouse.writes("COMMENT ON .*deprecated")

    warehouse.meanwhile("COMMENT ON .*deprecated", late)
    assert causes(hoist.json("cutover", "sales", *GO, code=1)) == {"SOURCE_WRITTEN"}
    assert hive_side(warehouse) == before


def test_where_admins_do_not_pass_a_denial_it_is_undone(warehouse, hoist):
    seed_orders(warehouse)
    migrate(hoist)
    warehouse.switch(owners_pass_deny=False)
    before = hive_side(warehouse)
    assert causes(hoist.json("cutover", "sales", *GO, code=1)) == {"PERMISSION_DENIED"}
    hoist.wait_for("sales.orders", cutover=None)
    assert hive_side(warehouse) == before
