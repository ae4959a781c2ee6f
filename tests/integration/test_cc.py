"""`vnpu cc` as a compiler driver: options, separate files, diagnostics."""
import re
from pathlib import Path

import pytest

KERNEL = """\
#include "kernel_operator.h"
struct Step { int times, plus; };
extern "C" __global__ __aicore__ void change(GM_ADDR value, Step step, uint8_t more) {
  auto* number = reinterpret_cast<__gm__ int*>(value);
  *number = *number * step.times + step.plus + more;
}
#ifndef __CCE_KT_TEST__
#include "launch.h"
#endif
"""

LAUNCH = """\
void change_do(uint32_t blocks, void* stream, uint8_t* value) {
  change<<<blocks, nullptr, stream>>>(value, Step{3, 1}, 0);
}
"""

MAIN = """\
#include <cstdio>
struct Step { int times, plus; };
#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void change(GM_ADDR value, Step step, uint8_t more);
int main() {
  auto* value = static_cast<uint8_t*>(AscendC::GmAlloc(4));
  *value = 2;
  ICPU_RUN_KF(change, 1, value, Step{10, 0}, 5);
  std::printf("%d\\n", *value);
}
#else
#include "acl/acl.h"
#include "aclrtlaunch_change.h"
void change_do(uint32_t blocks, void* stream, uint8_t* value);
int main(int argc, char**) {
  int number = 2;
  void* value;
  aclrtMalloc(&value, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(value, 4, &number, 4, ACL_MEMCPY_HOST_TO_DEVICE);
  change_do(1, nullptr, static_cast<uint8_t*>(value));
  Step step{10, 0};
  ACLRT_LAUNCH_KERNEL(change)(1, nullptr, value, &step, 5);
  if (argc > 1) ACLRT_LAUNCH_KERNEL(change)(1, nullptr, value);
  aclrtMemcpy(&number, 4, value, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d\\n", number);
}
#endif
"""


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "a folder, 文件"
    path.mkdir()
    return path


@pytest.fixture
def cc(vnpu, folder):
    """cc(args..., FILE_EXT=text...) saves the files and compiles in their folder."""
    def compile_files(*args, **files):
        for name, text in files.items():
            (folder / ".".join(name.rsplit("_", 1))).write_bytes(text.encode())
        return vnpu("cc", *args, cwd=folder)
    return compile_files


@pytest.fixture
def program(vnpu, folder):
    return lambda *args, **env: vnpu.spawn(folder / "a.out", *args, env=env).finish()


def succeeded(result):
    assert (result.returncode, result.stderr) == (0, "")


def test_an_older_project_for_the_device(cc, folder, program):
    succeeded(cc("-c", "-MMD", "-fPIC", "-Wall", "-Wextra", "-Werror", "-x", "asc", "kernel.cpp",
                 kernel_cpp=KERNEL, launch_h=LAUNCH, main_cpp=MAIN))
    assert "launch.h" in (folder / "kernel.d").read_text()
    succeeded(cc("-shared", "kernel.o", "-o", "libkernel.so"))
    succeeded(cc("-std=c++20", "-O2", "main.cpp", "-L.", "-lkernel", "-lascendcl",
                 "-Wl,-rpath,$ORIGIN"))
    assert program().stdout == "75\n"
    result = program("too few")
    assert result.returncode == 2
    assert result.stderr == "main.cpp:24: error: kernel 'change' takes 3 arguments, not 1\n"


BY_NAME = """\
#include "aclrtlaunch_greet.h"
namespace host {
template <int kBlocks> void Greet() { ACLRT_LAUNCH_KERNEL(greet)(kBlocks, nullptr); }
}
int main() { host::Greet<1>(); }
"""


@pytest.mark.parametrize("library", ["libgreet.a", "libgreet.so"])
def test_a_launch_by_name_takes_its_kernel_from_a_library(vnpu, cc, folder, program, library):
    succeeded(cc("-c", "-fPIC", "-fvisibility=hidden", "greet.asc", greet_asc="""\
#include <cstdio>
namespace { __global__ __aicore__ void greet() { std::puts("hello"); } }
"""))
    succeeded(cc("-shared", "greet.o", "-o", library) if library.endswith(".so")
              else vnpu.spawn("ar", "rc", library, "greet.o", cwd=folder).finish())
    succeeded(cc("-O2", "-Wl,--as-needed,--gc-sections,-rpath,$ORIGIN", "main.cpp", "-L.",
                 "-lgreet", main_cpp=BY_NAME))
    assert program().stdout == "hello\n"


def test_every_dependency_outlives_the_compiler(cc, folder):
    succeeded(cc("-c", "-MD", "main.cpp", main_cpp=BY_NAME))
    files = re.findall(r"(?<=\s)/\S+", (folder / "main.d").read_text())
    assert any(file.endswith("launch_by_name.h") for file in files)
    assert [file for file in files if not Path(file).exists()] == []


def test_a_tiling_type_holds_above_its_registration(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include "kernel_operator.h"
#include "tikicpulib.h"
namespace op { struct Tiling { int length; }; }
struct Kernel {
  __aicore__ void Init(GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    printf("%d", data.length);
  }
};
__global__ __aicore__ void entry(GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(op::Tiling);
  Kernel().Init(tiling);
}
int main() {
  auto* tiling = static_cast<uint8_t*>(AscendC::GmAlloc(4));
  *tiling = 42;
  ICPU_RUN_KF(entry, 1, tiling);
}
"""))
    assert program().stdout == "42"


def test_an_older_project_for_the_cpu(cc, program):
    windows = "\ufeff" + KERNEL.replace("\n", "\r\n")
    succeeded(cc("-D__CCE_KT_TEST__", "-fno-exceptions", "-pipe", "kernel.asc", "main.cpp",
                 kernel_asc=windows, main_cpp=MAIN))
    assert program().stdout == "25\n"


def test_options_give_the_program_its_defaults(cc, program):
    succeeded(cc("--npu-arch=dav-3510", "--cce-auto-sync=off", "k.asc", k_asc="""\
#include "acl/acl.h"
#include "kernel_operator.h"
static_assert(__NPU_ARCH__ == 3510);
__global__ __vector__ void kernel() {
  AscendC::LocalTensor<float> x(AscendC::TPosition::VECIN, 0, 8);
  AscendC::Duplicate(x, 1.0F, 8);
  x.GetValue(0);
}
int main() { printf("%s", aclrtGetSocName()); kernel<<<1, 0, 0>>>(); }
"""))
    result = program()
    assert result.stdout.startswith("Ascend950") and "[race]" in result.stderr
    result = program(VNPU_CHIP="a3", VNPU_AUTOSYNC="1")
    assert (result.returncode, result.stdout) == (0, "Ascend910_9391")


@pytest.mark.parametrize("key, output", [(1, "vector\n"), (2, "cube\n")])
def test_a_compiled_tiling_key_picks_the_cores(cc, program, key, output):
    succeeded(cc(f"-DTILING_KEY_VAR={key}", "k.asc", k_asc="""\
#include "kernel_operator.h"
__global__ __aicore__ void kernel() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
  puts(ASCEND_IS_AIC ? "cube" : "vector");
}
int main() { kernel<<<1>>>(); }
"""))
    assert program().stdout == output


def test_a_source_for_one_kind_of_core_never_runs_on_the_other(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include <cstdio>
inline [aicore] void work() {
#ifdef __DAV_C220_VEC__
  std::puts("vector");
#endif
}
__global__ __vector__ void alone() { work(); }
__global__ __mix__(1, 2) void both() { work(); }
int main() { alone<<<1>>>(); both<<<1>>>(); }
"""))
    result = program()
    assert (result.returncode, result.stdout) == (2, "vector\n")
    assert result.stderr.startswith("k.asc:9: error: ") and "ASCEND_IS_AIC" in result.stderr


@pytest.mark.parametrize("body, message", [
    ("k<<<1,\n 0, 0>>>(\n);\n oops;", "k.asc:6:"),
    ("k<<<1,\n 0, 0>>>(\n);\n AscendC::Sort32();", "AscendC"),
    ("\n k<<<1, 0, 0>>();", "k.asc:4: expected a block count, '>>>' and '('"),
])
def test_errors_point_at_the_users_file(cc, folder, body, message):
    result = cc("-c", "k.asc", k_asc=f"__global__ void k() {{}}\nint main() {{\n{body}\n}}\n")
    assert result.returncode == 1
    assert message in result.stderr
    assert not (folder / "k.o").exists()


@pytest.mark.parametrize("args, message", [
    ([], "Usage: vnpu cc"),
    (["--npu-arch=dav-1", "k.asc"], "dav-2201, dav-3510"),
    (["k.asc", "--npu-arch"], "--npu-arch needs a value"),
    (["--cce-auto-sync=maybe", "k.asc"], "neither on nor off"),
    (["--compiler=no-such-compiler", "k.asc"], "cannot run no-such-compiler"),
])
def test_bad_usage(cc, args, message):
    result = cc(*args)
    assert result.returncode == 2
    assert message in result.stderr
