"""Ascend C's vector calls, from a kernel's source to the server's arithmetic and findings."""
import re
import struct

import pytest

from harness import ROOT, Vnpu

KERNELS = ROOT / "tests" / "kernels"


def build(vnpu, name, folder, *flags):
    program = folder / name
    result = vnpu("cc", "-Wall", "-Werror", *flags, KERNELS / f"{name}.asc", "-o", program)
    assert result.returncode == 0, result.stderr
    return program


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    """mistakes[chip] is the program built for that chip."""
    with Vnpu() as vnpu:
        return {chip: build(vnpu, "vector_mistakes", tmp_path_factory.mktemp(chip),
                            f"--npu-arch={chip}") for chip in ("a2", "950")}


def line_of(case):
    lines = (KERNELS / "vector_mistakes.asc").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {case}"))


def test_every_call_form_gives_the_right_elements(vnpu, tmp_path):
    """Two calls break a rule of the manual, to show what the chip then does."""
    source = (KERNELS / "vector_calls.asc").read_text().splitlines()
    lines = [str(number) for number, line in enumerate(source, 1) if line.endswith("// allowed")]
    env = {"VNPU_ALLOW": ",".join(f"bad-argument@vector_calls.asc:{line}" for line in lines)}
    result = vnpu.spawn(build(vnpu, "vector_calls", tmp_path), env=env).finish()
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.findall(r":(\d+): (?:warning|error): ", result.stderr) == lines
    assert re.fullmatch(r"\d{3} checks, 0 failed\n", result.stdout)


@pytest.mark.parametrize("case, words", [
    ("mask", ["race"]),
    ("stride", ["race"]),
    ("gather", ["race"]),
    ("kept", ["race"]),
    ("scratch", ["race"]),
    ("sum", ["race"]),
    ("offset", ["out-of-bounds"]),
    ("alignment", ["misaligned"]),
    ("cast", ["illegal-instruction", "float to int8"]),
    ("type", ["illegal-instruction", "Exp", "int32"]),
    ("missing", ["RpSort16"]),
])
def test_a_mistake_is_found_at_its_line_and_its_twin_is_clean(vnpu, mistakes, case, words):
    wrong = vnpu.spawn(mistakes["a2"], case, "wrong").finish()
    assert wrong.returncode == 1
    for word in [*words, f"vector_mistakes.asc:{line_of(case)}"]:
        assert word in wrong.stderr
    right = vnpu.spawn(mistakes["a2"], case, "right").finish()
    assert (right.returncode, right.stderr) == (0, "")


@pytest.mark.parametrize("case", ["cast", "scratch"])
def test_the_950_allows_what_a2_does_not(vnpu, mistakes, case):
    result = vnpu.spawn(mistakes["950"], case, "wrong").finish()
    assert (result.returncode, result.stderr) == (0, "")


def test_each_kind_of_dump_shows_its_elements(vnpu, tmp_path):
    result = vnpu.spawn(build(vnpu, "dumps", tmp_path), tmp_path / "saved.bin").finish()
    assert (result.returncode, result.stderr) == (0, "")
    assert re.findall(r"desc=(\d).*\n\[(.*)\]", result.stdout) == [
        ("1", "100, 101, 102, 103"), ("2", "103, 104"), ("3", "105"), ("4", "106, 107"),
        ("0", "114, 115")]
    assert re.search(r"descId is 70000, timeStamp is \d+\.\nsaved: 0 1\n$", result.stdout)
    assert (tmp_path / "saved.bin").read_bytes() == struct.pack("3h", 113, 114, 115)
