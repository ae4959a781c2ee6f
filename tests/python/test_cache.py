"""vnpu.load compiles when something has changed, and only then."""
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import vnpu

# Without kernel_operator.h it compiles quickly.
SOURCE = '#include "the value.h"\n__global__ __vector__ void get(__gm__ int* z) { *z = VALUE; }\n'


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder with a source, and a compiler that counts its links in the file `links`."""
    folder = tmp_path / "a #1 folder, 文件"
    folder.mkdir()
    (folder / "get.asc").write_text(SOURCE)
    (folder / "the value.h").write_text("#define VALUE 1\n")
    (tmp_path / "clang").write_text(
        f'#!/bin/sh\ncase " $* " in *" -shared "*) echo >>"{folder}/links";; esac\n'
        'exec clang++-19 "$@"\n')
    (tmp_path / "clang").chmod(0o755)
    monkeypatch.setenv("VNPU_CACHE", str(tmp_path / "cache"))
    return folder


def value_from(folder):
    z = np.zeros(1, np.int32)
    vnpu.load(folder / "get.asc", options=[f"--compiler={folder.parent}/clang"]).get[1](z)
    return z[0]


def builds_in(folder):
    return len((folder / "links").read_text())


def test_rivals_compile_once_and_an_edited_header_again(project, python, monkeypatch, tmp_path):
    load = f"import vnpu; vnpu.load('{project}/get.asc', options=['--compiler={tmp_path}/clang'])"
    rivals = [python("-c", load) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(value_from, [project] * 2)) == [1, 1]
    assert [rival.finish().returncode for rival in rivals] == [0, 0]
    (project / "the value.h").touch()
    assert (value_from(project), builds_in(project)) == (1, 1)

    (project / "the value.h").write_text("#define VALUE 2\n")
    assert (value_from(project), builds_in(project)) == (2, 2)

    (project / "the value.h").unlink()
    with pytest.raises(vnpu.CompileError, match=r"get.asc:1:\d+: fatal error: .*the value.h"):
        value_from(project)


def test_bad_input_is_named(project):
    with pytest.raises(FileNotFoundError, match="absent.asc"):
        vnpu.load(project / "absent.asc")
    with pytest.raises(vnpu.CompileError, match="z80"):
        vnpu.load(project / "get.asc", options=["--npu-arch=z80"])
    with pytest.raises(TypeError, match="a list"):
        vnpu.load(project / "get.asc", options="-O2")
