"""What Databricks' documents leave open. Each probe says whether its sentence is true there."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from databricks.sdk.errors import BadRequest, PermissionDenied
from databricks.sdk.service.catalog import PermissionsChange, Privilege
from databricks.sdk.service.sql import (
    Disposition,
    QueryFilter,
    QueryInfo,
    QueryTag,
    StatementState,
    TimeRange,
)

from harness import SqlFailed
from harness.remote import RemoteWarehouse

HISTORY_SECONDS = 120
TAG = QueryTag("hoist_probe", "1")
EVERYONE = "`account users`"

Probe = Callable[[RemoteWarehouse], bool]


@dataclass(frozen=True)
class Assumption:
    sentence: str
    otherwise: str
    probe: Probe


ASSUMPTIONS: list[Assumption] = []


def assumption(sentence: str, otherwise: str) -> Callable[[Probe], Probe]:
    def add(probe: Probe) -> Probe:
        ASSUMPTIONS.append(Assumption(sentence, otherwise, probe))
        return probe

    return add


def works(warehouse: RemoteWarehouse, *statements: str, refusal: str) -> bool:
    """Only a failure that matches `refusal` is a no. Any other leaves the question open."""
    try:
        warehouse.sql(*statements)
    except SqlFailed as failure:
        if not re.search(refusal, f"{failure.sqlstate} {failure}"):
            raise
        return False
    return True


def has_grant(warehouse: RemoteWarehouse, table: str, principal: str, action: str) -> bool:
    rows = warehouse.sql(f"SHOW GRANTS ON TABLE {table}")
    return [principal.strip("`"), action, "TABLE"] in [row[:3] for row in rows]


def source(warehouse: RemoteWarehouse, form: str = "parquet") -> str:
    warehouse.seed(f"{warehouse.db}.t", format=form, rows=3)
    return f"hive_metastore.{warehouse.db}.t"


def copy(warehouse: RemoteWarehouse) -> str:
    target = f"{warehouse.schema('target')}.t"
    warehouse.sql(f"CREATE TABLE {target} AS SELECT 1 AS id")
    return target


@assumption(
    "A Hive view can read a Unity Catalog table", "Hoist makes no such view; nor should you"
)
def hive_view_reads_unity(warehouse: RemoteWarehouse) -> bool:
    view, target = f"hive_metastore.{warehouse.db}.v", copy(warehouse)
    statements = f"CREATE VIEW {view} AS SELECT id FROM {target}", f"SELECT * FROM {view}"
    return works(warehouse, *statements, refusal="^0A|NOT_SUPPORTED|UNSUPPORTED")


@assumption(
    "A rename keeps a table's id and grants", "Hoist cannot tell that a published copy is its own"
)
def rename_keeps_identity(warehouse: RemoteWarehouse) -> bool:
    table = copy(warehouse)
    before = warehouse.records(f"DESCRIBE DETAIL {table}")[0]["id"]
    warehouse.sql(
        f"GRANT SELECT ON TABLE {table} TO {EVERYONE}", f"ALTER TABLE {table} RENAME TO {table}2"
    )
    same = warehouse.records(f"DESCRIBE DETAIL {table}2")[0]["id"] == before
    return same and has_grant(warehouse, f"{table}2", EVERYONE, "SELECT")


@assumption(
    "The permissions API answers with the grants that it made", "no harm: Hoist reads them back"
)
def permissions_reply_shows_grants(warehouse: RemoteWarehouse) -> bool:
    change = PermissionsChange(principal=EVERYONE.strip("`"), add=[Privilege.SELECT])
    reply = warehouse.client.grants.update("table", copy(warehouse), changes=[change])
    return any(
        each.principal == change.principal and Privilege.SELECT in (each.privileges or [])
        for each in reply.privilege_assignments or []
    )


@assumption("A history shows which properties were set", "no harm: a freeze takes longer")
def history_shows_settings(warehouse: RemoteWarehouse) -> bool:
    table = copy(warehouse)
    warehouse.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('team' = 'sales')")
    latest = warehouse.records(f"DESCRIBE HISTORY {table} LIMIT 1")[0]
    settings = json.loads(latest["operationParameters"] or "{}").get("properties", "{}")
    return bool(json.loads(settings) == {"team": "sales"})


@assumption(
    "The information schema lists a table's own grants", "no harm: Hoist reads them table by table"
)
def information_schema_shows_grants(warehouse: RemoteWarehouse) -> bool:
    table = copy(warehouse)
    catalog, schema, _ = table.split(".")
    warehouse.sql(f"GRANT SELECT ON TABLE {table} TO {EVERYONE}")
    return [EVERYONE.strip("`"), "SELECT"] in warehouse.sql(
        "SELECT grantee, privilege_type FROM system.information_schema.table_privileges"
        f" WHERE table_catalog = '{catalog}' AND table_schema = '{schema}'"
        " AND inherited_from = 'NONE'"
    )


@assumption(
    "Owners and admins pass DENY MODIFY", "the lock of a cutover stops Hoist's own markers too"
)
def owners_pass_deny(warehouse: RemoteWarehouse) -> bool:
    table = source(warehouse)
    warehouse.sql(f"DENY MODIFY ON TABLE {table} TO `users`")
    try:
        return works(warehouse, f"INSERT INTO {table} VALUES (9, 'x')", refusal="^42501|PERMISSION")
    finally:
        warehouse.sql(f"REVOKE MODIFY ON TABLE {table} FROM `users`")


@assumption(
    "Revoking a DENY erases the GRANT beside it", "no harm: a rollback restores the recorded grants"
)
def revoke_erases_grant(warehouse: RemoteWarehouse) -> bool:
    table = source(warehouse)
    for verb, joint in (("GRANT", "TO"), ("DENY", "TO"), ("REVOKE", "FROM")):
        warehouse.sql(f"{verb} MODIFY ON TABLE {table} {joint} `users`")
    return not has_grant(warehouse, table, "users", "MODIFY")


@assumption(
    "_metadata lists a Hive table's files", "refresh and cutover scan such tables to see a change"
)
def metadata_lists_files(warehouse: RemoteWarehouse) -> bool:
    table = source(warehouse)
    listing = f"SELECT count(*) FROM (SELECT DISTINCT _metadata.file_path FROM {table})"
    return works(warehouse, listing, refusal="^42703|UNRESOLVED_COLUMN")


def history_of(warehouse: RemoteWarehouse, count: int) -> list[QueryInfo]:
    """Runs that many tagged statements. Returns their rows, or none if they do not all show."""
    client = warehouse.client
    replies = [
        client.statement_execution.execute_statement(
            f"SELECT {n}", warehouse.warehouse_id, query_tags=[TAG]
        )
        for n in range(count)
    ]
    wanted = QueryFilter(statement_ids=[str(reply.statement_id) for reply in replies])
    for _ in range(HISTORY_SECONDS // 2):
        rows = client.query_history.list(filter_by=wanted).res or []
        if len(rows) == count:
            return rows
        time.sleep(2)
    return []


@assumption(
    "Query tags come back in the history within 2 minutes",
    "a lost reply can end in OUTCOME_UNKNOWN",
)
def history_shows_tags(warehouse: RemoteWarehouse) -> bool:
    return any(TAG in (row.query_tags or []) for row in history_of(warehouse, 1))


@assumption(
    "The history takes a page token together with its filters",
    "no harm if the next is true",
)
def history_takes_token_with_filters(warehouse: RemoteWarehouse) -> bool:
    return history_turns_pages(warehouse, with_filters=True)


@assumption(
    "A page token alone continues a listing of the history",
    "unless the last is true, a lost reply on a busy warehouse can end in OUTCOME_UNKNOWN",
)
def history_takes_token_alone(warehouse: RemoteWarehouse) -> bool:
    return history_turns_pages(warehouse, with_filters=False)


def history_turns_pages(warehouse: RemoteWarehouse, with_filters: bool) -> bool:
    if not (rows := history_of(warehouse, 2)):
        raise TimeoutError("the history did not show two statements in time")
    since = min(row.query_start_time_ms or 0 for row in rows) - 60_000
    ids = {str(row.query_id) for row in rows}
    # Hoist's own filters, and the ids, which keep others' statements off the pages.
    wanted = QueryFilter(
        warehouse_ids=[warehouse.warehouse_id],
        query_start_time_range=TimeRange(start_time_ms=since),
        statement_ids=sorted(ids),
    )
    history = warehouse.client.query_history
    first = history.list(filter_by=wanted, max_results=1)
    try:
        second = history.list(
            filter_by=wanted if with_filters else None,
            max_results=1,
            page_token=first.next_page_token,
        )
    except BadRequest:
        return False
    return {row.query_id for page in (first, second) for row in page.res or []} == ids


@assumption(
    "A result can come by external links",
    "partitions are listed inline, and go uncounted past about 20 MB of names",
)
def external_links_are_on(warehouse: RemoteWarehouse) -> bool:
    try:
        reply = warehouse.client.statement_execution.execute_statement(
            "SELECT 1",
            warehouse.warehouse_id,
            disposition=Disposition.EXTERNAL_LINKS,
            wait_timeout="50s",
        )
    except (BadRequest, PermissionDenied):
        return False
    if reply.status and reply.status.state in (StatementState.PENDING, StatementState.RUNNING):
        raise TimeoutError("the statement did not end in time")
    return bool(reply.result and reply.result.external_links)


def clone_again(warehouse: RemoteWarehouse) -> tuple[str, dict[str, str | None]]:
    table, target = source(warehouse, "delta"), f"{warehouse.schema('target')}.t"
    warehouse.sql(
        f"CREATE TABLE {target}_draft DEEP CLONE {table}",
        f"ALTER TABLE {target}_draft RENAME TO {target}",
        f"COMMENT ON TABLE {target} IS 'kept'",
        f"GRANT SELECT ON TABLE {target} TO {EVERYONE}",
    )
    return target, warehouse.records(f"CREATE OR REPLACE TABLE {target} DEEP CLONE {table}")[0]


@assumption(
    "A second clone is incremental after a rename",
    "a changed Delta table is copied whole in its freeze",
)
def reclone_is_incremental(warehouse: RemoteWarehouse) -> bool:
    return clone_again(warehouse)[1]["num_copied_files"] == "0"


@assumption(
    "A second clone keeps the target's grants", "readers lose access until Hoist has granted again"
)
def reclone_keeps_grants(warehouse: RemoteWarehouse) -> bool:
    return has_grant(warehouse, clone_again(warehouse)[0], EVERYONE, "SELECT")


@assumption("A second clone keeps the target's comment", "no harm: Hoist restates it")
def reclone_keeps_comment(warehouse: RemoteWarehouse) -> bool:
    target = clone_again(warehouse)[0]
    return warehouse.records(f"DESCRIBE DETAIL {target}")[0]["description"] == "kept"


@assumption(
    "A table can take column mapping, and then a second clone",
    "a source that renames a column must be reverted and enqueued again",
)
def reclone_follows_mapping(warehouse: RemoteWarehouse) -> bool:
    target, table = clone_again(warehouse)[0], f"hive_metastore.{warehouse.db}.t"
    mapped = "SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')"
    statements = f"ALTER TABLE {table} {mapped}", f"ALTER TABLE {target} {mapped}"
    clone = f"CREATE OR REPLACE TABLE {target} DEEP CLONE {table}"
    return works(warehouse, *statements, clone, refusal="COLUMN_MAPPING")


@assumption(
    "A Hive view shows the settings that it was made under",
    "each view that does more than pick columns is scanned",
)
def view_shows_settings(warehouse: RemoteWarehouse) -> bool:
    view = f"hive_metastore.{warehouse.db}.v"
    warehouse.sql(f"CREATE VIEW {view} AS SELECT 1 AS id")
    describe = f"DESCRIBE TABLE EXTENDED {view} AS JSON"
    if not works(warehouse, describe, refusal="^42601|^0A"):
        return False
    text = warehouse.value(describe) or ""
    return "spark.sql.session.timeZone" in text and "spark.sql.ansi.enabled" in text


@assumption("A DENY leaves a table in listings", "Hoist finds it only if it has seen it before")
def denied_table_is_listed(warehouse: RemoteWarehouse) -> bool:
    table = source(warehouse)
    warehouse.sql(f"DENY SELECT ON TABLE {table} TO `users`")
    try:
        return bool(warehouse.sql(f"SHOW TABLES IN hive_metastore.{warehouse.db}"))
    finally:
        warehouse.sql(f"REVOKE SELECT ON TABLE {table} FROM `users`")


@assumption(
    "The information schema shows a managed table's folder",
    "a purge cannot see such a table inside a folder that it deletes",
)
def information_schema_shows_folders(warehouse: RemoteWarehouse) -> bool:
    catalog, schema, _ = copy(warehouse).split(".")
    rows = warehouse.sql(
        "SELECT storage_path FROM system.information_schema.tables"
        f" WHERE table_catalog = '{catalog}' AND table_schema = '{schema}'"
    )
    return bool(rows and rows[0][0])


@assumption(
    "A query that asks for the time is never answered from the cache",
    "Hoist may miss that a table's files have changed",
)
def time_defeats_the_cache(warehouse: RemoteWarehouse) -> bool:
    query = f"SELECT count(*), current_timestamp() FROM {source(warehouse)}"
    first = warehouse.sql(query)
    time.sleep(0.01)
    return warehouse.sql(query) != first


@assumption("${x} is substituted inside a literal", "no harm: Hoist escapes it either way")
def variables_are_substituted(warehouse: RemoteWarehouse) -> bool:
    return warehouse.value("SELECT '<${x}>'") == "<>"


@assumption("A backslash keeps ${x} as it is", "comments that hold ${ raise METADATA_LOST")
def escape_holds(warehouse: RemoteWarehouse) -> bool:
    return warehouse.value(r"SELECT '$\{x}'") == "${x}"
