#include "client/ascendc/support/source_line.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "client/ascendc/support/function_name.h"
#include "client/ascendc/support/modules.h"

#include VNPU_BACKTRACE_HEADER

namespace vnpu::ascendc {
namespace {

using VisitModule = int (*)(dl_phdr_info*, size_t, void*);

// While it is set, it is the only module that libbacktrace sees.
thread_local dl_phdr_info* only_module = nullptr;

// Without line tables there is just no line.
void IgnoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

backtrace_state* NewState() {
  return backtrace_create_state(nullptr, /*threaded=*/0, IgnoreError, nullptr);
}

template <size_t kCount>
bool ContainsAny(std::string_view text, const std::string_view (&parts)[kCount]) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool IsUsers(const Module& module) {
  constexpr std::string_view kSystem[] = {"/libc.so", "/libstdc++.so", "/libgcc_s.so",  "/ld-linux",
                                          "san.so",   "/libclang_rt.", "/libpthread.so"};
  // Some builds of Python have line tables, and calls from an extension pass through it.
  static const auto kInterpreter = reinterpret_cast<uintptr_t>(dlsym(RTLD_DEFAULT, "Py_BytesMain"));
  return module.begin != RuntimeModule().begin && !module.Holds(kInterpreter) &&
         !ContainsAny(module.info.dlpi_name, kSystem);
}

bool IsUsers(std::string_view file) {
  constexpr std::string_view kLibraries[] = {
      "/vnpu/ascendc/", "/include/vnpu-ascendc/", "/client/ascendc/include/",
      "/usr/include/",  "/include/c++/",          "/include/vnpu/"};
  return !ContainsAny(file, kLibraries);
}

// Takes off the compilation's folder, which `vnpu cc` has clang spell /./FOLDER/./
const char* AsGivenToCompiler(const char* file) {
  const std::string_view path = file;
  const size_t end = path.starts_with("/./") ? path.find("/./", 1) : std::string_view::npos;
  return end != std::string_view::npos ? file + end + 3 : file;
}

// Adds the user's frames at one address.
class FrameCollector {
 public:
  FrameCollector(backtrace_state* state, std::vector<SourceFrame>& frames)
      : state_(state), frames_(frames) {}

  void Collect(uintptr_t address) { backtrace_pcinfo(state_, address, Add, IgnoreError, this); }

 private:
  static int Add(void* data, uintptr_t address, const char* file, int number,
                 const char* function) {
    if (file == nullptr || !IsUsers(file)) return 0;
    FrameCollector& self = *static_cast<FrameCollector*>(data);
    if (function == nullptr) function = self.SymbolAt(address);
    self.frames_.push_back(
        {ShortFunctionName(function), Line({}, AsGivenToCompiler(file), number)});
    return 0;
  }

  const char* SymbolAt(uintptr_t address) const {
    const char* name = "";
    const auto take = [](void* name, uintptr_t, const char* symbol, uintptr_t, uintptr_t) {
      if (symbol != nullptr) *static_cast<const char**>(name) = symbol;
    };
    backtrace_syminfo(state_, address, take, IgnoreError, static_cast<void*>(&name));
    return name;
  }

  backtrace_state* state_;
  std::vector<SourceFrame>& frames_;
};

}  // namespace

// libbacktrace reads the debug information of every module at once, and never that of one loaded
// later. The C library's alone takes it longer than most programs run. So the linker sends its
// call here (--wrap), and each module gets a state of its own.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __real_dl_iterate_phdr(VisitModule visit, void* data);
extern "C" [[gnu::visibility("hidden")]] int __wrap_dl_iterate_phdr(VisitModule visit, void* data) {
  if (only_module == nullptr) return __real_dl_iterate_phdr(visit, data);
  return visit(only_module, sizeof *only_module, data);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

std::vector<SourceFrame> UserFramesAt(std::span<const uintptr_t> addresses) {
  static std::mutex mutex;
  // By the module's address and the count of unloads. File names point into them, so they stay.
  static auto& states = *new std::map<std::pair<uintptr_t, uint64_t>, backtrace_state*>;
  const std::scoped_lock lock(mutex);
  std::vector<SourceFrame> frames;
  for (const uintptr_t address : addresses) {
    std::optional<Module> module = ModuleAt(address);
    if (!module || !IsUsers(*module)) continue;
    backtrace_state*& state = states[{module->begin, module->info.dlpi_subs}];
    if (state == nullptr) state = NewState();
    if (state == nullptr) continue;
    only_module = &module->info;
    FrameCollector(state, frames).Collect(address);
    only_module = nullptr;
  }
  return frames;
}

size_t CaptureStack(std::span<uintptr_t> addresses) {
  const auto add = [](_Unwind_Context* context, void* data) {
    auto& room = *static_cast<std::span<uintptr_t>*>(data);
    int interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (room.empty() || address == 0) return _URC_END_OF_STACK;
    room.front() = interrupted != 0 ? address : address - 1;
    room = room.subspan(1);
    return _URC_NO_REASON;
  };
  std::span<uintptr_t> room = addresses;
  _Unwind_Backtrace(add, &room);
  return addresses.size() - room.size();
}

std::optional<Line> FindUserLine() {
  std::array<uintptr_t, 64> addresses;
  const std::vector<SourceFrame> frames = UserFramesAt({addresses.data(), CaptureStack(addresses)});
  if (frames.empty()) return std::nullopt;
  return frames.front().line;
}

}  // namespace vnpu::ascendc
