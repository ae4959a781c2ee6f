#include "server/analysis/view/rendering.h"

#include <optional>

#include "server/analysis/view/page.h"
#include "server/analysis/view/passes.h"
#include "server/analysis/view/trace.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu::view {
namespace {

// How many steps a document holds, beside the findings' own.
constexpr int64_t kPageSteps = 30'000;
constexpr int64_t kTraceSteps = 200'000;

constexpr int64_t kSlice = 1 << 20;

}  // namespace

class Rendering::Impl {
 public:
  // All three replays are made at once, so that they agree on where a growing recording ends.
  Impl(const std::shared_ptr<const v1::Recording>& recording, const record::ReplayOptions& options,
       Format format)
      : format_(format),
        checking_(std::in_place, recording, options),
        surveying_(std::in_place, recording, options, &survey_),
        collecting_(std::in_place, recording, options, &collection_) {}

  bool Step(int64_t budget) {
    if (checking_) {
      if (checking_->Step(budget)) return true;
      report_ = checking_->report();
      checking_.reset();
    } else if (surveying_) {
      if (surveying_->Step(budget)) return true;
      surveying_.reset();
      ChooseStretches(picture_, format_ == Format::kPage ? kPageSteps : kTraceSteps);
    } else if (collecting_ && !collecting_->Step(budget)) {
      collecting_.reset();
    }
    return collecting_.has_value();
  }

  std::string Write() const {
    return format_ == Format::kPage ? WritePage(report_, picture_) : WriteTrace(report_, picture_);
  }

 private:
  Format format_;
  v1::Report report_;
  Picture picture_;
  Survey survey_{report_, picture_};
  Collection collection_{report_, picture_};
  std::optional<record::Replay> checking_;
  std::optional<record::Replay> surveying_;
  std::optional<record::Replay> collecting_;
};

Rendering::Rendering(const std::shared_ptr<const v1::Recording>& recording,
                     const record::ReplayOptions& options, Format format)
    : impl_(std::make_unique<Impl>(recording, options, format)) {}

Rendering::~Rendering() = default;

bool Rendering::Step(int64_t budget) { return impl_->Step(budget); }

std::string Rendering::Finish() {
  while (Step(kSlice)) {
  }
  return impl_->Write();
}

}  // namespace vnpu::view
