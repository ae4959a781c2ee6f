#include "server/device/expect.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/isa/names.h"
#include "common/wire/readable.h"
#include "server/check/allow.h"
#include "server/device/requests.h"
#include "vnpu/error.h"
#include "vnpu/number.h"
#include "vnpu/v1/npu.pb.h"

namespace vnpu::device {
namespace {

// A piece that is equal as a whole is passed over at the speed of memory.
constexpr size_t kLeastPieceBytes = 4096;

Number ElementAt(const void* bytes, DataType type) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, SizeOf(type));
  return Number::FromBits(type, bits);
}

// Zeros of either sign are equal, and so are any two NaNs.
bool AreEqual(const void* a, const void* b, DataType type) {
  if (std::memcmp(a, b, SizeOf(type)) == 0) return true;
  if (type < DataType::kHalf) return false;
  const double x = ElementAt(a, type).ToDouble();
  const double y = ElementAt(b, type).ToDouble();
  return (x == 0 && y == 0) || (std::isnan(x) && std::isnan(y));
}

std::string Show(const void* bytes, DataType type) {
  const Number number = ElementAt(bytes, type);
  const bool fits_float =
      type == DataType::kHalf || type == DataType::kBfloat16 || type == DataType::kFloat;
  return fits_float ? fmt::format("{}", static_cast<float>(number.ToDouble())) : number.ToString();
}

}  // namespace

void Expect(const GlobalMemory& gm, const v1::ExpectMemoryRequest& request, uint32_t launch,
            v1::Report& report) {
  const Operand start = TypedOperandOf(request.start(), "start");
  const int64_t size = SizeOf(start.type);
  std::string wanted = request.data();
  if (wanted.empty() || wanted.size() % size != 0) {
    throw InvalidArgument("data must hold one or more whole elements");
  }
  check::AllowList allow;
  for (const std::string& rule : request.allow()) allow.Add(rule);
  const Storage& allocation = gm.Get(start.allocation);
  const auto bytes = BytesOf(allocation, start.offset, size, request.count());

  while (wanted.size() < kLeastPieceBytes) wanted += wanted;
  int64_t wrong = 0;
  std::string first;
  for (size_t done = 0; done < bytes.size(); done += wanted.size()) {
    const auto piece = bytes.subspan(done, std::min(wanted.size(), bytes.size() - done));
    if (std::memcmp(piece.data(), wanted.data(), piece.size()) == 0) continue;
    for (size_t at = 0; at < piece.size(); at += size) {
      if (AreEqual(&piece[at], &wanted[at], start.type) || ++wrong > 1) continue;
      first =
          fmt::format("{}[{}] is {}, not {}", allocation.name, (start.offset + done + at) / size,
                      Show(&piece[at], start.type), Show(&wanted[at], start.type));
    }
  }
  if (wrong == 0) return;

  const check::Site site = SiteOf(request.site());
  v1::Finding& finding = *report.add_findings();
  finding.set_kind(std::string(Name(FindingKind::kExpectFailed)));
  finding.set_severity(allow.Allows(FindingKind::kExpectFailed, site) ? "warning" : "error");
  finding.set_count(1);
  finding.set_launch(launch);
  finding.set_message(request.count() == 1 ? first
                                           : fmt::format("{} ({} of {} elements differ)", first,
                                                         wrong, request.count()));
  v1::FindingSite& where = *finding.add_sites();
  where.set_file(site.file);
  where.set_line(site.line);
  where.set_text(site.text);
}

}  // namespace vnpu::device
