"""The README's first example, for the tests of each way to get the package."""
import re

from harness import ROOT


def _block(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]


KERNEL, TEST = _block("cpp"), _block("python")
OUTPUT = _block("console").splitlines()[1:]
FLAG = "SetFlag<HardEvent::MTE2_V>(EVENT_ID0); WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);"


def fails_as_shown(pytest, folder):
    """`pytest()` runs in `folder`, and gives a finished process."""
    (folder / "twice.asc").write_text(KERNEL)
    (folder / "test_twice.py").write_text(TEST)
    result = pytest()
    assert result.returncode == 1 and "1 failed" in result.stdout, result.stdout + result.stderr
    assert [line for line in OUTPUT if line not in result.stdout] == []


def passes_with_the_flag(pytest, folder):
    (folder / "twice.asc").write_text(KERNEL.replace("Muls(", FLAG + "Muls("))
    result = pytest()
    assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout + result.stderr
