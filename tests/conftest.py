"""The fixtures of every end-to-end test. docs/testing.md shows how they are used."""

import contextlib
import os

import pytest

from harness import Hoist, RunningWarehouse, Warehouse
from harness.hoist import REAL_WORKSPACE
from harness.scratch import in_memory

LOG_LINES_SHOWN = 60
STATEMENTS_SHOWN = 15
ROOM_FOR_A_RUN = 4 * 10**9  # bytes


def pytest_configure(config):
    """On a disk, much of a test's time goes to syncing the store."""
    if folder := in_memory(ROOM_FOR_A_RUN):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", folder)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_engines"):
        spark = pytest.param("spark", marks=pytest.mark.spark)
        metafunc.parametrize("engine", ["memory", spark])


@pytest.fixture(scope="session")
def memory_server(tmp_path_factory):
    with RunningWarehouse("memory", tmp_path_factory.mktemp("memory")) as server:
        yield server


@pytest.fixture(scope="session")
def spark_server(tmp_path_factory):
    if url := os.environ.get("HOIST_TEST_SPARK"):
        yield Warehouse(url)
        return
    with RunningWarehouse("spark", tmp_path_factory.mktemp("spark")) as server:
        yield server


@pytest.fixture(scope="session", autouse=REAL_WORKSPACE)
def open_remote():
    """Signs in before any test hides the developer's credentials."""
    from databricks.sdk import WorkspaceClient

    from harness.remote import RemoteWarehouse

    client = WorkspaceClient()
    return lambda: RemoteWarehouse(client)


@pytest.fixture
def engine(request):
    return "spark" if request.node.get_closest_marker("spark") else "memory"


@pytest.fixture
def warehouse(request, engine):
    """A workspace of this test's own."""
    if REAL_WORKSPACE:
        assert request.node.get_closest_marker("portable"), "it could reach beyond its schemas"
        workspace = request.getfixturevalue("open_remote")()
    else:
        workspace = request.getfixturevalue(f"{engine}_server").open()
    yield workspace
    workspace.close()


@pytest.fixture
def new_hoist(warehouse, tmp_path):
    """Makes installations, for a test that needs more than one."""
    made = []

    def make():
        made.append(Hoist(warehouse, tmp_path / f"hoist{len(made) or ''}"))
        closing.callback(made[-1].close)
        return made[-1]

    make.made = made
    with contextlib.ExitStack() as closing:
        yield make


@pytest.fixture
def hoist(new_hoist):
    """Configured for `warehouse`, and not yet started."""
    return new_hoist()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    fixtures = getattr(item, "funcargs", None) or {}
    if report.failed and call.when == "call" and "new_hoist" in fixtures:
        for each in fixtures["new_hoist"].made:
            lines = each.log.splitlines()[-LOG_LINES_SHOWN:]
            report.sections.append((str(each.log_file), "\n".join(lines)))
        ledger = [] if REAL_WORKSPACE else fixtures["warehouse"].ledger()[-STATEMENTS_SHOWN:]
        lines = [f"{s.state:9} {s.text[:300]} {(s.error or '')[:300]}" for s in ledger]
        report.sections.append(("the last statements", "\n".join(lines)))
    return report
