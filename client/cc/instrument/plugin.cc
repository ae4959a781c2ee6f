// The entry point for clang's -fpass-plugin.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

#include "client/cc/instrument/raw_accesses.h"

// NOLINTBEGIN(readability-identifier-naming): LLVM chooses these names.
namespace {

struct RawAccessPass : llvm::PassInfoMixin<RawAccessPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*unused*/) {
    vnpu::cc::InstrumentRawAccesses(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // Also at -O0.
};

// After inlining has put most locals in registers, and before loops are vectorised.
void Register(llvm::PassBuilder& builder) {
  builder.registerOptimizerEarlyEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) {
        passes.addPass(RawAccessPass());
      });
}

}  // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "vnpu", "1", Register};
}
// NOLINTEND(readability-identifier-naming)
