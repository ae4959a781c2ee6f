"""Holds docs/libraries.md against the headers. test_ascendc.py runs the libraries' cases."""
import re

from harness import ROOT

HEADERS = ROOT / "client/ascendc/include/vnpu/ascendc/library"


def offered_calls():
    paths = [*HEADERS.glob("*.inc"), HEADERS / "single_forms.h"]
    text = "".join(path.read_text() for path in paths)
    declared = re.findall(r"^(?:void|bool|constexpr uint32_t) (\w+)\(", text, re.M)
    return set(declared + re.findall(r"^VNPU_\w+\((\w+)\)$", text, re.M))


def test_the_table_lists_exactly_the_calls_of_the_headers():
    families = (ROOT / "docs/libraries.md").read_text().split("| Family |")[1].split("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", families)) == offered_calls()


def test_every_function_has_a_case():
    rows = (ROOT / "common/include/vnpu/detail/library.def").read_text()
    functions = set(re.findall(r"^VNPU_LIBRARY\( ?\d+, (\w+)", rows, re.M))
    called = set(re.findall(r"\w+", (ROOT / "tests/ascendc/library_values.asc").read_text()))
    # Transpose calls the one that is left for all but plain matrices.
    assert functions - called == {"ConfusionTranspose"}
