"""The kernels of a C++ extension, launched on npu tensors."""
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import vnpu

SOURCES = Path(__file__).with_name("extension")
ops = torch.ops.sample


def line_of(mark):
    lines = (SOURCES / "kernels.asc").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(mark))


@pytest.fixture(scope="module", autouse=True)
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    subprocess.run([sys.executable, SOURCES / "setup.py", "build_ext", "--build-lib=."], cwd=folder,
                   check=True)
    torch.ops.load_library(folder / "sample.so")
    return folder / "sample.so"


def ones(count=64):
    return torch.ones(count, device="npu")


def test_runs_between_operators_of_pytorch():
    x = torch.randn(64)
    assert torch.equal((ops.twice(ops.twice(x.npu() + 1)) - 1).cpu(), (x + 1) * 4 - 1)


def test_a_view_is_an_offset_into_its_tensor():
    y = torch.zeros(3, 8, device="npu")
    ops.twice_into(ones(), y[1], 8)
    assert y.sum(1).tolist() == [0, 16, 0]


def test_each_tensor_has_its_own_bounds():
    short, neighbour = ones(8), ones()
    with vnpu.expect("out-of-bounds"):
        ops.twice_into(ones(), short, 64)
    assert neighbour.tolist() == [1] * 64


def test_memory_is_freed_with_its_tensor():
    x = ones()
    dangling = torch._C._construct_storage_from_data_pointer(x.data_ptr(), x.device, x.nbytes)
    alias = x.new_empty(0).set_(dangling)
    ops.twice(alias)
    del x
    with vnpu.expect("out-of-bounds"):
        ops.twice(alias)


def test_synchronize_raises_the_findings():
    with vnpu.expect("race"):
        ops.twice_into(ones(), ones(), 64, waits=False)
        with pytest.raises(vnpu.KernelError, match=f"kernels.asc:{line_of('WRITES')}"):
            torch.npu.synchronize()


def test_a_stopped_launch_gives_no_result():
    with vnpu.expect("out-of-bounds"):
        y = ones(8)
        ops.twice_into(ones(), y, 64)
        with pytest.raises(RuntimeError, match=f"kernels.asc:{line_of('WRITES')}"):
            y.cpu()


@pytest.mark.parametrize("rejoins", [False, True])
def test_streams_of_an_extension_need_an_event(rejoins):
    def run():
        ops.twice(ops.twice_on_side_stream(ones(), rejoins))
        torch.npu.synchronize()

    if rejoins:
        run()
    else:
        with vnpu.expect("race"):
            run()


WAITS = {
    "stream": lambda side: torch.npu.current_stream().wait_stream(side),
    "event": lambda side: side.record_event().wait(),
    "host": lambda side: side.synchronize(),
    "device": lambda side: torch.npu.synchronize(),
}


def produce_then_consume(wait):
    x, side = ones(), torch.npu.Stream()
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        y = ops.twice(x)
        (x + 1).neg()  # Neither operators nor the freeing of their tensors give any order.
    wait(side)
    return ops.twice(y).tolist()


@pytest.mark.parametrize("name", WAITS)
def test_a_wait_orders_two_streams(name):
    assert produce_then_consume(WAITS[name]) == [4] * 64


def test_two_streams_race_without_one():
    with vnpu.expect("race"):
        produce_then_consume(lambda side: None)


def test_pytorchs_operators_race_too():
    x = ones().neg_()
    with vnpu.expect("race") as findings, torch.npu.stream(torch.npu.Stream()):
        x.zero_()
    assert not any(site.file.endswith(".c") for site in findings[0].sites)  # Python's own source.


def test_commands_fail_by_name():
    with pytest.raises(NotImplementedError, match="FusedThing is one of the vendor's own"):
        ops.vendors_operator(ones())
    with pytest.raises(RuntimeError, match="failing failed with error code 7"):
        ops.failing_handler(ones())


SCRIPT = """
import sys, torch
torch.ops.load_library(sys.argv[1])
x = torch.empty(2, 2, 8, device="npu")
x[:, 0] = 1
"""


def test_only_what_nothing_wrote_is_uninitialised(python, library):
    program = SCRIPT + "for row in x.view(4, 8)[:3]: torch.ops.sample.twice(row)"
    result = python("-c", program, library, env={"VNPU_CHECK": "uninit"}).finish()
    assert result.returncode == 0
    assert f"kernels.asc:{line_of('READS')}: warning" in result.stderr
    assert "[uninit-read]" in result.stderr
    assert set(re.findall(r"gm#\d+(\[.*?\))", result.stderr)) == {"[32:64)"}


def test_a_script_that_never_waits_still_fails(python, library):
    program = SCRIPT + "torch.ops.sample.twice_into(x, x, 8, waits=False)"
    result = python("-c", program, library).finish()
    assert result.returncode == 1
    assert f"kernels.asc:{line_of('WRITES')}: error" in result.stderr
