"""A compiled kernel that hangs says where, whether a signal or its timeout ends it."""
import json
import os
import pty
import signal

import pytest

from harness import ROOT, Vnpu

SOURCE = ROOT / "tests/ascendc/endless.asc"
WAYS = ["computes", "polls", "sleeps"]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("endless") / "endless"
    with Vnpu() as vnpu:
        assert vnpu("cc", "--cce-auto-sync=off", SOURCE, "-o", path).returncode == 0
    return path


@pytest.fixture
def files(tmp_path):
    return {f"VNPU_{what}": str(tmp_path / what) for what in ("REPORT", "RECORD", "HTML")}


def note_for(way):
    lines = SOURCE.read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {way}")]
    return f"{SOURCE}:{number}: note: the code of aiv0 had got this far\n"


def kinds_in(path):
    with open(path) as report:
        return sorted({finding["kind"] for finding in json.load(report)["findings"]})


def start(vnpu, *command, **options):
    # A shell's background job inherits an ignored SIGINT.
    return vnpu.spawn(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                      **options)


@pytest.mark.parametrize("way, number", [
    ("computes", signal.SIGINT), ("polls", signal.SIGTERM), ("sleeps", signal.SIGINT)])
def test_a_signal_prints_the_findings_and_writes_the_files(vnpu, program, files, way, number):
    process = start(vnpu, program, way, env=files)
    assert process.stdout.readline() == "under way\n"
    process.send_signal(number)
    result = process.finish()
    assert (result.returncode, result.stdout) == (-number, "")
    assert "[race]" in result.stderr and f"interrupted by {number.name}" in result.stderr
    assert note_for(way) in result.stderr
    assert kinds_in(files["VNPU_REPORT"]) == ["race", "timeout"]
    assert vnpu("replay", files["VNPU_RECORD"], "--json").kinds == ["race", "timeout"]
    assert os.path.getsize(files["VNPU_HTML"]) > 0


@pytest.mark.parametrize("name, kinds", [("ends", ["race"]), ("idles", None)])
def test_a_signal_between_launches_leaves_no_clean_report(vnpu, program, files, name, kinds):
    process = start(vnpu, program, name, env=files)
    while process.stdout.readline() != "the host goes on\n":
        assert process.poll() is None
    process.terminate()
    result = process.finish()
    assert result.returncode == -signal.SIGTERM and "interrupted by SIGTERM" in result.stderr
    report = files["VNPU_REPORT"]
    assert (kinds_in(report) if os.path.exists(report) else None) == kinds
    assert vnpu("replay", files["VNPU_RECORD"], "--json").kinds == (kinds or [])


@pytest.mark.parametrize("way", WAYS)
def test_a_timeout_is_reported_and_the_host_goes_on(vnpu, server, program, way):
    result = vnpu.spawn(program, way, env={"VNPU_SERVER": server.address,
                                           "VNPU_TIMEOUT": "2s"}).finish()
    assert (result.returncode, result.stdout) == (1, "under way\nthe host goes on\nunder way\n")
    assert "[timeout]" in result.stderr and note_for(way) in result.stderr


def test_a_long_launch_shows_progress_on_a_terminal(vnpu, program):
    screen, terminal = pty.openpty()
    vnpu.spawn(program, "sleeps", env={"TERM": "xterm"}, stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"launch 1: " not in shown:
        shown += os.read(screen, 1000)
    os.close(screen)


def test_an_earlier_report_does_not_outlive_a_failure(vnpu, program, server, files):
    server.process.kill()
    server.process.wait()
    with open(files["VNPU_REPORT"], "w") as report:
        report.write("{}\n")
    result = vnpu.spawn(program, "ends", env={**files, "VNPU_SERVER": server.address,
                                              "VNPU_CONNECT_TIMEOUT": "100ms"}).finish()
    assert result.returncode == 3 and not os.path.exists(files["VNPU_REPORT"])


def test_two_outputs_at_one_path_are_refused(vnpu, program, files):
    result = vnpu.spawn(program, "ends", env={**files, "VNPU_HTML": files["VNPU_REPORT"]}).finish()
    assert result.returncode == 2 and files["VNPU_REPORT"] in result.stderr
