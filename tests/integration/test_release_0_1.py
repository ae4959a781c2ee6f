"""The recordings and examples of release 0.1, frozen in tests/release-0.1, still work."""
import json
import lzma
import sys

import pytest

from harness import BUILD, ROOT

FROZEN = ROOT / "tests/release-0.1"
EXAMPLES = FROZEN / "examples"
REPORTS = json.loads((FROZEN / "reports.json").read_text())
# These are for people, and may be reworded.
PROSE = {"message", "fix", "note"}


def assert_keeps(new, old, path="report"):
    """`new` has every field of `old`, with its value."""
    if isinstance(old, dict):
        for key in old.keys() - PROSE:
            assert_keeps(new[key], old[key], f"{path}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), path
        for index, items in enumerate(zip(new, old)):
            assert_keeps(*items, f"{path}[{index}]")
    else:
        assert new == old, path


@pytest.mark.parametrize("name", REPORTS)
def test_a_recording_replays_whole(vnpu, tmp_path, name):
    recording, trace = tmp_path / "run.vnpu", tmp_path / "trace.json"
    recording.write_bytes(lzma.decompress((FROZEN / f"recordings/{name}.vnpu.xz").read_bytes()))
    result = vnpu("replay", recording, "--json", "--trace", trace)
    assert result.returncode == bool(REPORTS[name]["report"]["findings"]), result.stderr
    assert_keeps(json.loads(result.stdout), REPORTS[name]["report"])
    launches = [event for event in json.loads(trace.read_text())["traceEvents"]
                if event.get("cat") == "launch"]
    assert sum(each["args"]["instructions"] for each in launches) == REPORTS[name]["instructions"]


def test_the_scripts(vnpu):
    kinds = {path.stem: vnpu("run", path, "--json").kinds
             for path in (EXAMPLES / "scripts").iterdir()}
    assert kinds == {"handoff": [], "hang": ["deadlock"], "race": ["race"], "reload": ["race"]}


def succeeds(vnpu, *command, **options):
    result = vnpu.spawn(*command, **options).finish()
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_demo(vnpu):
    output = succeeds(vnpu, EXAMPLES / "demo.sh", vnpu.path)
    assert "handoff.npu: no findings" in output and "[deadlock]" in output


def test_the_python_client(vnpu, server):
    output = succeeds(vnpu, sys.executable, EXAMPLES / "python/handoff.py", server.address,
                      env={"PYTHONPATH": str(BUILD / "python")})
    assert output == "core 1 received 3 1 4 1 5 9 2 6\n"


@pytest.fixture
def build(vnpu, tmp_path):
    """build(project) builds an example's own CMake project against an installed vnpu."""
    def with_cmake(project):
        prefix, folder = tmp_path / "prefix", tmp_path / "build"
        succeeds(vnpu, "cmake", "--install", BUILD, "--prefix", prefix)
        succeeds(vnpu, "cmake", "-S", EXAMPLES / project, "-B", folder,
                 f"-DCMAKE_PREFIX_PATH={prefix}")
        succeeds(vnpu, "cmake", "--build", folder)
        return folder
    return with_cmake


installs = pytest.mark.skipif("-fsanitize" in (BUILD / "compile_commands.json").read_text()[:4096],
                              reason="sanitized libraries do not link into a plain project")


@installs
def test_the_ascend_c_project(vnpu, build):
    folder = build("ascendc")
    assert succeeds(vnpu, folder / "add") == "16384 of 16384 sums are right\n"
    assert succeeds(vnpu, folder / "relay") == "the row went in as 10 and came out as 14\n"


@installs
def test_the_client_library_project(vnpu, build):
    folder = build("cpp")
    assert succeeds(vnpu, folder / "handoff").split() == ["2"] * 256 + ["3"] * 256
    assert "[  PASSED  ] 3 tests" in succeeds(vnpu, folder / "kernel_test")
