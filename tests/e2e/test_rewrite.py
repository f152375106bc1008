"""`rewrite`, on files. tests/unit has the cases of each language."""

import json
import subprocess

import pytest

# Each ^ stands where the catalog must appear.
FILES = {
    "load.sql": "\ufeff-- sales.orders\r\nINSERT INTO ^sales.orders\r\nSELECT * FROM other.left",
    "job.py": (
        "print('sales.orders')  # é\n"
        "spark.table('^sales.orders').write.saveAsTable(\"^sales.items\")\n"
        "spark.sql(f'SELECT * FROM {db}.orders')\n"
    ),
    "my job.scala": 'spark.sql("""SELECT * FROM ^sales.items""")\n',
    "report.ipynb": json.dumps(
        {"cells": [{"cell_type": "code", "source": ["%sql\n", "TABLE ^sales.orders"]}]}, indent=1
    ),
}


@pytest.fixture
def files(warehouse, hoist):
    warehouse.seed("sales.orders", "sales.items", "other.left")
    hoist.start().ctl("enqueue", "sales", "--wait")
    for name, text in FILES.items():
        (hoist.directory / name).write_bytes(text.replace("^", "").encode())
    return lambda: {name: (hoist.directory / name).read_bytes().decode() for name in FILES}


def with_catalog(catalog):
    return {name: text.replace("^", catalog) for name, text in FILES.items()}


def test_it_prints_a_patch_and_lists_what_it_left(hoist, files):
    command = [hoist.build / "hoistctl", "rewrite", *FILES]
    done = subprocess.run(command, capture_output=True, cwd=hoist.directory, env=hoist.env)
    assert done.returncode == 0 and files() == with_catalog("")
    assert b"job.py:3: built at run time: {db}.orders" in done.stderr
    assert b"other.left: left alone, as it is not migrated" in done.stderr
    subprocess.run(
        ["patch", "--binary", "-sp0"], input=done.stdout, cwd=hoist.directory, check=True
    )
    assert files() == with_catalog("main.")


def test_write_changes_no_other_byte_and_only_once(hoist, files):
    (hoist.directory / "job.py").chmod(0o751)
    assert "Changed 4 of 4 files" in hoist.ctl("rewrite", "--write", *FILES).err
    assert files() == with_catalog("main.")
    assert (hoist.directory / "job.py").stat().st_mode & 0o777 == 0o751
    assert "Nothing to change" in hoist.ctl("rewrite", "--write", *FILES).err


def test_schema_completes_short_names(hoist, files):
    (hoist.directory / "short.sql").write_text("WITH items AS (TABLE orders) TABLE items\n")
    (change,) = hoist.json("rewrite", "--schema", "sales", "short.sql")["changed"]
    assert "+WITH items AS (TABLE main.sales.orders) TABLE items\n" in change["diff"]
    for option in "--schema", "--catalog":
        assert "UTF-8" in hoist.ctl("rewrite", option, "men\udcfc", "short.sql", code=2).err


def test_a_temporary_view_hides_a_table_only_while_it_can_be_meant(hoist, files):
    marked = (
        "df.createOrReplaceTempView('orders')\n"
        "spark.table('orders').write.saveAsTable('^orders')\n"
        "spark.catalog.dropTempView('orders')\n"
        "spark.table('^orders')\n"
    )
    script = hoist.directory / "temporary.py"
    script.write_text(marked.replace("^", ""))
    hoist.ctl("rewrite", "--write", "--schema", "sales", script)
    assert script.read_text() == marked.replace("^", "main.sales.")


def test_one_bad_file_changes_none(hoist, files):
    bad = {"latin.sql": b"-- \xe9", "broken.ipynb": b"{", "notes.txt": b""}
    for name, content in bad.items():
        (hoist.directory / name).write_bytes(content)
    for name in [*bad, "missing.sql", "state"]:
        assert name in hoist.ctl("rewrite", "--write", *FILES, name, code=2).err
    hoist.stop()
    hoist.ctl("rewrite", "--write", *FILES, code=3)
    assert files() == with_catalog("")
