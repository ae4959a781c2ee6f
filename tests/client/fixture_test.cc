// The GoogleTest fixture that users get.
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>

#include "vnpu/testing.h"

namespace vnpu {
namespace {

namespace fs = std::filesystem;

class Exports : public DeviceTest, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  RunOptions run_options() const override {
    return {.record_file = folder_ + "/run",
            .html_file = folder_ + "/run.html",
            .trace_file = folder_ + "/run.json"};
  }

  std::string folder_ = fs::temp_directory_path() / "vnpu.XXXXXX";
};

INSTANTIATE_TEST_SUITE_P(All, Exports, testing::Values(0));

TEST_P(Exports, AreNamed) {
  EXPECT_THAT(RunKernel({}, [](Core& /*core*/) {}), IsClean());
  device().Close();
  std::set<std::string> files;
  for (const auto& entry : fs::directory_iterator(folder_)) files.insert(entry.path().filename());
  const std::string stem = "run.All-Exports.AreNamed-0";
  EXPECT_THAT(files, testing::ElementsAre(stem, stem + ".html", stem + ".json"));
}

}  // namespace
}  // namespace vnpu
