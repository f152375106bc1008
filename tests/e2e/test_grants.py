import pytest

from harness.access import grants_on, reads, writes
from harness.estate import LARGE, warnings_of


@pytest.fixture
def shop(warehouse):
    warehouse.seed("shop.items", "shop.pay")
    warehouse.set_principal("ann", groups=["staff"])
    warehouse.set_principal("tim", groups=["staff", "temps"])
    warehouse.sql("GRANT USAGE, SELECT ON DATABASE shop TO staff")
    return warehouse


def test_inherited_rights_land_on_the_tables_and_writes_wait(shop, hoist):
    shop.sql("GRANT MODIFY, CREATE ON DATABASE shop TO staff")
    hoist.start().ctl("enqueue", "shop", "--wait")
    assert grants_on(shop, "main.shop.items") == {("staff", "SELECT")}
    assert grants_on(shop, "main.shop") == {("staff", "USE SCHEMA"), ("staff", "CREATE TABLE")}
    assert grants_on(shop, "main") == {("staff", "USE CATALOG")}
    assert reads(shop, "ann", "main.shop.items")
    assert not writes(shop, "ann", "main.shop.items")
    assert not reads(shop, "stranger", "main.shop.items")
    assert warnings_of(hoist, "shop.items") == {}


def test_write_grants_can_come_with_the_copy(shop, hoist):
    shop.sql("GRANT MODIFY ON TABLE shop.items TO staff")
    hoist.start(migrate={"write_grants": "copy"}).ctl("enqueue", "shop", "--wait")
    assert writes(shop, "ann", "main.shop.items")
    assert not writes(shop, "ann", "main.shop.pay")


def test_a_table_without_grants_costs_no_statement_on_the_target(warehouse, hoist):
    warehouse.seed("shop.items")
    hoist.start().ctl("enqueue", "shop", "--wait")
    assert all("hive_metastore" in each.text for each in warehouse.ledger("GRANT"))


@pytest.mark.parametrize("schema_grants", ["tables", "keep"])
def test_a_denial_holds_back_what_could_override_it(shop, hoist, schema_grants):
    shop.sql("DENY SELECT ON TABLE shop.pay TO temps")
    hoist.start(migrate={"schema_grants": schema_grants})
    assert "DENY_NOT_PORTABLE" in hoist.ctl("plan", "shop", code=None).text
    hoist.ctl("enqueue", "shop", "--wait", code=1)
    pay = hoist.table("shop.pay")
    assert (pay["state"], pay["error_code"]) == ("failed", "DENY_NOT_PORTABLE")
    assert "SELECT on the table to temps" in pay["error"]
    assert not reads(shop, "tim", "main.shop.pay")
    assert reads(shop, "tim", "main.shop.items")

    mark = shop.mark()
    hoist.ctl("retry", "shop.pay", "--ignore-deny", "--wait")
    assert reads(shop, "tim", "main.shop.pay")
    assert not shop.writes("CREATE TABLE", after=mark)


def test_the_table_goes_on_once_the_denial_is_gone(shop, hoist):
    shop.sql("DENY SELECT ON TABLE shop.pay TO temps")
    hoist.start().ctl("enqueue", "shop.pay", "--wait", code=1)
    shop.sql("REVOKE SELECT ON TABLE shop.pay FROM temps")
    hoist.ctl("retry", "--wait")
    assert reads(shop, "tim", "main.shop.pay")


def test_ignoring_one_denial_does_not_ignore_a_later_one(shop, hoist):
    shop.sql("DENY SELECT ON TABLE shop.pay TO temps")
    hoist.start().ctl("enqueue", "shop.pay", "--ignore-deny", "--wait")
    hoist.ctl("refresh", "shop.pay", "--wait")
    shop.sql("DENY SELECT ON TABLE shop.pay TO ann")
    assert "DENY_NOT_PORTABLE" in hoist.ctl("refresh", "shop.pay", "--wait", code=1).text
    assert not reads(shop, "ann", "main.shop.pay")


def test_principals_and_rights_that_do_not_carry_over_are_warnings(warehouse, hoist):
    warehouse.seed("shop.items")
    warehouse.set_principal("ws-ops", workspace_local=True)
    warehouse.sql(
        "GRANT USAGE ON DATABASE shop TO users",
        "GRANT SELECT ON TABLE shop.items TO `ws-ops`",
        "GRANT SELECT ON TABLE shop.items TO analysts",
        "GRANT READ_METADATA ON TABLE shop.items TO audit",
    )
    hoist.start().ctl("enqueue", "shop", "--wait")
    found = warnings_of(hoist, "shop.items")
    assert "USAGE for users" in found["PRINCIPAL_UNMAPPED"]
    assert "SELECT for ws-ops" in found["PRINCIPAL_UNMAPPED"]
    assert "READ_METADATA for audit" in found["GRANT_NOT_CARRIED"]
    assert {row["principal"] for row in warehouse.grants("main")} == {"admin", "analysts"}
    assert reads(warehouse, "analysts", "main.shop.items")

    hoist.restart(principals={"ws-ops": "ops", "users": "account users", "audit": "<Skip>"})
    hoist.ctl("refresh", "shop", "--wait")
    assert warnings_of(hoist, "shop.items") == {}
    assert reads(warehouse, "ops", "main.shop.items")
    assert grants_on(warehouse, "main.shop") == {("account users", "USE SCHEMA")}


def test_a_split_database_reaches_both_schemas_and_a_merge_spreads_nothing(shop, hoist):
    shop.seed("arch.old")
    shop.sql("CREATE CATALOG fin", "GRANT USAGE, SELECT ON DATABASE arch TO keepers")
    hoist.set_mapping("shop,main.retail", "shop.pay,fin.books.pay", "arch,main.retail")
    hoist.start(migrate={"schema_grants": "keep"}).ctl("enqueue", "--all", "--wait")
    assert reads(shop, "ann", "main.retail.items")
    assert reads(shop, "ann", "fin.books.pay")
    assert not reads(shop, "ann", "main.retail.old")
    assert reads(shop, "keepers", "main.retail.old")
    assert not reads(shop, "keepers", "main.retail.items")


def test_a_grant_that_lacked_usage_does_not_come_alive_in_a_shared_schema(shop, hoist):
    shop.seed("arch.old")
    shop.sql("GRANT SELECT ON TABLE arch.old TO ann")
    hoist.set_mapping("arch,main.shop")
    hoist.start().ctl("enqueue", "arch", "--wait")
    hoist.ctl("enqueue", "shop", "--wait")
    assert not reads(shop, "ann", "main.shop.old")
    assert "arch" in warnings_of(hoist, "shop.items")["SCHEMA_SHARED"]

    hoist.ctl("refresh", "arch", "--wait")
    hoist.ctl("refresh", "shop", "--wait")
    assert reads(shop, "ann", "main.shop.items")
    assert not reads(shop, "ann", "main.shop.old")


def test_nothing_lands_under_the_schema_grants_of_another_database(shop, hoist):
    shop.seed("arch.old")
    hoist.set_mapping("arch,main.shop")
    hoist.start(migrate={"schema_grants": "keep"}).ctl("enqueue", "shop", "--wait")
    assert "SCHEMA_SHARED" in hoist.ctl("enqueue", "arch", "--wait", code=1).out
    hoist.ctl("refresh", "shop", "--wait")
    hoist.ctl("retry", "--wait")
    assert reads(shop, "ann", "main.shop.items") and not reads(shop, "ann", "main.shop.old")


def test_a_whole_database_keeps_its_grants_on_the_schema(shop, hoist):
    hoist.start(migrate={"schema_grants": "keep"}).ctl("enqueue", "shop", "--wait")
    assert grants_on(shop, "main.shop") == {("staff", "USE SCHEMA"), ("staff", "SELECT")}
    assert grants_on(shop, "main.shop.items") == set()


def test_a_schema_that_holds_something_else_keeps_no_grant(shop, hoist):
    shop.sql("CREATE SCHEMA main.shop", "CREATE TABLE main.shop.secrets (id INT)")
    hoist.start(migrate={"schema_grants": "keep"}).ctl("enqueue", "shop", "--wait")
    assert reads(shop, "ann", "main.shop.items")
    assert not reads(shop, "ann", "main.shop.secrets")


def test_a_foreign_table_under_a_sources_name_keeps_grants_off_the_schema(shop, hoist):
    shop.seed("shop.secrets", bytes=LARGE)
    shop.sql("CREATE SCHEMA main.shop", "CREATE TABLE main.shop.secrets (id INT)")
    hoist.start(migrate={"schema_grants": "keep", "max_table_size": "1GB"})
    hoist.ctl("enqueue", "shop", "--wait")
    assert reads(shop, "ann", "main.shop.items")
    assert not reads(shop, "ann", "main.shop.secrets")


def test_a_denial_is_waived_only_for_the_enqueue_that_says_so(shop, hoist):
    shop.sql("DENY SELECT ON TABLE shop.items TO ann")
    with shop.hold(r"SHOW GRANTS .*items") as hold:
        plan = hoist.start().background("plan", "shop.items", "--ignore-deny")
        hold.wait()
        hoist.ctl("enqueue", "shop.items")
        hoist.wait_for("shop.items", state="queued")
    plan.communicate()
    assert hoist.wait_for("shop.items", activity=None)["error_code"] == "DENY_NOT_PORTABLE"
    hoist.ctl("enqueue", "shop.items", "--ignore-deny", "--wait")
    hoist.ctl("revert", "shop.items", "--yes", "--wait")
    assert "DENY_NOT_PORTABLE" in hoist.ctl("enqueue", "shop.items", "--wait", code=1).out


def test_refresh_withdraws_only_what_hoist_granted(shop, hoist):
    shop.sql(
        "GRANT USAGE ON CATALOG hive_metastore TO old", "GRANT USE CATALOG ON CATALOG main TO old"
    )
    hoist.start().ctl("enqueue", "shop", "--wait")
    mark = shop.mark()
    hoist.ctl("refresh", "shop", "--wait")
    assert shop.writes(after=mark) == []

    shop.sql(
        "GRANT SELECT ON TABLE main.shop.items TO by_hand",
        "REVOKE USAGE, SELECT ON DATABASE shop FROM staff",
        "REVOKE USAGE ON CATALOG hive_metastore FROM old",
    )
    hoist.ctl("refresh", "shop", "--wait")
    assert grants_on(shop, "main.shop.items") == {("by_hand", "SELECT")}
    assert grants_on(shop, "main.shop") == set()
    assert grants_on(shop, "main") == {("old", "USE CATALOG")}


def test_a_grant_that_does_not_read_back_fails_the_table(shop, hoist):
    shop.answer("GRANT SELECT ON TABLE", [], [])
    hoist.start().ctl("enqueue", "shop.items", "--wait", code=1)
    assert hoist.table("shop.items")["error_code"] == "GRANT_MISMATCH"


def test_a_view_lends_no_rights_that_it_did_not_lend_in_hive(warehouse, hoist):
    warehouse.seed("shop.pay", owner="hr")
    warehouse.sql(
        "CREATE VIEW shop.peek AS SELECT * FROM shop.pay",
        "GRANT USAGE ON DATABASE shop TO users",
        "GRANT SELECT ON TABLE shop.peek TO ann",
        "GRANT SELECT ON TABLE shop.peek TO bob",
        "GRANT SELECT ON TABLE shop.pay TO bob",
    )
    hoist.start().ctl("enqueue", "shop", "--wait")
    for name in ("hive_metastore.shop.peek", "main.shop.peek"):
        assert reads(warehouse, "bob", name)
        assert not reads(warehouse, "ann", name)


def test_plan_shows_who_gains_and_loses_and_writes_nothing(shop, hoist):
    shop.sql(
        "GRANT MODIFY ON TABLE shop.items TO staff", "GRANT SELECT ON TABLE shop.items TO users"
    )
    shown = hoist.start().ctl("plan", "shop.items", "--grants").out
    for word in ("staff", "USE SCHEMA", "cutover", "users", "lost"):
        assert word in shown
    assert shop.writes() == []


def test_a_principals_name_stays_a_name(warehouse, hoist):
    warehouse.seed("shop.items")
    warehouse.sql("GRANT SELECT ON TABLE shop.items TO `o'neil ``x``; --`")
    hoist.start().ctl("enqueue", "shop", "--wait")
    assert grants_on(warehouse, "main.shop.items") == {("o'neil `x`; --", "SELECT")}
