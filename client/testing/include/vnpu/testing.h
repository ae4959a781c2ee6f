// A GoogleTest fixture and matchers. Link vnpu::testing, and GoogleMock.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>

#include "vnpu/embed.h"

namespace vnpu {

// Gives each test a fresh device: on the server at VNPU_SERVER, or else embedded. When the test
// program runs as several ranks, the ranks of one test meet on one device.
class DeviceTest : public ::testing::Test {
 protected:
  // Override it to choose, say, the chip.
  virtual RunOptions run_options() const { return RunOptions::FromEnvironment(); }

  // Joins the run on first use, and leaves it when the test ends.
  Device& device() {
    if (!device_) device_.emplace(ConnectOrEmbed().Join(ForThisTest(run_options())));
    return *device_;
  }

  // Runs `kernel` for each client of one launch. The VNPU_* variables apply to `options`.
  Report RunKernel(const LaunchOptions& options, const std::function<void(Core&)>& kernel) {
    return device().StartLaunch(LaunchOptions::FromEnvironment(options)).Run(kernel);
  }

 private:
  static RunOptions ForThisTest(RunOptions options) {
    const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
    options.fingerprint = std::string(test.test_suite_name()) + "." + test.name();
    // A test's name may be too long for a device's, and may hold any character.
    const auto tag = static_cast<uint32_t>(std::hash<std::string>()(options.fingerprint));
    if (!options.device.empty()) options.device += "-" + std::to_string(tag);
    for (std::string* file : {&options.record_file, &options.html_file, &options.trace_file}) {
      if (!file->empty()) *file = WithName(*file, options.fingerprint);
    }
    return options;
  }

  // "run.html" becomes "run.NAME.html".
  static std::string WithName(std::filesystem::path file, std::string name) {
    std::ranges::replace(name, '/', '-');  // Parameterised tests have them.
    return file.replace_extension("." + name + file.extension().string());
  }

  std::optional<Device> device_;
};

// How GoogleTest shows a report.
inline void PrintTo(const Report& report, std::ostream* out) {
  *out << (report.findings().empty() ? "no findings" : "\n" + report.Text());
}

MATCHER(IsClean, negation ? "has a finding" : "has no findings") { return arg.findings().empty(); }

// Warnings may be there.
MATCHER(HasNoErrors, negation ? "has an error" : "has no errors") { return !arg.HasErrors(); }

MATCHER_P(HasFinding, kind, std::string(negation ? "has no " : "has a ") + kind + " finding") {
  return arg.Has(kind);
}

// One of the finding's sites must be at `line`.
MATCHER_P2(HasFinding, kind, line,
           std::string(negation ? "has no " : "has a ") + kind + " finding at line " +
               std::to_string(line)) {
  return std::ranges::any_of(arg.findings(), [&](const Finding& finding) {
    return finding.kind == kind &&
           std::ranges::count(finding.sites, line, &Finding::Site::line) > 0;
  });
}

}  // namespace vnpu
