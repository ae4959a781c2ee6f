// A launch's instructions as plain data, and short ways to write them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/isa/chip.h"
#include "vnpu/cube.h"
#include "vnpu/detail/instruction.h"

namespace vnpu::test {

// A fresh device gives its first two allocations these ids.
inline constexpr uint32_t kData = 1;
inline constexpr uint32_t kWorkspace = 2;
inline constexpr int kDataBytes = 512;
inline constexpr int kWorkspaceBytes = 8192;
inline constexpr int kLocalBytes = 2048;
inline constexpr int kResultFractals = 40;

// An instruction's `site` is its line, and no two share one.
struct ClientCode {
  int core = 0;  // As Topology numbers it.
  Pipe pipe = Pipe::kNone;
  std::vector<Instruction> code;
};

struct Program {
  std::string chip = "a2";
  KernelType kernel = KernelType::kAiv;
  int blocks = 1;
  int resident_blocks = 0;
  int queue_depth = 1024;
  bool autosync = false;
  bool open = false;      // The clients attach to a launch that has no roster.
  bool observed = false;  // As when a run is drawn.
  std::vector<ClientCode> clients;

  Topology topology() const { return {FindChip(chip), kernel, blocks}; }
  void NumberLines();
  std::string ToString() const;
};

Operand Gm(int64_t offset, uint32_t allocation = kData);
Operand Local(int64_t offset, Memory memory = Memory::UB);

Instruction SetFlag(Event event, int id);
Instruction WaitFlag(Event event, int id);
Instruction Barrier(Pipe pipe);
Instruction IBSet(int block, int id, uint8_t flags = 0);
Instruction IBWait(int block, int id, uint8_t flags = 0);
Instruction SyncAll(uint8_t flags = 0);
Instruction SoftSyncAll(int64_t workspace_offset);
Instruction CrossSet(int mode, Pipe pipe, int id);
Instruction CrossWait(int mode, Pipe pipe, int id);
Instruction Lock(Pipe pipe, int id);
Instruction Unlock(Pipe pipe, int id);
Instruction Copy(Operand to, Operand from, int64_t bytes, Atomic atomic = Atomic::kNone);
Instruction Abs(Operand to, Operand from, int64_t elements);
Instruction Scalar(AccessOp op, Operand element, uint64_t bits = 0);
Instruction Flush(Operand element = {});
Instruction Access(Pipe pipe, AccessOp op, Operand start, int64_t bytes);
// Each covers `count` fractals of L0C from `first` on. The Fixpipe writes 16 bytes for each.
Instruction Mmad(int first, int count, UnitFlag unit_flag);
Instruction Fixpipe(Operand to, int first, int count, UnitFlag unit_flag);

}  // namespace vnpu::test
