#include "common/isa/library/signatures.h"

#include "common/isa/library/layouts.h"

namespace vnpu::library::signatures {
namespace {

using enum LibraryOption;
using Parameters = LibraryParameters;

View Vector(int64_t count) { return {1, count}; }
View Matrix(const Parameters& p) { return {p.rows, p.columns, p.pitch}; }
View WithPadding(const Parameters& p) { return {p.rows, p.pitch}; }

// SoftMax reduces `columns` of each row, but works on the padding too.
View Scores(const Parameters& p) { return {p.rows, p.pitch, p.pitch, false, p.Has(kFractal)}; }
View PerRow(const Parameters& p) { return {p.rows, 1, 1, !p.Has(kPacked)}; }

void Optional(TensorUse& tensor) { tensor.optional = true; }

void RequireRows(Contract& c, const Parameters& p) {
  c.Require(p.columns <= p.pitch, "a row has more elements than its padded length");
  c.Require(p.columns > 0 || p.pitch == 0, "a row must have at least one element");
  c.Require(c.Padded(p.pitch, 0) == p.pitch, "a padded row must be a multiple of 32 bytes");
}

}  // namespace

void Unary(Contract& c, const Parameters& p) {
  c.Out("dst", Vector(p.columns));
  c.In("src", Vector(p.columns));
}

// The first scalar stands for a source that is absent.
void Binary(Contract& c, const Parameters& p) {
  c.Out("dst", Vector(p.columns));
  Optional(c.In("src0", Vector(p.columns)));
  Optional(c.In("src1", Vector(p.columns)));
}

void Accumulation(Contract& c, const Parameters& p) {
  c.InOut("dst", Vector(p.columns));
  c.In("src", Vector(p.columns));
}

void Sequence(Contract& c, const Parameters& p) { c.Out("dst", Vector(p.columns)); }

void Reduction(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", Vector(p.Has(kFirstAxis) ? p.columns : p.rows));
  c.In("src", Matrix(p));
}

void PairReduction(Contract& c, const Parameters& p) {
  c.Out("dst", Vector(1));
  c.In("src0", Vector(p.columns));
  c.In("src1", Vector(p.columns));
}

void Scan(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", Matrix(p));
  Optional(c.Out("lastRow", Vector(p.Has(kFirstAxis) ? p.columns : p.rows)));
  c.In("src", Matrix(p));
}

// With inSum and inMax, it updates the results of earlier columns.
void SoftMax(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", Scores(p));
  Optional(c.Out("sum", PerRow(p)));
  Optional(c.Out("max", PerRow(p)));
  c.In("src", Scores(p));
  Optional(c.Out("expMax", PerRow(p)));
  Optional(c.In("inSum", PerRow(p)));
  Optional(c.In("inMax", PerRow(p)));
  Optional(c.Out("reduceMax", PerRow(p)));
}

// sizes: loopCnt. scalars: alpha.
void SoftMaxWithMeans(Contract& c, const Parameters& p) {
  SoftMax(c, p);
  c.Require(p.columns == p.pitch && p.columns >= 512 && p.columns % 64 == 0,
            "srcK must equal oriSrcK, and be a multiple of 64 from 512 on");
  c.Out("mean", PerRow(p));
  Optional(c.In("inMean", PerRow(p)));
}

void SimpleSoftMax(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", Scores(p));
  c.In("inSum", PerRow(p));
  c.In("inMax", PerRow(p));
  c.In("src", Scores(p));
}

void SoftmaxGrad(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", Scores(p));
  c.In("grad", Scores(p));
  c.In("src", Scores(p));
}

void SoftmaxGradFront(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", PerRow(p));
  c.In("grad", Scores(p));
  c.In("src", Scores(p));
}

// scalars: the bits of the maximum to look for, and the value for its row.
void AdjustSoftMaxRes(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.InOut("softMaxRes", Scores(p));
  c.In("max", PerRow(p));
}

// The first scalar of this and the other norms is epsilon.
void LayerNorm(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("output", WithPadding(p));
  c.Out("outputMean", Vector(p.rows));
  c.Out(p.Has(kReciprocal) ? "outputRstd" : "outputVariance", Vector(p.rows));
  c.In("inputX", Matrix(p));
  Optional(c.In("gamma", Vector(p.columns)));
  Optional(c.In("beta", Vector(p.columns)));
}

// scalars: epsilon and alpha.
void DeepNorm(Contract& c, const Parameters& p) {
  LayerNorm(c, p);
  c.In("gx", Matrix(p));
}

void Normalize(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("output", WithPadding(p));
  c.Out("outputRstd", Vector(p.rows));
  c.In("inputMean", Vector(p.rows));
  c.In("inputVariance", Vector(p.rows));
  c.In("inputX", Matrix(p));
  Optional(c.In("gamma", Vector(p.columns)));
  Optional(c.In("beta", Vector(p.columns)));
}

void RmsNorm(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", WithPadding(p));
  c.In("src", Matrix(p));
  c.In("gamma", Vector(p.columns));
}

// A row is a channel of one image. sizes: channels and groups.
void GroupNorm(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  const int64_t channels = p.sizes[0];
  const int64_t groups = p.sizes[1];
  if (channels == 0 || groups == 0 || channels % groups != 0 || p.rows % channels != 0) {
    return c.Require(false, "the channels must divide evenly into groups");
  }
  c.Out("output", Matrix(p));
  c.Out("outputMean", Vector(p.rows / channels * groups));
  c.Out("outputVariance", Vector(p.rows / channels * groups));
  c.In("inputX", Matrix(p));
  c.In("gamma", Vector(channels));
  c.In("beta", Vector(channels));
}

void BatchNorm(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("output", Matrix(p));
  c.Out("outputMean", Vector(p.columns));
  c.Out("outputVariance", Vector(p.columns));
  c.In("inputX", Matrix(p));
  c.In("gamma", Vector(p.rows));
  c.In("beta", Vector(p.rows));
}

void LayerNormGrad(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("outputPdX", WithPadding(p));
  c.Out("resForGamma", WithPadding(p));
  c.In("inputDy", Matrix(p));
  c.In("inputX", Matrix(p));
  c.In("inputVariance", Vector(p.rows));
  c.In("inputMean", Vector(p.rows));
  c.In("inputGamma", Vector(p.columns));
}

void LayerNormGradBeta(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("outputPdGamma", Vector(p.pitch));
  c.Out("outputPdBeta", Vector(p.pitch));
  c.In("resForGamma", Matrix(p));
  c.In("inputDy", Matrix(p));
}

// It updates `columns` elements, and passes the rest of `pitch` on. scalars: nRec.
void WelfordUpdate(Contract& c, const Parameters& p) {
  c.Require(p.columns > 0 && p.columns <= p.pitch, "abComputeLength must be from 1 to abLength");
  c.Out("outputMean", Vector(p.pitch));
  c.Out("outputVariance", Vector(p.pitch));
  c.In("inputMean", Vector(p.pitch));
  c.In("inputVariance", Vector(p.pitch));
  c.In("inputX", Vector(p.columns));
}

// sizes: rnLength, headCount, headCountLength and tailCount. scalars: rRec and abRec.
void WelfordFinalize(Contract& c, const Parameters& p) {
  c.Out("outputMean", Vector(1));
  c.Out("outputVariance", Vector(1));
  c.In("inputMean", Vector(p.columns));
  c.In("inputVariance", Vector(p.columns));
  Optional(c.In("counts", Vector(p.columns)));
}

// sizes: the rows and columns of scale and offset. The scalars stand for those that are absent.
void Quant(Contract& c, const Parameters& p) {
  c.Out("dst", Matrix(p));
  c.In("src", Matrix(p));
  Optional(c.In("scale", {p.sizes[0], p.sizes[1]}));
  Optional(c.In("offset", {p.sizes[0], p.sizes[1]}));
}

void Dequant(Contract& c, const Parameters& p) {
  c.Out("dst", {p.rows, p.columns, c.Padded(p.pitch, 0)});
  c.In("src", Matrix(p));
  Optional(c.In("deqScale", p.Has(kWideScales) ? View{p.columns, 1, 2} : Vector(p.columns)));
}

// Each row is sorted on its own. Pairs are two 32-bit words.
void Sort(Contract& c, const Parameters& p) {
  c.Out("dst", {p.rows, 2 * p.columns});
  c.In("concat", {p.rows, p.columns});
  c.In("index", {p.rows, p.columns});
}

void Extract(Contract& c, const Parameters& p) {
  c.Out("dstValue", Vector(p.columns));
  c.Out("dstIndex", Vector(p.columns));
  c.In("sorted", Vector(2 * p.columns));
}

// sizes: k.
void TopK(Contract& c, const Parameters& p) {
  const int64_t k = p.sizes[0];
  const bool small = p.Has(kPacked);
  c.Require(k >= 1 && k <= p.columns, "k must be from 1 to n");
  c.Require(p.pitch % 32 == 0 && (!small || p.pitch == 32),
            "inner must be a multiple of 32, and 32 in the small mode");
  c.Out("dstValue", {p.rows, k, small ? k : c.Padded(k, 0)});
  c.Out("dstIndex", {p.rows, k, small ? k : c.Padded(k, 1)});
  c.In("src", Matrix(p));
  Optional(c.In("srcIndex", small ? Matrix(p) : Vector(p.columns)));
  Optional(c.In("finish", Vector(p.rows)));
}

// sizes: the mask's pitch. scalars: the bits of the other source.
void Select(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", Matrix(p));
  c.In("src", Matrix(p));
  c.In("mask", {p.rows, p.columns, p.sizes[0]});
}

// sizes: the mask's pitch. scalars: keepProb.
void DropOut(Contract& c, const Parameters& p) {
  c.Out("dst", Matrix(p));
  c.In("src", Matrix(p));
  c.In("mask", {p.rows, p.Has(kBitMask) ? (p.columns + 7) / 8 : p.columns, p.sizes[0]});
}

// sizes: the source's rows and columns.
void Broadcast(Contract& c, const Parameters& p) {
  const View source = {p.sizes[0], p.sizes[1]};
  c.Require((source.rows == 1 || source.rows == p.rows) &&
                (source.columns == 1 || source.columns == p.columns),
            "each size of srcShape must be 1 or that of dstShape");
  c.Out("dst", Matrix(p));
  c.In("src", source);
}

// sizes: leftPad and rightPad. scalars: the bits of the padding.
void Pad(Contract& c, const Parameters& p) {
  const int64_t width = c.Padded(p.pitch, 0);
  c.Require(p.sizes[0] + p.columns + p.sizes[1] <= width,
            "a padded row must end within the block in which its source ends");
  c.Out("dst", {p.rows, width});
  c.In("src", Matrix(p));
}

void UnPad(Contract& c, const Parameters& p) {
  RequireRows(c, p);
  c.Out("dst", {p.rows, p.columns});
  c.In("src", Matrix(p));
}

void Transpose(Contract& c, const Parameters& p) {
  c.Require(p.rows % kFractalSide == 0 && p.columns % kFractalSide == 0,
            "the height and the width must be multiples of 16");
  c.Out("dst", {p.columns, p.rows});
  c.In("src", Matrix(p));
}

void ConfusionTranspose(Contract& c, const Parameters& p) {
  if (p.columns < 1 || p.columns > kHeadTranspositions) {
    return c.Require(false, "this chip does not have that transposeType");
  }
  const HeadTransposition transposition = HeadTranspositionOf(p);
  c.Out("dst", Vector(transposition.to.size()));
  c.In("src", Vector(transposition.from.size()));
}

// sizes: N, C, D and H times W.
void TransData(Contract& c, const Parameters& p) {
  const auto [images, channels, depth, area] = p.sizes;
  const View plain = {Product({images, channels, depth}), area, RoundUp(area, kFractalSide)};
  const View blocked = Vector(Product({p.Has(kFractal) ? RoundUp(images, kFractalSide) : images,
                                       RoundUp(channels, kFractalSide), depth, area}));
  c.Out("dst", p.Has(kInverse) ? View{plain.rows, plain.pitch} : blocked);
  c.In("src", p.Has(kInverse) ? blocked : plain);
}

}  // namespace vnpu::library::signatures
