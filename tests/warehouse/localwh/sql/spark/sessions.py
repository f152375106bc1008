"""Spark sessions: a pool for the warehouse's statements, and one for each cluster context."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pyspark.sql import SparkSession

from ...engine import Session
from ..backend import SqlWorkspace
from .launch import code_settings
from .results import USER_MARK


@dataclass
class Lease:
    spark: SparkSession
    database: str = "default"
    settings: dict[str, str] = field(default_factory=dict)


class Sessions:
    def __init__(self, workspace: SqlWorkspace, root: SparkSession) -> None:
        self.workspace, self.root = workspace, root
        self.idle: list[Lease] = []

    def _take(self) -> Lease:
        try:
            return self.idle.pop()
        except IndexError:
            return Lease(self.root.newSession())

    def of_cluster(self, session: Session) -> Lease:
        if "spark" not in session.state:
            session.state["spark"] = self._take()
        lease: Lease = session.state["spark"]
        return lease

    @contextmanager
    def lease(self, session: Session, database: str, spoils: bool) -> Iterator[SparkSession]:
        """`spoils` says that the statement may leave a setting or a temporary object behind."""
        lease = self.of_cluster(session) if session.cluster else self._take()
        try:
            self._configure(lease, session, database)
            yield lease.spark
        finally:
            if not session.cluster and not spoils:
                self.idle.append(lease)

    def _configure(self, lease: Lease, session: Session, database: str) -> None:
        switches, own = self.workspace.switches, lease.spark._jsparkSession
        wanted = {
            "spark.sql.session.timeZone": switches.timezone,
            "spark.sql.ansi.enabled": str(switches.ansi_mode).lower(),
            **code_settings(switches.generate_code),
            "spark.databricks.delta.commitInfo.userMetadata": USER_MARK + session.principal,
        }
        for key, value in wanted.items() - lease.settings.items():
            own.conf().set(key, value)
        lease.settings = wanted
        if lease.database != database:
            catalog = own.sessionState().catalog()
            lease.database = database if catalog.databaseExists(database) else "default"
            catalog.setCurrentDatabase(lease.database)
