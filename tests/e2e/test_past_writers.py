"""Writers that only a Delta table's history knows of."""

from harness.cutover import ETL, seed_orders
from harness.jobs import run_to_its_end


def test_a_job_whose_code_names_the_table_is_found_without_lineage(warehouse, hoist):
    seed_orders(warehouse, format="delta")
    job = warehouse.add_job("load", "INSERT INTO sales.orders VALUES (1, 'x')", run_as=ETL)
    run_to_its_end(warehouse, job)
    hoist.start().ctl("assess", "sales", "--wait")

    (row,) = hoist.json("refs", "sales.orders")["objects"]

    (use,) = [each for each in row["detail"]["uses"] if each["kind"] == "job"]
    assert (use["id"], use["name"], use["user"]) == (str(job), "load", ETL)
    assert (use["access"], use["origin"]) == ("writes", "Delta history")
