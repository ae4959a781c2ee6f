"""The scripts in tests/cases get the findings that they are marked with, and no others.

A comment `#! KIND` asks for a finding of that kind; after an instruction, for one with a site at
that line. `fix=WORD` must be in its one cure, and `warning` means that it does not fail the run.
`#! refused` asks for exit status 2 and FILE:LINE on stderr.
"""
import collections
import re

import pytest

from harness import ROOT, Vnpu

CASES = ROOT / "tests/cases"
Mark = collections.namedtuple("Mark", "kind line options")

each_case = pytest.mark.parametrize("path", sorted(CASES.rglob("*.npu")),
                                    ids=lambda path: f"{path.parent.name}/{path.stem}")


def marks_in(path):
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        code, *notes = line.split("#!")
        for kind, *options in map(str.split, notes):
            yield Mark(kind, number if code.strip() else None, options)


def recommends(fix, word):
    pipe = r"(?:S|V|M|MTE\d|FIX)"
    return word in fix and set(re.findall(rf"\b{pipe}_{pipe}\b", fix)) <= {word}


def check(path, result):
    marks = list(marks_in(path))
    if marks and marks[0].kind == "refused":
        assert result.returncode == 2 and f"{path.name}:{marks[0].line}:" in result.stderr
        return
    assert result.kinds == sorted({mark.kind for mark in marks})
    assert all(len(each["sites"]) <= 2 for each in result.findings if each["kind"] == "race")
    for kind, line, options in marks:
        found = [each for each in result.findings if each["kind"] == kind
                 and line in [None, *(site.get("line") for site in each.get("sites", []))]]
        assert found, f"no {kind} names line {line}"
        for word in [option[4:] for option in options if option.startswith("fix=")]:
            assert any(recommends(each.get("fix", ""), word) for each in found), found
    assert result.returncode == any("warning" not in mark.options for mark in marks)


@pytest.fixture(scope="module")
def long_lived_server():
    with Vnpu() as vnpu:
        yield vnpu.serve()


@each_case
def test_embedded(vnpu, path):
    check(path, vnpu("run", path, "--json"))


@each_case
def test_three_ranks(vnpu, long_lived_server, path):
    for result in vnpu.ranks(3, "run", path, "--json", "--server", long_lived_server.address,
                             "--device", path.stem):
        check(path, result)
