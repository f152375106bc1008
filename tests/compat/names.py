"""The public names of a build, found by using it as a program would."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from chaos.trial import BUSY_TASKS
from harness import Hoist, wait_until
from harness.cutover import ETL, add_reader, add_writer
from harness.web import Web

from . import estate

VIEWS = ("databases", "tables", "functions", "events", "service")
# What lies below these keys is the warehouse's, or Hoist's own notes.
OPAQUE = (".facts", ".notes", ".proof", ".options")
SALES = {"select": ["sales"]}
# A move, a collision and a line that matches nothing.
CHANGES = [
    {"element": "sales.assessed", "target": "main.other"},
    {"element": "sales.skipped", "target": "main.sales.done"},
    {"element": "nothing", "target": "main"},
]

# In the state that `estate.work` leaves.
LOOKING_COMMANDS = (
    "status",
    "status sales",
    "status nothing",
    "show sales.taken",
    "show sales.cut",
    "errors",
    "report",
    "plan sales.large sales.assessed --sql --grants",
    "assess sales.assessed",
    "enqueue sales.done --wait",
    "revert sales.done --dry-run",
    "mapping show",
    "mapping check",
    "mapping export",
    "mapping export --ucx",
    "rewrite query.sql",
    "rewrite --check query.sql",
    "events",
    "summary sales --price-per-hour 2",
    "help",
)
LOOKING_REQUESTS: dict[str, dict[str, Any]] = {
    "status": {},
    "databases": SALES,
    "tables": SALES | {"limit": 2},
    "errors": SALES,
    "report": SALES,
    "show": {"object": "sales.taken"},
    "table_sql": {"object": "sales.assessed"},
    "events": {"object": "sales.done"},
    "targets": {"names": [{"database": "sales", "name": "done"}]},
    "names": {"prefix": "sales.d"},
    "browse": {"search": "sales", "sort": "size", "limit": 2},
    "causes": {},
    "throughput": {"seconds": 3600},
    "estimate": {"objects": 1, "bytes": 1000},
    "request": {"request_id": 3},
    "request_objects": {"request_id": 3},
    "mapping_show": SALES,
    "mapping_resolve": {"elements": ["sales", "sales.done"]},
    "mapping_entries": {},
    "mapping_check": {"changes": CHANGES},
    "mapping_export": {},
    "mapping_ucx": {},
    "functions": SALES,
    "cutovers": {},
    "summary": SALES,
    "migrated": {},
    "partition_map": {"object": "sales.done"},
    "job_list": {},
    "wave_list": {},
}
# Once that work is done, in this order.
CHANGING_COMMANDS = (
    "pause",
    "resume",
    "reload",
    "set concurrency 2",
    "backup copy.db",
    "ui",
    "mapping set sales.assessed main.other --notes moved",
    "mapping unset sales.assessed",
    "mapping export exported.csv",
    "mapping import exported.csv",
    "enqueue sales.log --wait",
    "retry sales.taken --wait",
    "refresh sales.done --wait",
    "verify sales.done --wait",
    "cancel sales.done --wait",
    "adopt sales.assessed main.sales.by_hand_too",
    "refs sales.log sales.assessed",
    "jobs sales.log",
    "waves sales.log",
    "summary sales",
    "diff sales.done",
    "refresh sales.done --dry-run",
    "enqueue sales --workstream functions --wait",
    "status sales --workstream functions",
    "reconcile sales.cut --dry-run",
    "cutover sales.log --jobs auto --dry-run",
    "cutover sales.log --dry-run",
    "cutover sales.log {jobs} --dry-run",
    "cutover sales.log {jobs} --hold --yes --wait",
    "commit sales.log --dry-run",
    "commit sales.log --yes --wait",
    "rollback sales.log --dry-run",
    "rollback sales.log --yes --wait",
    "cutover sales.log {jobs} --yes --wait",
    "purge sales.cut --dry-run",
    "purge sales.log --dry-run",
    "purge sales.log --yes --wait",
    "report sales.log",
    "revert sales.run_1 --yes --wait",
)
QUEUING_REQUESTS = "assess plan enqueue retry refresh verify cancel refs diff jobs waves"
REHEARSED_REQUESTS = "revert cutover commit rollback purge reconcile"


def fields(value: Any, path: str) -> Iterator[str]:
    """Each path to a value."""
    if isinstance(value, dict) and not path.endswith(OPAQUE):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for member in value:
            yield from fields(member, f"{path}[]")


def declared(hoist: Hoist) -> Iterator[str]:
    for command in hoist.json("help")["commands"]:
        usage = hoist.ctl("help", *command["name"].split()).out
        for option in ["", *re.findall(r"^  (--[a-z-]+)", usage, re.M)]:
            yield f"hoistctl {command['name']} {option}".strip()
    for option in re.findall(r"--[a-z-]+", hoist.hoistd("--help").out):
        yield f"hoistd {option}"
    for view in VIEWS:
        yield from (f"{view}.{row['name']}" for row in hoist.query(f"PRAGMA table_info({view})"))
    checkout = next(up for up in hoist.build.parents if (up / "docs").is_dir())
    for code in re.findall(r"^\| `(\w+)`", (checkout / "docs/errors.md").read_text(), re.M):
        yield f"code {code}"
    for section in (checkout / "conf/hoistd.conf").read_text().split("\n[")[1:]:
        name = section.partition("]")[0]
        keys = re.findall(r"^#(\w+) =", section, re.M) if name != "principals" else [""]
        yield from (f"setting [{name}] {key}".strip() for key in keys)


def of_command(hoist: Hoist, line: str, **blanks: str) -> Iterator[str]:
    reply = hoist.ctl("--json", *line.format(**blanks).split(), code=None)
    yield f"--json {line}: exits with {reply.code}"
    yield from fields(reply.out and reply.json, f"--json {line}: ")


def of_request(hoist: Hoist, command: str, **args: Any) -> Iterator[str]:
    reply = hoist.request(command, **args)
    assert reply["ok"], f"{command}: {reply}"
    yield from fields(reply, f"socket {command}: ")
    if args.keys() & {"select"} and "request_id" in reply["result"]:
        wait_until(lambda: hoist.request("request", **reply["result"])["result"]["finished"])


def of_web(web: Web) -> Iterator[str]:
    def served(path: str, body: bytes | None = None) -> Iterator[str]:
        status = web.send(path, body).status
        if status not in (403, 404, 405):  # Later builds may serve what this one does not.
            yield f"route {'POST' if body else 'GET'} {path}: {status}"

    yield f"route GET /login: {web.sign_in().status}"
    for path in ("/", "/healthz", "/metrics", "/api/status", "/api/tables?select=sales"):
        yield from served(path)
    for command, args in LOOKING_REQUESTS.items():
        yield from served(f"/api/{command}", json.dumps(args).encode())
    for command in ("assess", "enqueue", "retry"):
        yield from served(f"/api/{command}", b'{"select": ["sales.done"]}')
    for path in ("/api/resume", "/api/pause", "/api/mapping_edit"):
        yield from served(path, b"{}")
    for name, labels in re.findall(r"^(hoist_\w+)(\{.*\})? ", web.send("/metrics").text, re.M):
        yield f"metric {name}" + re.sub(r'(version)="[^"]*"', r"\1", labels)
    yield from served("/logout", b"{}")


def of_files(hoist: Hoist) -> Iterator[str]:
    data = base64.b64encode(hoist.mapping.read_bytes()).decode()
    yield from of_request(hoist, "upload", data=data)
    upload = hoist.request("upload", data=data)["result"]["upload"]
    yield from of_request(hoist, "mapping_import", upload=upload, name="mapping.csv")
    yield from of_request(hoist, "backup")
    download = hoist.request("backup")["result"]["download"]
    yield from of_request(hoist, "download", download=download, offset=0)


def of_changing_requests(hoist: Hoist) -> Iterator[str]:
    for command in ("pause", "resume", "reload", "ui"):
        yield from of_request(hoist, command)
    yield from of_request(hoist, "set_concurrency", concurrency=2)
    yield from of_request(hoist, "mapping_edit", changes=CHANGES[:1])
    yield from of_request(hoist, "adopt", select=["sales.manual"], target="main.sales.taken")
    for command in QUEUING_REQUESTS.split():
        yield from of_request(hoist, command, select=["sales.done"])
    for command in REHEARSED_REQUESTS.split():
        yield from of_request(hoist, command, select=["sales.done"], dry_run=True)
    plan = hoist.json("plan", "sales.large", "--sql", "--grants")["request_id"]
    yield from of_request(hoist, "plan_objects", request_id=plan)
    yield from of_request(hoist, "request_summary", request_id=plan)
    for command in ("functions", "job_list", "wave_list"):  # which have rows by now
        yield from of_request(hoist, command, **LOOKING_REQUESTS[command])
    yield from fields(hoist.request("show"), "socket refusal: ")


def prepare_changes(hoist: Hoist) -> str:
    """Returns the options that name the jobs of sales.log."""
    warehouse = hoist.warehouse
    warehouse.clear_faults()
    hoist.configure(cutover={"retention": "0"}).ctl("resume")
    wait_until(lambda: not hoist.query(BUSY_TASKS, 0), "the work to end")
    warehouse.seed("sales.log", format="delta")
    warehouse.sql(
        f"GRANT USAGE, SELECT, MODIFY ON DATABASE sales TO `{ETL}`",
        "GRANT USAGE, SELECT ON DATABASE sales TO `ann@example.com`",
        "CREATE TABLE main.sales.by_hand_too AS SELECT * FROM sales.assessed",
        "CREATE FUNCTION sales.twice(n INT) RETURNS INT RETURN 2 * n",
    )
    writer = add_writer(warehouse, "sales.log")
    warehouse.run_job(writer)
    wait_until(lambda: warehouse.runs(writer)[0].get("end_time"), "the job to write")
    reader = add_reader(warehouse, "sales.log")
    return f"--writer-job {writer} --reader-job {reader} --accept FREEZE_TOO_LONG"


def public_names(hoist: Hoist) -> set[str]:
    """Takes a new installation on a new workspace."""
    estate.seed(hoist.warehouse)
    web = Web(hoist.configure(migrate=estate.SETTINGS))
    estate.work(hoist)
    (hoist.directory / "query.sql").write_text("SELECT * FROM sales.done, sales.assessed\n")
    names = set(declared(hoist))
    for line in LOOKING_COMMANDS:
        names.update(of_command(hoist, line))
    for command, args in LOOKING_REQUESTS.items():
        names.update(of_request(hoist, command, **args))
    names.update(of_web(web))
    jobs = prepare_changes(hoist)
    for line in CHANGING_COMMANDS:
        names.update(of_command(hoist, line, jobs=jobs))
    return names | {*of_files(hoist), *of_changing_requests(hoist)}
