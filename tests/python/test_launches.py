"""Launches from Python: arguments, findings and the process's one runtime."""
import ctypes
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import torch

import sample
import vnpu
from harness import BUILD


class Tiling(ctypes.Structure):
    _fields_ = [("count", ctypes.c_int32), ("scale", ctypes.c_float)]


@pytest.fixture(scope="module")
def kernels():
    return sample.kernels()


def floats(size=64):
    return np.arange(size, dtype=np.float32)


@pytest.mark.parametrize("size", vnpu.edge_sizes(tile=64, blocks=3))
def test_numpy_arrays(kernels, size):
    z = np.zeros(size, np.float32)
    assert kernels.twice_float[3](floats(size), z, size, True) == []
    assert (z == 2 * floats(size)).all()


def test_edge_sizes():
    assert vnpu.edge_sizes(64, 3) == [0, 1, 63, 64, 65, 191, 192, 193, 255, 256, 257, 609]
    assert vnpu.edge_sizes(16, multiple_of=8) == [0, 8, 16, 24, 32, 40, 64]
    with pytest.raises(ValueError, match="positive"):
        vnpu.edge_sizes(0)


def test_bfloat16(kernels):
    values = [1.5, -2.0, 65536.0]
    for x in torch.tensor(values, dtype=torch.bfloat16), np.array(values, ml_dtypes.bfloat16):
        z = torch.zeros(4)
        kernels.widen[1](x, z[1:], 3)
        assert z.tolist() == [0, *values]


def test_a_tensor_on_the_device_is_passed_where_it_is(kernels):
    x, z = torch.arange(64.0).npu(), torch.zeros(72, device="npu")
    kernels.twice_float[1](x, z[8:], 64, True)
    assert z.tolist() == [0] * 8 + list(range(0, 128, 2))


def test_a_template_instance(kernels):
    x = torch.arange(100, dtype=torch.float16)
    kernels["twice<half>"][2](x, x, 100, True)
    assert x.tolist() == list(range(0, 200, 2))
    with pytest.raises(TypeError, match="argument 1 of twice<half>.*points to float16"):
        kernels["twice<half>"][2](floats(), x, 64, True)


def test_a_name_that_picks_no_kernel(kernels):
    for name in "twice", "twin", "absent":
        with pytest.raises(AttributeError, match=f"no kernel '{name}'; it has twice_float, widen"):
            getattr(kernels, name)


def test_scalars(kernels):
    z = np.zeros(7)
    kernels.scalars[1](z, np.int64(-128), 2**64 - 1, 3, torch.tensor(0.1), 1.01171875, -3, np.True_)
    assert z.tolist() == [-128, 5, 3, np.float16(0.1), 1.015625, -3, 1]


def test_tiling_structs_and_key(kernels):
    record = np.array((3, 2.0), [("count", "i4"), ("scale", "f4")])
    z = floats(4)
    kernels.tilings[1](z, Tiling(2, 0.5), record, bytes(Tiling(4, 2)), tiling_key=7)
    assert z.tolist() == [1, 6, 8, 7]
    kernels.tilings[1](z, record[()], None, Tiling(1, 1))
    assert z.tolist() == [6, -1, 1, 0]


def test_views_that_overlap_do_so_on_the_device(kernels):
    z = np.zeros(8, np.int32)
    read_only = z[:6]
    read_only.flags.writeable = False
    kernels.sync[1](z[1:], read_only)
    assert z[1:3].tolist() == [42, -1]
    kernels.sync[1](z[:6], z[5:])
    assert z[:2].tolist() == [42, 5]


@pytest.mark.parametrize("name, arguments, error, text", [
    ("widen", [], TypeError, r"widen\(bfloat16\* x, float32\* z, int32 size\) takes 3 arg"),
    ("widen", [floats(), floats(), 1], TypeError, "'x' .* bfloat16, but the array holds float32"),
    ("widen", [[1.0], floats(), 1], TypeError, "'x' .* not list"),
    ("widen", [None, floats()[::2], 1], ValueError, "'z' .* not contiguous"),
    ("widen", [None, torch.zeros(2, 2).T, 1], ValueError, "'z' .* not contiguous"),
    ("widen", [None, torch.zeros(2, device="meta"), 1], ValueError, "'z' .* 'meta'"),
    ("widen", [None, floats().astype(">f4"), 1], ValueError, "'z' .* '>f4'"),
    ("widen", [None, None, 1.0], TypeError, "'size' .* an integer, not float"),
    ("widen", [None, None, floats()], TypeError, "'size' .* an integer, not ndarray"),
    ("widen", [None, None, 2**31], ValueError, "'size' .* does not fit in int32"),
    ("twice_float", [None, None, -1, True], ValueError, "'size' .* does not fit in uint32"),
    ("twice_float", [None, None, 0, 2], ValueError, "'waits' .* does not fit in bool"),
    ("scalars", [None, 0, 0, "1", 0, 0, 0, 0], TypeError, "'single' .* a number, not str"),
    ("scalars", [None, 0, 0, 0, 1e6, 0, 0, 0], ValueError, "'sixteen' .* not fit in float16"),
    ("tilings", [None, bytes(12), None, None], TypeError, "'by_value' .* 8 bytes, .* given 12"),
    ("tilings", [None, {}, None, None], TypeError, "'by_value' .* not dict"),
    ("tilings", [None, Tiling(), bytes(4), None], TypeError, "'by_pointer' .* was given 4"),
    ("sync", [np.frombuffer(bytes(8), np.int32), None], ValueError, "'z' .* read-only"),
])
def test_an_argument_that_does_not_fit(kernels, name, arguments, error, text):
    with pytest.raises(error, match=text):
        kernels[name][1](*arguments)


def test_a_launch_needs_blocks(kernels):
    with pytest.raises(ValueError, match="0 blocks"):
        kernels.hang[0]


def test_an_error_raises_with_the_usual_text_and_its_findings():
    with vnpu.expect("race") as findings:
        with pytest.raises(vnpu.KernelError) as raised:
            sample.double(waits=False)
        assert sample.double(waits=True) == []
    assert str(raised.value).startswith(f"{sample.SOURCE}:{sample.RACE_LINE}: error: V ")
    assert raised.value.findings == findings
    race = findings[0]
    assert (race.kind, race.severity, race.kernel) == ("race", "error", "twice_float")
    assert [site.pipe for site in race.sites] == ["MTE2", "V"] and "MTE2_V" in race.fix
    assert (race.sites[1].file, race.sites[1].line) == (str(sample.SOURCE), sample.RACE_LINE)
    assert race.json["hazard"] == "read-after-write"


def test_a_warning_is_returned_and_warned_of_at_the_launch(monkeypatch):
    monkeypatch.setenv("VNPU_ALLOW", "race")
    with pytest.warns(vnpu.KernelWarning, match=r"\[race\]") as caught:
        findings = sample.double(waits=False)
    assert {(each.kind, each.severity) for each in findings} == {("race", "warning")}
    assert caught[0].filename == sample.__file__


def test_each_array_is_bounded_by_itself(kernels):
    with vnpu.expect("out-of-bounds"):
        kernels.twice_float[1](floats(256)[:64], floats(256), 256, True)


def test_expect_is_an_assertion(kernels):
    with pytest.raises(AssertionError, match="expected findings: race; found: none"):
        with vnpu.expect("race"):
            sample.double(waits=True)
    with pytest.raises(vnpu.KernelError, match="deadlock"), vnpu.expect("race"):
        kernels.hang[1]()
    with vnpu.expect("race"):
        sample.double_in_extension(waits=False)
    with pytest.raises(KeyError), vnpu.expect("race"):
        sample.double_in_extension(waits=False)
        raise KeyError


@pytest.mark.parametrize("name, arguments, kind", [
    ("hang", [], "deadlock"),
    ("crash", [1 << 46 | 1 << 20], "out-of-bounds"),
    ("spin", [], "timeout"),
])
def test_the_interpreter_outlives_a_launch(kernels, monkeypatch, name, arguments, kind):
    with monkeypatch.context() as changes, vnpu.expect(kind):
        if kind == "timeout":
            changes.setenv("VNPU_TIMEOUT", "0.2")
        kernels[name][1](*arguments)
    assert sample.double(waits=True) == []


def test_threads_get_their_own_findings(kernels):
    def races(index):
        try:
            return bool(kernels.twice_float[1](floats(), floats(), 64, index % 2 == 0))
        except vnpu.KernelError:
            return True
    with vnpu.expect("race"), ThreadPoolExecutor(4) as pool:
        assert list(pool.map(races, range(20))) == [False, True] * 10


def test_builds_for_two_chips_live_side_by_side(kernels):
    other = vnpu.load(sample.SOURCE, defines={"ANSWER": 7}, options=["--npu-arch=dav-3510"])
    z = np.zeros(2, np.int32)
    for build, wanted in [(kernels, [42, 2201]), (other, [7, 3510]), (kernels, [42, 2201])]:
        build.sync[1](z, None)
        assert z.tolist() == wanted
        with vnpu.expect("illegal-instruction") as findings:
            build.sync[1](None, None)
        assert findings[0].sites[0].text.strip() == "z[0] = ANSWER;"


@pytest.mark.parametrize("launch", ["sample.kernels().spin[1]()",
                                    "sample.extension().launch_spin()"])
def test_ctrl_c(python, launch):
    process = python("-c", f"""if True:
        import os, signal, sample, vnpu
        sample.extension()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # As IPython does for each cell.
        print(os.getpid(), flush=True)
        sample.double(waits=True)
        try:
            {launch}
        except KeyboardInterrupt:
            print("interrupted")
        try:
            sample.double(waits=True)
        except vnpu.KernelError as error:  # An extension's findings wait for the next call.
            assert "extension" in "{launch}" and "[timeout]" in str(error)
        print(sample.double(waits=True))""")
    interpreter = int(process.stdout.readline())
    assert process.stdout.readline() == "spinning\n"
    os.kill(interpreter, signal.SIGINT)
    result = process.finish()
    assert result.stdout == "interrupted\n[]\n", result.stderr
    assert "interrupted by SIGINT" in result.stderr


def test_on_a_server(python, server):
    process = python("-c", """if True:
        import sample, vnpu
        with vnpu.expect("race"):
            sample.double(waits=False)
        print(sample.double(waits=True), flush=True)
        input()
        try:
            sample.double(waits=True)
        except vnpu.ServerError as error:
            print(error)""", env={"VNPU_SERVER": server.address, "VNPU_LEASE": "1"}, stdin=-1)
    assert process.stdout.readline() == "[]\n"
    server.process.kill()
    server.process.wait()
    print(file=process.stdin, flush=True)
    assert server.address in process.finish().stdout


def test_a_bad_setting_is_named(python):
    result = python("-c", "import sample; sample.double(True)", env={"VNPU_CORES": "x"}).finish()
    assert result.returncode == 1 and "UsageError: VNPU_CORES is 'x'" in result.stderr


def test_a_forked_process_is_told_to_spawn(python):
    result = python("-c", """if True:
        import os, sample
        sample.double(waits=True)
        if os.fork():
            os.wait()
        print(sample.double(waits=True))""").finish()
    assert (result.returncode, result.stdout) == (0, "[]\n")
    assert "UsageError: a forked process" in result.stderr


def test_findings_that_nobody_took_are_printed_and_fail_vnpu_exec(python, tmp_path):
    result = python("-c", "import sample; sample.double_in_extension(waits=False)",
                    env={"VNPU_REPORT": "report.json"}).finish()
    by_python, by_exec = result.stderr.split("vnpu exec: the command had errors")
    assert result.returncode == 1 and "[race]" in by_python and "[race]" in by_exec
    assert '"race"' in (tmp_path / "report.json").read_text()


@pytest.mark.parametrize("steps", ["import vnpu; {path}; from vnpu.v1 import npu_pb2",
                                   "{path}; import vnpu.v1.npu_pb2"])
def test_generated_stubs_share_the_name(command, steps):
    script = steps.format(path=f"import sys; sys.path.append('{BUILD / 'python'}')")
    result = command("exec", "/usr/bin/python3", "-B", "-c",
                     script + "; assert vnpu.load and 'numpy' not in sys.modules")
    assert (result.returncode, result.stderr) == (0, "")
