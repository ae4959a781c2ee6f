"""The Ascend C runtime as a library: inside another program, and across upgrades."""
import json
import subprocess
import sys

import pytest

from harness import BUILD, ROOT, Vnpu

LIBRARY = ROOT / "tests/ascendc/library.asc"


def compile_library(path, *options):
    with Vnpu() as vnpu:
        result = vnpu("cc", *options, "-shared", "-fPIC", LIBRARY, "-o", path)
    assert (result.returncode, result.stderr) == (0, "")
    return path


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return compile_library(tmp_path_factory.mktemp("library") / "kernels.so")


@pytest.fixture(scope="module")
def stale_library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stale")
    (folder / "vnpu-ascendc-digest.h").write_text('#define VNPU_HEADERS_DIGEST "0.1.9+abc"\n')
    return compile_library(folder / "libstale.so", "-I", folder)


@pytest.fixture
def interpret(vnpu):
    def run(library, *names, **env):
        runtime = BUILD / "lib/libvnpu_ascendc.so"
        # A sanitizer's library must be loaded before all others.
        needed = subprocess.check_output(["ldd", runtime], text=True).split()
        sanitizer = [word for word in needed if word.startswith("/") and "asan" in word]
        env = {"LD_PRELOAD": " ".join(sanitizer), "LSAN_OPTIONS": "detect_leaks=0", **env}
        result = vnpu.spawn(sys.executable, ROOT / "tests/integration/interpreter.py", runtime,
                            library, *names, env=env).finish()
        assert (result.returncode, result.stderr) == (0, "")
        return [json.loads(line) for line in result.stdout.splitlines()]
    return run


@pytest.mark.parametrize("name, status, text", [
    ("hang", 1, "[deadlock]"),
    ("no_blocks", 2, "0 blocks"),
    ("plain_call", 1, "only a kernel can make"),
    ("bad_free", 1, "aclrtFree"),
    ("failed_assertion", 1, "value == nullptr"),
])
def test_a_failure_is_returned_and_the_interpreter_goes_on(interpret, library, name, status, text):
    failed, after = interpret(library, name, "increment")
    assert failed["status"] == status
    assert text in failed["text"] and "library.asc:" in failed["text"]
    assert after == {"status": 0, "text": "", "value": 1, "kinds": [], "took_signals": False}


def test_a_crash_is_a_finding_once_signals_are_given(interpret, library):
    crashed, after = interpret(library, "catch_signals", "crash", "increment")
    assert (crashed["status"], crashed["kinds"]) == (1, ["illegal-instruction"])
    assert (after["status"], after["value"], after["took_signals"]) == (0, 1, True)


@pytest.mark.parametrize("first", [[], ["catch_signals"]])
def test_an_endless_kernel_can_be_interrupted(interpret, library, first):
    stopped, after = interpret(library, *first, "spin", "increment")
    assert (stopped["status"], stopped["kinds"]) == (1, ["timeout"])
    assert (after["status"], after["value"], after["took_signals"]) == (0, 1, bool(first))


def test_a_runtime_can_be_opened_again(interpret, library):
    calls = interpret(library, "increment", "reopen", "increment")
    assert [(call["status"], call["value"]) for call in calls] == [(0, 1), (0, 2)]


def test_a_bad_setting_is_returned(interpret, library):
    [refusal] = interpret(library, VNPU_CHIP="z80")
    assert refusal["status"] == 2 and "z80" in refusal["text"]


def test_an_interpreter_does_not_run_a_stale_library(interpret, stale_library):
    [refusal] = interpret(stale_library, "increment")
    assert (refusal["status"], refusal["value"]) == (2, 0)
    assert "recompile" in refusal["text"]


def test_a_program_with_a_stale_part_is_told_to_recompile(vnpu, stale_library, tmp_path):
    (tmp_path / "main.cpp").write_text(
        'extern "C" void hang(int*);\nint main() { hang(nullptr); }\n')
    assert vnpu("cc", "main.cpp", stale_library, cwd=tmp_path).returncode == 0
    result = vnpu.spawn(tmp_path / "a.out").finish()
    assert result.returncode == 2
    assert "libstale.so has code that was compiled by vnpu 0.1.9+abc" in result.stderr
    assert "recompile" in result.stderr and "deadlock" not in result.stderr


def test_any_change_to_a_header_changes_the_digest(tmp_path):
    def digest_of(text):
        (tmp_path / "a.h").write_text(text)
        subprocess.run(["cmake", "-DHEADERS=a.h", "-DOUTPUT=digest.h", "-P",
                        ROOT / "client/ascendc/digest.cmake"], cwd=tmp_path, check=True)
        return (tmp_path / "digest.h").read_text()
    assert digest_of("int a, b;") == digest_of("int a, b;") != digest_of("int b, a;")


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_a_program_of_release_0_1_is_told_to_recompile(vnpu, tmp_path, binding):
    (tmp_path / "old.cc").write_text("__thread long block_idx;\nvoid Launch() {}\n")
    (tmp_path / "main.cc").write_text(
        "extern __thread long block_idx;\nvoid Launch();\n"
        "int main() { Launch(); return block_idx; }\n")
    for options in (["-shared", "-fPIC", "old.cc", "-oold.so", "-Wl,-hlibvnpu_ascendc.so.0.1.0"],
                    ["main.cc", "old.so", f"-Wl,-z,{binding},-rpath,{BUILD / 'lib'}"]):
        subprocess.run(["g++", *options], cwd=tmp_path, check=True)
    result = vnpu.spawn(tmp_path / "a.out").finish()
    assert result.returncode == 2
    assert "compiled by vnpu 0.1.0" in result.stderr and "recompile" in result.stderr
