"""The processes that the benchmark measures, all on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

HERE = Path(__file__).parent
Figures = dict[str, float]
Process = subprocess.Popen[str]

# The user's own settings must not change what is measured.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("VNPU_")}


def start(command: Sequence[object], **variables: str) -> Process:
    return subprocess.Popen(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        text=True,
        env=ENVIRONMENT | variables,
    )


def output_of(process: Process) -> str:
    output, _ = process.communicate(timeout=600)
    if process.returncode != 0:
        raise SystemExit(f"bench: {process.args!r} ended with status {process.returncode}")
    return output


def figures_of(process: Process) -> Figures:
    figures: Figures = json.loads(output_of(process))
    return figures


def first_line(process: Process) -> str:
    assert process.stdout
    line = process.stdout.readline()
    if not line:
        raise SystemExit(f"bench: {process.args!r} did not start")
    return line


@contextlib.contextmanager
def running(command: Sequence[object]) -> Iterator[Process]:
    process = start(command)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Server:
    def __init__(self, process: Process) -> None:
        self.address = first_line(process).split()[-1]
        self._proc = Path("/proc", str(process.pid))

    def peak_megabytes(self) -> float:
        status = (self._proc / "status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        threads = self._proc.glob("task/*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


class Rig:
    def __init__(self, build: Path, pytorch: Path) -> None:
        self.vnpu = build / "vnpu"
        self.scratch = build / "tests/bench"
        self.pytorch = pytorch
        self._compiled: set[str] = set()

    def command(
        self, workload: str, address: str, count: int = 0, size: int = 0, side: int = 0
    ) -> list[object]:
        return [self.scratch / "vnpu_bench", workload, address, side, count, size]

    def run(self, workload: str, address: str, count: int, size: int = 0) -> Figures:
        return figures_of(start(self.command(workload, address, count, size)))

    def run_pair(self, workload: str, address: str, count: int, size: int = 0) -> Figures:
        """Plays a ping-pong between two processes, and returns the figures of the first."""
        sides = [start(self.command(workload, address, count, size, side)) for side in (0, 1)]
        return [figures_of(side) for side in sides][0]

    def compile(self, kernel: str) -> Path:
        program = self.scratch / kernel
        if kernel not in self._compiled:
            output_of(start([self.vnpu, "cc", "-O2", HERE / f"{kernel}.asc", "-o", program]))
            self._compiled.add(kernel)
        return program

    def run_kernel(self, kernel: str, *arguments: object) -> Figures:
        return figures_of(start([self.compile(kernel), *arguments]))

    def time_command(self, *arguments: object) -> float:
        begin = time.perf_counter_ns()
        output_of(start([self.vnpu, *arguments]))
        return time.perf_counter_ns() - begin

    @contextlib.contextmanager
    def server(self) -> Iterator[Server]:
        listen = ["--listen", "127.0.0.1:0", "--log-level", "error"]
        with running([self.vnpu, "serve", *listen]) as process:
            yield Server(process)

    @contextlib.contextmanager
    def relay(self) -> Iterator[str]:
        with running(self.command("relay", "127.0.0.1")) as process:
            yield Server(process).address

    @contextlib.contextmanager
    def redis(self) -> Iterator[str]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        with running(command) as process:
            while "Ready to accept" not in first_line(process):
                pass
            yield f"127.0.0.1:{port}"
