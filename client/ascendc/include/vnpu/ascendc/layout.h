// Layouts, which map coordinates to indices, and TensorTrait. Shapes, strides and coordinates are
// tuples that may nest, of integers or Std::Int.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "vnpu/ascendc/position.h"
#include "vnpu/ascendc/traits.h"

namespace vnpu::ascendc {

// Whether a number, or all of a tuple, is known from its type.
template <typename T>
inline constexpr bool kIsStatic = false;
template <typename T, T kValue>
inline constexpr bool kIsStatic<std::integral_constant<T, kValue>> = true;
template <typename... Parts>
inline constexpr bool kIsStatic<std::tuple<Parts...>> = (kIsStatic<Parts> && ...);

template <typename Shape>
constexpr size_t ElementsOf(const Shape& shape) {
  if constexpr (AscendC::Std::is_tuple_v<Shape>) {
    return std::apply([](const auto&... part) { return (size_t{1} * ... * ElementsOf(part)); },
                      shape);
  } else {
    return shape;
  }
}

// Sums over the dimensions from kFirst on. One number for several dimensions is split among them,
// the first varying fastest and the last taking all that is left.
template <size_t kFirst = 0, typename Coord, typename Shape, typename Stride>
constexpr size_t IndexAt(const Coord& coord, const Shape& shape, const Stride& stride) {
  if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
    return static_cast<size_t>(coord) * stride;
  } else if constexpr (kFirst == std::tuple_size_v<Shape>) {
    return 0;
  } else if constexpr (AscendC::Std::is_tuple_v<Coord>) {
    return IndexAt(std::get<kFirst>(coord), std::get<kFirst>(shape), std::get<kFirst>(stride)) +
           IndexAt<kFirst + 1>(coord, shape, stride);
  } else if constexpr (kFirst + 1 == std::tuple_size_v<Shape>) {
    return IndexAt(coord, std::get<kFirst>(shape), std::get<kFirst>(stride));
  } else {
    const size_t size = ElementsOf(std::get<kFirst>(shape));
    return IndexAt(coord % size, std::get<kFirst>(shape), std::get<kFirst>(stride)) +
           IndexAt<kFirst + 1>(coord / size, shape, stride);
  }
}

}  // namespace vnpu::ascendc

namespace AscendC {

template <typename... Sizes>
using Shape = std::tuple<Sizes...>;
template <typename... Steps>
using Stride = std::tuple<Steps...>;
template <typename... Places>
using Coord = std::tuple<Places...>;

template <typename... Sizes>
constexpr Shape<Sizes...> MakeShape(const Sizes&... sizes) {
  return Shape<Sizes...>(sizes...);
}
template <typename... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
  return Stride<Steps...>(steps...);
}
template <typename... Places>
constexpr Coord<Places...> MakeCoord(const Places&... places) {
  return Coord<Places...>(places...);
}

// A Std::Int if all three are made of them.
template <typename Place, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Place& coord, const Sizes& shape, const Steps& stride) {
  if constexpr (vnpu::ascendc::kIsStatic<std::tuple<Place, Sizes, Steps>>) {
    return Std::Int<vnpu::ascendc::IndexAt(Place(), Sizes(), Steps())>();
  } else {
    return vnpu::ascendc::IndexAt(coord, shape, stride);
  }
}

template <typename Sizes, typename Steps>
class Layout {
 public:
  constexpr Layout(const Sizes& shape = {}, const Steps& stride = {})
      : shape_(shape), stride_(stride) {}

  constexpr Layout& layout() { return *this; }
  constexpr const Layout& layout() const { return *this; }
  constexpr Sizes& GetShape() { return shape_; }
  constexpr const Sizes& GetShape() const { return shape_; }
  constexpr Steps& GetStride() { return stride_; }
  constexpr const Steps& GetStride() const { return stride_; }
  constexpr size_t GetSize() const { return vnpu::ascendc::ElementsOf(shape_); }

  template <typename Place>
  constexpr auto operator()(const Place& coord) const {
    return Crd2Idx(coord, shape_, stride_);
  }

 private:
  Sizes shape_;
  Steps stride_;
};

template <typename Sizes, typename Steps>
constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& shape, const Steps& stride) {
  return {shape, stride};
}

template <typename Place, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Place& coord, const Layout<Sizes, Steps>& layout) {
  return layout(coord);
}

// A tensor of these behaves as a tensor of T.
template <typename T, TPosition kPosition = TPosition::GM,
          typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = kPosition;

  constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  constexpr void SetLayout(const LayoutType& layout) { layout_ = layout; }
  constexpr const auto& GetShape() const { return layout_.GetShape(); }
  constexpr const auto& GetStride() const { return layout_.GetStride(); }

 private:
  LayoutType layout_;
};

template <typename T, TPosition kPosition, typename LayoutType>
constexpr TensorTrait<T, kPosition, LayoutType> MakeTensorTrait(const LayoutType& layout) {
  return layout;
}

// NOLINTBEGIN(readability-identifier-naming): the vendor names these.
template <typename T>
struct is_layout : std::false_type {};
template <typename Sizes, typename Steps>
struct is_layout<Layout<Sizes, Steps>> : std::true_type {};
template <typename T>
inline constexpr bool is_layout_v = is_layout<std::remove_cv_t<T>>::value;

template <typename T>
struct is_tensorTrait : std::bool_constant<!std::is_same_v<T, PrimT<T>>> {};
template <typename T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;
// NOLINTEND(readability-identifier-naming)

}  // namespace AscendC
