"""Fixtures for tests that write sources into a folder and compile them there."""
import pytest

both_compilers = pytest.mark.parametrize("compiler", ["--compiler=clang++-19", "--compiler=g++"])


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "a folder, 文件"
    path.mkdir()
    return path


@pytest.fixture
def cc(vnpu, folder):
    """cc(args..., FILE_EXT=text...) saves the files and compiles in their folder."""
    def compile_files(*args, **files):
        save(folder, {".".join(name.rsplit("_", 1)): text for name, text in files.items()})
        return vnpu("cc", *args, cwd=folder)
    return compile_files


@pytest.fixture
def program(vnpu, folder):
    return lambda *args, **env: vnpu.spawn(folder / "a.out", *args, env=env).finish()


def succeeded(result):
    assert (result.returncode, result.stderr) == (0, "")
