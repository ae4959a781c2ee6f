// The arguments of the vector operations that do not work lane by lane.
#pragma once

#include <cstdint>

namespace vnpu {

// Sorted lists are made of pairs: a score in the low bytes, and an index in the high four.
inline constexpr int kSortPairBytes = 8;

struct Sort32Arguments {
  int64_t repeats = 0;

  template <typename Field>
  void Fields(Field&& field) {
    field("repeats", repeats, 255);
  }
};

// The lists of this and the next lie anywhere from their operand's start on.
struct MrgSortArguments {
  static constexpr int kLists = 4;

  int64_t starts[kLists] = {};  // In pairs, as are the lengths.
  int64_t lengths[kLists] = {};
  int64_t repeats = 1;
  bool stop_when_exhausted = false;

  template <typename Field>
  void Fields(Field&& field) {
    for (int64_t& start : starts) field("start", start, 65535);
    for (int64_t& length : lengths) field("length", length, 4095);
    field("repeats", repeats, 255);
    field("stop_when_exhausted", stop_when_exhausted, 1);
  }
};

// Transposes 16 blocks into 16 others. Places and strides count blocks.
struct TransDataArguments {
  static constexpr int kBlocks = 16;

  int64_t destinations[kBlocks] = {};
  int64_t sources[kBlocks] = {};
  int64_t repeats = 1;
  int64_t destination_stride = 0;
  int64_t source_stride = 0;
  // Of each block, for 8-bit types.
  bool destination_high_half = false;
  bool source_high_half = false;

  template <typename Field>
  void Fields(Field&& field) {
    for (int64_t& place : destinations) field("destination", place, 16383);
    for (int64_t& place : sources) field("source", place, 16383);
    field("repeats", repeats, 255);
    field("destination_stride", destination_stride, 65535);
    field("source_stride", source_stride, 65535);
    field("destination_high_half", destination_high_half, 1);
    field("source_high_half", source_high_half, 1);
  }
};

}  // namespace vnpu
