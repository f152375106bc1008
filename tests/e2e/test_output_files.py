"""The files that hoistctl writes for its user."""

import os
import select
import stat

import pytest

WRITERS = {
    "report": (["report", "--output"], b"source,"),
    "mapping": (["mapping", "export"], b"Element,"),
    "backup": (["backup"], b"SQLite"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_path_stays_what_it_was(hoist, writer):
    words, start = WRITERS[writer]
    folder = hoist.start().directory / "out"
    folder.mkdir()
    private, link, dangling, pipe = (folder / name for name in ("private", "link", "to-be", "pipe"))
    private.touch(0o600)
    link.symlink_to("private")
    dangling.symlink_to("made")
    os.mkfifo(pipe)

    for path in link, dangling, folder / os.fsdecode(b"men\xfc"):
        hoist.ctl(*words, path)
        assert start in path.read_bytes()[:20]
    assert link.is_symlink() and dangling.is_symlink()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600

    # Opened for both, so that neither side waits for the other to open it.
    with open(pipe, "r+b", buffering=0) as ours, hoist.background(*words, pipe) as writing:
        os.set_blocking(ours.fileno(), False)
        passed = b""
        while writing.poll() is None:
            select.select([ours], [], [], 0.05)
            passed += ours.read() or b""
        passed += ours.read() or b""
    assert writing.returncode == 0 and pipe.is_fifo() and start in passed[:20]
    assert len(list(folder.iterdir())) == 6


def test_a_backup_is_private_and_its_name_need_not_be_utf8(hoist):
    path = hoist.start().directory / os.fsdecode(b"men\xfc")
    path.touch(0o644)
    assert hoist.json("backup", path.name)["file"] == "men\ufffd"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
