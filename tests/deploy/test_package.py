"""Uses vnpu as others get it: installed, as a .deb, and fetched by CMake or pip."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import readme_example
from engines import output
from harness import ROOT, Vnpu

JOBS = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))


def run(*command, **options):
    subprocess.run(command, check=True, **options)


def copy_checkout(folder):
    """Makes `folder` a git repository of the files as they are now, committed or not."""
    listing = output("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others",
                     "--exclude-standard")
    for name in filter(lambda name: (ROOT / name).is_file(), listing.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for args in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        output(*git, *args)
    return folder


def check_outside_project(folder, setting):
    source, build = shutil.copytree(ROOT / "examples/cpp", folder / "source"), folder / "build"
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, setting)
    run("cmake", "--build", build, "--parallel", JOBS, "--target", "handoff", "kernel_test")
    assert output(build / "handoff").split() == ["2"] * 256 + ["3"] * 256
    assert "out of 1" in output("ctest", "--test-dir", build)


@pytest.fixture(scope="module")
def products(tmp_path_factory):
    """A folder with a moved prefix and a .deb, from a checkout that is gone."""
    folder = tmp_path_factory.mktemp("products")
    checkout = copy_checkout(folder / "checkout")
    run("cmake", "--preset", "release", "-DVNPU_BUILD_TESTS=OFF", cwd=checkout)
    run("cmake", "--build", "build", "--parallel", JOBS, cwd=checkout)
    run("cmake", "--install", "build", "--prefix", folder / "prefix", cwd=checkout)
    run("cpack", "--config", "build/CPackConfig.cmake", "-B", folder, cwd=checkout)
    shutil.rmtree(checkout)
    (folder / "prefix").rename(folder / "moved")
    return folder


@pytest.fixture(params=["moved", "deb"])
def prefix(request, products, tmp_path):
    if request.param == "moved":
        return products / "moved"
    package, = products.glob("vnpu_*.deb")
    assert "libgrpc++" in output("dpkg-deb", "--field", package, "Depends")
    run("apt-get", "install", "--simulate", package)
    run("dpkg-deb", "--extract", package, tmp_path)
    return tmp_path / "usr"


def test_run(prefix):
    with Vnpu(prefix / "bin/vnpu") as vnpu:
        assert vnpu("run", prefix / "share/vnpu/examples/handoff.npu", "--json").findings == []


def test_cc(prefix, tmp_path):
    run(prefix / "bin/vnpu", "cc", ROOT / "examples/ascendc/add.asc", "-o", tmp_path / "add")
    assert str(prefix) in output("ldd", tmp_path / "add")
    assert "sums are right" in output(tmp_path / "add")


def test_ascendc_project(prefix, tmp_path):
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples/ascendc", "-B", tmp_path / "build",
        f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build", "--target", "add")
    assert "sums are right" in output(tmp_path / "build/add")


def test_find_package(prefix, tmp_path):
    check_outside_project(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_fetch_content(tmp_path):
    check_outside_project(tmp_path, f"-DVNPU_GIT={copy_checkout(tmp_path / 'remote').as_uri()}")


def test_pip_from_a_git_url(vnpu, tmp_path):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if not (cache / "vnpu/python").exists():
        pytest.skip("Debian has no scikit-build-core, and there is no micromamba to install it")
    python = tmp_path / "venv/bin/python"
    run(cache / "vnpu/python/bin/python", "-m", "venv", "--system-site-packages", "--without-pip",
        tmp_path / "venv")
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir",
        f"git+{copy_checkout(tmp_path / 'remote').as_uri()}")
    shutil.rmtree(tmp_path / "remote")

    def run_pytest():
        return vnpu.spawn(python, "-m", "pytest", "test_twice.py", cwd=tmp_path,
                          env={"VNPU_CACHE": str(tmp_path / "cache")}).finish()
    readme_example.fails_as_shown(run_pytest, tmp_path)
    readme_example.passes_with_the_flag(run_pytest, tmp_path)
