"""Follows docs/tutorial.md: makes its edits, types its commands and compares what they print."""
import os
import re
import shutil
import subprocess

from harness import BUILD, ROOT

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S)


def without(sign, diff):
    return "".join(line[1:] + "\n" for line in diff.splitlines() if not line.startswith(sign))


def test_the_tutorial(vnpu, tmp_path):
    source = tmp_path / "double.asc"
    shutil.copy(ROOT / "examples/tutorial/double.asc", source)
    statuses = []
    for language, block in BLOCKS:
        text = source.read_text()
        if language == "cpp":
            assert block in text
        elif language == "diff":
            assert text.count(without("+", block)) == 1
            source.write_text(text.replace(without("+", block), without("-", block)))
        else:
            assert language == "console"
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                result = vnpu.spawn("sh", "-c", command, cwd=tmp_path, stderr=subprocess.STDOUT,
                                    env={"PATH": f"{BUILD}:{os.environ['PATH']}"}).finish()
                assert result.stdout == output, command
                statuses.append(result.returncode)
    # The hang and the race fail, and so does the race under another schedule.
    assert [status for status in statuses if status] == [1, 1, 1] and statuses[-1] == 0
    assert "<html" in (tmp_path / "double.html").read_text()
