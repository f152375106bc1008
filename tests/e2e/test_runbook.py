"""Runs the commands of docs/runbook.md, in order."""

import re
import shlex

from harness import wait_until
from harness.cutover import add_reader, add_writer, seed_orders
from harness.hoist import ROOT
from harness.jobs import run_to_its_end


def test_the_runbook_goes_from_the_summary_to_the_last_wave_and_the_purge(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    warehouse.seed("sales.clicks", location="s3://lake/clicks")
    warehouse.sql("CREATE VIEW sales.recent AS SELECT * FROM sales.orders")
    writer = add_writer(warehouse, "sales.orders")
    add_reader(warehouse, "sales.orders")
    run_to_its_end(warehouse, writer)
    (hoist.directory / "report.sql").write_text("SELECT * FROM sales.recent\n")
    hoist.start()

    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/runbook.md").read_text(), re.S)
    for line in "".join(blocks).splitlines():
        program, *words = shlex.split(line, comments=True)
        if words[0] == "purge":
            warehouse.advance(days=31)
        if program == "hoistd":
            hoist.hoistd(*words[2:])
        else:
            hoist.ctl(*words)

    assert [wave["state"] for wave in hoist.json("waves")["waves"]] == ["cut over"] * 2
    assert not warehouse.tables("hive_metastore.")
    assert {row["cutover"] for row in hoist.tables().values()} == {"purged"}
    assert (hoist.directory / "report.sql").read_text() == "SELECT * FROM retail.sales.recent\n"
    warehouse.run_job(writer)
    wait_until(lambda: warehouse.table("retail.sales.orders")["rows"] == 12, "the job to write")
