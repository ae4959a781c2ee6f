"""What the package raises."""
from __future__ import annotations

from typing import Iterable

from ._findings import Finding


class Error(Exception):
    """The base of vnpu's own exceptions."""


class KernelError(Error):
    """A launch had an error finding, or host code made a mistake. The text is the usual report."""

    def __init__(self, text: str, findings: Iterable[Finding] = ()) -> None:
        super().__init__(text)
        self.findings = list(findings)


class CompileError(Error):
    """The text is the compiler's."""


class UsageError(Error):
    """A bad setting, or a launch that cannot be made."""


class ServerError(Error):
    """The server could not be reached, was lost, or refused, as when GM is full."""


class KernelWarning(UserWarning):
    """Findings that are not errors."""


for _class in Error, KernelError, CompileError, UsageError, ServerError, KernelWarning:
    _class.__module__ = "vnpu"  # As tracebacks name it.
