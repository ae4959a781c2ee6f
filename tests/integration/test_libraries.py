"""Holds the libraries' pages against their headers. Other files run their cases."""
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


def test_the_matmul_page_has_every_public_call_and_its_table_no_other_name():
    folder = HEADERS.parent / "matmul"
    classes = "".join((folder / name).read_text() for name in ("object.h", "matmul.h"))
    classes = re.sub(r"^class Registration .*?^};", "", classes, flags=re.M | re.S)
    public = "".join(re.findall(r"^ public:\n(.*?)^(?: protected:| private:|};)", classes,
                                re.M | re.S))
    calls = set(re.findall(r"^  (?!explicit)\S+ (\w+)\(", public, re.M))
    page = (ROOT / "docs/matmul.md").read_text()
    assert calls and calls <= set(re.findall(r"`(\w+)`", page))
    table = page.split("| Family |")[1].split("\n\n")[0]
    words = {word for path in folder.iterdir() for word in re.findall(r"\w+", path.read_text())}
    assert set(re.findall(r"`(\w+)`", table)) <= words
