"""The mapping editor loses no change, and says what each would do."""

import re

import pytest
from playwright.sync_api import expect

from harness.browser import (
    audit,
    button,
    edit,
    held_back,
    lose_reply,
    poll,
    press,
    row,
    shows,
    submit,
    toasts,
    visit,
)
from harness.estate import LARGE

pytestmark = pytest.mark.xdist_group("browser")


def open_lines(hoist, page, *lines):
    hoist.set_mapping(*lines)
    hoist.ctl("reload")
    page.goto("#/mapping?show=lines")


def saved(hoist):
    return hoist.mapping.read_text().splitlines()[2:]


def save(page):
    press(page, "Save")
    shows(page, "No unsaved changes")


def test_changes_to_different_fields_merge(hoist, page):
    open_lines(hoist, page, *(f"{name},people,old note" for name in "abcd"))
    edit(page, "a", Target="staff")
    edit(page, "b", Notes="my note")
    edit(page, "c", "Clear")
    edit(page, "d", Target="`Same`")
    shows(page, "4 unsaved changes")
    with held_back(page, "status"):  # so that Save is pressed before the page has seen theirs
        hoist.ctl("mapping", "set", "a", "people", "--notes", "their note")
        hoist.ctl("mapping", "set", "b", "<Skip>")
        hoist.ctl("mapping", "unset", "c")
        hoist.ctl("mapping", "set", "d", "Same")
        press(page, "Save")
        expect(toasts(page)).to_contain_text("The mapping is saved")
    shows(page, "No unsaved changes")
    assert saved(hoist) == ["a,staff,their note", "b,<Skip>,my note", "d,Same,old note"]


@pytest.mark.failed_requests
def test_a_real_conflict_shows_both_values(hoist, page):
    open_lines(hoist, page, *(f"{name},people,old note" for name in "abc"))
    edit(page, "a", Target="mine", Notes="my note")
    edit(page, "b", "Clear")
    edit(page, "c", Target="mine")
    shows(page, "3 unsaved changes")
    with held_back(page, "mapping_edit") as gate:
        press(page, "Save")
        gate.wait()
        hoist.ctl("mapping", "set", "a", "theirs", "--notes", "their note")
        hoist.ctl("mapping", "set", "b", "theirs")
        hoist.ctl("mapping", "unset", "c")
    expect(toasts(page)).to_contain_text("Nothing was saved")
    shows(page, "the target of aTheirs: theirsYours: mine")
    shows(page, "the notes of aTheirs: their noteYours: my note")
    shows(page, "the target of cTheirs: noneYours: mine")
    expect(button(page, "Save")).to_be_disabled()
    press(page, "Dismiss")
    audit(page)

    for choice in (
        "Keep mine for the target of a",
        "Take theirs for the notes of a",
        "Take theirs for the target of b",
        "Keep mine for the target of c",
    ):
        press(page, choice)
        expect(button(page, choice)).to_have_count(0)
    save(page)
    assert saved(hoist) == ["a,mine,their note", "b,theirs,old note", "c,mine,"]


def test_edits_made_while_a_save_is_in_flight_stay(hoist, page):
    open_lines(hoist, page, "a,old", "b,old", "c,old")
    edit(page, "a", Target="first")
    edit(page, "b", Target="first")
    shows(page, "2 unsaved changes")
    with held_back(page, "mapping_edit") as gate:
        press(page, "Save")
        gate.wait()
        edit(page, "a", Target="second")
        edit(page, "b", Target="old")
        edit(page, "c", Target="second")
        shows(page, "c → second")
    expect(toasts(page)).to_contain_text("The mapping is saved")
    assert saved(hoist) == ["a,first,", "b,first,", "c,old,"]
    shows(page, "3 unsaved changes")
    save(page)
    assert saved(hoist) == ["a,second,", "b,old,", "c,second,"]


@pytest.mark.failed_requests
def test_a_double_click_a_lost_reply_and_a_restart_are_nobody_elses_change(hoist, page):
    open_lines(hoist, page, "a,old")
    edit(page, "a", Target="clicked")
    button(page, "Save").dblclick()
    shows(page, "No unsaved changes")
    assert len(hoist.query("SELECT 1 FROM events WHERE step = 'mapping_edit'")) == 1

    edit(page, "a", Target="lost")
    lose_reply(page, "mapping_edit")
    save(page)
    assert saved(hoist) == ["a,lost,"]

    edit(page, "a", Target="restarted")
    with held_back(page, "mapping_edit") as gate:
        press(page, "Save")
        gate.wait()
        hoist.restart()
    shows(page, "No unsaved changes")
    assert saved(hoist) == ["a,restarted,"]
    expect(toasts(page).locator(".notice:not(.good)")).to_have_count(0)


@pytest.mark.failed_requests
def test_enqueue_and_sign_out_ask_about_the_draft_first(warehouse, hoist, page):
    warehouse.seed("sales.orders")
    hoist.ctl("assess", "--all", "--wait")
    visit(page, "Mapping")
    edit(page, "sales", Target="main.shop")
    visit(page, "Databases")
    hoist.set_mapping("hr,by_hand")
    press(page, "Enqueue sales")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(re.compile("1 unsaved change.*The mapping file was edited"))
    press(dialog, "Cancel")

    hoist.ctl("reload")
    press(page, "Sign out")
    expect(dialog).to_contain_text("1 unsaved change")
    press(dialog, "Cancel")
    visit(page, "Mapping")
    save(page)
    assert saved(hoist) == ["hr,by_hand,", "sales,main.shop,"]

    edit(page, "sales", "Skip")
    press(page, "Sign out")
    press(dialog, "Discard and sign out")
    shows(page, "Sign in to Hoist")


def test_reload_names_the_pages_lines_that_a_spreadsheet_saved_over(warehouse, hoist, page):
    warehouse.seed("sales.orders", "sales.returns")
    hoist.ctl("assess", "--all", "--wait")
    spreadsheet = hoist.mapping.read_text()
    visit(page, "Mapping")
    edit(page, "sales", "Skip", Notes="legal hold")
    save(page)
    edited = hoist.mapping.read_text()
    hoist.mapping.write_text(spreadsheet)
    told = hoist.ctl("reload").out
    assert "sales,<Skip>,legal hold: the line is gone" in told and "Redirected 2 objects" in told
    assert (hoist.directory / "mapping.csv.previous").read_text() == edited


def test_findings_follow_the_migration_and_stand_at_their_lines(warehouse, hoist, page):
    warehouse.seed(*(f"sales.t{n}" for n in range(6)), "hr.t0")
    hoist.ctl("mapping", "set", "slaes", "typo")
    hoist.ctl("assess", "--all", "--wait")
    visit(page, "Mapping")
    shows(page, "Line 3: slaes matches no assessed database")
    edit(page, "sales", Target="main.shop")
    shows(page, "6 objects would move")
    hoist.ctl("enqueue", "sales", "--wait")
    poll(page)
    shows(page, "0 objects would move")

    last = "sales.t5 stays at main.sales.t5"
    for place, more in (row(page, "sales"), "and 5 more"), (page.get_by_label("Changes"), "4 more"):
        expect(place.get_by_text(last)).to_be_hidden()
        place.get_by_text(more).click()
        expect(place.get_by_text(last)).to_be_visible()
    edit(page, "hr", Target="main.sales")
    expect(row(page, "hr")).to_contain_text("hr.t0 collides with sales.t0")
    audit(page)


def test_a_cancelled_object_takes_the_target_that_it_was_given_meanwhile(warehouse, hoist, page):
    warehouse.seed("sales.orders", bytes=LARGE)
    warehouse.sql("CREATE VIEW sales.recent AS SELECT * FROM sales.orders")
    hoist.ctl("enqueue", "sales.recent", "--wait", code=1)
    with warehouse.hold("CREATE TABLE") as copy:
        hoist.ctl("enqueue", "sales.orders")
        copy.wait()
        hoist.ctl("mapping", "set", "sales", "main.shop")
        hoist.ctl("cancel", "sales", "--wait")
    assert hoist.table("sales.recent")["target"] == "main.shop.recent"
    page.goto("#/table?object=sales.orders")
    shows(page, re.compile("Targetmain.shop.orders.*What would run.*`shop`.`orders`", re.S))


@pytest.mark.failed_requests
def test_lines_and_notes_are_added_before_any_assessment(hoist, page):
    visit(page, "Mapping")
    dialog = page.get_by_role("dialog")
    press(page, "Add a line")
    for target, why in {
        "system.billing": "Databricks' own",
        "main.Information_Schema": "read-only schema",
        "my shop": "has a space",
    }.items():
        submit(page, "Set", Element="hive_metastore.Sales", Target=target)
        expect(dialog).to_contain_text(why)
    audit(page)
    submit(page, "Set", Target="shop")
    expect(row(page, "sales")).to_contain_text("shop.sales")
    press(page, "Add a line")
    submit(page, "Set", Element="sales", Notes="again")
    expect(dialog).to_contain_text("sales has a line")
    submit(page, "Set", Element="sales.orders", Notes="ask Finance")
    expect(row(page, "sales.orders")).to_contain_text("shop.sales.ordersask Finance")
    save(page)
    assert saved(hoist) == ["sales,shop,", "sales.orders,<Inherit>,ask Finance"]

    edit(page, "sales", "Skip")
    expect(row(page, "sales.orders")).to_contain_text("<Skip>ask Financefrom sales")
    for search in "finance", "hive_metastore.sales.ord":
        page.goto(f"#/mapping?show=lines&search={search}")
        expect(page.locator("tbody tr")).to_have_text([re.compile("^sales.orders")])


def test_every_row_can_be_edited_with_many_databases_open(warehouse, hoist, page):
    names = [f"d{n:02}" for n in range(22)]
    warehouse.seed(*(f"{name}.t{n:02}" for name in names for n in range(47)))
    hoist.ctl("mapping", "set", "<Root>", "<Skip>")  # so that they are listed, and not assessed
    hoist.ctl("assess", "--all", "--wait")
    visit(page, "Mapping")
    expect(row(page, "d21")).to_be_visible()
    page.evaluate("async (all) => all.map((await import('./mapping-tree.js')).toggle)", names[:-1])
    press(page, "d21")
    for target in "main.a", "main.b":
        row(page, "d21.t46").get_by_role("button").click()
        submit(page, "Set", Target=target)
        expect(row(page, "d21.t46")).to_contain_text(f"{target}.t46")


def test_a_name_with_a_space_is_edited_like_any_other(warehouse, hoist, page):
    warehouse.seed("sales.old orders")
    hoist.ctl("assess", "--all", "--wait", code=None)
    open_lines(hoist, page, "`my db`,other")
    edit(page, "my db", Target="main.mine")
    page.goto("#/mapping?search=old orders")
    edit(page, "sales.old orders", Target="main.sales.old_orders")
    expect(row(page, "sales.old orders")).to_contain_text("main.sales.old_ordersunsaved")
    save(page)
    assert saved(hoist) == ["`my db`,main.mine,", "sales.`old orders`,main.sales.old_orders,"]
