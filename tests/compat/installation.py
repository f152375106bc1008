"""A mapping with each kind of line, and settings with each key that needs no other workspace."""

from __future__ import annotations

from harness import Hoist
from harness.warehouse import Json

from .recording import made_general

TABLES = ("sales.orders", "sales.tmp_1", "plant.yield", "plant.yoy", "play.toys", "play.results")
LINES = {
    "<Root>": "main",
    "sales": "finance",
    "plant": "production.works",
    "plant.yoy": "production.works.yearly",
    "play": "<Skip>",
    "play.results": "dev",
}
SETTINGS: dict[str, Json] = {
    "warehouse": {"auth_type": "pat", "workspace_id": 1234567890, "cluster_id": "local-cluster"},
    "daemon": {
        "listen": "127.0.0.1:0",
        "listen_beyond_loopback": "no",
        "public_url": "https://hoist.example.com",
        "status_schema": "main.hoist",
        "diff_rows": 20,
    },
    "migrate": {
        "concurrency": 5,
        "max_attempts": 3,
        "retry_delay": "1m 30s",
        "settle_time": "2m",
        "max_check_age": "90s",
        "part_size": "10GB",
        "metadata": "like",
        "mark_sources": "cutover",
        "write_grants": "copy",
        "schema_grants": "keep",
        "window": "20:00-06:00",
        "max_table_size": "500GiB",
        "skip": "sales.tmp_*, scratch",
    },
    "cutover": {
        "retention": "2w",
        "max_freeze": "45m",
        "hook_timeout": "5m",
        "watch_interval": "12h",
        "hook": "/bin/true",
        "rename_prefix": "deprecated_",
    },
    "principals": {"users": "account users", "old-team": "<Skip>"},
}


def meaning(hoist: Hoist) -> Json:
    """What a running daemon makes of its files."""
    hoist.warehouse.seed(*TABLES)
    hoist.ctl("assess", "--all")
    entries = hoist.request("mapping_entries")["result"]["entries"]
    return {
        "concurrency": hoist.json("status")["concurrency"],
        "lines": {each["element"]: [each["target"], each["notes"]] for each in entries},
        "tables": {name: [row["state"], row["target"]] for name, row in hoist.tables().items()},
    }


def record_installation(hoist: Hoist) -> Json:
    """The mapping is as the daemon itself writes it."""
    hoist.start(None, **SETTINGS)
    for element, target in LINES.items():
        hoist.ctl("mapping", "set", element, target, "--notes", f'"{element}", für später')
    files = (hoist.config, hoist.mapping)
    return {
        "files": {path.name: made_general(path.read_text(), hoist) for path in files},
        "meaning": meaning(hoist),
    }
