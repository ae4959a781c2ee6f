"""The process's one runtime, through vnpu/ascendc/c_interface.h."""
from __future__ import annotations

import atexit
import contextlib
import ctypes
import functools
import os
import sys
import threading
import warnings
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from . import _installation
from ._errors import Error, KernelError, KernelWarning, ServerError, UsageError
from ._findings import Finding, findings_in

# Each hears of every failure of a launch or of host code, whether or not it is then caught.
listeners: list[Callable[[Error], None]] = []
# Each is called once the runtime is open.
on_open: list[Callable[[Runtime], None]] = []

# Held around a call and the taking of its findings, so that they are its own.
lock = threading.RLock()

_open_runtime: Runtime | None = None


@functools.lru_cache(maxsize=None)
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
            for action in on_open:
                action(_open_runtime)
        return _open_runtime


def open_runtime() -> Runtime | None:
    return _open_runtime


class Runtime:
    """Addresses are integers. Any thread may call."""

    def __init__(self) -> None:
        self._handle = c_void_p()
        self._process = os.getpid()
        self._closed = False
        self._collected: list[Finding] | None = None
        require(library().vnpu_open(byref(self._handle)))
        try:
            self._collect_in(None)
        except Error:
            self._leave_device()
            raise
        library().vnpu_catch_signals()
        library().vnpu_catch_interrupts()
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
        if not self._closed and os.getpid() == self._process:  # A finalizer may call at any time.
            require(library().vnpu_free(self.handle, c_void_p(address)))

    def copy(self, to: int, source: int, size: int) -> None:
        """Each address may be the host's or the device's."""
        if size:
            require(library().vnpu_copy(self.handle, c_void_p(to), c_void_p(source),
                                        c_size_t(size)))

    def call(self, host_code: object, context: object = None) -> list[Finding]:
        """Calls a C function `void(void* context)`, which may launch kernels, and then `check`."""
        __tracebackhide__ = True
        with lock:
            self.check()
            try:
                status = library().vnpu_call(self.handle, host_code, context)
            except KeyboardInterrupt:
                # Where each core had got to. The next call must not answer for it.
                sys.stderr.write(self._take_findings()[0])
                raise
            return self._conclude(status)

    def check(self) -> list[Finding]:
        """Raises the errors that launches have met since the last check, or returns warnings."""
        __tracebackhide__ = True
        with lock:
            library().vnpu_catch_interrupts()  # signal.signal may have displaced it.
            # Calling a function that does nothing gives the status so far.
            return self._conclude(library().vnpu_call(self.handle, library().vnpu_last_error, None))

    def restart(self, recording: Path | None) -> None:
        """Moves the allocations to a fresh device, and writes the last one's recording."""
        require(library().vnpu_restart(self.handle, recording and os.fsencode(recording)))

    @contextlib.contextmanager
    def collecting(self, findings: list[Finding]) -> Iterator[None]:
        """Findings go to the list, and not to the listeners, warnings, reports or `vnpu exec`."""
        __tracebackhide__ = True
        outer = self._collected
        self._collect_in(findings)
        try:
            yield
            self.check()
        finally:
            findings += self._take_findings()[1]  # They must not displace the block's exception.
            self._collect_in(outer)

    def _collect_in(self, findings: list[Finding] | None) -> None:
        self._collected = findings
        require(library().vnpu_set_reporting(self.handle, findings is None))

    def _take_findings(self) -> tuple[str, list[Finding]]:
        text, report = c_char_p(), c_char_p()
        require(library().vnpu_take_findings(self.handle, byref(text), byref(report)))
        return _decode(text.value), findings_in(_decode(report.value))

    def _conclude(self, status: int) -> list[Finding]:
        __tracebackhide__ = True
        reason = _last_error() if status != 0 else ""
        text, findings = self._take_findings()
        if self._collected is not None:
            self._collected += findings
        if status == 0:
            if text and self._collected is None:
                warnings.warn(text.rstrip(), KernelWarning, stacklevel=users_call().depth)
            return findings
        # An exception of the host code is its caller's affair, unlike what the runtime met.
        threw = reason not in text
        error = _error(status, text + reason if threw else text, findings)
        if self._collected is None and (not threw or any(each.is_error for each in findings)):
            for listener in listeners:
                listener(error)
        raise error

    def _close(self) -> None:
        if os.getpid() != self._process:
            return
        for step in self.check, self._leave_device:
            try:
                step()
            except Error as error:
                print(error, file=sys.stderr)

    def _leave_device(self) -> None:
        self._closed = True
        require(library().vnpu_close(self._handle))


class Call(NamedTuple):
    file: str
    line: int
    depth: int  # As `stacklevel` counts.


def users_call() -> Call:
    """The innermost call from outside this package."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("vnpu."):
        frame, depth = frame.f_back, depth + 1
    return Call(frame.f_code.co_filename, frame.f_lineno, depth)


def require(status: int) -> None:
    """Raises what a status of the C interface stands for."""
    __tracebackhide__ = True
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
