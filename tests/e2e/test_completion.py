"""The scripts in completion/, typed into real shells on a terminal."""

import os
import pty
import select
import shutil
import subprocess

import pytest

from harness import wait_until
from harness.hoist import ROOT

SHELLS = {
    "bash": (["--norc"], f"source {ROOT}/completion/hoistctl.bash"),
    "zsh": (["-f"], f"fpath=({ROOT}/completion $fpath); autoload compinit; compinit -D -u"),
}
TYPED = {
    "enq\t--wa\t": "enqueue --wait",
    "mapping uns\tSal\t.ord\t": "mapping unset sales.orders",
    "show h\tp\t": "show hr.people",
    "status --state too\t": "status --state too_large",
    "verify @wav\t": "verify @wave-1.txt",
    "mapping import wav\t": "mapping import wave-1.txt",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_commands_options_names_and_files_complete(warehouse, hoist, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    warehouse.seed("sales.orders", "sales.customers", "hr.people")
    hoist.start().ctl("assess", "--all", "--wait")
    (hoist.directory / "wave-1.txt").touch()
    lines = hoist.directory / "lines"
    lines.touch()

    # This hoistctl completes as the real one does, and only records what it is asked to run.
    recorder = hoist.directory / "hoistctl"
    recorder.write_text(
        f'#!/bin/sh\n[ "$1" != --complete ] || exec {hoist.build}/hoistctl "$@"\n'
        f'echo "$*" >>{lines}\n'
    )
    recorder.chmod(0o755)
    env = hoist.env | {"PATH": f"{hoist.directory}:{hoist.env['PATH']}", "TERM": "xterm"}
    options, setup = SHELLS[shell]
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", shell, *options, "-i"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        cwd=hoist.directory,
        env=env,
    )

    def all_ran():
        while select.select([keyboard], [], [], 0)[0]:
            os.read(keyboard, 1 << 16)
        return lines.read_text().count("\n") == len(TYPED)

    try:
        os.write(keyboard, "\nhoistctl ".join([setup, *TYPED]).encode() + b"\n")
        wait_until(all_ran, "the shell to run each line")
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)
    assert lines.read_text().splitlines() == list(TYPED.values())


@pytest.mark.parametrize("option", ["--state", "--workstream"])
def test_the_values_offered_are_those_that_the_daemon_takes(hoist, option):
    refusal = hoist.start().json("status", option, "nonsense", code=2)["error"]["message"]
    offered = hoist.ctl("--complete", "status", option, "").out.split()
    assert sorted(offered) == sorted(refusal.partition("choose from ")[2].split(", "))
