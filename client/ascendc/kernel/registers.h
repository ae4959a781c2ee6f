#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "vnpu/ascendc/runtime.h"
#include "vnpu/ascendc/vector_state.h"
#include "vnpu/types.h"

namespace AscendC {
class TPipe;
}

namespace vnpu::ascendc {

struct CallPath;

// One bit for each id of an event.
struct EventIds {
  uint8_t taken = 0;
  uint8_t handed_out = 0;  // At any time, so the kernel did not choose it by hand.
  uint8_t raised = 0;      // Set, and not yet waited for, in program order.
};

// What the vendor's library keeps in a core's registers and globals.
struct Registers {
  VectorState vector;
  Atomic atomic = Atomic::kNone;
  DataType atomic_type = DataType::kFloat;
  // The calls that last turned these modes on.
  const CallPath* atomic_from = nullptr;
  const CallPath* counter_mode_from = nullptr;
  std::optional<uint64_t> pad_bits;
  EventIds event_ids[1 << 7];  // By Event.
  uint32_t mutexes_taken = 0;
  AscendC::TPipe* pipe = nullptr;
  int live_pipes = 0;
  // Where a TPipe was made while another lived, until that has been judged.
  std::optional<std::pair<Line, const CallPath*>> second_pipe;
  uint8_t* system_workspace = nullptr;

  EventIds& IdsOf(Event event) { return event_ids[static_cast<int>(event)]; }
};

}  // namespace vnpu::ascendc
