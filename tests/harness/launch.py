"""Starts and stops the local warehouse's process."""

from __future__ import annotations

import subprocess
from pathlib import Path

from .warehouse import TOKEN, Warehouse

RUN = Path(__file__).resolve().parents[1] / "warehouse" / "run"


class RunningWarehouse:
    """It stops with this process, however that ends."""

    def __init__(self, engine: str, directory: Path, token: str = TOKEN) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.log = directory / "warehouse.log"
        options = ["--engine", engine, "--dir", str(directory), "--token", token]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [str(RUN), *options, "--port", "0", "--stop-with-input"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        lines = self.process.stdout or ()
        ready = next((line for line in lines if line.startswith("ready ")), None)
        if not ready:
            raise RuntimeError(f"the {engine} warehouse did not start:\n{self.log.read_text()}")
        self.main = Warehouse(ready.split()[1], token)

    def stop(self) -> None:
        try:
            self.process.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Warehouse:
        return self.main

    def __exit__(self, *_: object) -> None:
        self.stop()
