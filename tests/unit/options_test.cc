#include "vnpu/options.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>

#include "common/base/duration.h"
#include "vnpu/error.h"

namespace vnpu {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Makes `settings`, as in "A=1 B=2", the whole environment.
void SetEnvironment(const std::string& settings) {
  clearenv();
  std::istringstream words(settings);
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    setenv(word.substr(0, equals).c_str(), word.substr(equals + 1).c_str(), 1);
  }
}

TEST(Options, LaunchersGiveRankSizeAndDevice) {
  const std::string open_mpi = "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4 PMIX_NAMESPACE=a@7 ";
  const std::string batch = "SLURM_JOB_ID=9 SLURM_PROCID=0 SLURM_NTASKS=8 ";
  const std::string step = batch + "SLURM_STEP_ID=2 SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=6 ";
  const std::string pod = "JOB_COMPLETION_INDEX=1 HOSTNAME=my-job-1 ";
  const std::pair<std::string, std::string> cases[] = {
      {"", "0/1 "},
      {open_mpi, "1/4 openmpi-a-7"},
      {open_mpi + "VNPU_DEVICE=mine", "1/4 mine"},
      {open_mpi + "VNPU_RANKS=1", "0/1 "},
      {open_mpi + "VNPU_RANK=0 VNPU_RANKS=2", "0/2 "},
      {"PMI_RANK=2 PMI_SIZE=3", "2/3 "},
      {batch, "0/1 "},
      {step, "5/6 slurm-9.2"},
      {step + "SLURM_PROCID=0 SLURM_PTY_PORT=4000", "0/1 "},
      {step + "SLURM_PROCID=0 SLURM_STEP_ID=4294967290", "0/1 "},
      {step + "SLURM_PTY_PORT=4000 PMI_RANK=0 PMI_SIZE=6 PMI_JOBID=9.2", "0/1 "},
      {step + "SLURM_PTY_PORT=4000 VNPU_RANKS=6", "5/6 slurm-9.2"},
      {step + "SLURM_PTY_PORT=4000 " + open_mpi, "1/4 openmpi-a-7"},
      {step + open_mpi, "1/4 openmpi-a-7"},
      {step + "TORCHELASTIC_RUN_ID=none RANK=3 WORLD_SIZE=8 MASTER_ADDR=h MASTER_PORT=29500",
       "3/8 torchrun-h.29500.none"},
      {"RANK=3 WORLD_SIZE=8", "0/1 "},
      {pod, "0/1 "},
      {pod + "VNPU_RANKS=2", "1/2 kubernetes-my-job"}};
  for (const auto& [settings, wanted] : cases) {
    SetEnvironment(settings);
    const RunOptions run = RunOptions::FromEnvironment();
    EXPECT_EQ(fmt::format("{}/{} {}", run.rank, run.ranks, run.device), wanted) << settings;
  }
}

TEST(Options, VariablesChangeTheDefaults) {
  SetEnvironment("VNPU_ALLOW=race,,double-set@a.cc:3 VNPU_AUTOSYNC=Off VNPU_TIMEOUT=0 VNPU_SEED=");
  const LaunchOptions launch = LaunchOptions::FromEnvironment({.blocks = 5, .autosync = true});
  EXPECT_THAT(launch.allow, ElementsAre("race", "double-set@a.cc:3"));
  EXPECT_FALSE(launch.autosync);
  EXPECT_EQ(launch.timeout, 0s);
  EXPECT_EQ(launch.seed, std::nullopt);
  EXPECT_EQ(launch.blocks, 5);
}

TEST(Options, AnUnreadableVariableIsNamed) {
  for (const std::string setting : {"VNPU_RANK=-1", "VNPU_RANKS=0", "VNPU_CORES=2x", "VNPU_SEED=-1",
                                    "VNPU_AUTOSYNC=maybe", "VNPU_LEASE=soon"}) {
    SetEnvironment(setting);
    const auto read_all = [] {
      ConnectOptions::FromEnvironment();
      RunOptions::FromEnvironment();
      LaunchOptions::FromEnvironment();
    };
    EXPECT_THAT(read_all, testing::ThrowsMessage<InvalidArgument>(
                              testing::StartsWith(setting.substr(0, setting.find('=')) + " is")));
  }
}

TEST(Options, Durations) {
  const std::pair<const char*, Duration> readable[] = {
      {"0", 0s}, {"1.5", 1500ms}, {"250ms", 250ms}, {"2 M", 120s}, {"1h", 1h}, {"1e-30s", 1ns}};
  for (const auto& [text, duration] : readable) EXPECT_EQ(ParseDuration(text), duration) << text;
  for (const char* text : {"", "s", "-1s", "nan", "inf", "1e30h", "1m30s", "5 days"}) {
    EXPECT_EQ(ParseDuration(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace vnpu
