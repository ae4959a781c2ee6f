// Matmul without its template arguments. Not a stable interface.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/matmul/config.h"
#include "vnpu/ascendc/matmul/cube_tiling.h"
#include "vnpu/ascendc/matmul/types.h"

namespace AscendC {
class TPipe;
}

namespace vnpu::ascendc::matmul {

// A MatmulType.
struct MatrixType {
  template <typename Type>
  static constexpr MatrixType Of() {
    return {MemoryAt(Type::pos), Type::format,  DataTypeOf<typename Type::T>(),
            Type::layout,        Type::ibShare, Type::kIsSparse};
  }

  Memory memory;
  CubeFormat format;
  DataType element;
  LayoutMode layout;
  bool shared;
  bool sparse;
};

// A Matmul's template arguments.
struct Traits {
  MatrixType a, b, c;
  MatmulApiStaticTiling constants;
  Callbacks callbacks;
  Triangle triangle;
  bool cube_only;  // A vector core skips its calls, and does not hand them over.
};

// A tensor in any memory.
struct Place {
  Place() = default;
  template <typename T>
  Place(const AscendC::GlobalTensor<T>& tensor, Line line = {})
      : operand(tensor.operand(line)), address(reinterpret_cast<uintptr_t>(tensor.GetPhyAddr())) {}
  template <typename T>
  Place(const AscendC::LocalTensor<T>& tensor, Line /*line*/ = {})
      : operand(tensor.operand()), bytes(tensor.GetLength()) {}

  Operand operand;
  uintptr_t address = 0;  // In GM.
  int64_t bytes = 0;      // In a local memory.
};

// A or B. One that is in no memory repeats `scalar`.
struct Input {
  Place place;
  bool given = false;
  bool transposed = false;
  bool local = false;  // It holds this core's part alone, so the whole shape gives no stride.
  uint64_t scalar = 0;
};

enum class Side : uint8_t { kA, kB };

// Whether a call waits for its result.
enum class Completion : uint8_t { kSync, kAwaitedLater, kNeverAwaited };

struct Batches {
  int64_t a = 1;
  int64_t b = 1;
  int64_t stride_a = 0;  // Elements from matrix to matrix; 0 if they follow their layout.
  int64_t stride_b = 0;
};

// What the setters have said.
struct Settings {
  TCubeTiling plan;
  int32_t c_stride = 0;  // 0 if it is the plan's N.
  Input inputs[2];       // By Side.
  Operand bias;
  Operand scales;
  Operand indices;
  uint64_t scale = 0;
  bool has_scale = false;
  bool hf32 = false;
  uint64_t user_info = 0;
  uint64_t user_data = 0;
  Place workspace;
};

// An object belongs to one core. Its public calls are the vendor's, unless they say otherwise.
class Object {
 public:
  explicit Object(const Traits& traits) : traits_(&traits) {}

  void Init(const TCubeTiling* plan, AscendC::TPipe* pipe = nullptr, Line line = {});
  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int ka, int kb, int c_stride = 0);
  // -1 keeps a size.
  void SetTail(int m = -1, int n = -1, int k = -1);
  void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
  void DisableBias() { settings_.bias = {}; }
  void ClearBias() { DisableBias(); }
  void SetQuantScalar(uint64_t scale);
  void SetHF32(bool enable = false, int32_t rounding = 0, Line line = {});
  void SetUserDefInfo(uint64_t info) { settings_.user_info = info; }
  void SetSelfDefineData(uint64_t data) { settings_.user_data = data; }
  void WaitIterateAll(Line line = {});
  void WaitIterateBatch(Line line = {});
  void WaitGetTensorC(Line line = {}) const;
  void End() { Rewind(); }

  // For vnpu's own code.
  const Traits& traits() const { return *traits_; }
  const Settings& settings() const { return settings_; }
  // Its place among the objects of a mixed REGIST_MATMUL_OBJ; -1 before that.
  int number = -1;

 protected:
  void SetInput(Side side, const Place& place, bool transposed, Line line);
  void SetScalarInput(Side side, uint64_t bits);
  void SetBiasAt(const Place& place, Line line);
  void SetScalesAt(const Place& place, Line line);
  // `sums` is the user's own L0C, if any.
  bool NextTile(bool sync, bool accumulate, const Operand& sums, Line line);
  void TakeTile(const Place& c, bool sync, uint8_t atomic, bool sequential, Line line);
  // The address of the next result in the workspace. It is copied to `local`, if that is given.
  uintptr_t TakeResult(const Place& local, Line line);
  void ComputeAll(const Place& c, uint8_t atomic, bool sequential, Completion completion, bool fake,
                  Line line);
  void ComputeBatches(const Place& c, Batches batches, uint8_t atomic, bool accumulate,
                      Completion completion, Line line);
  void ComputeBatchesInWorkspace(const Batches& batches, int64_t loops, Completion completion,
                                 Line line);

  Settings settings_;

 private:
  // True on a vector core that leaves the work to the cube core's own copy of the kernel.
  bool Skips(Line line) const;
  bool HandsOver() const;
  bool HasTwoMasters() const;
  Operand Reachable(const Place& place, const void* owner, Line line) const;
  void Rewind() { next_tile_ = 0; }

  const Traits* traits_;
  int64_t next_tile_ = 0;
};

// REGIST_MATMUL_OBJ. In a mixed kernel, the cube core serves its vector cores until each one's
// registration has ended.
class Registration {
 public:
  explicit Registration(Line line = {}) : line_(line) {}
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

  // Takes each object, followed by its plan.
  template <typename... Rest>
  Registration& Add(Object& object, const TCubeTiling* plan, Rest&&... rest) {
    object.Init(plan, nullptr, line_);
    Add(object);
    if constexpr (sizeof...(rest) > 0) Add(rest...);
    return *this;
  }
  Registration& Add(Object& object);
  // True once this core has served the others, and so has no more to do.
  bool Start(const void* workspace);

 private:
  static constexpr int kMaxObjects = 4;

  Line line_;
  Object* objects_[kMaxObjects] = {};
  int count_ = 0;
  bool connected_ = false;
};

}  // namespace vnpu::ascendc::matmul
