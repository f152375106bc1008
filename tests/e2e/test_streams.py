"""Handing streams over, and what a cutover says where a checkpoint cannot follow."""

import re

import pytest

from harness.cutover import GO
from harness.estate import ids_of

STOPPED = ("--accept", "STREAM_RUNNING")
TARGET = "main.default.orders"
CLONE = f"CREATE OR REPLACE TABLE {TARGET} DEEP CLONE sales.orders"
CONTINUOUS = {"continuous": {"pause_status": "UNPAUSED"}}


def stream_into(warehouse):
    warehouse.advance(60)
    warehouse.alter("hive_metastore.sales.orders", commit="STREAMING UPDATE")
    warehouse.advance(60)


@pytest.mark.parametrize(
    "made", [f"CREATE TABLE {TARGET} AS SELECT * FROM sales.orders", CLONE], ids=["ctas", "stale"]
)
def test_a_writer_needs_a_clone_from_after_its_last_batch(warehouse, hoist, made):
    warehouse.seed("sales.orders", format="delta")
    if made != CLONE:
        stream_into(warehouse)
    warehouse.sql(made)
    if made == CLONE:
        stream_into(warehouse)
    hoist.start().ctl("adopt", "sales.orders", TARGET)
    assert "CHECKPOINT_LOST" in hoist.ctl("cutover", "sales", *STOPPED, *GO, code=1).text
    assert not warehouse.writes()
    hoist.ctl("cutover", "sales", *STOPPED, "--accept", "CHECKPOINT_LOST", "--dry-run")
    warehouse.sql(CLONE)
    hoist.ctl("cutover", "sales", *STOPPED, *GO)


def test_a_target_over_the_same_log_keeps_every_checkpoint(warehouse, hoist):
    warehouse.seed("sales.orders", format="delta", location="s3://lake/orders")
    stream_into(warehouse)
    warehouse.sql(f"CREATE TABLE {TARGET} USING delta LOCATION 's3://lake/orders'")
    job = warehouse.add_job("follow", parameters={"from": "sales.orders"}, settings=CONTINUOUS)
    hoist.start().ctl("adopt", "sales.orders", TARGET)
    text = hoist.ctl("cutover", "sales", "--reader-job", str(job), *STOPPED, *GO).text
    assert "checkpoint" not in text


@pytest.mark.parametrize(
    ("spec", "role", "settings", "warning"),
    [
        ({"format": "delta"}, "--reader-job", CONTINUOUS, "reads sales.orders as a stream"),
        ({}, "--writer-job", CONTINUOUS, "since the source is not Delta"),
        ({"location": "dbfs:/mnt/lake/o"}, "--reader-job", CONTINUOUS, "is not Delta"),
        ({"location": "s3://lake/o"}, "--reader-job", CONTINUOUS, None),
        ({"format": "delta"}, "--reader-job", {}, None),
    ],
)
def test_a_job_that_may_be_a_stream_is_warned_of(warehouse, hoist, spec, role, settings, warning):
    warehouse.switch(mounts={"dbfs:/mnt/lake": "s3://lake"})
    warehouse.seed("sales.orders", **spec)
    job = warehouse.add_job("j", parameters={"table": "sales.orders"}, settings=settings)
    hoist.start().ctl("enqueue", "sales", "--wait")
    out = hoist.ctl("cutover", "sales", role, str(job), "--stop-runs", "--dry-run").out
    assert warning in out if warning else "checkpoint" not in out


class Streams:
    """Structured Streaming on the warehouse's Spark. A run takes what is there, and ends."""

    def __init__(self, warehouse, directory):
        self.warehouse, self.directory = warehouse, directory
        self.inbox = directory / "inbox"
        self.inbox.mkdir()
        self.sent = []

    def send(self):
        numbers = range(len(self.sent), len(self.sent) + 3)
        lines = (f'{{"id": {number}}}\n' for number in numbers)
        (self.inbox / f"{numbers[0]}.json").write_text("".join(lines))
        self.sent += numbers

    def _location(self, table):
        return self.warehouse.table(table)["location"]

    def _run(self, reading, into, checkpoint):
        self.warehouse.python(
            f"(spark.readStream.{reading}.writeStream.format('delta').trigger(availableNow=True)"
            f".option('checkpointLocation', 'file:{self.directory / checkpoint}')"
            f".start({self._location(into)!r}).awaitTermination())"
        )

    def write(self, table):
        self._run(f"schema('id INT').json('file:{self.inbox}')", table, "writer")

    def die_before_noting_the_last_batch(self):
        """Delta has committed it, but the checkpoint says that it must be run again."""
        commits = self.directory / "writer/commits"
        last = max(int(path.name) for path in commits.glob("[0-9]*"))
        (commits / str(last)).unlink()
        (commits / f".{last}.crc").unlink(missing_ok=True)

    def read(self, table, into, checkpoint, **options):
        reading = f"format('delta').options(**{options!r}).load({self._location(table)!r})"
        self._run(reading, into, checkpoint)


@pytest.mark.spark
def test_both_handovers_lose_and_double_no_row(warehouse, hoist, tmp_path):

    table = f"{warehouse.db}.events"
    source, target = f"hive_metastore.{table}", f"{warehouse.catalog}.{table}"
    sink = f"hive_metastore.{warehouse.database('down')}.seen"
    warehouse.sql(*(f"CREATE TABLE {name} (id INT) USING delta" for name in (source, sink)))
    streams = Streams(warehouse, tmp_path)
    streams.send()
    streams.write(source)
    hoist.start().ctl("enqueue", table, "--wait")

    # The writer's last batch is newer than the first clone, and it stops at the worst moment.
    streams.send()
    streams.write(source)
    streams.die_before_noting_the_last_batch()
    assert "STREAM_RUNNING" in hoist.ctl("cutover", table, "--dry-run", code=1).text
    hoist.ctl("cutover", table, "--hold", *STOPPED, "--accept", "FREEZE_TOO_LONG", *GO)
    streams.read(source, sink, "old reader")
    (version,) = re.findall(r"startingVersion (\d+)", hoist.ctl("commit", table, *GO).out)

    # The reader starts before anything new is written, and goes on after.
    with pytest.raises(ValueError, match="DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE"):
        streams.read(target, sink, "old reader")
    streams.read(target, sink, "new reader", startingVersion=version)
    streams.send()
    streams.write(target)  # the last batch again
    streams.write(target)
    streams.read(target, sink, "new reader", startingVersion=version)
    assert ids_of(warehouse, target) == ids_of(warehouse, sink) == streams.sent == list(range(9))
    assert ids_of(warehouse, source) == list(range(6))
