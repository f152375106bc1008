"""Tokens that may call only some of the APIs."""

import pytest

from harness.cutover import GO, add_writer, seed_orders

APPLICATION = "0a1b2c3d-0000-4000-8000-000000000001"


def sign_in_with(warehouse, hoist, *scopes):
    hoist.token_file.write_text(warehouse.add_token(token="has-" + "+".join(scopes), scopes=scopes))


def test_a_missing_scope_fails_only_the_calls_that_need_it(warehouse, hoist):
    seed_orders(warehouse)
    writer = add_writer(warehouse, "sales.orders")
    sign_in_with(warehouse, hoist, "sql")
    warehouse.fault("drop_after", pattern="RENAME TO")
    hoist.start().ctl("enqueue", "sales", "--wait")

    text = hoist.ctl("refs", "sales.orders").text
    assert "lacks the scope `jobs`" in text and "lacks the scope `query-history`" in text
    text = hoist.ctl("cutover", "sales", "--writer-job", writer, *GO, code=1).text
    assert "lacks the scope `jobs`" in text and not warehouse.writes("DENY")
    assert not hoist.json("status")["trouble_code"] and "CREDENTIALS" not in hoist.log

    sign_in_with(warehouse, hoist, "sql", "jobs")
    hoist.ctl("cutover", "sales", "--writer-job", writer, *GO)


def test_a_table_that_needs_the_cluster_fails_alone(warehouse, hoist):
    warehouse.seed("sales.orders", {"name": "sales.feed", "cluster_only": True})
    sign_in_with(warehouse, hoist, "sql", "clusters")
    hoist.start(warehouse={"cluster_id": warehouse.cluster_id})
    hoist.ctl("enqueue", "sales", "--wait", code=1)
    assert hoist.states() == {"sales.feed": "failed", "sales.orders": "done"}
    assert "lacks the scope `command-execution`" in hoist.table("sales.feed")["error"]


@pytest.mark.parametrize("scope", ["jobs", "sql:read"])
def test_without_the_sql_scope_the_queue_waits_for_another_token(warehouse, hoist, scope):
    warehouse.seed("sales.orders")
    sign_in_with(warehouse, hoist, scope)
    hoist.start(migrate={"max_attempts": 1}).ctl("enqueue", "sales")
    assert "lacks the scope `sql`" in hoist.wait_for_trouble("SCOPE_MISSING")
    sign_in_with(warehouse, hoist, "sql")
    hoist.wait_for("sales.orders", state="done")


def test_an_oauth_secret_without_all_apis(warehouse, hoist):
    warehouse.seed("sales.orders")
    warehouse.add_client(APPLICATION, "dose-of-secret", scopes=["sql", "query-history"])
    (hoist.directory / "secret").write_text("dose-of-secret")
    client = {"token_file": None, "client_id": APPLICATION, "client_secret_file": "secret"}
    text = hoist.configure(warehouse=client).hoistd("--check", code=1).text
    assert "'all-apis' are not assigned" in text and "`scopes`" in text
    hoist.start(warehouse={"scopes": "SQL,  query-history"}).ctl("enqueue", "sales", "--wait")

    (hoist.directory / ".databrickscfg").write_text(
        f"[move]\nclient_id = {APPLICATION}\nclient_secret = dose-of-secret\nscopes = sql\n"
    )
    hoist.configure(warehouse=dict.fromkeys([*client, "scopes"]) | {"profile": "move"})
    assert "lacks the scope `query-history`" in hoist.hoistd("--check").text
