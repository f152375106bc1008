"""A yes at the prompt goes for what was listed, whatever has changed since."""

import contextlib
import json
import os
import pty
import subprocess

from harness.cutover import GO, add_writer, seed_orders
from harness.hoist import Reply, check_sanitizers


def answer_yes(hoist, *words, meanwhile=lambda: None):
    keyboard, terminal = pty.openpty()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, keyboard)
        stack.callback(os.close, terminal)
        process = stack.enter_context(
            hoist.background(*words, "--wait", stdin=terminal, stderr=subprocess.PIPE)
        )
        stack.callback(process.kill)
        asked = ""
        while not asked.endswith("[y/N] ") and (more := process.stderr.read(1)):
            asked += more
        meanwhile()
        os.write(keyboard, b"y\n")
        out, err = process.stdout.read(), asked + process.stderr.read()
        check_sanitizers(err)
        return Reply(process.wait(), out, err)


def test_purge_spares_a_source_whose_retention_passes_at_the_prompt(warehouse, hoist):
    warehouse.seed("sales.old", "sales.new")
    hoist.start(cutover={"retention": "30d"}).ctl("enqueue", "sales", "--wait")
    hoist.ctl("cutover", "sales.old", *GO)
    warehouse.advance(days=31)
    hoist.ctl("cutover", "sales.new", *GO)

    reply = answer_yes(
        hoist, "--json", "purge", "--all", meanwhile=lambda: warehouse.advance(days=31)
    )

    assert list(warehouse.tables("hive_metastore.sales.")) == ["hive_metastore.sales.new"]
    assert "Would drop sales.old" in reply.err and "Drop 1 source," in reply.err
    report = json.loads(reply.out)
    assert {row["name"]: row["outcome"] for row in report["objects"]} == {
        "new": "failed",
        "old": "ok",
    }
    assert (reply.code, report["total"], report["failed"]) == (1, 2, 1)


def test_revert_spares_a_copy_that_is_made_at_the_prompt(warehouse, hoist):
    warehouse.seed("sales.early", "sales.late")
    hoist.start().ctl("assess", "sales")
    hoist.ctl("enqueue", "sales.early", "--wait")

    reply = answer_yes(
        hoist, "revert", "sales", meanwhile=lambda: hoist.ctl("enqueue", "sales.late", "--wait")
    )

    assert list(warehouse.tables("main.sales.")) == ["main.sales.late"]
    assert reply.code == 0 and reply.out.endswith("1 reverted, 1 passed over.\n")


def test_cutover_commit_and_rollback_take_only_the_listed_tables(warehouse, hoist):
    warehouse.seed("sales.a")
    hoist.start().ctl("enqueue", "sales", "--wait")

    def migrate(name):
        warehouse.seed(name)
        hoist.ctl("enqueue", name, "--wait")

    def courses():
        return [row["cutover"] for row in hoist.tables().values()]

    def hold(name):
        hoist.ctl("cutover", name, "--hold", *GO)

    answer_yes(hoist, "cutover", "sales", "--hold", meanwhile=lambda: migrate("sales.b"))
    assert courses() == ["held", None]
    answer_yes(hoist, "commit", "sales", meanwhile=lambda: hold("sales.b"))
    assert courses() == ["committed", "held"]
    migrate("sales.c")
    answer_yes(hoist, "rollback", "sales", meanwhile=lambda: hold("sales.c"))
    assert courses() == [None, None, "held"]


def test_tables_that_cut_over_together_are_not_parted_by_a_refusal(warehouse, hoist):
    warehouse.seed("sales.a", {"name": "sales.big", "bytes": 10**10})
    hoist.start(migrate={"max_table_size": "1GB"}).ctl("enqueue", "sales", "--wait")
    reply = answer_yes(hoist, "cutover", "sales")
    assert reply.code == 1 and "[y/N]" not in reply.err
    assert hoist.table("sales.a")["cutover"] is None


def test_the_job_of_a_refused_table_does_not_fail_the_others(warehouse, hoist):
    seed_orders(warehouse)
    warehouse.seed("sales.big", bytes=10**10)
    jobs = [add_writer(warehouse, name) for name in ("sales.orders", "sales.big")]
    hoist.start(migrate={"max_table_size": "1GB"}).ctl("enqueue", "sales", "--wait")
    answer_yes(hoist, "cutover", "sales", "--each", *(f"--writer-job={job}" for job in jobs))
    assert [row["cutover"] for row in hoist.tables().values()] == [None, "committed"]
    assert warehouse.job(jobs[0])["parameters"][0]["default"] == "main.sales.orders"


def test_a_name_that_reads_as_a_glob_is_not_sent_as_one(warehouse, hoist):
    warehouse.seed("sales.a*")
    hoist.start().ctl("enqueue", "sales", "--wait")
    reply = answer_yes(hoist, "revert", "sales")
    assert reply.code == 2 and "no selector matches `sales.a*` alone" in reply.err
    assert len(warehouse.tables("main.sales.")) == 1
    hoist.ctl("revert", "sales", *GO)
