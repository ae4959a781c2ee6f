"""What the tests of the package share, also with the projects that they write."""
import ctypes
import os
from pathlib import Path

import numpy as np

import vnpu
from vnpu import _compile, _runtime

SOURCE = Path(__file__).with_name("kernels.asc")
RACE_LINE = next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
                 if line.endswith("// The race."))


def kernels():
    return vnpu.load(SOURCE)


def double(waits):
    x = np.ones(64, np.float32)
    return kernels().twice_float[1](x, x, 64, waits)


def extension():
    """The same library, as a C++ extension whose launches the package does not make."""
    kernels()  # Its kernels register when it is first loaded.
    _runtime.runtime()
    return ctypes.CDLL(os.fspath(_compile.shared_library([SOURCE])))


def double_in_extension(waits):
    address = _runtime.runtime().allocate(256)
    extension().launch_twice(ctypes.c_void_p(address), waits)
    _runtime.runtime().free(address)
