import pytest
from databricks.sdk.errors import BadRequest
from databricks.sdk.service.catalog import PermissionsChange, Privilege

TABLE = "main.default.t"


def held(reply):
    return {each.principal: set(each.privileges) for each in reply.privilege_assignments or []}


def test_one_request_changes_several_principals_and_shows_the_result(warehouse, sdk):
    warehouse.sql(f"CREATE TABLE {TABLE} (id INT)", f"GRANT SELECT, MODIFY ON {TABLE} TO ann")
    changes = [
        PermissionsChange(principal="ann", remove=[Privilege.MODIFY]),
        PermissionsChange(principal="bob", add=[Privilege.SELECT, Privilege.MODIFY]),
    ]
    reply = sdk.grants.update("table", TABLE, changes=changes)
    assert held(reply) == {"ann": {Privilege.SELECT}, "bob": {Privilege.SELECT, Privilege.MODIFY}}
    listed = warehouse.sql(
        "SELECT grantee, privilege_type FROM system.information_schema.table_privileges"
        " WHERE table_name = 't'"
    )
    assert sorted(listed) == [["ann", "SELECT"], ["bob", "MODIFY"], ["bob", "SELECT"]]


def test_a_reading_shows_only_the_grants_on_the_table_itself(warehouse, sdk):
    warehouse.sql(
        f"CREATE TABLE {TABLE} (id INT)",
        f"GRANT MODIFY ON {TABLE} TO ann",
        "GRANT SELECT ON SCHEMA main.default TO bob",
    )
    assert held(sdk.grants.get("table", TABLE, max_results=0)) == {"ann": {Privilege.MODIFY}}


@pytest.mark.parametrize(("name", "times"), [(TABLE, 2), ("hive_metastore.default.t", 1)])
def test_a_repeated_principal_or_a_hive_table_is_refused(warehouse, sdk, name, times):
    warehouse.sql(f"CREATE TABLE {name} (id INT)")
    change = PermissionsChange(principal="ann", add=[Privilege.SELECT])
    with pytest.raises(BadRequest):
        sdk.grants.update("table", name, changes=[change] * times)
