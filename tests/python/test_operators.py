"""vnpu.load_op, on a repository of operators and on a custom operator project."""
import re
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

import vnpu

OPERATORS = Path(__file__).parent / "operators"
AFFINE = OPERATORS / "repository/math/affine"
PROJECT = OPERATORS / "project"

X = np.arange(700, dtype=np.float32).reshape(7, 100)


@pytest.fixture(scope="module")
def affine():
    return vnpu.load_op(AFFINE)


@pytest.fixture(scope="module")
def keep_above():
    return vnpu.load_op(PROJECT, "KeepAbove")


@pytest.fixture(scope="module")
def totals():
    return vnpu.load_op(PROJECT, "totals")


def int32(*values):
    return np.array(values, np.int32)


def floats(tiling):
    return [value for value, in struct.iter_unpack("f", tiling.data)]


def test_shows_its_signature(affine, totals):
    assert repr(affine) == "Affine(x, bias=None, scale=2) -> y"
    assert repr(totals).startswith("Totals(xs: list, calls, mode='plain', ")


def test_host_picks_blocks_and_key(affine):
    plain, biased = affine.tiling(X[0]), affine.tiling(X, X)
    assert (plain.blocks, plain.key, biased.blocks, biased.key) == (1, 10, 3, 20)


def test_host_sees_the_platform(affine, monkeypatch):
    monkeypatch.setenv("VNPU_CORES", "2")
    assert affine.tiling(X).blocks == 2


def test_result_has_inferred_shape_and_type(affine):
    y = affine(X, X + 1, scale=3)
    assert y.dtype == np.float32
    np.testing.assert_array_equal(y, 4 * X + 1)


def test_torch_tensors_with_another_type_and_key(affine):
    import torch
    x = torch.from_numpy(X).half()
    assert torch.equal(affine(x), 2 * x)


def test_fills_an_output_that_is_passed(affine):
    y = np.zeros_like(X)
    assert affine(x=X, bias=X, y=y) is y
    np.testing.assert_array_equal(y, 3 * X)


def test_empty_outputs_need_no_launch(affine):
    assert affine(X[:0]).shape == (0, 100)


def test_finding_names_the_shared_header():
    """The build file turns off the compiler's own barriers, or this would be silent."""
    with vnpu.expect("race") as findings:
        vnpu.load_op(AFFINE, defines={"FORGET_BARRIER": None})(X, X)
    header = OPERATORS / "repository/math/elementwise/op_kernel/scale_and_add.h"
    assert {site.file for site in findings[0].sites} == {str(header)}


@pytest.mark.parametrize("dtype, stride, negate", [(np.float32, 2, False), (np.int32, 5, True)])
def test_key_gives_template_arguments(keep_above, dtype, stride, negate):
    x = np.arange(40, dtype=dtype)
    kept = x[::stride][x[::stride] > 21]
    y = keep_above(x, int32(21), stride, negate)
    np.testing.assert_array_equal(y, -kept if negate else kept)


def test_lists_initial_values_workspace_and_outputs_in_place(totals):
    calls = int32(1)
    tensors = [X[:2, :3].copy(), np.array(7, np.float32), X[0]]
    sums, same = totals(tensors, calls, sums=np.full(3, 99, np.float32))
    np.testing.assert_array_equal(sums, [tensor.sum() + 0.5 for tensor in tensors])
    assert same is calls and calls[0] == 11


def test_attributes_reach_the_host(totals):
    assert floats(totals.tiling([X], int32(0), sums=X)) == [0, 2, 0.25, 4, 3, 30]
    told = totals.tiling([X], int32(0), "plain", (), [[], [5, -7]], sums=X)
    assert floats(told) == [0, 2, 0, -2]


def test_determinism_and_formats_reach_the_host():
    totals = vnpu.load_op(PROJECT, "Totals", deterministic=True, formats={"xs": "NHWC"})
    assert floats(totals.tiling([X], int32(0), sums=X))[:2] == [1, 1]


def test_logs_at_the_frameworks_level(affine, monkeypatch, capsys):
    affine.tiling(X)
    assert capsys.readouterr().err == ""
    monkeypatch.setenv("ASCEND_GLOBAL_LOG_LEVEL", "0")
    affine.tiling(X)
    assert re.search(r"affine_tiling.cpp:\d+: debug: 3 blocks", capsys.readouterr().err)


@pytest.mark.parametrize("arguments, named, complaint", [
    ((), {}, "needs 'x'"),
    ((X, X, 1, 1), {}, "takes 3 arguments, not 4"),
    ((X,), {"x": X}, "is given 'x' twice"),
    ((X,), {"scael": 1}, "has no input, attribute or output 'scael'"),
    (([1.0],), {}, "'x' .* takes an array or a tensor, not list"),
    ((X,), {"scale": "big"}, "'scale' .* takes float, which cannot hold 'big'"),
    ((int32(1),), {}, "does not take x: int32. Its OpDef lists:\n  x: float32\n  x: float16$"),
    ((X, X.astype(np.float16)), {}, "does not take x: float32, bias: float16"),
    ((X,), {"y": X.astype(np.float16)}, "does not take x: float32, y: float16"),
])
def test_refuses_wrong_arguments(affine, arguments, named, complaint):
    with pytest.raises(TypeError, match=complaint):
        affine(*arguments, **named)


def test_refuses_what_a_project_does_not_take(keep_above, totals):
    with pytest.raises(TypeError, match="needs 'stride'"):
        keep_above(X, int32(0))
    with pytest.raises(vnpu.UsageError, match="no ASCENDC_TPL_ARGS_SEL allows"):
        keep_above(X, int32(0), 8)
    with pytest.raises(TypeError, match="takes a list"):
        totals(X, int32(0))
    with pytest.raises(TypeError, match="mixes float32 and int32"):
        totals([X, int32(0)], int32(0))
    with pytest.raises(TypeError, match="infers no shape for 'sums'; pass a tensor"):
        totals([X], int32(0))


def test_failed_tiling_gives_its_log(affine):
    with pytest.raises(vnpu.UsageError, match=(
            r"(?s)affine_tiling.cpp:\d+: error: bias has the shape \[100\]; expected: \[7, 100\]"
            ".*returned GRAPH_FAILED")):
        affine(X, X[0])


@pytest.mark.parametrize("mode, error, complaint", [
    ("crash", vnpu.UsageError, "failed in tiling:\nthe host code died of SIGSEGV"),
    ("idle", vnpu.UsageError, "chose 0 blocks"),
    ("missing", vnpu.CompileError, r"needs DefinedNowhere\(\)"),
])
def test_survives_broken_host_code(totals, mode, error, complaint):
    with pytest.raises(error, match=complaint):
        totals([X], int32(0), mode, sums=X)


def test_refuses_wrong_folders_and_chips(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError):
        vnpu.load_op(tmp_path / "nowhere")
    with pytest.raises(vnpu.UsageError, match="has no operator"):
        vnpu.load_op(tmp_path)
    with pytest.raises(vnpu.UsageError, match="several operators; name one of KeepAbove, Totals"):
        vnpu.load_op(PROJECT)
    with pytest.raises(ValueError, match="'FRACTAL_NZ', which is none of ND, "):
        vnpu.load_op(PROJECT, "Totals", formats={"xs": "FRACTAL_NZ"})
    monkeypatch.setenv("VNPU_CHIP", "310p")
    with pytest.raises(vnpu.UsageError, match="not for ascend310p.*adds ascend910b"):
        vnpu.load_op(AFFINE)


def test_recompiles_only_after_an_edit(tmp_path, monkeypatch):
    project = shutil.copytree(PROJECT, tmp_path / "project")
    header = project / "op_kernel/keep/key.h"

    def tiling_bytes():
        return len(vnpu.load_op(project, "KeepAbove").tiling(X, int32(0), 1).data)

    assert tiling_bytes() == 8
    with monkeypatch.context() as without_a_compiler:
        without_a_compiler.setenv("PATH", str(tmp_path))
        assert tiling_bytes() == 8
    header.write_text(header.read_text().replace("int32_t limit;", "int32_t limit, more;"))
    assert tiling_bytes() == 12


def test_takes_host_and_kernel_side_by_side(tmp_path):
    for source in "op_host/totals.cpp", "op_kernel/totals.cpp":
        shutil.copy(PROJECT / source, tmp_path / source.replace("/", "_"))
    totals = vnpu.load_op(tmp_path, defines={"STEP": 3})
    assert totals([X[0]], int32(1), sums=X[0].copy())[1] == 4
