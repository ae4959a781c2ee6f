"""Runs Ascend C kernels on the virtual NPU, and reports what they do wrong.

    kernels = vnpu.load("add.cpp")
    kernels.add_custom[8](x, y, z, len(x))
"""
import sys

from ._errors import CompileError, Error, KernelError, KernelWarning, ServerError, UsageError
from ._findings import Finding, Site
from ._kernels import Kernel, Kernels, load
from ._stubs import StubFinder
from ._testing import edge_sizes, expect
from .ops import load_op

__all__ = ["CompileError", "Error", "Finding", "Kernel", "KernelError", "KernelWarning", "Kernels",
           "ServerError", "Site", "UsageError", "edge_sizes", "expect", "load", "load_op"]

sys.meta_path.append(StubFinder())
