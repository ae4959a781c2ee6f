#include "client/cc/local_arrays.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <string>

namespace vnpu::cc {
namespace {

// Without spaces, and with `@UB:name` for the initialiser of a placed array.
std::string Placed(const std::string& source) {
  static const std::regex initialiser(
      R"re(=::vnpu::ascendc::LocalArray\(::vnpu::Memory::(\w+),"(\w+)",\[\]\{\}\))re");
  std::string text = PlaceLocalArrays(source);
  std::erase(text, ' ');
  return std::regex_replace(text, initialiser, "@$1:$2");
}

TEST(LocalArrays, PlacesEachFormOfDeclaration) {
  EXPECT_EQ(Placed("{ __ubuf__ half a[N < 2 ? 1 : 2]; }"), "{half(&a)[N<2?1:2]@UB:a;}");
  EXPECT_EQ(Placed("{ float __cbuf__ a[4], b[2][2]; }"), "{float(&a)[4]@L1:a,(&b)[2][2]@L1:b;}");
  EXPECT_EQ(Placed("{ static __ca__ typename A<B, C<D>>::type a[4]; }"),
            "{typenameA<B,C<D>>::type(&a)[4]@L0A:a;}");
  EXPECT_EQ(Placed("{ f(); __cb__ decltype(x) a[4]; }"), "{f();decltype(x)(&a)[4]@L0B:a;}");
  EXPECT_EQ(Placed("{ alignas(32) __cc__ int a[4]; }"), "{alignas(32)int(&a)[4]@L0C:a;}");
  EXPECT_EQ(Placed("namespace n { void f() { __ubuf__ S s{}; } }"),
            "namespacen{voidf(){S(&s)@UB:s;}}");
  EXPECT_EQ(Placed("extern __ubuf__ char rest[];"), "char*constrest=nullptr;");
}

TEST(LocalArrays, OnlyDropsTheQualifierFromAnythingElse) {
  for (const std::string source : {
           "{ __ubuf__ half* a[4]; }",
           "{ __ubuf__ half (*a)[4]; }",
           "{ void f(__ubuf__ half a[4], __ubuf__ half b[4]); }",
           "{ typedef __ubuf__ half Tile[4]; using Row = __ubuf__ half[4]; }",
           "{ x = (__ubuf__ half*)table[4]; A<__ubuf__ half> a[4]; }",
           "{ __ubuf__ int a[2] = {1, 2}; }",
           "namespace a::b { extern \"C\" { __ubuf__ int a[2]; } }",
           "} __ubuf__ a[ ; { __ubuf__",
       }) {
    EXPECT_EQ(PlaceLocalArrays(source),
              std::regex_replace(source, std::regex("__ubuf__"), "        "));
  }
}

TEST(LocalArrays, KeepsLinesAndStrings) {
  const std::string placed =
      PlaceLocalArrays("{ __ubuf__\nhalf\na\n[4]\n; f(\"__ubuf__ x[1];\"); }");
  EXPECT_EQ(std::ranges::count(placed, '\n'), 4);
  EXPECT_TRUE(placed.ends_with("f(\"__ubuf__ x[1];\"); }"));
}

}  // namespace
}  // namespace vnpu::cc
