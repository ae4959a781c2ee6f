#pragma once

namespace llvm {
class Module;
}

namespace vnpu::cc {

// Makes each memory access test its address, and go through the functions of
// vnpu/ascendc/raw_access.h if that is the device's. Host code and kernels are treated alike.
void InstrumentRawAccesses(llvm::Module& module);

}  // namespace vnpu::cc
