// The macros that host code logs and checks with. Their first argument names the operator, which
// whoever reads the log already knows.
#pragma once

#include <sstream>
#include <string>

#include "vnpu/op_host/shape_utilities.h"

namespace vnpu::op_host {

// Numbered as ASCEND_GLOBAL_LOG_LEVEL has them.
enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

bool Logs(LogLevel level);
void Log(LogLevel level, const char* file, int line, const char* format, ...);

// Says that the `aspect` of `subject` is `found`, and then what it should be, or why not.
template <typename Subject, typename Found, typename Rule>
std::string Invalid(const char* aspect, const char* joint, const Subject& subject,
                    const Found& found, const Rule& rule) {
  std::ostringstream text;
  text << subject << " has the " << aspect << ' ' << found << joint << rule;
  return text.str();
}

}  // namespace vnpu::op_host

namespace Ops::Base {

inline const char* GetSafeStr(const char* text) { return text != nullptr ? text : "nil"; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const char* name) { return GetSafeStr(name); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) {
  return context != nullptr ? context->GetNodeName() : "nil";
}

}  // namespace Ops::Base

#define VNPU_LOG(level, ...)                                                                   \
  do {                                                                                         \
    if (::vnpu::op_host::Logs(::vnpu::op_host::LogLevel::level))                               \
      ::vnpu::op_host::Log(::vnpu::op_host::LogLevel::level, __FILE__, __LINE__, __VA_ARGS__); \
  } while (0)

// The format may be left out.
#define OP_LOGD(op, ...) VNPU_LOG(kDebug, "" __VA_ARGS__)
#define OP_LOGI(op, ...) VNPU_LOG(kInfo, "" __VA_ARGS__)
#define OP_LOGW(op, ...) VNPU_LOG(kWarning, "" __VA_ARGS__)
#define OP_LOGE(op, ...) VNPU_LOG(kError, "" __VA_ARGS__)
#define OP_EVENT OP_LOGI
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define ASC_CPU_LOG_DEBUG(...) VNPU_LOG(kDebug, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) VNPU_LOG(kInfo, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) VNPU_LOG(kWarning, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) VNPU_LOG(kError, __VA_ARGS__)
// It repeats to the framework what has just been logged.
#define REPORT_INNER_ERR_MSG(code, ...) VNPU_LOG(kDebug, __VA_ARGS__)

#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif

#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                          \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), \
              return ::ge::GRAPH_FAILED)

#define VNPU_LOG_INVALID(...) VNPU_LOG(kError, "%s", ::vnpu::op_host::Invalid(__VA_ARGS__).c_str())
#define VNPU_LOG_EXPECTED(aspect, op, ...) VNPU_LOG_INVALID(aspect, "; expected: ", __VA_ARGS__)
#define VNPU_LOG_REASON(aspect, op, ...) VNPU_LOG_INVALID(aspect, ": ", __VA_ARGS__)

#define OP_LOGE_FOR_INVALID_DTYPE(...) VNPU_LOG_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) VNPU_LOG_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) VNPU_LOG_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) VNPU_LOG_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) VNPU_LOG_EXPECTED("element count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) VNPU_LOG_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) VNPU_LOG_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) VNPU_LOG_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) VNPU_LOG_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) VNPU_LOG_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) VNPU_LOG_EXPECTED("length", __VA_ARGS__)

#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) VNPU_LOG_REASON("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) VNPU_LOG_REASON("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) VNPU_LOG_REASON("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) VNPU_LOG_REASON("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) VNPU_LOG_REASON("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) VNPU_LOG_REASON("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) VNPU_LOG_REASON("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) VNPU_LOG_REASON("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) VNPU_LOG_REASON("element count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) \
  VNPU_LOG_REASON("element counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) VNPU_LOG_REASON("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) VNPU_LOG_REASON("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON(...) VNPU_LOG_REASON("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) \
  VNPU_LOG_REASON("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, config, ...) \
  VNPU_LOG_REASON("value", op, __VA_ARGS__)
