"""The built-ins and the C API. Their findings are tested in tests/ascendc/built_ins.asc."""
import re

import pytest

from harness import ROOT


def run(vnpu, source, folder):
    result = vnpu("cc", "-Wall", "-Werror", source, "-o", folder / "program")
    assert result.returncode == 0, result.stderr
    return vnpu.spawn(folder / "program").finish()


@pytest.mark.parametrize("name", ["vector", "c_api", "cube"])
def test_every_call_gives_the_right_elements(vnpu, tmp_path, name):
    result = run(vnpu, ROOT / f"tests/built_ins/{name}.asc", tmp_path)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert re.fullmatch(r"\d{2,} checks, 0 failed\n", result.stdout)


def test_a_program_may_have_its_own_function_of_a_built_ins_name(vnpu, tmp_path):
    source = tmp_path / "own.asc"
    source.write_text("""
        #include "acl/acl.h"
        #include "kernel_operator.h"
        static int64_t clz(uint64_t) { return 99; }
        __global__ __vector__ void vadd(int n) { printf("%d\\n", int(clz(n) + bcnt1(n))); }
        int main() { vadd<<<1, nullptr, nullptr>>>(3); }
    """)
    result = run(vnpu, source, tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "101\n", "")
