"""`vnpu run`, and what all subcommands share."""
import json
import os
import pty
import re
import socket

import pytest

from harness import ROOT, until

HANDOFF = ROOT / "examples/scripts/handoff.npu"
HANG = ROOT / "examples/scripts/hang.npu"
RACE = ROOT / "examples/scripts/race.npu"
SCALAR_THEN_VECTOR = "ub a float[8]\nlaunch 1\ncore 0:\nSetValue a[0] 1\nAdds a a 1\n"


def read_until(terminal, wanted):
    text = b""
    while wanted not in text:
        text += os.read(terminal, 4096)
    return text


@pytest.fixture
def terminal():
    """The ends of a pseudo-terminal: ours, and the program's."""
    ends = pty.openpty()
    yield ends
    for end in ends:
        os.close(end)


def test_version_and_help(vnpu):
    assert re.fullmatch(r"vnpu \d+\.\d+\.\d+\n", vnpu("--version").stdout)
    assert vnpu().returncode == 2
    result = vnpu("run", "--help", env={"VNPU_RANK": "unreadable"})
    assert result.returncode == 0 and "--allow" in result.stdout


@pytest.mark.parametrize("command", ["run", "serve", "status", "free", "health"])
def test_every_flag_is_in_the_manual(vnpu, command):
    manual = "".join((ROOT / f"docs/{page}.md").read_text()
                     for page in ("command-line", "deployment"))
    pattern = r"--[a-z][a-z-]+"
    flags = set(re.findall(pattern, vnpu(command, "--help").stdout))
    assert "--token" in flags
    assert flags - set(re.findall(pattern, manual)) == set()


@pytest.mark.parametrize("args, cause", [
    (["rnu", HANDOFF], "unknown command 'rnu'; the commands are run, replay, serve"),
    (["run", ROOT / "examples/ascendc/add.asc"], "compile Ascend C with 'vnpu cc'"),
    (["run", ROOT / "tests/recordings/version-1.vnpu"], "play a recording with 'vnpu replay'"),
    (["run"], "FILE is required"),
    (["run", "no-such.npu"], "cannot read no-such.npu: No such file"),
    (["run", ROOT], "Is a directory"),
    (["run", "/dev/zero"], "--max-script-size"),
    (["run", HANDOFF, "--max-script-size", "100"], "handoff.npu:1: the script is over 100 bytes"),
    (["run", HANDOFF, "--chip", "a7"], "kirin-x90"),
    (["run", HANDOFF, "--server", "http://127.0.0.1:1"], "must be HOST:PORT"),
    (["run", HANDOFF, "--allow", "race,rase"], "'rase' must be one of"),
    (["run", HANDOFF, "--check", "all"], "uninit"),
    (["run", HANDOFF, "--timeout", "soon"], "--timeout"),
    (["run", HANDOFF, "--seed", "-1"], "--seed"),
    (["run", HANDOFF, "--rank", "2", "--ranks", "2"], "rank 2 is not below"),
    (["run", HANDOFF, "--ranks", "2"], "need a server"),
    (["serve", "--listen", "50051"], "HOST:PORT"),
    (["serve", "--listen", "127.0.0.1:99999"], "HOST:PORT"),
    (["serve", "--max-total-gm", "lots"], "--max-total-gm"),
    (["serve", "--tls-cert", "a.pem"], "--tls-key"),
    (["serve", "--no-auth", "--token", "t"], "excludes"),
])
def test_bad_usage(vnpu, args, cause):
    result = vnpu(*args)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_broken_script_is_named_like_a_compilers_error(vnpu, script):
    path = script("launch 1\ncore 0:\n  Sink\033[2JAll\n", name="a\033b.npu")
    result = vnpu("run", path, "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"{path.parent}/a\\x1bb.npu:3: unknown word 'Sink'")


@pytest.mark.parametrize("command, output", [
    ("run", "VNPU_HTML"), ("run", "VNPU_TRACE"), ("run", "VNPU_RECORD"), ("run", "VNPU_REPORT"),
    ("replay", "VNPU_HTML"),
])
def test_an_output_never_replaces_the_input(vnpu, tmp_path, command, output):
    original = RACE if command == "run" else ROOT / "tests/recordings/version-1.vnpu"
    (tmp_path / "input").write_bytes(original.read_bytes())
    result = vnpu(command, "input", env={output: "./input"}, cwd=tmp_path)
    assert (tmp_path / "input").read_bytes() == original.read_bytes()
    assert result.returncode == 2 and "./input is the input" in result.stderr


@pytest.mark.parametrize("line, cause", [
    ("chip 910b", "the chips are 950, a3, a2"),  # Its nearest names are other chips.
    ("gm x fp16[8]", "unknown type 'fp16'; it must be one of half, "),
    ("Exp a a", "unknown word 'Exp'; it must be one of "),
])
def test_no_misleading_guess_at_a_word(vnpu, script, line, cause):
    assert cause in vnpu("run", script(line)).stderr


def test_text_ends_with_a_summary(vnpu):
    assert vnpu("run", HANDOFF).stdout == f"{HANDOFF}: no findings\n"
    result = vnpu("run", HANG)
    assert result.returncode == 1 and "\033" not in result.stdout
    assert result.stdout.endswith(f"\n{HANG}: 1 error; the launch was stopped\n")


def test_stdin(vnpu):
    with RACE.open() as text:
        finding, = vnpu("run", "-", "--json", stdin=text).findings
    assert finding["sites"][0]["file"] == "<stdin>"


@pytest.mark.parametrize("args, env, status", [
    (["--allow", "race"], {}, 0),
    (["--allow", "race", "--allow", "double-set"], {}, 0),
    (["--allow", "double-set"], {"VNPU_ALLOW": "race"}, 0),
    (["--allow", "race@race.npu:9"], {}, 0),
    (["--allow", "race@race.npu:1"], {}, 1),
])
def test_allow(vnpu, args, env, status):
    result = vnpu("run", *args, RACE, "--json", env=env)
    assert (result.returncode, result.kinds) == (status, ["race"])


@pytest.mark.parametrize("setting, args, env, kinds", [
    ("", [], {}, ["race"]),
    ("", ["--autosync"], {}, []),
    ("", [], {"VNPU_AUTOSYNC": "1"}, []),
    ("autosync off", [], {"VNPU_AUTOSYNC": "1"}, ["race"]),
    ("autosync on", ["--autosync", "off"], {}, ["race"]),
])
def test_autosync(vnpu, script, setting, args, env, kinds):
    path = script(f"{setting}\n{SCALAR_THEN_VECTOR}")
    assert vnpu("run", *args, path, "--json", env=env).kinds == kinds


def test_chip_and_cores(vnpu):
    assert vnpu("run", HANDOFF, "--json", "--chip", "310B").kinds == ["illegal-instruction"]
    assert vnpu("run", HANDOFF, "--json", "--cores", 1).kinds == ["oversubscribed"]
    assert vnpu("run", HANDOFF, "--json", env={"VNPU_CORES": "1"}).kinds == ["oversubscribed"]


def test_check_uninit(vnpu, script):
    path = script("gm x half[16] = uninit\nub a half[16]\nlaunch 1\ncore 0:\nDataCopy a x")
    assert vnpu("run", path, "--json").kinds == []
    assert vnpu("run", path, "--json", "--check", "uninit").kinds == ["uninit-read"]


def test_report_file(vnpu, tmp_path):
    saved = tmp_path / "report.json"
    assert vnpu("run", RACE, env={"VNPU_REPORT": str(saved)}).returncode == 1
    assert json.loads(saved.read_text())["findings"][0]["kind"] == "race"

    result = vnpu("run", RACE, env={"VNPU_REPORT": str(tmp_path / "no/report.json")})
    assert result.returncode == 2 and "no/report.json" in result.stderr
    assert "[race]" in result.stdout


@pytest.mark.parametrize("args", [["run", "none.npu"], ["replay", "none.vnpu"],
                                  ["run", HANDOFF, "--rank", 1]])
def test_a_failure_leaves_no_earlier_report(vnpu, tmp_path, args):
    report = tmp_path / "report.json"
    report.write_text("{}")
    assert vnpu(*args, env={"VNPU_REPORT": str(report)}).returncode == 2
    assert not report.exists()


def test_two_outputs_cannot_share_a_file(vnpu, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    for args, env in [(["--record", "out", "--html", "./out"], {}),
                      (["--trace", "link/out"], {"VNPU_REPORT": "out"})]:
        result = vnpu("run", HANDOFF, *args, env=env, cwd=tmp_path)
        assert result.returncode == 2 and "both be written" in result.stderr
    assert not (tmp_path / "out").exists()
    assert vnpu("run", HANDOFF, "--record", "/dev/null", "--html", "/dev/null").returncode == 0


def test_findings_outlive_a_later_mistake(vnpu, script):
    result = vnpu("run", script(RACE.read_text() + "launch 1\ncore 0:\nLock V 1/block"))
    assert result.returncode == 2 and "test.npu:12: division by zero" in result.stderr
    assert "[race]" in result.stdout


@pytest.mark.parametrize("command", [["run", HANDOFF], ["status"], ["health"]])
def test_no_server(vnpu, command):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        result = vnpu(*command, "--server", address, "--connect-timeout", "100ms")
    assert result.returncode == 3 and address in result.stderr


def test_a_rank_that_never_comes_is_a_timeout(vnpu, server):
    result = vnpu("run", HANDOFF, "--json", "--server", server.address, "--ranks", 2,
                  "--timeout", "200ms")
    assert result.kinds == ["timeout"]


def test_ranks_agree_on_the_script_not_on_its_path(vnpu, server, script):
    def start(path, rank):
        return vnpu.start("run", path, "--server", server.address, "--device", "shared",
                          "--rank", rank, "--ranks", 2)

    first = start(HANDOFF, 0)
    until(lambda: "shared" in vnpu("status", "--server", server.address).stdout)
    refused = start(HANG, 1).finish()
    assert refused.returncode in (2, 3) and "another" in refused.stderr
    copy = script(HANDOFF.read_text().replace("\n", "\r\n"))
    assert [process.finish().returncode for process in (start(copy, 1), first)] == [0, 0]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal(vnpu, terminal, no_color):
    vnpu("run", RACE, stdout=terminal[1], env={"TERM": "xterm", "NO_COLOR": no_color})
    assert (b"\033[" in read_until(terminal[0], b"1 error")) == (no_color == "")


def test_progress_on_a_terminal(vnpu, server, terminal):
    args = ["run", HANDOFF, "--json", "--server", server.address, "--ranks", 2]
    waiting = vnpu.start(*args, stderr=terminal[1], env={"TERM": "xterm"})
    assert b"launch 1" in read_until(terminal[0], b"of 2 clients finished")
    assert vnpu(*args, "--rank", 1).stderr == ""
    assert waiting.finish().findings == []
    read_until(terminal[0], b"\r\033[K")
