#include "client/ascendc/kernel/matmul/blocks.h"

#include "client/ascendc/kernel/kernel_core.h"
#include "client/ascendc/kernel/post_arguments.h"

namespace vnpu::ascendc::matmul {
namespace {

constexpr int64_t kLongestStride = 65535;

Operand AsBytes(Operand operand) {
  operand.type = DataType::kUint8;
  return operand;
}

void CopyPieces(const Operand& to, const Operand& from, int64_t pieces, int64_t bytes,
                int64_t source_stride, Line line) {
  Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
  copy.repeat = pieces;
  copy.count = bytes;
  copy.operands[0] = AsBytes(to);
  copy.operands[1] = AsBytes(from);
  copy.operands[0].stride = bytes;
  copy.operands[1].stride = source_stride;
  Post(copy, line);
}

void FetchRows(const Fractals& to, const Matrix& from, const Block& block, Line line) {
  Operand source = Skip(from.data, block.row * from.stride + block.column);
  Operand destination = to.data;
  int64_t per_element = 1;
  if (source.type == DataType::kInt4) {
    if (from.stride % 2 != 0 || block.columns % 2 != 0) {
      Fault(FindingKind::kBadArgument,
            "Matmul: the rows of an int4 matrix must have an even length", line);
    }
    source.type = destination.type = DataType::kInt8;
    per_element = 2;
  }
  const int64_t stride = from.stride / per_element;
  const int64_t together = stride <= kLongestStride ? block.rows : 1;
  for (int64_t row = 0; row < block.rows; row += together) {
    PostWith(CubeOp::kNdToNz, {Advanced(destination, row * kBlock), Skip(source, row * stride)},
             NdToNzArguments{.rows = together,
                             .columns = block.columns / per_element,
                             .source_stride = std::min(stride, kLongestStride),
                             .column_stride = to.stride},
             line);
  }
}

// Where a block of an NZ matrix starts.
Operand StartOf(const Matrix& matrix, const Block& block, Line line) {
  const int64_t width = FractalWidth(matrix.data.type);
  if (block.column % width != 0) {
    Fault(FindingKind::kBadArgument,
          "Matmul: a base block of an NZ matrix must be whole fractals wide", line);
  }
  return Advanced(matrix.data, (block.column / width * matrix.stride + block.row) * kBlock);
}

// The two fractals of a square of floats lie apart in NZ, so only img2col can transpose them.
void TransposeFloats(const Operand& to, const Fractals& from, const Block& block, Line line) {
  const int64_t columns = RoundUp(block.columns, FractalWidth(to.type));
  PostWith(CubeOp::kLoadData3D, {to, from.data},
           LoadData3DArguments{.height = {.size = 1},
                               .width = {.size = from.stride},
                               .channels = columns,
                               .rows = block.rows,
                               .columns = columns,
                               .transpose = true},
           line);
}

}  // namespace

Fractals Fetch(const Matrix& matrix, const Block& block, const Operand& buffer, Line line) {
  if (matrix.data.memory == Memory::L1) return {StartOf(matrix, block, line), matrix.stride};
  const Fractals fractals{buffer, WholeFractals(block.rows)};
  const int64_t columns = CeilDiv(block.columns, FractalWidth(buffer.type));
  if (!IsGiven(matrix.data)) {
    PostWith(CubeOp::kFill, {buffer}, FillArguments{1, columns * fractals.stride}, line,
             matrix.scalar);
  } else if (matrix.nz) {
    CopyPieces(buffer, StartOf(matrix, block, line), columns, fractals.stride * kBlock,
               matrix.stride * kBlock, line);
  } else {
    FetchRows(fractals, matrix, block, line);
  }
  return fractals;
}

void FetchRow(const Operand& to, const Operand& from, int64_t elements, int64_t padded, Line line) {
  const int64_t bytes = BytesFor(from.type, elements);
  PostWith(CubeOp::kNdToNz, {AsBytes(to), AsBytes(from)},
           NdToNzArguments{.rows = 1, .columns = bytes, .source_stride = bytes, .column_stride = 1},
           line);
  const int64_t filled = RoundUp(bytes, kBlock);
  const int64_t blocks = CeilDiv(BytesFor(from.type, padded) - filled, kBlock);
  Operand rest = Advanced(to, filled);
  rest.type = DataType::kUint32;
  if (blocks > 0) PostWith(CubeOp::kFill, {rest}, FillArguments{1, blocks}, line);
}

void FetchIndices(const Operand& to, const Product& product, const Block& block, Line line) {
  constexpr int64_t kRowBytes = kBlock / kBytesPerIndexByte;
  const int64_t column_bytes = product.index_rows * kRowBytes;
  CopyPieces(
      to, Advanced(product.indices, block.column / kBlock * column_bytes + block.row * kRowBytes),
      CeilDiv(block.columns, kBlock), WholeFractals(block.rows) * kRowBytes, column_bytes, line);
}

void Load(Memory to, const Fractals& from, const Block& block, bool along_k, Padded padded,
          Line line) {
  const DataType type = from.data.type;
  const Operand start{.memory = to, .type = type};
  if (!along_k && type == DataType::kFloat) return TransposeFloats(start, from, block, line);

  // Fractals to the next one along m or n, and along k. A is in ZZ layout, and B in ZN.
  const int64_t width = FractalWidth(type);
  const int64_t outer_step = to == Memory::L0A ? CeilDiv(padded.depth, width) : 1;
  const int64_t depth_step = to == Memory::L0A ? 1 : padded.outer / kFractalRows;
  const int64_t outer = along_k ? block.rows : block.columns;
  const int64_t band = along_k ? kFractalRows : width;
  const LoadDataArguments along_band{.count = CeilDiv(along_k ? block.columns : block.rows, width),
                                     .source_stride = along_k ? from.stride / kFractalRows : 1,
                                     .destination_gap = depth_step - 1,
                                     .fractal_gap = along_k ? 0 : outer_step - 1,
                                     .transpose = !along_k};
  for (int64_t first = 0; first < outer; first += band) {
    const int64_t source = (along_k ? first : first / width * from.stride) * kBlock;
    PostWith(CubeOp::kLoadData,
             {Advanced(start, first / kFractalRows * outer_step * kFractalBytes),
              Advanced(from.data, source)},
             along_band, line);
  }
}

}  // namespace vnpu::ascendc::matmul
