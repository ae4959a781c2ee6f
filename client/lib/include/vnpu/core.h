#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <source_location>
#include <string_view>
#include <vector>

#include "vnpu/call_options.h"
#include "vnpu/cube.h"
#include "vnpu/number.h"
#include "vnpu/options.h"
#include "vnpu/tensor.h"
#include "vnpu/types.h"

namespace vnpu {

class Issuer;

// The cores that take part: the vector cores (or the caller's kind), or with kMix all of them.
enum class Scope { kAivOnly, kMix };

// An attached client: a core's issuer, or one of its pipes. One thread at a time may use it.
//
// Calls that take a Wait block unless given kPosted. They throw TimedOut after being withdrawn,
// and InvalidArgument if illegal. All others are posted: they reach the server within a
// millisecond, and an illegal one is a finding. Any call throws Aborted once this client is stuck
// or the launch is over.
class Core {
 public:
  using Here = std::source_location;

  Core(Core&&) noexcept;
  Core& operator=(Core&&) noexcept;
  // Finishes the client.
  ~Core();

  const Role& role() const;

  void SetFlag(Event event, int id, Wait wait = {}, Where where = Here::current());
  void WaitFlag(Event event, int id, Wait wait = {}, Where where = Here::current());
  void PipeBarrier(Pipe pipe, Where where = Here::current());

  // An empty Tensor{} as workspace means the launch's own.
  void IBSet(const Tensor& workspace, int block_idx, int event_id, Wait wait = {},
             Scope scope = Scope::kAivOnly, Where where = Here::current());
  void IBWait(const Tensor& workspace, int block_idx, int event_id, Wait wait = {},
              Scope scope = Scope::kAivOnly, Where where = Here::current());
  void SyncAll(Wait wait = {}, Scope scope = Scope::kAivOnly, Where where = Here::current());
  // The soft SyncAll, through 32 zeroed bytes of GM for each core. 0 used cores means all.
  void SoftSyncAll(const Tensor& workspace, int used_cores = 0, Wait wait = {},
                   Scope scope = Scope::kAivOnly, Where where = Here::current());
  void CrossCoreSetFlag(int mode, Pipe pipe, int id, Where where = Here::current());
  // `pipe` matters only on the 950. Without a mode it takes a signal of any mode.
  void CrossCoreWaitFlag(int id, Wait wait = {}, Pipe pipe = Pipe::S,
                         std::optional<int> mode = std::nullopt, Where where = Here::current());
  void Lock(Pipe pipe, int id, Where where = Here::current());
  void Unlock(Pipe pipe, int id, Where where = Here::current());

  // The operands of these must be equally long, or they throw InvalidArgument.
  void DataCopy(const Tensor& to, const Tensor& from, Atomic atomic = Atomic::kNone,
                Where where = Here::current());
  void Add(const Tensor& to, const Tensor& a, const Tensor& b, Where where = Here::current());
  void Sub(const Tensor& to, const Tensor& a, const Tensor& b, Where where = Here::current());
  void Mul(const Tensor& to, const Tensor& a, const Tensor& b, Where where = Here::current());
  void Div(const Tensor& to, const Tensor& a, const Tensor& b, Where where = Here::current());
  void Max(const Tensor& to, const Tensor& a, const Tensor& b, Where where = Here::current());
  void Min(const Tensor& to, const Tensor& a, const Tensor& b, Where where = Here::current());
  void Adds(const Tensor& to, const Tensor& a, Number b, Where where = Here::current());
  void Muls(const Tensor& to, const Tensor& a, Number b, Where where = Here::current());
  void Maxs(const Tensor& to, const Tensor& a, Number b, Where where = Here::current());
  void Mins(const Tensor& to, const Tensor& a, Number b, Where where = Here::current());
  void Duplicate(const Tensor& to, Number value, Where where = Here::current());

  // The cube's instructions. Their arguments, not their tensors' lengths, say how much they touch;
  // one outside its range throws InvalidArgument. An empty Tensor{} stands for no bias or scales.
  void LoadData(const Tensor& to, const Tensor& from, const LoadDataArguments& how,
                Where where = Here::current());
  void Mmad(const Tensor& c, const Tensor& a, const Tensor& b, const MmadArguments& how,
            const Tensor& bias = {}, Where where = Here::current());
  // Quantises by `scales`, one for each column, or without them by `scale`.
  void Fixpipe(const Tensor& to, const Tensor& from, const FixpipeArguments& how,
               const Tensor& scales = {}, uint64_t scale = kScaleOfOne,
               Where where = Here::current());

  // Scalar accesses to the first element of a tensor. Reads block until they have the value.
  Number GetValue(const Tensor& element, Where where = Here::current());
  void SetValue(const Tensor& element, Number value, Where where = Here::current());
  Number ReadGmByPassDCache(const Tensor& element, Where where = Here::current());
  void WriteGmByPassDCache(const Tensor& element, Number value, Where where = Here::current());
  // Flushes the element's line of the scalar cache; with an empty Tensor{}, all lines.
  void DataCacheCleanAndInvalid(const Tensor& element = {}, Where where = Here::current());

  // Stands for any other work of `pipe`: it is checked like any, and changes no byte.
  void Access(Pipe pipe, const std::vector<Tensor>& reads, const std::vector<Tensor>& writes,
              Where where = Here::current());

  // Says that this client issues nothing more, and returns once the server has all of it.
  void Finish();

  // For vnpu's own front ends; not a stable interface.
  explicit Core(std::unique_ptr<Issuer> issuer);
  Issuer& issuer() { return *issuer_; }

 private:
  std::unique_ptr<Issuer> issuer_;
};

}  // namespace vnpu
