"""The manual agrees with the product: references are current, and its commands run."""

import re
import shlex
import subprocess

import pytest

from harness import wait_until
from harness.hoist import BUILD, ROOT

PAGES = [ROOT / "README.md", ROOT / "ARCHITECTURE.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_in(page, heading=""):
    text = page.read_text()
    block = re.search(r"```sh\n(.*?)```", text[text.index(heading) :], re.DOTALL)
    return [shlex.split(line, comments=True) for line in block[1].replace("\\\n", "").splitlines()]


@pytest.mark.parametrize("page", ["commands", "errors"])
def test_the_references_are_current(page):
    fresh = subprocess.check_output(
        [ROOT / "scripts/reference", page, BUILD / "hoistctl"], text=True
    )
    assert (ROOT / f"docs/{page}.md").read_text() == fresh, "run `make docs`"


def test_every_socket_command_is_described():
    sources = "".join(path.read_text() for path in (ROOT / "daemon").rglob("*.c"))
    names = re.findall(r'^const (?:Handler|Operation) \w+ = \{[\s.a-z=]*"(\w+)"', sources, re.M)
    described = (ROOT / "docs/socket.md").read_text()
    assert len(names) > 40 and [name for name in names if f"`{name}`" not in described] == []


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                path,
                anchor,
            )


def test_every_command_shown_has_those_options(hoist):
    for page in PAGES:
        for line in re.findall(
            r"(?:^|`|\$ )hoistctl (?!help)([a-z][^`#|>\n]*)", page.read_text(), re.M
        ):
            words = line.split()
            name = words[:2] if words[0] in ("mapping", "set") else words[:1]
            usage = hoist.ctl("help", *name).out
            assert all(flag in usage for flag in re.findall(r"--[a-z-]+", line)), (page, line)


def test_the_first_hour_of_the_readme(warehouse, hoist):
    warehouse.seed("sales.orders")
    home = hoist.socket.parent  # short enough for a socket's path
    (home / "migration").mkdir()
    (home / "migration/token").write_text(warehouse.token)
    ours = {"https://example.cloud.databricks.com": warehouse.url, "0123456789abcdef": "local"}
    for program, *words in commands_in(ROOT / "README.md", "## The first hour"):
        words = [ours.get(word, word.replace("~", str(home))) for word in words]
        if program == "export":
            hoist.env["HOIST_SOCKET"] = words[-1].removeprefix("HOIST_SOCKET=")
        elif words[-1:] == ["&"]:
            hoist.config = words[1]
            hoist.spawn()
            wait_until(lambda: not hoist.running or hoist.ctl("status", code=None).code == 0)
        elif program != "make":
            hoist.run(program, *words)
    assert warehouse.table("main.sales.orders")["rows"] == 10


def test_the_first_migration(warehouse, hoist):
    warehouse.seed("sales.orders")
    hoist.start()
    shown = [hoist.run(*words).out for words in commands_in(ROOT / "docs/first-migration.md")]
    assert "Would drop main.sales.orders" in shown[-1]
