// The registers VA0 to VA7, which hold the blocks of a scattered transposition.
#include <algorithm>
#include <cstdint>

#include "client/ascendc/kernel/kernel_core.h"
#include "vnpu/ascendc/builtins/sort.h"

namespace vnpu::ascendc {
namespace {

constexpr int kRegisters = 8;

struct AddressRegisters {
  uint64_t addresses[kRegisters * kAddressesInRegister] = {};
};

uint64_t* AddressesFrom(int64_t index) {
  return KernelCore::Current().State<AddressRegisters>().addresses + index * kAddressesInRegister;
}

}  // namespace

void SetAddressRegister(int64_t index, const uint64_t* addresses, const Caller& caller) {
  CheckField(caller, "the register", index, kRegisters - 1);
  std::copy_n(addresses, kAddressesInRegister, AddressesFrom(index));
}

void PostScatteredTranspose(int64_t dst, int64_t src, DataType type,
                            const AscendC::TransDataTo5HDParams& how, const Caller& caller) {
  CheckField(caller, "the destination's first register", dst, kRegisters - 2);
  CheckField(caller, "the source's first register", src, kRegisters - 2);
  PostTransData(AddressesFrom(dst), AddressesFrom(src), type, how, caller.line);
}

}  // namespace vnpu::ascendc
