"""`vnpu exec`: projects written for the vendor's toolkit, and one verdict on all processes."""
import json
import signal

import pytest

from compiling import save, succeeded
from harness import BUILD, ROOT, Vnpu

KERNELS = """\
#include "kernel_operator.h"
#include "factor.h"
extern "C" __global__ __vector__ void scale(GM_ADDR x, int more, GM_ADDR workspace, GM_ADDR) {
  const int skipped_mib = (workspace - GetSysWorkSpacePtr()) >> 20;
  *reinterpret_cast<__gm__ int*>(x) = FACTOR * BASE + more + skipped_mib;
}
"""

HOST = """\
#include <cstdio>
#include "acl/acl.h"
%s
int main() {
  void *x, *workspace;
  aclrtMalloc(&x, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  %s
  int result;
  aclrtSynchronizeDevice();
  aclrtMemcpy(&result, 4, x, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("result %%d on %%s\\n", result, aclrtGetSocName());
}
"""

LANGUAGE_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "")
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
add_library(kernels ${KIND} kernels.asc)
target_include_directories(kernels PRIVATE include)
target_compile_definitions(kernels PRIVATE BASE=100 HAVE_WORKSPACE HAVE_TILING)
target_compile_options(kernels PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--cce-auto-sync=off -w>)
add_executable(demo main.cpp)
target_include_directories(demo PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_libraries(demo PRIVATE kernels ascendcl tiling_api)
""",
    "kernels.asc": KERNELS + "void Scale(void* x, void* w) { scale<<<1, 0, 0>>>(x, 5, w, 0); }\n",
    "main.cpp": HOST % ("void Scale(void* x, void* workspace);", "Scale(x, workspace);"),
}

LIBRARY_PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.16)
project(demo LANGUAGES CXX)
set(SOC_VERSION Ascend950PR_9599)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels ${KIND} kernels.cpp)
ascendc_include_directories(kernels PRIVATE include)
ascendc_compile_definitions(kernels PRIVATE
  -DHAVE_WORKSPACE $<$<BOOL:ON>:HAVE_TILING> $<$<BOOL:OFF>:BASE=1> BASE=100)
ascendc_compile_options(kernels PRIVATE -w -mllvm -cce-aicore-jump-expand=true)
add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernels)
""",
    "kernels.cpp": KERNELS,
    "main.cpp": HOST % ('#include "aclrtlaunch_scale.h"',
                        "ACLRT_LAUNCH_KERNEL(scale)(1, nullptr, x, 5, workspace, nullptr);"),
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """vnpu in a prefix that was moved after its installation."""
    prefix = tmp_path_factory.mktemp("prefixes") / "first"
    with Vnpu() as built:
        result = built.spawn("cmake", "--install", BUILD, "--prefix", prefix).finish()
        assert result.returncode == 0, result.stderr
    with Vnpu(prefix.rename(prefix.with_name("moved here")) / "bin/vnpu") as vnpu:
        yield vnpu


@pytest.mark.parametrize("files, kind, generator", [
    (LANGUAGE_PROJECT, "STATIC", "Unix Makefiles"), (LANGUAGE_PROJECT, "SHARED", "Ninja"),
    (LIBRARY_PROJECT, "STATIC", "Ninja"), (LIBRARY_PROJECT, "SHARED", "Unix Makefiles"),
], ids=["language-static", "language-shared", "library-static", "library-shared"])
def test_a_cmake_project_builds_and_rebuilds(installed, tmp_path, files, kind, generator):
    def run(*command):
        result = installed("exec", *command, cwd=tmp_path)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    save(tmp_path, files)
    run("cmake", "-B", "build", "-G", generator, f"-DKIND={kind}")
    for factor in (2, 3):
        save(tmp_path, {"include/factor.h": f"#define FACTOR {factor}\n"})
        run("cmake", "--build", "build")
        assert run("build/demo") == f"result {factor}21 on Ascend950PR_9599\n"


def test_an_error_fails_the_command_whatever_it_returns(vnpu, cc, folder):
    save(folder, {"k.asc": """\
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void k() { AscendC::WaitFlag<AscendC::HardEvent::MTE2_V>(0); }
int main(int, char** words) {
  if (*words[1] == 'k') k<<<1>>>();
  if (*words[1] == 'h') aclrtFree(words);
}
"""})

    def run(script):
        return vnpu("exec", "sh", "-c", script, ROOT / "examples/scripts/race.npu", vnpu.path,
                    cwd=folder, env={"VNPU_REPORT": "all.json"})

    def reported():
        findings = json.loads((folder / "all.json").read_text())["findings"]
        return sorted(finding["kind"] for finding in findings)

    succeeded(run('. "$ASCEND_HOME_PATH/set_env.sh" && bisheng k.asc -o k && ./k none'))
    assert reported() == []
    result = run('(./k kernel & "$1" run "$0"; wait) >/dev/null 2>&1; true')
    assert result.returncode == 1 and "k.asc:3: error: " in result.stderr
    assert reported() == ["deadlock", "race"]
    result = run("./k host 2>/dev/null; true")
    assert result.returncode == 1 and "aclrtFree" in result.stderr
    assert not (folder / "all.json").exists()


def test_mssanitizer_turns_on_the_checks_that_it_names(vnpu):
    show = ["sh", "-c", 'echo "$VNPU_CHECK"']
    assert vnpu("exec", "mssanitizer", "--tool=racecheck", *show).stdout == "\n"
    result = vnpu("exec", "mssanitizer", *show, "--tool=initcheck", "--leak-check=yes",
                  env={"VNPU_CHECK": "redundant"})
    assert result.stdout == "redundant,uninit,leak\n"


@pytest.mark.parametrize("args, status, message", [
    (["sh", "-c", "exit 7"], 7, ""),
    (["--", "sh", "-c", "kill -KILL $$"], 137, ""),
    (["no-such-command"], 127, "cannot run no-such-command"),
    ([], 2, "Usage: vnpu exec"),
    (["--chip", "a3", "make"], 2, "no option --chip"),
])
def test_the_status_is_the_commands(vnpu, args, status, message):
    result = vnpu("exec", *args)
    assert result.returncode == status and message in result.stderr


def test_a_signal_reaches_the_command(vnpu):
    process = vnpu.start("exec", "sh", "-c", "echo started; exec sleep 1000")
    assert process.stdout.readline() == "started\n"
    process.terminate()
    assert process.finish().returncode == 128 + signal.SIGTERM
