"""The audit record."""

import csv
import io
import json

HOSTILE = '=HYPERLINK("x") <script>alert(1)</script> \x1b[2J \x9b2J \u202e'


def test_each_format_holds_the_proof_and_keeps_text_as_text(warehouse, hoist):
    warehouse.seed({"name": "sales.orders", "format": "delta"}, "sales.bad", "hr.people", rows=7)
    warehouse.fail(r"CREATE TABLE.*`bad`", HOSTILE)
    hoist.start()
    hoist.ctl("enqueue", "sales", "--wait", code=1)

    report = hoist.json("report", "sales")
    assert report["states"] == {"done": 1, "failed": 1}
    assert report["workspace_id"] == "1234567890"
    bad, orders = report["objects"]
    assert orders["source"] == "hive_metastore.sales.orders"
    assert (orders["target"], orders["strategy"]) == ("main.sales.orders", "clone")
    assert orders["source_rows"] == orders["target_rows"] == 7
    for key in ("checksum", "source_version", "target_version", "requested_by", "verified_at"):
        assert orders[key] is not None, key
    assert "<script>" in bad["error"] and "\x9b2J \u202e" in bad["error"]
    assert not {"\x9b", "\u202e"} & set(hoist.ctl("--json", "report").out)

    text = hoist.ctl("report", "sales").out
    rows = list(csv.DictReader(io.StringIO(text)))
    assert rows[1]["checksum"].lstrip("'") == orders["checksum"] and rows[1]["source_rows"] == "7"
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert "HYPERLINK" in rows[0]["error"] and "\x1b" not in text

    hoist.ctl("report", "--output", "audit.html")
    page = (hoist.directory / "audit.html").read_text()
    assert orders["checksum"] in page and "&lt;script&gt;" in page
    assert "<script" not in page and "src=" not in page and "href=" not in page


def test_an_empty_store_and_bad_usage(hoist):
    hoist.start()
    assert hoist.ctl("report").out.startswith("source,target,")
    hoist.ctl("report", "--output", "audit.json")
    assert json.loads((hoist.directory / "audit.json").read_text())["objects"] == []
    hoist.ctl("report", "--csv", "--html", code=2)
    hoist.ctl("report", "nothing", code=2)


def test_a_list_as_a_spreadsheet_saves_it(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.007", "sales.other")
    hoist.start().ctl("assess", "sales", "--wait")
    wave = hoist.directory / "wave.csv"
    wave.write_text('\ufeffsep=;\r\n# Wave 1;\r\n;\r\n"Sales.Orders\u00a0";\r\n\'sales.007;\r\n')
    assert [row["name"] for row in hoist.json("report", f"@{wave}")["objects"]] == ["007", "orders"]
    for text, why in ("Wave 1\nsales\n", "title"), ("sales,orders\n", "one column"):
        wave.write_text(text)
        refusal = hoist.ctl("report", f"@{wave}", code=2).err
        assert "wave.csv:1:" in refusal and why in refusal


def test_a_long_list_selects_on_every_page(warehouse, hoist):
    warehouse.seed(*(f"sales.t{number}" for number in range(1002)), "hr.people")
    hoist.start().ctl("assess", "hr")
    hoist.ctl("assess", "sales.t0")
    (hoist.directory / "wave.txt").write_text("sales\n" * 100_000)
    report = hoist.json("report", "@wave.txt")
    assert len({row["source"] for row in report["objects"]}) == 1002
    assert sum(report["states"].values()) == 1002
