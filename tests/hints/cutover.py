"""Hints of cutover, commit, rollback and reconcile."""

import re

from harness import wait_until
from harness.cutover import ETL, GO, add_writer, write_hook
from harness.estate import CTAS

from .case import SLOW, case

ROW = "VALUES (0, 'new')"
WRITERS = ("GRANT USAGE ON DATABASE {db} TO `" + ETL + "`",)
WRITERS += ("GRANT SELECT, MODIFY ON TABLE {source} TO `" + ETL + "`",)


def rehearse(desk, code, *options):
    return desk.meet(code, "cutover", desk.db, "--dry-run", *options)


def prints_statement(hint, heading):
    """`diff --sql` must print that statement. Only Spark can run it, as test_diff.py does."""
    assert re.search(f"-- {heading}.*\n(-- .*\n)*INSERT INTO", hint.run("diff", code=1).out)


@case("JOB_NOT_GIVEN", "JOB_NOT_FOUND", "JOB_CANNOT_REACH", "WRITER_NOT_GIVEN", daemon="jobs")
def jobs_that_are_left_out(desk):
    desk.migrate()
    job = add_writer(desk.warehouse, desk.table)
    hint = rehearse(desk, "JOB_NOT_GIVEN")
    hint.again("--accept JOB_NOT_GIVEN")
    refusal = hint.again("--jobs auto", code=1).text
    hint = desk.hint_in(refusal, "JOB_CANNOT_REACH", (*hint.command, "--jobs", "auto"))
    hint.says("what the message says it lacks", *WRITERS).again()

    desk.warehouse.add_lineage(desk.source, job)
    rehearse(desk, "WRITER_NOT_GIVEN").again("--jobs auto")
    hint = rehearse(desk, "JOB_NOT_FOUND", "--writer-job", job, "--reader-job", 5)
    assert str(job) in hint.says("with the right id").run("jobs").out


@case("JOB_NOT_REPOINTED", "NO_HOOK", "HOOK_FAILED", daemon=None)
def a_job_with_the_name_in_its_code(desk):
    desk.seed()
    desk.sql(*WRITERS)
    desk.queue("enqueue")
    job = desk.warehouse.add_job("load", f"INSERT INTO {desk.table} {ROW}", run_as=ETL)
    hint = desk.meet_in("JOB_NOT_REPOINTED", "cutover", "--writer-job", job)
    hint = desk.meet("NO_HOOK", *hint.says("add --repointed").command, "--repointed", job)
    hook = write_hook(desk.hoist.directory, "[ -e deployed ] || exit 3")
    desk.hoist.configure(cutover={"hook": hook})
    hint.says("Set `hook`").run("reload")
    hint = desk.hint_in(hint.again(code=1).text, "HOOK_FAILED", hint.command)
    (desk.hoist.directory / "deployed").touch()
    hint.says("Mend what its output names").again()
    desk.expect(cutover="committed")


@case("JOB_UNCHANGED", "JOBS_UNLISTED", "STREAM_RUNNING", daemon="jobs")
def jobs_that_will_not_be_steered(desk):
    desk.seed()
    desk.sql(*WRITERS)
    desk.queue("enqueue")
    job = add_writer(desk.warehouse, desk.table, settings={"continuous": {}}, seconds=600)
    desk.hoist.token_file.write_text(desk.warehouse.add_token(token="narrow", scopes=["sql"]))
    desk.hoist.restart()
    hint = rehearse(desk, "JOBS_UNLISTED", "--jobs", "auto").says("the scope `jobs`")
    desk.hoist.token_file.write_text(desk.warehouse.token)
    desk.hint_in(hint.again(code=1).text, "STREAM_RUNNING", hint.command).again("--stop-runs")

    with desk.warehouse.fault("error_before", "jobs.update", status=200, times=None):
        hint = desk.meet_in("JOB_UNCHANGED", "cutover", "--writer-job", job, "--stop-runs")
    hint.says("Stop whatever redeploys").again()
    desk.expect(cutover="committed")


@case("STREAM_RUNNING", "CHECKPOINT_LOST", "LOCKED_OUT", "VERIFY_MISMATCH")
def an_adopted_target_that_is_not_ready(desk):
    desk.adopt(format="delta")
    desk.warehouse.alter(desk.source, commit="STREAMING UPDATE")
    desk.sql(*WRITERS, "DELETE FROM {target} WHERE id = 1")
    desk.queue("verify", failed=1)
    stream = desk.meet_in("STREAM_RUNNING", "cutover").says("Stop the stream")
    desk.hint_in(desk.shown, "CHECKPOINT_LOST").says("make the target anew with DEEP CLONE")
    desk.warehouse.advance(5)
    desk.copy_by_hand("DEEP CLONE")
    desk.hint_in(desk.shown, "VERIFY_MISMATCH").run("verify")
    refusal = stream.again("--accept STREAM_RUNNING", code=1).text
    command = (*stream.command, "--accept", "STREAM_RUNNING")
    desk.hint_in(refusal, "LOCKED_OUT", command).again("--carry-grants")
    desk.expect(cutover="committed")


@case("FREEZE_TOO_LONG", "FREEZE_EXCEEDED")
def freezes_that_are_too_long(desk):
    desk.migrate()
    hint = desk.meet_in("FREEZE_TOO_LONG", "cutover", "--max-freeze", "1ms")
    assert not re.search("efresh|fewer tables|--proof", hint.text)
    exceeded = hint.again("--accept FREEZE_TOO_LONG", code=1).text
    desk.hint_in(exceeded, "FREEZE_EXCEEDED").says("a longer --max-freeze")
    desk.hoist.ctl("cutover", desk.db, *re.search(r"--max-freeze \w+", hint.text)[0].split(), *GO)
    desk.expect(cutover="committed")


@case("FENCE_MISMATCH", "SOURCE_WRITTEN")
def a_lock_that_does_not_hold(desk):
    desk.migrate()
    with desk.warehouse.answer("DENY MODIFY", [], []):
        hint = desk.meet_in("FENCE_MISMATCH", "cutover").says("Stop whatever else changes")
    desk.warehouse.meanwhile("COMMENT ON .*deprecated", f"INSERT INTO {desk.source} {ROW}")
    hint = desk.hint_in(hint.again(code=1).text, "SOURCE_WRITTEN", hint.command)
    hint.says("Stop the writer").run("refs")
    hint.again()
    assert desk.rows() == 11


@case("NOT_HELD", "BUSY", "JOB_NOT_GIVEN", "NOT_CUT_OVER", "CUT_OVER", daemon="jobs")
def commands_at_the_wrong_time(desk):
    desk.migrate()
    desk.meet_in("NOT_HELD", "commit").says("a cutover with --hold").run("status")
    desk.queue("cutover", hold=True)
    add_writer(desk.warehouse, desk.table)
    desk.meet_in("NOT_CUT_OVER", "purge").says("Finish its cutover")
    refusal = desk.meet_in("BUSY", "refresh").run("commit", code=1).text
    hint = desk.hint_in(refusal, "JOB_NOT_GIVEN", ("commit", desk.db, *GO))
    hint.again("--accept JOB_NOT_GIVEN")

    desk.meet_in("CUT_OVER", "refresh").says("Nothing needs doing")
    hint = desk.meet_in("CUT_OVER", "revert")
    hint.run("rollback")
    hint.again()
    desk.expect(state="assessed")


@case("ROLLED_BACK", "CUTOVER_STALLED")
def an_undo_that_stalls(desk):
    desk.migrate()
    with desk.warehouse.hold("DENY MODIFY", at="end") as lock:
        waiting = desk.hoist.background("cutover", desk.db, *GO)
        lock.wait()
        revoke = desk.fail("REVOKE")
        rolling = desk.hoist.background("rollback", desk.db, *GO)
        wait_until(lambda: desk.hoist.query("SELECT 1 FROM requests WHERE command = 'rollback'"))
    hint = desk.hint_in(rolling.communicate()[0], "CUTOVER_STALLED")
    waiting.communicate()
    revoke.release()
    hint.says("Mend what the message names").run("rollback")
    desk.hoist.wait_for(desk.table, cutover=None)

    with desk.warehouse.hold("DESCRIBE", times=1) as check:
        waiting = desk.hoist.background("cutover", desk.db, *GO)
        check.wait()
        desk.hoist.ctl("rollback", desk.db, "--yes")
    desk.hint_in(waiting.communicate()[0], "ROLLED_BACK", waiting.args[1:]).again()
    desk.expect(cutover="committed")


@case("TARGET_WRITTEN")
def a_rollback_that_would_strand_rows(desk):
    desk.seed("first")
    desk.cut_over()
    desk.sql(f"INSERT INTO {{target}} {ROW}")
    hint = desk.meet_in("TARGET_WRITTEN", "rollback")
    problem, _, end, *_ = desk.shown.splitlines()
    assert problem.startswith(f"{desk.table}: TARGET_WRITTEN: {desk.target} was written")
    assert re.fullmatch(r"Cutover \d+ \(2 tables\) was not rolled back, and stays committed.", end)
    hint.again("--keep-target")
    prints_statement(hint, "Adds to the source")
    desk.expect(cutover=None)


@case("BUSY", "PERMISSION_DENIED", daemon=None)
def a_table_that_stops_its_group(desk):
    desk.seed("first")
    desk.seed(bytes=SLOW)
    desk.queue("assess")
    with desk.warehouse.hold(CTAS) as copy:
        desk.hoist.request("enqueue", select=[desk.table])
        copy.wait()
        hint = desk.meet_in("BUSY", "cutover")
        assert f"together, so {desk.table} stops" in desk.shown and ".first:" not in desk.shown
        hint.run(f"cancel {desk.table}")
    with desk.fail("`t` IS 'This table is dep"):
        refusal = hint.again(code=1).out
    assert refusal.startswith(f"{desk.table}: PERMISSION_DENIED: [PERMISSION_DENIED]")
    desk.hint_in(refusal, "PERMISSION_DENIED", hint.command).says("`cutover` command").again()


@case("STORE_BEHIND", "NO_UNDO_LOG", daemon=None)
def a_store_that_is_behind(desk):
    hoist = desk.hoist
    desk.migrate()
    older = hoist.snapshot(hoist.directory / "older")
    desk.queue("cutover")
    newer = hoist.snapshot(hoist.directory / "newer")
    hoist.restore(older)
    desk.meet_in("STORE_BEHIND", "refresh").run("reconcile")
    desk.expect(cutover="committed", error_code=None)

    hint = desk.meet_in("NO_UNDO_LOG", "rollback").says("run the cutover's undo script")
    (script,) = newer.glob("undo/*.sql")
    lines = script.read_text().splitlines()
    desk.warehouse.sql(*[line[:-1] for line in lines if line and not line.startswith("--")])
    hint.run("reconcile")
    desk.expect(cutover=None)
