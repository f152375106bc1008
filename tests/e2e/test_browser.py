"""The web page in real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from harness import wait_until
from harness.browser import audit, edit, press, row, shows, visit

# One worker runs all that are in this group, so that each file starts one browser.
pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
DENIED = f"[PERMISSION_DENIED] {MARKUP} SQLSTATE: 42501"


def set_target(page, element, target):
    press(page, f"Edit {element}")
    page.get_by_label("Target").fill(target)
    page.keyboard.press("Enter")


def test_a_migration_from_the_link_to_the_end(warehouse, hoist, page):
    warehouse.seed("sales.orders", "sales.customers", "sales.returns", rows=1234)
    shows(page, "Nothing is assessed yet")
    press(page, "Assess everything")
    shows(page, "0 of 3 migrated")

    visit(page, "Mapping")
    press(page, "sales")
    before = hoist.mapping.read_text()
    set_target(page, "sales.orders", "main.sales.customers")
    shows(page, "sales.orders collides with sales.customers")
    expect(row(page, "sales.customers")).to_contain_text("collides")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    audit(page)

    set_target(page, "sales.orders", "main.shop.purchases")
    shows(page, "main.sales.orders → main.shop.purchases")
    assert hoist.mapping.read_text() == before
    press(page, "Save")
    expect(row(page, "sales.orders")).to_contain_text(re.compile("main.shop.purchases.*line 3"))
    assert hoist.mapping.read_text() == before + "sales.orders,main.shop.purchases,\n"

    visit(page, "Overview")
    with warehouse.fail("CREATE TABLE.*returns", DENIED):
        with warehouse.hold("CREATE TABLE.*orders"):
            press(page, "Enqueue all")
            press(page.get_by_role("dialog"), "Enqueue")
            expect(row(page, "sales.orders")).to_contain_text("copy")
            shows(page, "1 of 3 migrated")
            audit(page)
        shows(page, "2 of 3 migrated")
        page.get_by_role("link", name="1 failed").first.click()
        shows(page, "sales.returns")
        audit(page)
    press(page, "Retry PERMISSION_DENIED")
    shows(page, "Nothing has failed")

    visit(page, "Databases")
    expect(row(page, "sales")).to_contain_text(re.compile("Full.*3 / 3"))
    audit(page)
    page.get_by_role("link", name="sales", exact=True).click()
    shows(page, "1–3 of 3")
    audit(page)
    targets = page.locator("tbody td:nth-child(5)").all_text_contents()
    assert targets == ["main.sales.customers", "main.shop.purchases", "main.sales.returns"]
    assert set(warehouse.tables("main.")) == set(targets)

    page.get_by_role("link", name="sales.orders").click()
    shows(page, hoist.json("show", "sales.orders")["proof"]["checksum"])
    shows(page, re.compile(r"Target rows\s*1,234.*CREATE TABLE", re.S))
    assert warehouse.table("main.shop.purchases")["rows"] == 1234
    audit(page)


@pytest.mark.failed_requests
def test_markup_in_names_comments_notes_and_errors_stays_text(warehouse, hoist, page):
    name = "sales.<i>x"
    warehouse.seed({"name": "sales.orders", "comment": MARKUP}, name)
    warehouse.fail("CREATE TABLE.*orders", DENIED)
    hoist.ctl("mapping", "set", "sales", "main", "--notes", MARKUP)
    hoist.ctl("enqueue", "sales", "--wait", code=1)
    for route, text in {
        "tables": name,
        "failures": MARKUP,
        "table?object=sales.orders": f"Comment{MARKUP}",
        "mapping?search=sales": MARKUP,
        "table?object=sales.<b>y": "'sales.<b>y'",
    }.items():
        page.goto(f"#/{route}")
        shows(page, text)
        assert page.locator("main :is(img, b, i)").count() == 0


def test_a_change_can_be_taken_back(warehouse, hoist, page):
    warehouse.seed("sales.orders", "hr.people")
    hoist.ctl("mapping", "set", "hr", "old")
    hoist.ctl("assess", "--all", "--wait")
    page.goto("#/mapping")
    edit(page, "sales", Target="shop")
    shows(page, "1 unsaved change")
    edit(page, "sales", "Clear")
    shows(page, "No unsaved changes")

    edit(page, "hr", "Clear")
    shows(page, "hr is cleared")
    press(page, "Undo hr")
    shows(page, "No unsaved changes")
    expect(row(page, "hr")).to_contain_text("old.hr")


def test_the_editor_checks_anew_on_entry_and_keeps_a_notes_lines(warehouse, hoist, page):
    warehouse.seed("sales.orders")
    hoist.ctl("mapping", "set", "slaes", "fin", "--notes", "one\ntwo")
    visit(page, "Mapping")
    shows(page, "cannot be checked before")
    visit(page, "Overview")
    hoist.ctl("assess", "--all", "--wait")
    visit(page, "Mapping")
    shows(page, "did you mean sales?")

    page.get_by_label("Show").select_option("lines")
    set_target(page, "slaes", "other")
    press(page, "Save")
    shows(page, "No unsaved changes")
    assert hoist.mapping.read_bytes().endswith(b'slaes,other,"one\ntwo"\n')


def test_every_database_that_could_not_be_listed_is_assessed_again(warehouse, hoist, page):
    warehouse.seed(*(f"locked{n}.t" for n in range(7)))
    with warehouse.fail("SHOW TABLES IN .*locked", DENIED):
        hoist.ctl("assess", "--all", "--wait", code=1)
    visit(page, "Failures")
    shows(page, "and 2 more databases")
    press(page, "Assess again")
    shows(page, "Nothing has failed")
    wait_until(lambda: len(hoist.tables()) == 7, "all to be listed")


@pytest.mark.failed_requests
def test_lists_by_keyboard_and_a_daemon_that_goes_away(warehouse, hoist, page):
    warehouse.seed(*({"name": f"sales.t{n:02}", "bytes": 1000 + n} for n in range(52)))
    hoist.ctl("assess", "sales", "--wait")
    page.goto("#/tables")
    page.get_by_role("button", name="Next").press("Enter")
    shows(page, "51–52 of 52")
    page.get_by_role("link", name="Size").press("Enter")
    shows(page, "1–50 of 52")
    expect(page.locator("tbody tr").first).to_contain_text("sales.t51")
    search = page.get_by_role("searchbox")
    search.press_sequentially("t0")
    shows(page, "1–10 of 10")
    expect(search).to_be_focused()

    page.get_by_role("button", name="Pause").press("Enter")
    shows(page, "Paused by")
    assert hoist.json("status")["paused"] and page.errors == []

    hoist.stop()
    shows(page, "The daemon does not answer")
    shows(page, "sales.t09")
    hoist.start()
    press(page, "Resume")
    expect(page.get_by_role("banner")).to_contain_text("Idle")

    hoist.ctl("ui", "--revoke")
    shows(page, "Your session has ended")
