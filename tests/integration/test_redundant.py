"""`--check redundant` gives advice that can all be taken, and none for a minimal kernel."""
import re

import pytest
from vnpu.v1 import npu_pb2

from harness import ROOT, Vnpu, until
from test_cases import CASES

BUFFERS = """gm x half[64] = 1
gm z half[64]
ub a half[16]
ub b half[16]
"""

OVER_SYNCHRONISED = BUFFERS + """launch 2
core all:
  for i in 0:2 {
    PipeBarrier ALL
    DataCopy a x[32*block+16*i : 32*block+16*i+16]
    PipeBarrier MTE2
    SetFlag MTE2_V 0
    WaitFlag MTE2_V 0
    SetFlag MTE2_V 1
    WaitFlag MTE2_V 1
    Adds b a 1
    PipeBarrier ALL
    Muls b b 3
    PipeBarrier ALL
    DataCopy z[32*block+16*i : 32*block+16*i+16] b
    PipeBarrier ALL
  }
expect z = 6
"""


def advice_for(vnpu, path, *options):
    result = vnpu("run", path, "--json", "--check", "redundant", *options)
    return [each for each in result.findings if each["kind"] == "redundant-sync"]


def lines_of(finding):
    return [site["line"] for site in finding["sites"]]


def take(advice, text):
    lines = text.splitlines()
    for finding in advice:
        replacement = re.fullmatch("replace it with (.*)|remove .*", finding["fix"])[1] or ""
        for line in lines_of(finding):
            lines[line - 1] = replacement.replace(" and ", "\n")
    return "\n".join(lines)


def test_all_the_advice_can_be_taken(vnpu, script):
    advice = advice_for(vnpu, script(OVER_SYNCHRONISED))
    assert {tuple(lines_of(each)): each["fix"] for each in advice} == {
        (8,): "remove the synchronisation on line 8",
        (10,): "remove the synchronisation on line 10",
        (11, 12): "remove the synchronisation on line 11 and line 12",
        (16,): "replace it with PipeBarrier V",
        (18,): "replace it with SetFlag V_MTE3 0 and WaitFlag V_MTE3 0",
        (20,): "replace it with SetFlag MTE3_MTE2 0 and WaitFlag MTE3_MTE2 0",
    }
    for each in advice:
        assert each["severity"] == "warning" and each["count"] == 4
        assert "only the paths this run took" in each["message"]

    trimmed = script(take(advice, OVER_SYNCHRONISED))
    for schedule in "eager", "lazy", "random":
        result = vnpu("run", trimmed, "--json", "--check", "redundant", "--schedule", schedule)
        assert result.findings == []


def test_a_minimal_kernel_gets_none(vnpu):
    assert advice_for(vnpu, CASES / "ib/two_cores_add.npu") == []


def test_every_way_of_running_gives_the_same_advice(vnpu, server, script, tmp_path):
    path, recording = script(OVER_SYNCHRONISED), tmp_path / "run.vnpu"
    fixes = [each["fix"] for each in advice_for(vnpu, path, "--schedule", "random")]
    vnpu("run", path, "--record", recording)
    checked = "--json", "--check", "redundant"
    for result in [vnpu("replay", recording, *checked),
                   *vnpu.ranks(2, "run", path, *checked, "--server", server.address)]:
        assert fixes and [each["fix"] for each in result.findings] == fixes


def test_a_line_stays_if_one_execution_needs_it(vnpu, script):
    text = BUFFERS + """launch 2
        core all:
          DataCopy a x[0:16]
          PipeBarrier MTE2
          if block == {} {{
            DataCopy a x[16:32]
          }}"""
    assert advice_for(vnpu, script(text.format(1))) == []
    assert [lines_of(each) for each in advice_for(vnpu, script(text.format(2)))] == [[8]]


def test_a_set_goes_with_all_its_waits(vnpu, script):
    [advice] = advice_for(vnpu, script(BUFFERS + """launch 1
        core 0:
          SetFlag V_MTE2 0
          for i in 0:2 {
            WaitFlag V_MTE2 0
            SetFlag V_MTE2 0
          }
          WaitFlag V_MTE2 0"""))
    assert lines_of(advice) == [7, 9, 10, 12]


def test_pipe_clients_get_advice(vnpu, script):
    advice = advice_for(vnpu, script(BUFFERS + """launch 1
        core 0 pipe MTE2:
          DataCopy a x[0:16]
          SetFlag MTE2_V 0
          SetFlag MTE2_V 1
        core 0 pipe V:
          WaitFlag MTE2_V 0
          Adds b a 1
          WaitFlag MTE2_V 1"""))
    assert [lines_of(each) for each in advice] == [[9, 13]]


@pytest.mark.parametrize("options", [[], ["--allow", "race"]])
def test_a_launch_with_an_error_gets_none(vnpu, script, options):
    path = script(BUFFERS + "launch 1\ncore 0:\nPipeBarrier V\nDataCopy a x[0:16]\nAdds b a 1\n")
    assert vnpu("run", path, "--json", "--check", "redundant", *options).kinds == ["race"]


def test_a_later_launch_starts_from_the_gm_that_it_had(vnpu, script):
    # A replay from the GM before the first launch, or after the second, would find a dirty slot.
    text = "gm sync int32[16] = 1\nlaunch 1\ncore 0:\nSetValue sync[0] 0\nDcci all\n"
    path = script(text + "launch 1\ncore 0:\nPipeBarrier V\nIBSet sync 0 0\n")
    assert [(each["launch"], lines_of(each)) for each in advice_for(vnpu, path)] == [(2, [8])]


@pytest.mark.parametrize("needs, advised", [([0, 0], True), ([0, 1], False), ([1, 0], False)])
def test_advice_holds_for_all_launches(vnpu, tmp_path, program, needs, advised):
    report = tmp_path / "report.json"
    result = vnpu.spawn(program, *needs, env={"VNPU_CHECK": "redundant", "VNPU_AUTOSYNC": "off",
                                              "VNPU_REPORT": str(report)}).finish()
    assert result.returncode == 0, result.stderr
    assert ("redundant-sync" in report.read_text()) == advised
    assert ("kept after all" in result.stderr) == (needs == [0, 1])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("programs") / "launches"
    with Vnpu() as vnpu:
        assert vnpu("cc", ROOT / "tests/recordings/launches.asc", "-o", path).returncode == 0
    return path


@pytest.mark.parametrize("size, cause", [("64KiB", "its GM"), ("1KiB", "its inputs")])
def test_a_launch_past_the_limit_says_that_it_was_not_checked(vnpu, script, size, cause):
    server = vnpu.serve("--max-recording-size", size)
    path = script("gm big half[100000]\n" + OVER_SYNCHRONISED)
    [warning] = advice_for(vnpu, path, "--server", server.address)
    for words in "was not checked", cause, "--max-recording-size":
        assert words in warning["message"]


@pytest.mark.parametrize("limit, checked", [(300_000, False), (500_000, False), (700_000, True)])
def test_the_check_needs_room_for_two_copies_of_gm(vnpu, script, limit, checked):
    server = vnpu.serve("--max-total-gm", limit)
    path = script("gm big half[100000]\n" + OVER_SYNCHRONISED)
    for _ in range(2):
        advice = advice_for(vnpu, path, "--server", server.address)
        assert advice and all(("--max-total-gm" in each["message"]) != checked for each in advice)


def test_a_long_check_holds_up_neither_other_devices_nor_sigterm(vnpu, server, npu, script):
    body = "for i in 0:1000 {\n" + "PipeBarrier V\n" * 2000 + "}\n"
    slow = vnpu.start("run", script("launch 1\ncore 0:\n" + body), "--check", "redundant",
                      "--server", server.address, "--device", "slow", "--lease", "1s")
    until(lambda: any(device.launch == 1 and device.activity == "idle"
                      for device in npu.ListDevices(npu_pb2.ListDevicesRequest()).devices))
    assert vnpu("run", CASES / "ib/two_cores_add.npu", "--server", server.address).returncode == 0
    assert slow.poll() is None
    server.process.terminate()
    assert server.process.finish().returncode == 0
    assert slow.finish().returncode == 3
