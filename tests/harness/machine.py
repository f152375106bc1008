"""A throwaway system with real systemd, in namespaces of its own. `boot` builds it."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from pathlib import Path

from .hoist import TIMEOUT, Reply
from .waiting import wait_until

BOOT = Path(__file__).with_name("boot")
PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class CannotBoot(Exception):
    pass


def own_cgroup() -> Path:
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    roots = [fields[1] for fields in mounts if fields[2] == "cgroup2"]
    if not roots:
        raise CannotBoot("no cgroup2 file system is mounted")
    return Path(roots[0] + Path("/proc/self/cgroup").read_text().partition("0::")[2].strip())


class Machine:
    def __init__(self, directory: Path) -> None:
        if os.geteuid() != 0:
            raise CannotBoot("namespaces for a system manager need root")
        try:
            self.cgroup = Path(tempfile.mkdtemp(prefix="hoist-test-", dir=own_cgroup()))
        except OSError as error:
            raise CannotBoot(f"no cgroup can be made: {error}") from None
        self.cgroup.chmod(0o755)
        log = directory / "boot.log"
        with log.open("w") as output:
            command = [BOOT, self.cgroup, Path(tempfile.mkdtemp(dir=directory))]
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        self.pid = 0
        try:
            wait_until(lambda: self.process.poll() is not None or self._booted(), "systemd")
            if self.process.poll() is not None:
                raise CannotBoot(log.read_text().strip() or "systemd exited")
        except BaseException:
            self.close()
            raise

    def _booted(self) -> bool:
        """Nothing is run before process 1 is systemd: until then its root is this system's."""
        try:
            children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children")
            (pid,) = children.read_text().split()
            if Path(f"/proc/{pid}/comm").read_text() != "systemd\n":
                return False
        except (OSError, ValueError):
            return False
        self.pid = int(pid)
        return self.sh("systemctl is-active test.target", code=None).code == 0

    def sh(self, script: str, user: str = "root", code: int | None = 0, input: str = "") -> Reply:
        """Checks the exit code, unless `code` is None."""
        command = ["nsenter", f"--target={self.pid}", "--mount", "--pid", "--ipc", "--uts"]
        command += [
            "setpriv",
            f"--reuid={user}",
            "--regid=65534" if user != "root" else "--regid=0",
        ]
        command += ["--init-groups", "sh", "-ec", script]
        done = subprocess.run(
            command,
            input=input,
            env={"PATH": PATH},
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        reply = Reply(done.returncode, done.stdout, done.stderr)
        assert code in (None, reply.code), f"`{script}` exited with {reply.code}:\n{reply.text}"
        return reply

    def write(self, path: str, text: str) -> None:
        self.sh(f"mkdir -p {os.path.dirname(path)}; cat >{path}", input=text)

    def upload(self, file: Path) -> str:
        Path(f"/proc/{self.pid}/root/tmp", file.name).write_bytes(file.read_bytes())
        return f"/tmp/{file.name}"

    def show(self, unit: str, name: str) -> str:
        return self.sh(f"systemctl show --value -p {name} {unit}").out.strip()

    def close(self) -> None:
        if self.process.poll() is None:
            os.kill(self.pid or self.process.pid, signal.SIGKILL)
        self.process.wait()
        events = self.cgroup / "cgroup.events"
        wait_until(lambda: "populated 0" in events.read_text(), "the machine's processes to end")
        for folder, _, _ in os.walk(self.cgroup, topdown=False):
            os.rmdir(folder)
