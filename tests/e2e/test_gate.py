"""Every write needs evidence or says why it is safe. A change to either list is a decision."""

from chaos import walk
from harness.cutover import GO, seed_orders

NEEDS = {
    "append": "own_target unwritten_target",
    "clear": "own_mirror",
    "comment_source": "cutover_is_current",
    "commit": "all_proved",
    "create_function": "readers_gain_nothing",
    "create_view": "own_target readers_gain_nothing unaltered_view",
    "drop_function": "function_definition own_target",
    "drop_source": "no_refusal phase source_definition source_rows target_stands",
    "drop_target": "own_target source_definition source_readable source_stands unwritten_target"
    " unaltered_view",
    "fence": "cutover_is_current fence_round source_grants",
    "give_ownership": "cutover_is_current target_owner",
    "grant": "cutover_is_current grants_beneath own_target source_grants target_grants",
    "keep_rights": "cutover_is_current grants_beneath own_target source_grants",
    "let_in": "cutover_is_current own_target",
    "mark_committed": "cutover_is_current",
    "mark_locked": "cutover_is_current",
    "mark_target": "own_target",
    "match_column_mapping": "own_target unwritten_target",
    "recalled": "nothing_stranded",
    "rename_source": "cutover_is_current source_grants",
    "replace": "own_target unwritten_target",
    "replace_part": "own_target unwritten_target",
    "replace_function": "own_target readers_gain_nothing",
    "restate": "own_target",
    "restore_comment": "cutover_is_current source_definition",
    "restore_marker": "cutover_is_current source_definition",
    "restore_name": "cutover_is_current source_grants",
    "seal_target": "cutover_is_current own_target",
    "shut_out": "cutover_is_current own_target target_writers",
    "stop_runs": "cutover_is_current",
    "sync": "own_target target_is_free",
    "take_ownership": "cutover_is_current own_target target_owner",
    "unseal_target": "cutover_is_current own_target",
    "update_job": "cutover_is_current job_settings",
    "withdraw": "own_target",
}
SAFE = """
    analyze comment_clone clone_twin convert copy create create_catalog create_schema drop_scratch
    drop_twin fill make_twin mark_source merge publish release_rights schema unmark_source
"""


def steps():
    return [step for flow in walk.flows() for step in flow["steps"]]


def test_a_write_has_evidence_or_a_reason_and_never_both():
    writes = [step for step in steps() if step["effect"] in ("repeatable", "write")]
    assert len(writes) > 40
    assert [step for step in writes if bool(step["needs"]) == bool(step["safe_because"])] == []


def test_the_writes_that_need_no_evidence():
    assert {step["name"] for step in steps() if step["safe_because"]} == set(SAFE.split())


def test_the_evidence_that_each_risky_step_needs():
    found = {}
    for step in steps():
        if step["name"].startswith("hook_"):
            assert step["needs"] == ["store_is_current"]
        elif step["needs"]:
            found.setdefault(step["name"], set()).update(step["needs"])
    assert found == {name: set(needs.split()) for name, needs in NEEDS.items()}


def test_the_history_says_on_what_evidence_a_table_was_dropped(warehouse, hoist):
    seed_orders(warehouse)
    hoist.start().ctl("enqueue", "sales", "--wait")
    hoist.ctl("revert", "sales", *GO)
    (event,) = hoist.query("SELECT detail FROM events WHERE step = 'drop_target'")
    assert all(name in event["detail"] for name in NEEDS["drop_target"].split())
