"""PyTorch's own operators on the npu device, held against the CPU."""
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.nn import functional

import torch_npu
from torch_npu.testing import testcase


def written(x, write):
    write(x)
    return x


def batch_norm(x):
    mean, variance = torch.zeros(6, device=x.device), torch.ones(6, device=x.device)
    return functional.batch_norm(x, mean, variance, training=True), mean, variance


def gradient(x):
    x.requires_grad_()
    functional.conv1d(x[None], x[None, :, :2]).tanh().sum().backward()
    return x.grad


def saved_and_loaded(x):
    file = io.BytesIO()
    torch.save(x[1:], file)
    file.seek(0)
    return torch.load(file)


def many_runs(x):
    wide = x.repeat(600, 1)
    wide[:, ::2] = wide[:, 1::2] + 1
    return wide


# Each takes a 4 x 6 tensor.
CASES = {
    "arithmetic": lambda x: (x * 2 + x[0]).abs().sqrt() / torch.tensor(3),
    "types": lambda x: (x.half(), x.bfloat16() + 1, x.long(), x > 0),
    "reductions": lambda x: (x.sum(), x.cumsum(1), *x.max(0), *x.sort(1)),
    "values": lambda x: (x[1, 2].item(), x.tolist(), x.equal(x + 1), bool(x.any())),
    "products": lambda x: (x @ x.t(), functional.layer_norm(x, [6]).softmax(1)),
    "attention": lambda x: functional.scaled_dot_product_attention(*[x[None, None]] * 3),
    "lists": lambda x: (torch.cat([x, x[:1]]), *torch._foreach_add([x, x[0]], 1)),
    "indices": lambda x: (x[[2, 0]], x[x > 0], x[:, torch.tensor([1])], x.nonzero()),
    "views": lambda x: (x.t(), x.view(-1)[3::5], x.unfold(1, 3, 2), x[:1].expand(3, 6) + 1),
    "bits": lambda x: x.view(torch.uint8)[:, 1::3],
    "complex": lambda x: (torch.view_as_complex(x.view(4, 3, 2)).conj() * 1j,
                          torch.view_as_complex(x.view(4, 3, 2)).conj().imag),
    "empty": lambda x: (x[:0] + 1, x[:0].sum(), x.new_empty(0, 3).t().clone()),
    "factories": lambda x: (torch.arange(5, device=x.device), torch.eye(3, device=x.device),
                            torch.tril_indices(3, 3, device=x.device), x.new_full([2], 7)),
    "random": lambda x: (torch.randn_like(x), torch.randint(9, [5], device=x.device),
                         torch.rand(3, device=x.device,
                                    generator=torch.Generator(x.device).manual_seed(1))),
    "in place": lambda x: x.mul_(x).clamp_(max=1),
    "into a column": lambda x: written(x, lambda x: x[:, 2].fill_(9)),
    "into a block": lambda x: written(x, lambda x: x[1:3, 1:4].t().add_(1)),
    "into indices": lambda x: written(x, lambda x: x.__setitem__(([0, 3], [1, 1]), 5)),
    "into a list": lambda x: written(x, lambda x: torch._foreach_neg_([x[0], x[2]])),
    "from the host": lambda x: written(x, lambda x: x[::2].copy_(torch.arange(6))),
    "many runs": many_runs,
    "out that grows": lambda x: torch.masked_select(x, x > 0, out=x.new_empty(0)),
    "resize": lambda x: x.resize_(50)[:24],
    "set": lambda x: (x.new_empty(0).set_(x[1]), x.clone().set_(), x.is_set_to(x)),
    "batch norm": batch_norm,
    "gradient": gradient,
    "saved": saved_and_loaded,
}


@pytest.mark.parametrize("name", CASES)
def test_gives_what_the_cpu_gives(name):
    def run(device):
        torch.manual_seed(1)
        results = CASES[name](torch.randn(4, 6).to(device))
        return results if isinstance(results, tuple) else (results,)

    for actual, expected in zip(run("npu"), run("cpu"), strict=True):
        if torch.is_tensor(actual):
            assert actual.is_npu
            actual = actual.cpu()
        torch.testing.assert_close(actual, expected)


def test_moves_tensors_and_modules():
    x = torch.arange(3.0)
    assert repr(x.npu()) == "tensor([0., 1., 2.], device='npu:0')"
    assert x.to("npu:3").device == torch.device("npu:0")
    assert torch.empty_like(torch.ones(2, 3).npu().t()).is_contiguous()
    layer = torch.nn.Linear(3, 2)
    expected = layer(x)
    torch.testing.assert_close(layer.npu()(x.npu()).cpu(), expected)


def test_pins_memory():
    assert torch.ones(8).pin_memory()[3:].is_pinned()
    assert torch.zeros(8, pin_memory=True).is_pinned()
    assert not torch.ones(8).is_pinned()


def test_a_lack_of_memory_is_pytorchs_own_error():
    with pytest.raises(torch.OutOfMemoryError, match=f"cannot allocate {1 << 50} bytes"):
        torch.empty(1 << 50, dtype=torch.uint8, device="npu")


def test_streams_nest_and_events_keep_time():
    side, start, end = torch.npu.Stream(), *(torch.npu.Event(enable_timing=True) for _ in "ab")
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side != torch.npu.default_stream()
        start.record()
    assert torch.npu.current_stream() == torch.npu.default_stream()
    side.record_event(end).synchronize()
    assert side.query() and end.query() and start.elapsed_time(end) >= 0


def test_describes_the_chip():
    properties = torch.npu.get_device_properties(0)
    assert properties.name.startswith("Ascend910B")
    assert properties.vector_core_num == 2 * properties.cube_core_num > 0


def test_what_is_missing_fails_by_name():
    x = torch.ones(16, 16).npu()
    from torch_npu import npu_rms_norm
    with pytest.raises(NotImplementedError, match="torch_npu.npu_rms_norm is one of the vendor's"):
        npu_rms_norm(x, x[0])
    with pytest.raises(NotImplementedError, match="only the format ND, and not 29"):
        torch_npu.npu_format_cast(x, 29)
    with pytest.raises(AttributeError, match="does not implement torch.npu.NPUGraph"):
        torch.npu.NPUGraph()


def test_a_cpu_reference_does_not_pass_for_a_kernel():
    library = torch.library.Library("reference", "DEF")
    library.define("same(Tensor x) -> Tensor")
    library.impl("same", torch.clone, "CPU")
    with pytest.raises(NotImplementedError, match="reference::same has no implementation"):
        torch.ops.reference.same(torch.ones(1).npu())


def test_the_test_case_compares_with_a_tolerance():
    case, x = testcase.TestCase(), torch.arange(1.0, 9.0)
    case.assertRtolEqual(x.npu() * 1.00005, x.numpy())
    case.assertEqual(x.npu() + 1e-6, x)
    for wrong in x * 1.001, x.where(x != 3, torch.nan), x[1:]:
        for compare in case.assertRtolEqual, case.assertEqual:
            with pytest.raises(AssertionError):
                compare(wrong.npu(), x)


def test_importing_torch_is_enough_and_opens_no_device(python):
    program = ("import torch, sys; print(torch.npu.is_initialized(), torch.ones(1).npu().item(),"
               "sys.modules['torch_npu'].__file__)")
    opened, value, file = python("-c", program).finish().stdout.split()
    assert (opened, value) == ("False", "1.0")
    assert Path(file).with_name("lib").joinpath("libtorch_npu.so").is_file()


def test_it_is_not_there_outside_exec():
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run([sys.executable, "-c", "import torch_npu"], env=environment,
                            capture_output=True, text=True)
    assert "No module named 'torch_npu'" in result.stderr


def test_a_missing_compiler_is_named(python, tmp_path):
    environment = {"VNPU_CACHE": str(tmp_path), "CXX": "no-such-compiler"}
    result = python("-c", "import torch_npu", env=environment).finish()
    assert result.returncode == 1
    assert "needs a C++ compiler, and there is no no-such-compiler" in result.stderr
