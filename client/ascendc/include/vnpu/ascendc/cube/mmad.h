// Mmad, and the registers that configure it.
#pragma once

#include <cstdint>

#include "vnpu/ascendc/tensor.h"

namespace AscendC {

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag,
                       bool from_bias_table, bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias_table),
        cmatrixInitVal(from_zero) {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulate,
                       int32_t offset, bool sparse, bool winograd_a, bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulate),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool isBias = false;  // An older way to accumulate.
  bool kDirectionAlign = false;
  // The A2 ignores the rest.
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  bool disableGemv = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

void SetHF32Mode(HF32Mode mode);
void SetHF32TransMode(HF32TransMode mode);
inline void SetHF32Mode(bool enable) { SetHF32Mode(static_cast<HF32Mode>(enable)); }
inline void SetHF32TransMode(bool to_zero) {
  SetHF32TransMode(static_cast<HF32TransMode>(to_zero));
}

// These choose the order in which fractals are computed, which changes only the speed.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool /*row_major*/) {}

}  // namespace AscendC

namespace vnpu::ascendc {

// Without a `bias`, cmatrixSource means the start of the bias table.
void PostMmad(const Operand& c, const Operand& a, const Operand& b, const Operand& bias,
              const AscendC::MmadParams& how, bool sparse, Line line);

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const MmadParams& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostMmad(c.operand(), a.operand(), b.operand(), {}, how, false, line);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const LocalTensor<V>& bias, MmadParams how, vnpu::ascendc::Line line = {}) {
  how.cmatrixSource = bias.operand().memory != vnpu::Memory::L0C;
  vnpu::ascendc::PostMmad(c.operand(), a.operand(), b.operand(), bias.operand(), how, false, line);
}

template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<U>& b,
                    const MmadParams& how, vnpu::ascendc::Line line = {}) {
  vnpu::ascendc::PostMmad(c.operand(), a.operand(), b.operand(), {}, how, true, line);
}

}  // namespace AscendC
