"""Runs Ascend C kernels on the virtual NPU, and reports what they do wrong."""
import sys

from ._errors import CompileError, Error, KernelError, KernelWarning, ServerError, UsageError
from ._findings import Finding, Site
from ._stubs import StubFinder

__all__ = ["CompileError", "Error", "Finding", "KernelError", "KernelWarning", "ServerError",
           "Site", "UsageError"]

sys.meta_path.append(StubFinder())
