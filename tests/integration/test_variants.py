"""Sources that `vnpu cc` compiles once for each kind of core, or for each tiling key."""
from compiling import both_compilers, succeeded

MIXED = """\
#include "kernel_operator.h"
using namespace AscendC;
struct Announce { Announce() { puts("host"); } } announce;
int launches = 0;

template <int kCore> constexpr char kNames[][7] = {"?", "cube", "vector"};
inline [aicore] const char* Role() {
#ifdef __DAV_C220_CUBE__
  return "cube";
#else
  return "vector";
#endif
}

template <typename T, int = 0>
__global__ __mix__(1, 2) void both(T value, GM_ADDR) {
#ifdef __DAV_C220_CUBE__
  printf("%s %s %d %d\\n", Role(), kNames<g_coreType>[g_coreType], int(sizeof value), launches);
  CrossCoreSetFlag<2, PIPE_FIX>(5);
#endif
#ifdef __DAV_C220_VEC__
  CrossCoreWaitFlag(5);
  printf("%s %d\\n", Role(), int(value));
#endif
}

int main() {
  ++launches, both<<<1>>>('A', nullptr);
  ++launches, both<<<1>>>(7.0, nullptr);
}
"""


@both_compilers
def test_the_preprocessor_splits_a_mixed_kernel(cc, program, compiler):
    succeeded(cc(compiler, "-Wall", "-Wextra", "-Werror", "k.asc", k_asc=MIXED))
    result = program()
    succeeded(result)
    assert sorted(result.stdout.splitlines()) == [
        "cube cube 1 1", "cube cube 8 2", "host", "vector 65", "vector 65", "vector 7", "vector 7"]


def test_a_kernel_that_states_no_cores_gets_those_that_it_has_code_for(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include "kernel_operator.h"
__global__ __aicore__ void by_branch() {
  if ASCEND_IS_AIC { puts("branch:cube"); }
  if ASCEND_IS_AIV { puts("branch:vector"); }
}
__global__ __aicore__ void by_macro() {
#ifdef __DAV_C220_CUBE__
  puts("macro:cube");
#endif
}
__aicore__ void LoadDataToUb() { puts("plain:vector"); }
__global__ __aicore__ void plain() {
  if ASCEND_IS_AIC { return; }
  LoadDataToUb();
}
int main() { by_branch<<<1>>>(), by_macro<<<1>>>(), plain<<<1>>>(); }
"""))
    assert sorted(program().stdout.split()) == [
        "branch:cube", "branch:vector", "branch:vector", "macro:cube", "plain:vector"]


def test_a_cube_core_runs_its_own_code_in_another_source_or_is_stopped(cc, program):
    succeeded(cc("-dc", "library.asc", "-o", "library.o", library_asc="""\
#include "kernel_operator.h"
#include "member.h"
__aicore__ int Kind(int scale) { return scale * std::integral_constant<int, g_coreType>(); }
__aicore__ int Member::Kind() { return ::Kind(1); }
__aicore__ int KindOfMember() { return Member().Kind(); }
""", member_h="""\
__aicore__ int Kind(int scale);
__aicore__ int KindOfMember();
struct Member {
  __aicore__ int Kind();
  __aicore__ inline int InlineKind() { return ::Kind(1); }
};
"""))
    succeeded(cc("k.asc", "library.o", k_asc="""\
#include <cstdio>
#include "member.h"
__global__ __mix__(1, 1) void k(char way) {
  if (way == 'f') std::printf("%d\\n", Kind(10));
  if (way == 'm') std::printf("%d\\n", Member().Kind());
  if (way == 'i') std::printf("%d\\n", Member().InlineKind());
  if (way == 'w') std::printf("%d\\n", KindOfMember());
}
int main(int, char** words) { k<<<1>>>(*words[1]); }
"""))
    assert sorted(program("free").stdout.split()) == ["10", "20"]
    result = program("member")
    assert result.returncode == 1 and "a cube core calls Kind" in result.stderr
    for hint, way in (("define it inline in a header", "inline"),
                      ("call it from a function of that source that is no member", "wrapped")):
        assert hint in result.stderr
        cured = program(way)
        succeeded(cured)
        assert sorted(cured.stdout.split()) == ["1", "2"]


def test_a_kernel_may_exist_for_one_kind_of_core_alone(cc, program):
    succeeded(cc("-c", "k.asc", k_asc="""\
#include <cstdio>
#ifdef __DAV_C220_CUBE__
extern "C" __global__ __aicore__ void cube() { std::puts("cube"); }
#else
extern "C" __global__ __aicore__ void vector() { std::puts("vector"); }
#endif
"""))
    succeeded(cc("main.cpp", "k.o", main_cpp="""\
#include "aclrtlaunch_cube.h"
#include "aclrtlaunch_vector.h"
int main() { aclrtlaunch_cube(1, nullptr), aclrtlaunch_vector(1, nullptr); }
"""))
    assert program().stdout == "cube\nvector\n"


def test_code_for_vector_cores_never_runs_on_a_cube_core(cc, program):
    succeeded(cc("--cce-aicore-arch=dav-c220-vec", "k.asc", k_asc="""\
__global__ __mix__(1, 2) void both() {}
int main() { both<<<1>>>(); }
"""))
    result = program()
    assert result.returncode == 2
    assert result.stderr.startswith("k.asc:2: error: ") and "vector cores alone" in result.stderr
    assert "give no --cce-aicore-arch that ends in -vec" in result.stderr
    succeeded(cc("k.asc"))
    succeeded(program())


def test_a_kernel_that_states_its_cores_is_compiled_for_them(cc, program):
    succeeded(cc("-c", "mode.cpp", mode_cpp="""\
#include "kernel_operator.h"
void AskForBothKinds() { AscendC::SetKernelMode(KernelMode::MIX_MODE); }
"""))
    succeeded(cc("-DCORES=", "k.asc", "mode.o", k_asc="""\
#include "kernel_operator.h"
void AskForBothKinds();
__global__ CORES __aicore__ void k() {
#ifdef __DAV_C220_VEC__
  puts("vector");
#endif
}
int main() {
  AskForBothKinds();
  ICPU_RUN_KF(k, 1);
}
"""))
    assert "state its cores with __cube__ or __mix__" in program().stderr
    succeeded(cc("-DCORES=__mix__(1,1)", "k.asc", "mode.o"))
    result = program()
    succeeded(result)
    assert result.stdout == "vector\n"


def test_the_preprocessor_picks_code_by_tiling_key(cc, program):
    succeeded(cc("k.asc", k_asc="""\
#include "kernel_operator.h"
#define LARGE 10000000000UL
__global__ __aicore__ void k() {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_AIC_ONLY);
  TILING_KEY_IS(LARGE);
#if TILING_KEY_VAR == LARGE
  puts("large");
#elif defined(NOTHING) || \\\r
    TILING_KEY_VAR == 2
  puts(ASCEND_IS_AIC ? "two on a cube core" : "two");
#endif
}
int main(int, char** words) {
  ICPU_SET_TILING_KEY(atol(words[1]));
  ICPU_RUN_KF(k, 1);
}
"""))
    assert program(10**10).stdout == "large\n"
    assert program(2).stdout == "two on a cube core\n"
    result = program(3)
    assert result.returncode == 2 and "no code for tiling key 3" in result.stderr
