"""The README's first example, beneath `vnpu exec` and from a wheel."""
import os
import shutil
import subprocess
import sys

import readme_example
from harness import BUILD, ROOT


def test_the_readme_shows_the_files_of_examples():
    assert readme_example.KERNEL == (ROOT / "examples/python/twice.asc").read_text()
    assert readme_example.TEST == (ROOT / "examples/python/test_twice.py").read_text()


def test_with_nothing_installed(command, tmp_path):
    def pytest():
        return command("exec", "/usr/bin/python3", "-m", "pytest", cwd=tmp_path)
    readme_example.fails_as_shown(pytest, tmp_path)
    readme_example.passes_with_the_flag(pytest, tmp_path)


def pack_wheel(folder):
    """As pip builds it, but from what is compiled already. tests/deploy has the whole build."""
    shutil.copytree(ROOT / "client/python/vnpu", folder / "client/python/vnpu")
    for name in "pyproject.toml", "CMakeLists.txt", "README.md":
        shutil.copy(ROOT / name, folder)
    subprocess.run(["cmake", "--install", BUILD, "--component", "wheel", "--prefix",
                    folder / "client/python"], check=True)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-index", "--no-build-isolation",
                    "--no-cache-dir", "-Cwheel.cmake=false", "."], cwd=folder, check=True)
    wheel, = folder.glob("vnpu-*.whl")
    return wheel


def test_from_a_wheel(command, tmp_path, monkeypatch):
    for name, value in list(os.environ.items()):  # What `vnpu exec` has set.
        if str(BUILD) in value and name != "PATH":
            monkeypatch.delenv(name)
    monkeypatch.setenv("VNPU_CACHE", str(tmp_path / "cache"))
    programs, project = tmp_path / "venv/bin", tmp_path / "project"
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip",
                    programs.parent], check=True)
    subprocess.run([programs / "python", "-m", "pip", "install", "--no-index",
                    pack_wheel(tmp_path / "source")], check=True)
    shutil.rmtree(tmp_path / "source")
    project.mkdir()

    for prefix in [], [programs / "vnpu", "exec"]:
        readme_example.fails_as_shown(
            lambda: command.spawn(*prefix, programs / "python", "-m", "pytest", "--strict-markers",
                                  "--vnpu-html=pages", cwd=project).finish(), project)
    assert len(list(project.glob("pages/*.html"))) == 1
    assert len(list(tmp_path.glob("cache/prefix-*/vnpu/bin/vnpu"))) == 1
