"""Views with settings and types of their own, changed definitions, and partial listings."""

from chaos import Scenario
from harness.cutover import GO
from harness.mishaps import DENIED


@Scenario()
def views_of_another_time(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.t", "sales.dropped", columns="id INT")
    warehouse.switch(timezone="Asia/Tokyo")
    warehouse.sql("CREATE VIEW sales.v AS SELECT id FROM sales.t WHERE id > 0")
    warehouse.switch(timezone="UTC")
    trial.ctl("assess", "sales", "--wait")
    warehouse.sql("DROP TABLE sales.t", "DROP TABLE sales.dropped")
    warehouse.seed("sales.t", columns="id BIGINT")
    trial.ctl("cutover", "sales.v", "--dry-run", code=1)
    reply = trial.ctl("enqueue", "sales", "--wait", code=None)
    assert reply.code == 1 or trial.cancels  # given again, it may find the view done
    trial.expect(error_code={"sales.v": "VIEW_MEANING_DIFFERS"}, state={"sales.v": "done"})


@Scenario()
def new_column_mapping(trial):
    warehouse = trial.warehouse
    warehouse.seed("sales.t", format="delta")
    trial.configure(cutover={"retention": "0"})
    trial.ctl("enqueue", "sales", "--wait")
    warehouse.sql(
        "ALTER TABLE sales.t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
        "INSERT INTO sales.t VALUES (1, 'more')",
    )
    trial.ctl("cutover", "sales", *GO)
    trial.expect(target_rows={"sales.t": 11})
    warehouse.fail("information_schema", DENIED)
    trial.ctl("purge", "sales", "--dry-run")
