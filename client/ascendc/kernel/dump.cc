// LocalTensor's aids to debugging. Like DumpTensor, they wait for all of the core's pipes.
#include <fstream>
#include <string>

#include "client/ascendc/kernel/events.h"
#include "vnpu/ascendc/debug.h"
#include "vnpu/ascendc/tensor.h"

namespace vnpu::ascendc {

void PrintElements(const Operand& start, uint32_t count, Line line) { Dump(start, 0, count, line); }

int32_t WriteToFile(Operand start, uint32_t bytes, const std::string& path, Line line) {
  PostBarrier(Pipe::ALL, line.ByLibrary());
  start.type = DataType::kUint8;
  std::string contents;
  for (; contents.size() < bytes; ++start.offset) {
    contents += static_cast<char>(ReadScalar(start, line));
  }
  return std::ofstream(path, std::ios::binary) << contents << std::flush ? 0 : 1;
}

}  // namespace vnpu::ascendc
