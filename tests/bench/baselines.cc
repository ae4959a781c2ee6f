// Redis, which a distributed test would otherwise signal through, and a plain loop.
#include <hiredis/hiredis.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

#ifdef __x86_64__
#include <immintrin.h>
#endif
#include <sys/mman.h>

#include "tests/bench/workloads.h"

namespace vnpu::bench {
namespace {

// Commands go out together when the first reply is asked for.
class Redis {
 public:
  explicit Redis(const Job& job)
      : push_(job.side == 0 ? "*3\r\n$5\r\nRPUSH\r\n$1\r\na\r\n$1\r\n1\r\n"
                            : "*3\r\n$5\r\nRPUSH\r\n$1\r\nb\r\n$1\r\n1\r\n"),
        pop_(job.side == 0 ? "*3\r\n$5\r\nBLPOP\r\n$1\r\nb\r\n$1\r\n0\r\n"
                           : "*3\r\n$5\r\nBLPOP\r\n$1\r\na\r\n$1\r\n0\r\n") {
    const size_t colon = job.address.rfind(':');
    context_.reset(redisConnect(job.address.substr(0, colon).c_str(),
                                std::stoi(job.address.substr(colon + 1))));
    Require(context_->err == 0, context_->errstr);
  }

  // Signals the other side and waits for it, `rounds` times over.
  void Play(int rounds) {
    for (int i = 0; i < rounds; ++i) {
      Append(push_);
      Append(pop_);
    }
    Await(2 * rounds);
  }
  void Push() {
    Append(push_);
    Await(1);
  }
  void Pop() {
    Append(pop_);
    Await(1);
  }

 private:
  void Append(std::string_view command) {
    redisAppendFormattedCommand(context_.get(), command.data(), command.size());
  }
  void Await(int replies) {
    for (int i = 0; i < replies; ++i) {
      void* reply = nullptr;
      if (redisGetReply(context_.get(), &reply) != REDIS_OK) Require(false, context_->errstr);
      freeReplyObject(reply);
    }
  }

  std::string_view push_;
  std::string_view pop_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_{nullptr, redisFree};
};

constexpr uint16_t kHalfOne = 0x3c00;
constexpr uint16_t kHalfTwo = 0x4000;

// On huge pages that are already there, as vnpu's GM is.
uint16_t* FilledHalves(int64_t count, uint16_t value) {
  constexpr size_t kHugePage = 2 << 20;
  const size_t bytes = (2 * count + kHugePage - 1) / kHugePage * kHugePage;
  auto* halves = static_cast<uint16_t*>(std::aligned_alloc(kHugePage, bytes));
  madvise(halves, bytes, MADV_HUGEPAGE);
  std::fill_n(halves, count, value);
  return halves;
}

#ifdef __x86_64__
[[gnu::target("avx2,f16c")]] void AddHalves(const uint16_t* x, const uint16_t* y, uint16_t* z,
                                            int64_t count) {
  for (int64_t i = 0; i < count; i += 8) {
    const __m256 a = _mm256_cvtph_ps(_mm_load_si128(reinterpret_cast<const __m128i*>(x + i)));
    const __m256 b = _mm256_cvtph_ps(_mm_load_si128(reinterpret_cast<const __m128i*>(y + i)));
    _mm_store_si128(reinterpret_cast<__m128i*>(z + i),
                    _mm256_cvtps_ph(_mm256_add_ps(a, b), _MM_FROUND_TO_NEAREST_INT));
  }
}
#else
void AddHalves(const uint16_t* x, const uint16_t* y, uint16_t* z, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    reinterpret_cast<__fp16*>(z)[i] =
        reinterpret_cast<const __fp16*>(x)[i] + reinterpret_cast<const __fp16*>(y)[i];
  }
}
#endif

}  // namespace

void RedisPingPong(const Job& job) {
  Redis redis(job);
  if (job.side == 1) redis.Pop();
  TimeRounds(job, 2, [&] { redis.Play(1); });
  if (job.side == 0) redis.Push();
}

void RedisPipelined(const Job& job) {
  Redis redis(job);
  if (job.side == 1) redis.Pop();
  redis.Play(1);  // Both processes have started once this returns.
  const int64_t batches = job.count / job.size;
  Time(2 * batches * job.size, [&] {
    for (int64_t i = 0; i < batches; ++i) redis.Play(job.size);
    if (job.side == 0) redis.Push();
  });
}

void PlainAdd(const Job& job) {
  using Halves = std::unique_ptr<uint16_t[], void (*)(void*)>;
  const Halves x(FilledHalves(job.count, kHalfOne), std::free);
  const Halves y(FilledHalves(job.count, kHalfOne), std::free);
  const Halves z(FilledHalves(job.count, 0), std::free);
  Time(1, [&] { AddHalves(x.get(), y.get(), z.get(), job.count); });
  Require(std::count(z.get(), z.get() + job.count, kHalfTwo) == job.count, "the sums are wrong");
}

}  // namespace vnpu::bench
