#include "server/check/stale_advice.h"

#include <fmt/core.h>

#include "common/isa/names.h"

namespace vnpu::check {

void DescribeStale(const StalePair& pair, const std::optional<LineFlush>& flush,
                   const SiteTable& sites, const Topology& topology, Diagnosis& found) {
  const auto who = [&](const Stamp& stamp) {
    return fmt::format("{} of {}", Name(stamp.pipe()), topology.NameOf(stamp.core));
  };
  const auto position = [&](const Stamp& stamp) {
    return sites.Position(stamp.site, pair.second.site);
  };
  MemoryRange bytes = found.bytes.value_or(MemoryRange());
  const std::string holder = topology.NameOf(pair.first.core);
  const std::string_view flushes =
      flush ? "a DataCacheCleanAndInvalid for each 64-byte line, or one for the whole cache,"
            : "DataCacheCleanAndInvalid";
  found.sites[0].access = pair.first.mode;
  found.sites[1].access = pair.second.mode;
  found.sites[0].note = who(pair.first) + " writes it here";
  switch (pair.cause) {
    case StalePair::Cause::kUnflushed:
      found.message =
          fmt::format("{} reads {}, but the value may still be in the scalar cache of {}",
                      who(pair.second), bytes.Describe(), holder);
      found.fix =
          fmt::format("put {} after {}, ahead of the signal", flushes, position(pair.first));
      break;
    case StalePair::Cause::kOldLine:
      found.message =
          fmt::format("{} reads {} from a cache line that it may have loaded before {} wrote it",
                      who(pair.second), bytes.Describe(), who(pair.first));
      found.fix = fmt::format("put {} before {}", flushes, position(pair.second));
      break;
    case StalePair::Cause::kSharedLine:
      found.message = fmt::format(
          "{} writes into the cache line {}, and {} may write its own copy of the whole line back "
          "over that",
          who(pair.second), bytes.Describe(), holder);
      found.fix = "give each writer 64-byte lines of its own, or write with a copy";
      break;
  }
  if (!flush) return;
  bytes.range = flush->line;
  found.message += fmt::format("\nnear miss: DataCacheCleanAndInvalid{} covers only {}",
                               sites.At(flush->stamp.site, pair.second.site), bytes.Describe());
}

}  // namespace vnpu::check
