"""The baselines from numerical libraries. Each runs in a process of its own, and prints JSON."""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable

import numpy


def median_ns(work: Callable[[], object]) -> float:
    times = []
    for _ in range(4):
        begin = time.perf_counter_ns()
        work()
        times.append(time.perf_counter_ns() - begin)
    return statistics.median(times[1:])


def sgemm() -> dict[str, object]:
    side, row_major, as_it_is = 2048, 101, 111
    blas = ctypes.CDLL("libopenblas.so.0")
    blas.openblas_get_corename.restype = ctypes.c_char_p
    matrices = [numpy.ones((side, side), numpy.float32) for _ in range(3)]
    a, b, c = (matrix.ctypes.data_as(ctypes.c_void_p) for matrix in matrices)
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    time_ns = median_ns(lambda: blas.cblas_sgemm(
        row_major, as_it_is, as_it_is, side, side, side, one, a, side, b, side, zero, c, side))
    assert (matrices[2] == side).all()
    return {"median_ns": time_ns, "kernel": blas.openblas_get_corename().decode()}


def softmax() -> dict[str, object]:
    import torch

    scores = torch.randn(4096, 4096)
    # Its result goes to pages that are already there, as vnpu's does.
    shares = torch.empty_like(scores)
    return {"median_ns": median_ns(lambda: torch.softmax(scores, 1, out=shares))}


if __name__ == "__main__":
    print(json.dumps({"sgemm": sgemm, "softmax": softmax}[sys.argv[1]]()))
