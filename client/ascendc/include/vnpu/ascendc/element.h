// Scalar access to one element of a tensor.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vnpu/ascendc/runtime.h"
#include "vnpu/ascendc/scalar_types.h"

namespace vnpu::ascendc {

// Stops the launch if the operand is of a tensor that was never given memory.
void RequireBuffer(const Operand& operand, Line line);

enum class Cache : uint8_t { kUse, kBypass };

uint64_t ReadScalar(const Operand& element, Line line, Cache cache = Cache::kUse);
void WriteScalar(const Operand& element, uint64_t bits, Line line, Cache cache = Cache::kUse);

// An index with its line, since an operator cannot have a defaulted parameter.
struct Index {
  template <typename T, typename = decltype(static_cast<int64_t>(std::declval<const T&>()))>
  Index(const T& index, Line line = {}) : value(static_cast<int64_t>(index)), line(line) {}

  int64_t value;
  Line line;
};

// A read that may turn out to be the target of an assignment. It is made when its value is first
// needed, or else before the core's next instruction, so `auto v = t(i)` never reads late.
class DeferredRead {
 public:
  DeferredRead(const Operand& element, Line line);
  DeferredRead(const DeferredRead& other)
      : element_(other.element_), line_(other.line_), bits_(other.Get()) {}
  DeferredRead& operator=(const DeferredRead&) = delete;
  ~DeferredRead() { Settle(0); }

  uint64_t Get() const;
  // Takes `bits` as the value, without touching the tensor.
  void Settle(uint64_t bits) const;
  void Write(uint64_t bits) {
    Settle(bits);
    WriteScalar(element_, bits, line_);
  }

 private:
  Operand element_;
  Line line_;
  mutable uint64_t bits_ = 0;
  mutable bool pending_ = false;
};

// What `tensor(i)` gives. As a temporary it is a reference; once named it is a value of its own.
template <typename T>
class Element {
  // C++ applies one user conversion at most, so a half leaves as a float, which holds it exactly.
  using BuiltIn = std::conditional_t<std::is_class_v<T>, float, T>;

 public:
  Element(const Operand& element, Line line) : read_(element, line) {}
  Element(const Element&) = default;

  T value() const { return FromBits<T>(read_.Get()); }
  operator BuiltIn() const { return value(); }

  // NOLINTBEGIN(bugprone-macro-parentheses)
#define VNPU_COMPOUND(op)                      \
  template <typename U>                        \
  Element& operator op##=(const U & other)& {  \
    return *this = value() op other;           \
  }                                            \
  template <typename U>                        \
  Element& operator op##=(const U & other)&& { \
    return Temporary() = value() op other;     \
  }
  VNPU_COMPOUND(+)
  VNPU_COMPOUND(-)
  VNPU_COMPOUND(*)
  VNPU_COMPOUND(/)
  VNPU_COMPOUND(%)
  VNPU_COMPOUND(&)
  VNPU_COMPOUND(|)
  VNPU_COMPOUND(^)
  VNPU_COMPOUND(<<)
  VNPU_COMPOUND(>>)
#undef VNPU_COMPOUND
  // NOLINTEND(bugprone-macro-parentheses)

  Element& operator=(const Element& other) & { return *this = other.value(); }
  Element& operator=(const Element& other) && {
    return Temporary().template operator= <Element>(other);
  }
  template <typename U>
  Element& operator=(const U& other) & {
    read_.Settle(BitsOf(static_cast<T>(other)));
    return *this;
  }
  template <typename U>
  Element& operator=(const U& other) && {
    read_.Settle(0);  // Or reading `other` would read this element too.
    read_.Write(BitsOf(static_cast<T>(other)));
    return *this;
  }

  Element& operator++() & { return *this += 1; }
  Element& operator--() & { return *this -= 1; }
  Element& operator++() && { return Temporary() += 1; }
  Element& operator--() && { return Temporary() -= 1; }
  T operator++(int) & { return (++*this).value() - 1; }
  T operator--(int) & { return (--*this).value() + 1; }
  T operator++(int) && { return (++Temporary()).value() - 1; }
  T operator--(int) && { return (--Temporary()).value() + 1; }

 private:
  Element&& Temporary() { return static_cast<Element&&>(*this); }

  DeferredRead read_;
};

}  // namespace vnpu::ascendc
