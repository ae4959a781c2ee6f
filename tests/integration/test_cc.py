"""`vnpu cc` as a compiler driver: options, separate files, diagnostics."""
import re
from pathlib import Path

import pytest

from compiling import both_compilers, save, succeeded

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
  aclrtSynchronizeDevice();
  aclrtMemcpy(&number, 4, value, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d\\n", number);
}
#endif
"""


@both_compilers
def test_an_older_project_for_the_device(cc, folder, program, compiler):
    succeeded(cc(compiler, "-c", "-MMD", "-fPIC", "-Wall", "-Wextra", "-Werror", "-x", "asc",
                 "kernel.cpp", kernel_cpp=KERNEL, launch_h=LAUNCH, main_cpp=MAIN))
    assert "launch.h" in (folder / "kernel.d").read_text()
    succeeded(cc("-shared", "kernel.o", "-o", "libkernel.so"))
    succeeded(cc(compiler, "-std=c++20", "-O2", "main.cpp", "-L.", "-lkernel", "-lascendcl",
                 "-Wl,-rpath,$ORIGIN"))
    assert program().stdout == "75\n"
    result = program("too few")
    assert result.returncode == 2
    assert result.stderr == "main.cpp:24: error: kernel 'change' takes 3 arguments, not 1\n"


def test_links_a_template_that_gxx_compiled(vnpu, cc, folder):
    """As PyTorch's const_data_ptr<T> is."""
    head = ("#include <type_traits>\n"
            "template <class T, std::enable_if_t<sizeof(T) == 4, int> = 0> T f()")
    save(folder, {"library.cc": head + " { return 0; }\ntemplate int f<int>();\n"})
    succeeded(vnpu.spawn("g++", "-c", "library.cc", cwd=folder).finish())
    succeeded(cc("main.cc", "library.o", main_cc=head + ";\nint main() { return f<int>(); }\n"))


BY_NAME = """\
#include "aclrtlaunch_greet.h"
namespace host {
template <int kBlocks> void Greet() { ACLRT_LAUNCH_KERNEL(greet)(kBlocks, nullptr); }
}
int main() { host::Greet<1>(); }
"""


@both_compilers
@pytest.mark.parametrize("library", ["libgreet.a", "libgreet.so"])
def test_a_launch_by_name_takes_its_kernel_from_a_library(vnpu, cc, folder, program, library,
                                                          compiler):
    succeeded(cc(compiler, "-c", "-fPIC", "-fvisibility=hidden", "greet.asc", greet_asc="""\
#include <cstdio>
namespace { __global__ __aicore__ void greet() { std::puts("hello"); } }
"""))
    succeeded(cc("-shared", "greet.o", "-o", library) if library.endswith(".so")
              else vnpu.spawn("ar", "rc", library, "greet.o", cwd=folder).finish())
    succeeded(cc(compiler, "-O2", "-Wl,--as-needed,--gc-sections,-rpath,$ORIGIN", "main.cpp", "-L.",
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
static_assert(__NPU_ARCH__ == 3510 && std::is_same_v<__bf16, bfloat16_t>);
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


def test_the_vendors_options_are_accepted(cc, program):
    succeeded(cc("@options.txt", "-mllvm", "-cce-aicore-stack-size=0x8000", "-Xhost-start", "-O1",
                 "-Xhost-end", "--cce-enable-sanitizer", "-dc", "k.asc", "-o", "k.o",
                 options_txt="--npu-soc=Ascend910_9382\r\n'-DWORDS=\\\"two words\\\"'\r\n",
                 k_asc="""\
#include "acl/acl.h"
#include <cstdio>
int main() { std::printf("%s on %s", WORDS, aclrtGetSocName()); }
"""))
    succeeded(cc("-lib", "k.o", "-o", "libk.a"))
    succeeded(cc("libk.a", "-lascendcl", "-lmmpa"))
    assert program().stdout == "two words on Ascend910_9391"


@pytest.mark.parametrize("options, status", [((), 0), (("-ftrivial-auto-var-init=pattern",), 1)])
def test_a_variable_that_is_never_set_ignores_earlier_launches(cc, program, options, status):
    succeeded(cc("k.asc", *options, k_asc="""\
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void kernel(bool litters) {
  volatile int32_t ids[64];
  for (volatile int32_t& id : ids) {
    if (litters) id = 99;
  }
  if (litters) return;
  SetFlag<HardEvent::MTE2_V>(ids[0]);
  WaitFlag<HardEvent::MTE2_V>(ids[0]);
}
int main() {
  for (bool litters : {true, false}) kernel<<<1, 0, 0>>>(litters);
}
"""))
    assert program().returncode == status


def test_the_older_call_gives_the_same_sync_address(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include <runtime/rt_ffts.h>
int main() {
  void* newer = nullptr;
  uint64_t older = 0;
  uint32_t length = 1;
  aclrtGetHardwareSyncAddr(&newer);
  if (rtGetC2cCtrlAddr(&older, nullptr) == RT_ERROR_NONE) return 4;
  if (rtGetC2cCtrlAddr(&older, &length) != RT_ERROR_NONE) return 5;
  return older != 0 && older == reinterpret_cast<uint64_t>(newer) && length == 0 ? 0 : 6;
}
"""))
    assert program().returncode == 0


def test_clang_is_the_default_but_what_only_gxx_accepts_still_builds(cc, program):
    source = '#include <cstdio>\nint main() { std::puts(__VERSION__); }\n'
    succeeded(cc("k.asc", k_asc=source))
    assert "Clang 19" in program().stdout
    result = cc("-fconcepts-diagnostics-depth=2", "k.asc")
    assert result.returncode == 0 and "built with g++" in result.stderr
    assert "Clang" not in program().stdout
    assert cc("--compiler=clang++-19", "-fconcepts-diagnostics-depth=2", "k.asc").returncode == 1


SAME_NAMES = """\
#include <cstdio>
struct Op { __aicore__ void Run() { std::puts(TEXT); } };
__aicore__ void Helper() { std::puts(TEXT); }
extern "C" __global__ __vector__ void KERNEL() { Op().Run(), Helper(); }
"""


@both_compilers
def test_two_sources_may_give_their_device_code_the_same_names(cc, program, compiler):
    for name in "ab":
        succeeded(cc(compiler, "-c", f"-DKERNEL={name}", f'-DTEXT="{name}"', "k.asc", f"-o{name}.o",
                     k_asc=SAME_NAMES))
    succeeded(cc(compiler, "main.cpp", "a.o", "b.o", main_cpp="""\
#include "aclrtlaunch_a.h"
extern "C" unsigned aclrtlaunch_b(unsigned blocks, void* stream);
int main() { return aclrtlaunch_a(1, nullptr) + aclrtlaunch_b(1, nullptr); }
"""))
    assert program().stdout.split() == ["a", "a", "b", "b"]


def test_auto_sync_belongs_to_each_object(cc, program):
    for setting in ("on", "off"):
        succeeded(cc("-c", f"--cce-auto-sync={setting}", f"-DKERNEL={setting}", "k.asc", "-o",
                     f"{setting}.o", k_asc="""\
#include "kernel_operator.h"
__global__ __vector__ void KERNEL() {
  AscendC::LocalTensor<float> x(AscendC::TPosition::VECIN, 0, 8);
  AscendC::Duplicate(x, 1.0F, 8);
  x.GetValue(0);
}
"""))
    succeeded(cc("main.asc", "on.o", "off.o", main_asc="""\
__global__ void on(), off();
int main(int count, char**) { (count > 1 ? off : on)<<<1>>>(); }
"""))
    succeeded(program())
    assert "[race]" in program("off").stderr


def test_a_marked_parameter_is_the_system_workspace(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include "kernel_operator.h"
__global__ __vector__ void k(GM_ADDR x, GM_ADDR __kfc_workspace__ workspace) {
  printf("%d %d", GetSysWorkSpacePtr() == x, GetSysWorkSpacePtr() == workspace);
}
int main() { k<<<1>>>(AscendC::GmAlloc(4), AscendC::GmAlloc(4)); }
"""))
    assert program().stdout == "0 1"


HOST_TILING = """\
#include "a_header_that_only_hosts_have.h"
#define SPARE 1
namespace optiling {
constexpr uint32_t kSizes = 1 + SPARE;
BEGIN_TILING_DATA_DEF(Tail)
  TILING_DATA_FIELD_DEF(uint8_t, last);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(TailOp, Tail)
BEGIN_TILING_DATA_DEF(ShowTiling)  // The default.
  TILING_DATA_FIELD_DEF_ARR(uint8_t, kSizes, sizes);
  TILING_DATA_FIELD_DEF_STRUCT(Tail, tail);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Show, ShowTiling)
}
"""


def test_a_kernel_gets_the_tiling_struct_of_its_host(cc, folder, program):
    save(folder, {"op_host/show_tiling.h": HOST_TILING, "op_kernel/show.cpp": """\
#include "kernel_operator.h"
__aicore__ inline void Print(const ShowTiling& t) { printf("%d %d", t.sizes[1], t.tail.last); }
__global__ __aicore__ void show(GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  Print(data);
}
int main() {
  void* tiling = AscendC::GmAlloc(3);
  memcpy(tiling, "\\1\\2\\3", 3);
  show<<<1>>>(tiling);
}
"""})
    succeeded(cc("-MMD", "op_kernel/show.cpp"))
    assert program().stdout == "2 3"
    assert "op_host/show_tiling.h" in (folder / "show.d").read_text()


def test_template_arguments_make_a_tiling_key_and_pick_the_cores(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include "ascendc/host_api/tiling/template_argument.h"
#include "kernel_operator.h"
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_BOOL_DECL(CUBE, 0, 1),
    ASCENDC_TPL_UINT_DECL(TILES, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 2, 4, 16));
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY),
        ASCENDC_TPL_BOOL_SEL(CUBE, 0), ASCENDC_TPL_UINT_SEL(TILES, ASCENDC_TPL_UI_RANGE, 1, 2, 4)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIC_ONLY),
        ASCENDC_TPL_BOOL_SEL(CUBE, 1), ASCENDC_TPL_UINT_SEL(TILES, ASCENDC_TPL_UI_LIST, 16)),);
template <bool CUBE, int TILES>
__global__ __aicore__ void k() { if ASCEND_IS_AIC puts("cube"); else puts("vector"); }
int main() {
  k<false, 3><<<1>>>(), k<true, 16><<<1>>>();
  printf("%lu %lu\\n", GET_TPL_TILING_KEY(false, 3), GET_TPL_TILING_KEY(true, 16));
  GET_TPL_TILING_KEY(true, 3);
}
"""))
    result = program()
    assert (result.returncode, result.stdout.split()) == (2, ["vector", "cube", "2", "7"])
    assert result.stderr.startswith("k.asc:15: error: GET_TPL_TILING_KEY(1, 3): no ASCENDC_TPL_")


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
    (["--enable-simt", "k.asc"], "SIMT kernels are not implemented"),
    (["-c", "a.asc", "b.asc", "-o", "a.o"], "-o names one file"),
    (["@missing"], "cannot read missing"),
    (["--compiler=no-such-compiler", "k.asc"], "cannot run no-such-compiler"),
])
def test_bad_usage(cc, args, message):
    result = cc(*args)
    assert result.returncode == 2
    assert message in result.stderr


def test_every_block_of_every_launch_finds_its_block_local_variables_fresh(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include "kernel_operator.h"
__BLOCK_LOCAL__ int visits = 4;
__global__ __aicore__ void visit() { AscendC::printf("%d", ++visits); }
int main() {
  for (int blocks : {1, 1, 100}) visit<<<blocks>>>();
}
"""))
    result = program()
    succeeded(result)
    assert result.stdout == "5" * 102
