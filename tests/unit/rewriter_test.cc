#include "client/cc/rewriter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "client/cc/kernels.h"
#include "client/cc/outline.h"
#include "vnpu/error.h"

namespace vnpu::cc {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

std::string Squeezed(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

std::string Launch(const std::string& kernel, const std::string& configuration) {
  return "::vnpu::ascendc::Launcher([&](auto... vnpu_rest) -> decltype(void(" + kernel +
         "(vnpu_rest...))) {" + kernel + "(vnpu_rest...);}," + configuration + ")";
}

TEST(Rewriter, FindsTheKernelWhateverPrecedesIt) {
  for (const std::string before : {"", "x; ", "if (a > b) ", "else ", "return ", "a < b, ", "{} ",
                                   "case 1: ", "int n = 1'000; ", "char c = '\"'; "}) {
    for (const std::string kernel :
         {"k", "a::b::k", "::k", "k<>", "k<A<int, 2>, (1 > 2), 1 << 3>", "T<int>::template k<1>",
          "(k<a, b>)", "table[i].k", "pick(1)", "self->k", "k<a <= b, c >= d>", "核"}) {
      EXPECT_EQ(Squeezed(Rewrite(before + kernel + "<<<n, 0, s>>>(x);")),
                Squeezed(before + Launch(kernel, "n, 0, s") + "(x);"));
    }
  }
}

TEST(Rewriter, FindsTheEndOfTheConfiguration) {
  for (const std::string configuration :
       {"n >> 1", "f(a, b), g<c>", "static_cast<A<B<int>>>(n), 0", "\n1,\n# 7 \"a.h\" 3\n0",
        "1 /* >>>( */", "a > b ? 1 : 2"}) {
    EXPECT_EQ(Squeezed(Rewrite("k<<<" + configuration + ">>>();")),
              Squeezed(Launch("k", configuration) + "();"));
  }
  EXPECT_EQ(Squeezed(Rewrite("k << <1>> > (x);")), Squeezed(Launch("k", "1") + "(x);"));
}

TEST(Rewriter, KeepsALiteralZeroALiteral) {
  EXPECT_THAT(Rewrite("k<<<1>>>(f(a, b), __null, 0);"), HasSubstr("(vnpu_1, 0, 0, vnpu_rest...)"));
  EXPECT_THAT(Rewrite("k<<<1>>>(f<a, 0, b>());"), HasSubstr("(vnpu_rest...)"));
}

TEST(Rewriter, LeavesAllElseAlone) {
  for (const char* source :
       {R"(s = "k<<<1>>>() \" __global__";)", "// k<<<1>>>()\\\nk<<<", "/* k<<<1>>>() */",
        "s = R\"x()\" k<<<1>>>()x\";", "#pragma k<<<1>>>()", "friend S& operator<<<T>(S&, T);",
        "A<B<C<int>>>(x);", "a[aicore] = 1;", "if constexpr (N) f(g_coreType);", ""}) {
    EXPECT_EQ(Rewrite(source), source);
  }
}

TEST(Rewriter, TellsTheProbeWhichCoresAKernelWants) {
  const std::pair<const char*, const char*> kCases[] = {
      {"__global__ void k() {}", "DeclareName(\"k\"); return; }"},
      {"__vector__ __global__ void k() {}", "DeclareCores(0, 1); return;"},
      {"__global__ __cube__ void k(S s = {}) noexcept {}", "DeclareCores(1, 0); return;"},
      {"template <int N> __global__ __mix__(1,\nN == 2) void k() {}", "DeclareCores(1, N == 2);"},
      {"__global__ void k() { f(); DeclareTaskType(T); }", "::DeclareTaskType(T); return; } f();"},
  };
  for (const auto& [source, answer] : kCases) {
    EXPECT_THAT(Rewrite(source), HasSubstr(answer));
    EXPECT_THAT(Rewrite(source), Not(ContainsRegex("__(global|vector|cube|mix)__")));
  }
  EXPECT_EQ(Squeezed(Rewrite("__global__ __cube__ void k(); void f() {}")), "voidk();voidf(){}");
}

TEST(Rewriter, DecidesTheCoreTypeAtRunTime) {
  EXPECT_EQ(Squeezed(Rewrite("if constexpr ((::g_coreType == AIV)) f();")),
            "if(::vnpu::ascendc::NoteCodeFor(false,false);(::g_coreType==AIV))f();");
}

TEST(Rewriter, MakesTheCoreTypeAConstantOnlyInTheUsersFiles) {
  const RewriteOptions options{.is_users = [](const std::string& file) { return file == "k.asc"; },
                               .core_type = "AIC"};
  const std::string test = "if (::g_coreType == ::AscendC::AIV) f();";
  EXPECT_THAT(Squeezed(Rewrite("# 1 \"ours.h\"\n" + test + "\n# 1 \"k.asc\"\n" + test, options)),
              ContainsRegex(R"(if\(::g_coreType==.*ifconstexpr\(.*;::vnpu_core_is_AIC==)"));
}

std::vector<std::string> NamesOfParameters(const std::string& list) {
  const Tokens tokens(list);
  std::vector<std::string> names;
  for (const Parameter& parameter : ParametersAt(tokens, 0))
    names.emplace_back(tokens[parameter.name]);
  return names;
}

TEST(Outline, TellsAParametersNameFromItsType) {
  EXPECT_THAT(NamesOfParameters("(const T, const T a, T const* __restrict b, unsigned int, a::B)"),
              ElementsAre("", "a", "b", "", ""));
  EXPECT_THAT(
      NamesOfParameters("(A<B, C> a = {1, 2}, A<B, C>::D, int b[N], void (*c)(int), T... d)"),
      ElementsAre("a", "", "b", "c", "d"));
  EXPECT_THAT(NamesOfParameters("<typename T, class = void, int N = (1 > 2), If<A, B>* = nullptr>"),
              ElementsAre("T", "", "N", ""));
  EXPECT_THAT(NamesOfParameters("(void)"), ElementsAre());
}

// Those of the kernel k, in a source that includes a header with the cube's calls.
std::string CoresOfKernel(const std::string& code) {
  const std::string source = "# 1 \"api.h\"\nvoid Mmad(); void LoadData();\n# 1 \"k.asc\"\n" + code;
  const Outline outline(source, [](const auto& file) { return file != "api.h"; });
  return InferCores(outline, outline)["::k()"];
}

TEST(Kernels, InfersCoresFromTheCodeThatAKernelReaches) {
  const std::string library =
      "struct Cube { void Run(); }; void Cube::Run() { Mmad(c, a, b); }"
      "struct Vector { TQue<VECIN, 1> queue; void Run(); }; void Vector::Run() { Add(z, x, y); }";
  const std::pair<const char*, const char*> kCases[] = {
      {"Vector op; op.Run();", ""},
      {"Cube op; op.Run();", "1, 0"},
      {"LoadDataToUb();", ""},
      {"vnpu_matmul_mixed(mm);", "1, 2"},
      {"vnpu_matmul_cube_only(mm);", "1, 0"},
      {"Cube().Run(); Vector().Run();", "1, 2"},
      {"if (g_coreType == AIC) { return; } Vector().Run();", ""},
      {"if (g_coreType == AIV) Vector().Run();", ""},
      {"if (g_coreType == AIV) return; Cube().Run();", "1, 0"},
      {"if (g_coreType == AIC) y[0] = 1;", "1, 2"},
      {"if (g_coreType != AIC) { y[0] = 1; } else { y[1] = 1; }", "1, 2"},
      {"DeclareTaskType(KERNEL_TYPE_AIV_ONLY); Cube().Run();", ""},
  };
  for (const auto& [body, cores] : kCases) {
    const std::string source = library + "__global__ void k() {" + body + "}";
    EXPECT_EQ(CoresOfKernel(source), cores) << body;
  }
}

TEST(Kernels, InfersAnAdaptersCoresFromTheCodeThatLaunchesIt) {
  const std::string library =
      "struct Cube { void operator()() { Mmad(); } }; struct Scalar { void operator()() {} };"
      "__global__ void other() { Cube()(); }"
      "template <class Op> __global__ void k() { Op()(); }"
      "template <class Op> struct Device { void Run() { k<Op><<<1>>>(); } };";
  for (const auto& [op, cores] : {std::pair("Cube", "1, 0"), std::pair("Scalar", "")}) {
    const std::string source =
        library + "int main() { other<<<1>>>(); Device<" + op + ">().Run(); }";
    EXPECT_EQ(CoresOfKernel(source), cores) << op;
  }
}

TEST(Rewriter, SpreadsATilingTypeUnlessThereAreSeveral) {
  const std::string alias = "TypeGivenToREGISTER_TILING_DEFAULT";
  const std::string user = "void f() { " + alias + " t; }";
  const auto entry = [&](const std::string& type) {
    return "void k() { using " + alias + " [[maybe_unused]] = " + type + "; " + alias + " u; }";
  };
  EXPECT_EQ(
      Squeezed(Rewrite(user + entry("a::T<1, 2>") + user)),
      Squeezed("void f() { a::T<1, 2> t; }" + entry("a::T<1, 2>") + "void f() { a::T<1, 2> t; }"));
  const std::string several = user + entry("A") + entry("B");
  EXPECT_EQ(Rewrite(several), several);
}

TEST(Rewriter, RefusesAtTheUsersLine) {
  for (const std::string source :
       {"<<<1>>>();", "k<<<1>>();", "k<<<>>>();", "k<<<1>>>;", "__global__ __mix__ void k();"}) {
    EXPECT_THAT([&] { Rewrite("a;\n# 40 \"my \\\"k\\\".asc\" 2\n\n" + source); },
                ThrowsMessage<InvalidArgument>(StartsWith("my \"k\".asc:41: expected")));
  }
}

TEST(Rewriter, KeepsTheLinesOfAnyText) {
  const char* const kPieces[] = {"k",
                                 "<<<",
                                 ">>>",
                                 "(",
                                 ")",
                                 "<",
                                 ">",
                                 "{",
                                 "}",
                                 "[",
                                 "]",
                                 ";",
                                 ",",
                                 "0",
                                 "::",
                                 "\n",
                                 "\n",
                                 "\"",
                                 "'",
                                 "\\",
                                 "#",
                                 "R\"(",
                                 "/*",
                                 "__global__",
                                 "__mix__",
                                 " ",
                                 "k<<<1>>>(",
                                 "__global__ k(){",
                                 "DeclareTaskType",
                                 "if constexpr(g_coreType"};
  std::mt19937 random(1);
  int rewritten = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string source;
    for (size_t n = random() % 16; n > 0; --n) source += kPieces[random() % std::size(kPieces)];
    try {
      const std::string result = Rewrite(source);
      ASSERT_EQ(std::ranges::count(result, '\n'), std::ranges::count(source, '\n')) << source;
      rewritten += result != source ? 1 : 0;
    } catch (const InvalidArgument& error) {
      ASSERT_THAT(error.what(), StartsWith("<input>:"));
    }
  }
  EXPECT_GT(rewritten, 1000);
}

}  // namespace
}  // namespace vnpu::cc
