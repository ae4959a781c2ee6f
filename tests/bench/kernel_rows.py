"""The rows about a test suite's work: kernels, launches and copies, with the server embedded."""

import json
import os
import sys
from pathlib import Path

import redundant
from rig import HERE, Rig, figures_of, output_of, start
from row import Measurement, Row, Samples

LIBRARIES = HERE / "libraries.py"
# OpenBLAS falls back to an old kernel on a processor that is newer than itself.
OPENBLAS_KERNELS = {"avx512bw": "SkylakeX", "avx2": "Haswell"}


def growth(work: str, large: dict[str, float], small: dict[str, float]) -> Samples:
    row = Row(f"{work}, ten times the size", "Itself", "ms", at_most=10)
    yield row, large["second_ns"] / 1e6, small["second_ns"] / 1e6
    row = Row(f"{work}, memory beside GM at that size", "Itself", "MB", at_most=10)
    yield row, large["megabytes"], small["megabytes"]


def add(rig: Rig) -> Samples:
    ours = rig.run_kernel("add", 16)
    plain = rig.run("plain-add", "-", 16 << 20)["mean_ns"] / 1e6
    work, baseline = "Add of 16 Mi halves", "Plain F16C loop, one thread"
    yield Row(f"{work}, second launch", baseline, "ms", at_most=5), ours["second_ns"] / 1e6, plain
    yield Row(f"{work}, first launch", baseline, "ms"), ours["first_ns"] / 1e6, plain
    yield from growth("The add", rig.run_kernel("add", 160), ours)


def sgemm() -> tuple[str, float]:
    """With the kernel for the widest vectors that the processor has; else with its own choice."""
    flags = Path("/proc/cpuinfo").read_text().split()
    kernels = [kernel for flag, kernel in OPENBLAS_KERNELS.items() if flag in flags]
    choice = {"OPENBLAS_CORETYPE": kernels[0]} if kernels else {}
    figures = json.loads(output_of(start([sys.executable, LIBRARIES, "sgemm"], **choice)))
    return f"OpenBLAS sgemm, {figures['kernel']} kernel", figures["median_ns"] / 1e6


def matmul(rig: Rig) -> Samples:
    def on_processors(count: int) -> float:
        processors = ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))
        command = ["taskset", "--cpu-list", processors, rig.compile("matmul"), "hand", 2048]
        return figures_of(start(command))["second_ns"] / 1e6

    by_hand = rig.run_kernel("matmul", "hand", 2048)
    baseline, theirs = sgemm()
    by_library = rig.run_kernel("matmul", "library", 2048)
    for way, ours in (("by hand", by_hand), ("through Matmul", by_library)):
        row = Row(f"Matmul of 2048³ halves, {way}", baseline, "ms", at_most=3)
        yield row, ours["second_ns"] / 1e6, theirs
    row = Row("That matmul on 1 processor", "Itself on 2", "ms", at_least=1.6)
    yield row, on_processors(1), on_processors(2)
    yield from growth("The matmul", rig.run_kernel("matmul", "hand", 20480), by_hand)


def softmax(rig: Rig) -> Samples:
    ours = rig.run_kernel("softmax")["second_ns"] / 1e6
    theirs = figures_of(start([rig.pytorch, LIBRARIES, "softmax"]))["median_ns"] / 1e6
    yield Row("SoftMax over 4096 × 4096 floats", "PyTorch", "ms", at_most=5), ours, theirs


def empty_launch(rig: Rig) -> Samples:
    figures = rig.run_kernel("empty_launch")
    row = Row("An empty launch of 40 blocks", "Starting and joining 40 threads", "ms", at_most=1)
    yield row, figures["vnpu_ns"] / 1e6, figures["baseline_ns"] / 1e6


def set_value(rig: Rig) -> Samples:
    for cores in (1, 40):
        figures = rig.run_kernel("set_value", cores)
        work = f"1 Mi scalar writes to GM, on {cores} core{'s' * (cores > 1)}"
        row = Row(work, "As many GetValue reads", "ns each", at_most=2)
        yield row, figures["vnpu_ns"], figures["baseline_ns"]
        yield Row(f"{work}: memory", "The budget", "MB", at_most=1), figures["megabytes"], 20


def host_copy(rig: Rig) -> Samples:
    figures = rig.run_kernel("host_copy")
    row = Row("Host copy of 32 MiB, in and out", "memcpy", "ms", at_most=3)
    yield row, figures["vnpu_ns"] / 1e6, figures["baseline_ns"] / 1e6


def check_redundant(rig: Rig) -> Samples:
    def milliseconds(shape: str, tiles: int) -> float:
        script = rig.scratch / "redundant.npu"
        script.write_text(redundant.script(shape, tiles))
        return rig.time_command("run", script, "--check", "redundant") / 1e6

    for shape, tiles in (("loop", 2000), ("lines", 100), ("launches", 20)):
        work = f"`--check redundant` on {10 * tiles:,} tiles, {redundant.SHAPES[shape]}"
        row = Row(work, f"On {tiles:,}", "ms", at_most=12)
        yield row, milliseconds(shape, 10 * tiles), milliseconds(shape, tiles)


MEASUREMENTS: list[Measurement] = [
    add, matmul, softmax, empty_launch, set_value, host_copy, check_redundant,
]
