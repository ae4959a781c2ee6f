"""Makes each error finding fail the test whose launch caused it. docs/python.md describes it."""
from __future__ import annotations

import faulthandler
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Generator

import pytest

from . import _installation, _runtime
from ._errors import Error, KernelWarning

_Wrapper = Generator[None, Any, None]

# What two workers of pytest-xdist cannot share.
_PER_WORKER = ("VNPU_DEVICE", "VNPU_HTML", "VNPU_RECORD", "VNPU_REPORT", "VNPU_TRACE")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("vnpu")
    group.addoption("--vnpu-html", metavar="DIR",
                    help="leave a page and a recording there for each failed test")
    group.addoption("--vnpu-baseline", metavar="FILE", help="findings that do not fail a test")
    parser.addini("vnpu_baseline", "the default of --vnpu-baseline, from the root folder")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may open the runtime as it is imported, so this cannot wait."""
    # Enabled later, it would take a kernel's crash from the runtime and end the process.
    if early_config.pluginmanager.has_plugin("faulthandler") and not faulthandler.is_enabled():
        faulthandler.enable(sys.__stderr__ or 2)

    changes = pytest.MonkeyPatch()
    early_config.add_cleanup(changes.undo)
    if baseline := _baseline(early_config):
        changes.setenv("VNPU_BASELINE", os.path.abspath(baseline))  # Tests change folder.
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        for name in filter(os.environ.get, _PER_WORKER):
            if not os.environ[name].startswith("/dev/"):
                stem, extension = os.path.splitext(os.environ[name])
                os.environ[name] = f"{stem}.{worker}{extension}"  # Also for the report at exit.


def _baseline(config: pytest.Config) -> str | Path | None:
    configured = config.getini("vnpu_baseline")
    return (config.known_args_namespace.vnpu_baseline or os.environ.get("VNPU_BASELINE")
            or (config.rootpath / configured if configured else None))


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "vnpu_allow(kind, ...): make findings of KIND or KIND@FILE:LINE warnings")
    config.pluginmanager.register(_Verdicts(config))
    if folder := config.getoption("vnpu_html"):
        config.pluginmanager.register(_Pages(config, Path(folder).absolute()))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> _Wrapper:
    kinds = [str(kind) for marker in item.iter_markers("vnpu_allow") for kind in marker.args]
    with pytest.MonkeyPatch.context() as changes:
        if kinds:
            changes.setenv("VNPU_ALLOW", ",".join([os.environ.get("VNPU_ALLOW", ""), *kinds]))
        yield


class _Verdicts:
    """Lays the runtime's failures, caught or not, at the door of the step in which they arose."""

    def __init__(self, config: pytest.Config) -> None:
        self._failures: list[Exception] = []
        listener = self._failures.append
        _runtime.listeners.append(listener)
        config.add_cleanup(lambda: _runtime.listeners.remove(listener))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> _Wrapper:
        report = (yield).get_result()
        unseen = self._take(raised=call.excinfo.value if call.excinfo else None)
        failed_as_expected = report.skipped and hasattr(report, "wasxfail")
        if unseen and not failed_as_expected:
            _fail(report, unseen)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> _Wrapper:
        report = (yield).get_result()
        if unseen := self._take():
            _fail(report, unseen)

    def _take(self, raised: BaseException | None = None) -> str:
        if runtime := _runtime.open_runtime():
            try:
                runtime.check()  # For the launches of C++ extensions.
            except (Error, KernelWarning) as failure:
                if failure not in self._failures:
                    self._failures.append(failure)
        texts = [str(failure) for failure in self._failures if failure is not raised]
        self._failures.clear()
        return "\n".join(dict.fromkeys(texts))


def _fail(report: Any, text: str) -> None:
    if report.failed:
        _append(report, text)
    else:
        report.outcome, report.longrepr = "failed", text
        vars(report).pop("wasxfail", None)


def _append(report: Any, text: str) -> None:
    if hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("vnpu", text)
    else:
        report.longrepr = f"{report.longrepr}\n{text}"


class _Pages:
    """Gives each test a fresh, recorded device, and draws the recordings of those that fail."""

    def __init__(self, config: pytest.Config, folder: Path) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="vnpu-")
        self._recording = Path(scratch.name, "test.vnpu")
        self._folder = folder
        self._written: list[str] = []
        self._failed = False
        config.add_cleanup(scratch.cleanup)
        config.add_cleanup(self._stop)
        _runtime.on_open.append(self._start)
        if runtime := _runtime.open_runtime():
            self._start(runtime)

    def _start(self, runtime: _runtime.Runtime) -> None:
        runtime.restart(self._recording)

    def _stop(self) -> None:
        _runtime.on_open.remove(self._start)
        if runtime := _runtime.open_runtime():
            runtime.restart(None)

    # Registered after _Verdicts, so it wraps that and sees its verdict.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> _Wrapper:
        report = (yield).get_result()
        self._failed |= report.failed
        if report.when != "teardown":
            return
        failed, self._failed = self._failed, False
        page = self._folder / _file_name(item.nodeid, ".html")
        for outdated in page, page.with_suffix(".vnpu"):
            outdated.unlink(missing_ok=True)
        if runtime := _runtime.open_runtime():
            try:
                runtime.restart(self._recording)
                if failed:
                    report.vnpu_page = self._draw(page)
            except (Error, OSError) as error:
                if failed:
                    report.vnpu_page = f"none for {item.nodeid}: {error}"

    def _draw(self, page: Path) -> str:
        self._folder.mkdir(parents=True, exist_ok=True)
        recording = page.with_suffix(".vnpu")
        recording.write_bytes(self._recording.read_bytes())
        # The VNPU_* variables were for the run, and the recording has what they chose.
        plain = {name: value for name, value in os.environ.items() if not name.startswith("VNPU_")}
        replay = subprocess.run([_installation.command(), "replay", recording, "--html", page],
                                env=plain, capture_output=True, text=True, errors="replace")
        if not page.exists():
            raise Error(replay.stderr.strip())
        return str(page)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if page := getattr(report, "vnpu_page", None):
            self._written.append(page)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for page in sorted(self._written):
            terminalreporter.write_line(f"vnpu page: {page}")


def _file_name(test: str, extension: str) -> str:
    readable = re.sub(r"[^\w.-]+", "-", test, flags=re.ASCII).strip("-")[-150:]
    return f"{readable}-{hashlib.sha256(ascii(test).encode()).hexdigest()[:8]}{extension}"
