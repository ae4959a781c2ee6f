#include "client/ascendc/host/loaded_library.h"

#include <absl/cleanup/cleanup.h>
#include <dlfcn.h>

#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/ascendc/host/named_kernels.h"
#include "client/ascendc/host/runtime.h"
#include "client/ascendc/host/settings.h"
#include "vnpu/ascendc/tiling.h"

namespace vnpu::ascendc {
namespace {

// It points into itself.
class LoadedKernel {
 public:
  LoadedKernel(Registered kernel, const char* chip) : kernel_(std::move(kernel)), chip_(chip) {
    boost::iter_split(names_, kernel_.parameter_names, boost::first_finder(", "));
    names_.resize(kernel_.parameters.size());
    for (const ParameterType& type : kernel_.parameters) {
      parameters_.push_back({names_[parameters_.size()].c_str(), static_cast<int>(type.is_pointer),
                             static_cast<int>(type.is_const), type.family, type.bytes});
    }
  }
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;
  ~LoadedKernel() = default;

  vnpu_kernel Describe() const {
    return {kernel_.name.c_str(), parameters_.data(), parameters_.size(), this};
  }

  void Launch(const vnpu_launch_request& request, Line line) const {
    DeclareChip(chip_);
    const absl::Cleanup restore = [earlier = std::exchange(vnpu_tiling_key, request.tiling_key)] {
      vnpu_tiling_key = earlier;
    };
    const auto call = [&] { kernel_.call_exactly(kernel_.function, request.values); };
    RunKernel([](const void* context) { (*static_cast<decltype(&call)>(context))(); }, &call,
              request.blocks, line);
  }

 private:
  Registered kernel_;
  const char* chip_;
  std::vector<std::string> names_;
  std::vector<vnpu_parameter> parameters_;
};

struct LoadedLibraries {
  std::mutex mutex;
  std::deque<LoadedKernel> kernels;
  std::map<void*, std::vector<vnpu_kernel>> by_handle;
  std::set<std::string> file_names;  // A Line's must last.
};

LoadedLibraries& TheLoadedLibraries() {
  static LoadedLibraries& libraries = *new LoadedLibraries;  // An abandoned core may still run.
  return libraries;
}

const char* Lasting(const char* file_name) {
  LoadedLibraries& libraries = TheLoadedLibraries();
  const std::scoped_lock lock(libraries.mutex);
  return libraries.file_names.emplace(file_name).first->c_str();
}

}  // namespace

std::span<const vnpu_kernel> LoadLibrary(const char* path) {
  LoadedLibraries& libraries = TheLoadedLibraries();
  const std::scoped_lock lock(libraries.mutex);
  // The library's chip counts once one of its kernels is launched.
  const absl::Cleanup restore = [earlier = DeclaredChip()] { DeclareChip(earlier); };
  DeclareChip("");
  void* handle = nullptr;
  std::vector<Registered> found = KernelsLoadedBy([&] { handle = dlopen(path, RTLD_NOW); });
  if (handle == nullptr) throw BadCall(dlerror());

  std::vector<vnpu_kernel>& listed = libraries.by_handle[handle];
  for (Registered& kernel : found) {
    if (kernel.ambiguous) continue;
    listed.push_back(libraries.kernels.emplace_back(std::move(kernel), DeclaredChip()).Describe());
  }
  return listed;
}

void LaunchLoaded(const vnpu_launch_request& request) {
  static_cast<const LoadedKernel*>(request.code)
      ->Launch(request, Line({}, Lasting(request.file), request.line));
}

}  // namespace vnpu::ascendc
