#include "client/cc/instrument/raw_accesses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <vector>

namespace vnpu::cc {
namespace {

using namespace llvm;

// The rewriter defines it in a source that never says __ubuf__.
constexpr char kNoLocalPointers[] = "vnpu_no_local_pointers";

// The fields of vnpu_watched.
enum WatchedField : uint8_t { kGmBegin, kGmBytes, kLocalBytes };

bool MayBeOnDevice(const Value* pointer) {
  if (pointer->getType()->getPointerAddressSpace() != 0) return false;
  return !isa<AllocaInst, GlobalValue>(getUnderlyingObject(pointer));
}

bool IsRemainderByVariable(const Instruction& instruction) {
  const unsigned opcode = instruction.getOpcode();
  return (opcode == Instruction::SRem || opcode == Instruction::URem) &&
         instruction.getType()->isIntegerTy() && !isa<Constant>(instruction.getOperand(1));
}

class Instrumenter {
 public:
  explicit Instrumenter(Module& module)
      : module_(module),
        builder_(module.getContext()),
        size_type_(module.getDataLayout().getIntPtrType(module.getContext())),
        has_local_pointers_(none_of(module.globals(), [](const GlobalVariable& variable) {
          return variable.getName().contains(kNoLocalPointers);
        })) {}

  void Instrument(Function& function) {
    // The optimiser has worked out what the function touches, and the hooks touch more.
    function.removeFnAttr(Attribute::Memory);
    scratch_.clear();
    std::vector<Instruction*> accesses;
    std::vector<Instruction*> remainders;
    for (Instruction& instruction : instructions(function)) {
      if (instruction.mayReadOrWriteMemory()) accesses.push_back(&instruction);
      if (IsRemainderByVariable(instruction)) remainders.push_back(&instruction);
    }
    for (Instruction* access : accesses) Instrument(*access);
    for (Instruction* remainder : remainders) AllowZeroDivisor(*remainder);
  }

 private:
  void Instrument(Instruction& access) {
    if (auto* load = dyn_cast<LoadInst>(&access)) {
      Stage(access, LoadInst::getPointerOperandIndex(), load->getType(), load->getAlign());
    } else if (auto* store = dyn_cast<StoreInst>(&access)) {
      Stage(access, StoreInst::getPointerOperandIndex(), store->getValueOperand()->getType(),
            store->getAlign());
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
      Stage(access, 0, update->getType(), update->getAlign());
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&access)) {
      Stage(access, 0, swap->getNewValOperand()->getType(), swap->getAlign());
    } else if (auto* call = dyn_cast<CallBase>(&access)) {
      if (!RedirectMemoryFunction(*call)) CopyValueArguments(*call);
    }
  }

  // On the device's memory, the access works on a copy in the stack frame.
  void Stage(Instruction& access, unsigned operand, Type* type, Align alignment) {
    Value* pointer = access.getOperand(operand);
    if (!MayBeOnDevice(pointer) || type->isScalableTy()) return;
    Value* copy = Scratch(*access.getFunction(), type, alignment);
    builder_.SetInsertPoint(&access);
    Branch(access, IsWatched(pointer), [&] {
      if (!isa<StoreInst>(access)) Copy(copy, pointer, type, alignment);
      Instruction* staged = builder_.Insert(access.clone());
      staged->dropUnknownNonDebugMetadata();
      staged->setOperand(operand, copy);
      if (isa<AtomicCmpXchgInst>(access)) {
        // One that fails writes nothing.
        Value* swapped = builder_.CreateExtractValue(staged, 1);
        Value* bytes = builder_.CreateSelect(swapped, SizeOf(type), Size(0));
        CallHook("vnpu_raw_copy", builder_.getVoidTy(), pointer, copy, bytes, alignment);
      } else if (!isa<LoadInst>(access)) {
        Copy(pointer, copy, type, alignment);
      }
      return staged;
    });
  }

  // memcpy and its kin, as intrinsics or by name. False for any other call.
  bool RedirectMemoryFunction(CallBase& call) {
    const Function* callee = call.getCalledFunction();
    if (callee == nullptr || !isa<CallInst>(call) || call.arg_size() < 3) return false;
    StringRef name = callee->getName();
    if (name.consume_back("_chk")) name.consume_front("__");
    const bool copies = isa<MemTransferInst>(call) || name == "memcpy" || name == "memmove";
    const bool fills = isa<MemSetInst>(call) || name == "memset";
    const bool compares = name == "memcmp" || name == "bcmp";
    if (!copies && !fills && !compares) return false;

    Value* first = call.getArgOperand(0);
    Value* second = call.getArgOperand(1);
    builder_.SetInsertPoint(&call);
    Value* watched = nullptr;
    for (Value* argument : {first, second}) {
      if (!argument->getType()->isPointerTy() || !MayBeOnDevice(argument)) continue;
      Value* test = IsWatched(argument);
      watched = watched == nullptr ? test : builder_.CreateOr(watched, test);
    }
    if (watched == nullptr) return true;
    Branch(call, watched, [&]() -> Value* {
      Value* bytes = builder_.CreateZExtOrTrunc(call.getArgOperand(2), size_type_);
      if (compares) return CallHook("vnpu_raw_compare", call.getType(), first, second, bytes);
      if (fills) second = builder_.CreateZExtOrTrunc(second, builder_.getInt32Ty());
      CallHook(fills ? "vnpu_raw_fill" : "vnpu_raw_copy", builder_.getVoidTy(), first, second,
               bytes);
      return first;
    });
    return true;
  }

  // The call itself would copy a struct that is passed by value.
  void CopyValueArguments(CallBase& call) {
    for (unsigned i = 0; i < call.arg_size(); ++i) {
      if (!call.isByValArgument(i) || !MayBeOnDevice(call.getArgOperand(i))) continue;
      Type* type = call.getParamByValType(i);
      Value* copy = NewLocal(*call.getFunction(), type, call.getParamAlign(i).valueOrOne());
      builder_.SetInsertPoint(&call);
      Copy(copy, call.getArgOperand(i), type, Align());
      call.setArgOperand(i, copy);
      if (auto* plain = dyn_cast<CallInst>(&call)) plain->setTailCall(false);
    }
  }

  // Runs the code that `replace` builds, in place of `access`, where `condition` holds.
  void Branch(Instruction& access, Value* condition, function_ref<Value*()> replace) {
    Instruction* on_device = nullptr;
    Instruction* on_host = nullptr;
    SplitBlockAndInsertIfThenElse(condition, &access, &on_device, &on_host,
                                  MDBuilder(module_.getContext()).createUnlikelyBranchWeights());
    BasicBlock* after = access.getParent();
    access.moveBefore(on_host);
    builder_.SetInsertPoint(on_device);
    builder_.SetCurrentDebugLocation(access.getDebugLoc());
    Value* replacement = replace();
    if (access.use_empty()) return;
    builder_.SetInsertPoint(after, after->begin());
    PHINode* result = builder_.CreatePHI(access.getType(), 2);
    access.replaceAllUsesWith(result);
    result->addIncoming(&access, on_host->getParent());
    result->addIncoming(replacement, on_device->getParent());
  }

  Value* IsWatched(Value* pointer) {
    Value* address = builder_.CreatePtrToInt(pointer, size_type_);
    Value* position = builder_.CreateSub(address, Watched(kGmBegin));
    Value* in_gm = builder_.CreateICmpULT(position, Watched(kGmBytes));
    return builder_.CreateOr(in_gm, builder_.CreateICmpULT(address, Watched(kLocalBytes)));
  }

  // Kernels work out `length % tile` whether or not their branch has tiles, which the device lets
  // pass. During a launch it gives the dividend, as on aarch64; the host's own still traps.
  void AllowZeroDivisor(Instruction& remainder) {
    Value* dividend = remainder.getOperand(0);
    Value* divisor = remainder.getOperand(1);
    builder_.SetInsertPoint(&remainder);
    Value* excused = builder_.CreateAnd(builder_.CreateIsNull(divisor),
                                        builder_.CreateIsNotNull(Watched(kLocalBytes)));
    Instruction* safe = remainder.clone();
    safe->setOperand(
        1, builder_.CreateSelect(excused, ConstantInt::get(divisor->getType(), 1), divisor));
    remainder.replaceAllUsesWith(builder_.CreateSelect(excused, dividend, builder_.Insert(safe)));
    remainder.eraseFromParent();
  }

  Value* Watched(WatchedField field) {
    Type* type = ArrayType::get(size_type_, kLocalBytes + 1);
    Value* ranges = module_.getOrInsertGlobal("vnpu_watched", type);
    return builder_.CreateLoad(size_type_, builder_.CreateConstGEP2_32(type, ranges, 0, field));
  }

  void Copy(Value* to, Value* from, Type* type, Align alignment) {
    CallHook("vnpu_raw_copy", builder_.getVoidTy(), to, from, SizeOf(type), alignment);
  }

  Value* CallHook(StringRef name, Type* result, Value* first, Value* second, Value* bytes,
                  Align alignment = Align()) {
    const FunctionCallee hook = module_.getOrInsertFunction(
        name, result, first->getType(), second->getType(), size_type_, size_type_);
    CallInst* call = builder_.CreateCall(
        hook, {first, second, bytes, Size(has_local_pointers_ ? alignment.value() : 0)});
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::NoMerge);  // Its return address is how a finding names the line.
    return call;
  }

  // Shared by a function's accesses of one type, so that its frame stays small.
  Value* Scratch(Function& function, Type* type, Align alignment) {
    AllocaInst*& local = scratch_[type];
    if (local == nullptr) local = NewLocal(function, type, alignment);
    local->setAlignment(std::max(local->getAlign(), alignment));
    return local;
  }

  static AllocaInst* NewLocal(Function& function, Type* type, Align alignment) {
    AllocaInst* local = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type);
    local->setAlignment(std::max(local->getAlign(), alignment));
    return local;
  }

  Value* Size(uint64_t bytes) { return ConstantInt::get(size_type_, bytes); }
  Value* SizeOf(Type* type) { return Size(module_.getDataLayout().getTypeStoreSize(type)); }

  Module& module_;
  IRBuilder<> builder_;
  IntegerType* size_type_;
  bool has_local_pointers_;
  DenseMap<Type*, AllocaInst*> scratch_;
};

// Splitting the entry block must leave its locals in it, or they would be allocated at run time.
void HoistLocals(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  for (Instruction& instruction : make_early_inc_range(entry)) {
    auto* local = dyn_cast<AllocaInst>(&instruction);
    if (local != nullptr && local->isStaticAlloca() && local != &entry.front()) {
      local->moveBefore(&entry.front());
    }
  }
}

}  // namespace

void InstrumentRawAccesses(Module& module) {
  Instrumenter instrumenter(module);
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::Naked)) continue;
    HoistLocals(function);
    instrumenter.Instrument(function);
  }
}

}  // namespace vnpu::cc
