"""Checks format and style: of the files named, or of all that git does not ignore."""
import os
import subprocess
import sys
from pathlib import Path

import layers
import tidy
from tidy import ROOT


def project_files() -> list[Path]:
    listing = subprocess.run(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
        cwd=ROOT, capture_output=True, check=True).stdout
    return [ROOT / os.fsdecode(name) for name in listing.split(b"\0") if name]


def expand(place: Path) -> list[Path]:
    if not place.exists():
        sys.exit(f"lint: there is no {place}")
    if place.is_dir():
        return [path for path in project_files() if path.is_relative_to(place)]
    return [place]


def language(path: Path) -> str:
    with path.open("rb") as file:
        first_line = file.readline(100).rstrip()
    interpreter = first_line if first_line.startswith(b"#!") else b""
    if path.suffix in (".cc", ".h"):
        return "c++"
    if path.suffix == ".py" or b"python" in interpreter:
        return "python"
    if path.suffix == ".sh" or interpreter.endswith(b"sh"):
        return "shell"
    return "other"


def run(command: list[str], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *map(str, files)], cwd=ROOT).returncode == 0


def main() -> int:
    places = [Path(name).resolve() for name in sys.argv[1:]] or [ROOT]
    files = [path for place in places for path in expand(place) if path.is_file()]
    cpp, python, shell = ([path for path in files if language(path) == wanted]
                          for wanted in ("c++", "python", "shell"))
    typed = [path for path in python if not path.is_relative_to(ROOT / "tests")]
    passed = {
        "clang-format": run(["clang-format-19", "--dry-run", "--Werror"], cpp),
        "flake8": run([sys.executable, "-m", "flake8"], python),
        "mypy": run([sys.executable, "-m", "mypy", "--no-error-summary"], typed),
        "shellcheck": run(["shellcheck", "--external-sources"], shell),
        "layers": layers.check(ROOT),
        "clang-tidy": tidy.check(cpp),
    }
    failed = [tool for tool in passed if not passed[tool]]
    print(f"lint: {', '.join(failed)} failed" if failed else "lint: clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
