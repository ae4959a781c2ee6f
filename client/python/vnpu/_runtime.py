"""The process's one runtime, through vnpu/ascendc/c_interface.h."""
from __future__ import annotations

import atexit
import ctypes
import functools
import os
import sys
import threading
import warnings
from ctypes import byref, c_char_p, c_size_t, c_void_p
from typing import Callable

from . import _installation
from ._errors import Error, KernelError, KernelWarning, ServerError, UsageError
from ._findings import Finding, findings_in

# Each hears of every failure of a launch or of host code, whether or not it is then caught.
listeners: list[Callable[[Error], None]] = []

# Held around a call and the taking of its findings, so that they are its own.
lock = threading.RLock()

_open_runtime: Runtime | None = None


@functools.cache
def library() -> ctypes.CDLL:
    # Not RTLD_GLOBAL: its protobuf would take the place of PyTorch's.
    loaded = ctypes.CDLL(str(_installation.runtime_library()))
    loaded.vnpu_last_error.restype = c_char_p
    return loaded


def runtime() -> Runtime:
    """Opens it at the first call, with the VNPU_* variables of that moment."""
    global _open_runtime
    with lock:
        if _open_runtime is None:
            _open_runtime = Runtime()
        return _open_runtime


def open_runtime() -> Runtime | None:
    return _open_runtime


class Runtime:
    """Addresses are integers. Any thread may call."""

    def __init__(self) -> None:
        self._handle = c_void_p()
        self._process = os.getpid()
        self._closed = False
        require(library().vnpu_open(byref(self._handle)))
        library().vnpu_catch_signals()
        atexit.register(self._close)

    @property
    def handle(self) -> c_void_p:
        """The vnpu_runtime*."""
        if os.getpid() != self._process:
            raise UsageError("a forked process cannot use its parent's device; start it with "
                             "multiprocessing's 'spawn' method")
        return self._handle

    def allocate(self, size: int) -> int:
        """GM that counts as never written."""
        address = c_void_p()
        require(library().vnpu_allocate(self.handle, c_size_t(size), byref(address)))
        return address.value or 0

    def free(self, address: int) -> None:
        if not self._closed:
            require(library().vnpu_free(self.handle, c_void_p(address)))

    def copy(self, to: int, source: int, size: int) -> None:
        """Each address may be the host's or the device's."""
        if size:
            require(library().vnpu_copy(self.handle, c_void_p(to), c_void_p(source),
                                        c_size_t(size)))

    def call(self, host_code: object, context: object = None) -> list[Finding]:
        """Calls a C function `void(void* context)`, which may launch kernels, and then `check`."""
        with lock:
            self.check()
            return self._conclude(library().vnpu_call(self.handle, host_code, context))

    def check(self) -> list[Finding]:
        """Raises the errors that launches have met since the last check, or returns warnings."""
        __tracebackhide__ = True
        with lock:
            # Calling a function that does nothing gives the status so far.
            return self._conclude(library().vnpu_call(self.handle, library().vnpu_last_error, None))

    def _conclude(self, status: int) -> list[Finding]:
        __tracebackhide__ = True
        reason = _last_error()
        text, report = c_char_p(), c_char_p()
        require(library().vnpu_take_findings(self.handle, byref(text), byref(report)))
        told, findings = _decode(text.value), findings_in(_decode(report.value))
        if status != 0:
            # An exception of the host code is not among the findings.
            error = _error(status, told if reason == told else f"{told}{reason}", findings)
            for listener in listeners:
                listener(error)
            raise error
        if told:
            warnings.warn(told, KernelWarning)
        return findings

    def _close(self) -> None:
        if os.getpid() != self._process:
            return
        try:
            try:
                self.check()
            finally:
                self._closed = True
                require(library().vnpu_close(self._handle))
        except Error as error:
            print(error, file=sys.stderr)


def require(status: int) -> None:
    """Raises what a status of the C interface stands for."""
    if status != 0:
        raise _error(status, _last_error(), [])


def _error(status: int, text: str, findings: list[Finding]) -> Error:
    if status == 1:
        return KernelError(text.rstrip(), findings)
    return (UsageError if status == 2 else ServerError)(text.rstrip())


def _last_error() -> str:
    return _decode(library().vnpu_last_error())


def _decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")
