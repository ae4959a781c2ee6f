#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "common/base/duration.h"
#include "common/base/text.h"
#include "common/isa/chip.h"
#include "common/isa/codec.h"
#include "common/isa/names.h"
#include "common/wire/report.h"
#include "vnpu/error.h"
#include "vnpu/number.h"
#include "vnpu/v1/report.pb.h"

namespace vnpu {
namespace {

using namespace std::literals;
using enum DataType;

std::string Hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return hex;
}

std::string_view BytesOf(const Instruction& instruction) {
  return {reinterpret_cast<const char*>(&instruction), sizeof instruction};
}

TEST(Codec, ReturnsAnyBitsThatItWasGiven) {
  std::mt19937_64 random(1);
  Encoder encoder;
  Decoder decoder;
  for (int batch = 0; batch < 50; ++batch) {
    std::vector<Instruction> sent(random() % 100);
    for (Instruction& instruction : sent) {
      uint64_t words[sizeof instruction / 8];
      for (uint64_t& word : words) word = random() % 3 == 0 ? random() >> random() % 64 : 0;
      std::memcpy(static_cast<void*>(&instruction), words, sizeof words);
      const uint32_t site = random() % 200;
      encoder.Add(instruction, site);
      instruction.site = site;
    }
    const std::string packed = encoder.Take();
    ASSERT_EQ(CountPacked(packed), sent.size());
    decoder.Start(packed);
    for (const Instruction& wanted : sent) ASSERT_EQ(BytesOf(decoder.Next()), BytesOf(wanted));
    EXPECT_TRUE(decoder.done());
  }
}

// Released clients and recordings hold these bytes, so they can never change.
TEST(Codec, KeepsItsPackedForm) {
  Instruction wait = Instruction::Of(Kind::kFlag, SyncOp::kWait);
  wait.event = Event::MTE2_V;
  wait.id = 1;
  Instruction copy = Instruction::Of(Kind::kCopy, Atomic::kNone);
  copy.count = 256;
  copy.operands[0] = {.offset = 32, .memory = Memory::UB, .type = kHalf};
  Encoder encoder;
  encoder.Add(wait, 1);
  encoder.Add(copy, 66);
  encoder.Add(Instruction(), 2);
  copy.operands[0].offset = 64;
  encoder.Add(copy, 66);
  encoder.Add(Instruction(), 2);
  // A register (a line takes two in turn), the words that change, and their changes.
  EXPECT_EQ(Hex(encoder.Take()),
            "01"
            "03"
            "8082809005"
            "8180808010"
            "02"
            "8709"
            "05"
            "42"
            "8002"
            "20"
            "80808080a08002"
            "22"
            "02"
            "02"
            "02"
            "8001"
            "60"
            "22"
            "00");
}

TEST(Codec, KeepsEachFieldInItsPlace) {
  Instruction in{Kind::kVector, 2, Pipe::M, Event::S_V, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
                 {15, 16}};
  in.operands[0] = {17, 18, 19, 20, Memory::L0C, kInt4, 23};
  EXPECT_EQ(Hex(BytesOf(in).substr(0, 88)),
            "0602031205060708090000000a0000000b000000000000000c0000000d0000000e00000000000000"
            "0f000000000000001000000000000000"
            "11000000000000001200000000000000130000000000000014000000060c1700");
  EXPECT_EQ(sizeof(Operand), 32);
}

TEST(Codec, RefusesMalformedBatches) {
  EXPECT_EQ(CountPacked(""), 0);
  EXPECT_EQ(CountPacked("\x3f\x00"sv), 1);
  for (const std::string& packed : {
           "\x40\x00"s,                                     // No such register.
           "\x00"s,                                         // No header.
           "\x00\x80"s,                                     // Half a header.
           "\x00\x03\x01"s,                                 // One word of two.
           "\x00\x80\x80\x80\x04\x01"s,                     // A word past the end.
           "\x00\x01"s + std::string(10, '\x80') + "\x01",  // A varint that is too long.
       }) {
    EXPECT_EQ(CountPacked(packed), std::nullopt) << Hex(packed);
  }
}

TEST(Number, RoundsToTheNearestAndTiesToEven) {
  for (const auto& [type, largest] : {std::pair(kHalf, 0x7bffU), {kBfloat16, 0x7f7fU}}) {
    for (uint64_t bits = 0; bits < largest; ++bits) {
      const double low = Number::FromBits(type, bits).ToDouble();
      const double tie = (low + Number::FromBits(type, bits + 1).ToDouble()) / 2;
      ASSERT_EQ(Number(-low).ToBits(type), bits | 0x8000);
      ASSERT_EQ(Number(tie).ToBits(type), bits + bits % 2);
      ASSERT_EQ(Number(std::nextafter(tie, 0)).ToBits(type), bits);
      ASSERT_EQ(Number(std::nextafter(tie, 1e300)).ToBits(type), bits + 1);
    }
  }
  EXPECT_EQ(Number(1).ToBits(kHalf), 0x3c00);
  EXPECT_EQ(Number(0x1p-24).ToBits(kHalf), 1);
  EXPECT_EQ(Number(65519.9).ToBits(kHalf), 0x7bff);
  EXPECT_EQ(Number(65520).ToBits(kHalf), 0x7c00);
  EXPECT_EQ(Number(-1e300).ToBits(kHalf), 0xfc00);
  EXPECT_EQ(Number(1.5).ToBits(kBfloat16), 0x3fc0);
  EXPECT_TRUE(std::isnan(Number::FromBits(kHalf, Number(NAN).ToBits(kHalf)).ToDouble()));
}

TEST(Number, KeepsIntegersExactOrRefusesThem) {
  EXPECT_EQ(Number(-128).ToBits(kInt8), 0x80);
  EXPECT_EQ(Number(255.0).ToBits(kUint8), 0xff);
  EXPECT_EQ(Number(UINT64_MAX).ToBits(kUint64), UINT64_MAX);
  EXPECT_EQ(Number::FromBits(kInt64, INT64_MAX).ToString(), "9223372036854775807");
  EXPECT_EQ(Number::FromBits(kInt16, 0xffff).ToString(), "-1");
  const std::pair<Number, DataType> misfits[] = {
      {128, kInt8},  {-129, kInt8}, {-1, kUint64},    {0.5, kInt32},
      {NAN, kInt32}, {8, kInt4},    {0x1p63, kInt64}, {INFINITY, kUint64}};
  for (const auto& [number, type] : misfits) {
    EXPECT_THROW(number.ToBits(type), InvalidArgument) << number.ToString();
  }
}

TEST(Printable, KeepsTextAndEscapesTheRest) {
  EXPECT_EQ(Printable("a\tb 核间 😀"), "a\tb 核间 😀");
  EXPECT_EQ(Printable("\x1b[2J\r\n\0\x7f"sv), R"(\x1b[2J\x0d\x0a\x00\x7f)");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\xc2\x9b)") << "a C1 control";
  EXPECT_EQ(Printable("\xc0\xaf"), R"(\xc0\xaf)") << "overlong";
  EXPECT_EQ(Printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
  EXPECT_EQ(Printable("\xe6\xa0"), R"(\xe6\xa0)") << "cut short";
  EXPECT_EQ(Printable("abc", 3), "abc");
  EXPECT_EQ(Printable("核间同步", 4), "核间...");
  EXPECT_EQ(PrintableLines("a\nb\r"), "a\nb\\x0d");
}

TEST(Duration, TakesUnitsAndRefusesTheRest) {
  EXPECT_EQ(ParseDuration("500ms"), 500ms);
  EXPECT_EQ(ParseDuration("1.5"), 1500ms);
  EXPECT_EQ(ParseDuration("2h"), 120min);
  for (const char* text : {"", "s", "-1s", "nan", "1e300h", "5 parsecs"}) {
    EXPECT_EQ(ParseDuration(text), std::nullopt) << text;
  }
}

std::string FactsOf(const Chip& chip) {
  std::string features;
  for (int i = 0; i <= static_cast<int>(Feature::kOrderedVector); ++i) {
    features += chip.Has(static_cast<Feature>(i)) ? "FBIshC4MV"[i] : '-';
  }
  return fmt::format("{} {} {}+{} {}/{}/{}/{} ids={} {} [{}] [{}]", chip.name, chip.architecture,
                     chip.cube_cores, chip.vector_cores, chip.ub_kib, chip.l1_kib, chip.l0ab_kib,
                     chip.l0c_kib, chip.event_ids, features, NamesIn(chip.cube_pipes),
                     NamesIn(chip.vector_pipes));
}

// From the vendor's tables: SetFlag, PipeBarrier, IBSet, soft and hard SyncAll, cross-core flags,
// mode 4, Mutex, ordered V.
TEST(Chips, AreAsDocumented) {
  std::string facts = "\n";
  for (const Chip& chip : Chips()) facts += FactsOf(chip) + "\n";
  EXPECT_EQ(facts, R"(
950 3510 36+72 248/512/64/256 ids=8 FBIshC4MV [S, M, MTE1, MTE2, FIX] [S, V, MTE2, MTE3]
a3 2201 24+48 192/512/64/128 ids=8 FBIshC--- [S, M, MTE1, MTE2, MTE3, FIX] [S, V, MTE2, MTE3]
a2 2201 20+40 192/512/64/128 ids=8 FBIshC--- [S, M, MTE1, MTE2, MTE3, FIX] [S, V, MTE2, MTE3]
310b 3002 0+1 248/1024/64/128 ids=8 -B------V [] [S, V, M, MTE1, MTE2, MTE3, FIX]
310p 2002 0+10 256/1024/64/256 ids=8 FBIs----- [] [S, V, M, MTE1, MTE2, MTE3]
310p-vec 2002 0+8 256/0/0/0 ids=8 --------- [] [S, V, MTE2, MTE3]
910 1001 0+32 256/1024/64/256 ids=4 FBIs----- [] [S, V, M, MTE1, MTE2, MTE3]
kirin-x90 3003 0+1 128/1024/64/128 ids=4 FB-sh---V [] [S, V, M, MTE1, MTE2, MTE3, FIX]
kirin-9030 3113 0+1 128/512/32/64 ids=4 FB-sh---V [] [S, V, M, MTE1, MTE2, MTE3, FIX]
)");
  EXPECT_EQ(FindChip("").name, "a2");
  EXPECT_EQ(FindChip("Kirin-X90").architecture, 3003);
  EXPECT_THROW(FindChip("a4"), InvalidArgument);
  EXPECT_EQ(Names<Event>().size(), 33) << "the vendor's 35, less V_V and FIX_FIX";
}

TEST(Chips, CopyOnThePipeThatTheHardwareUses) {
  using enum Memory;
  const auto pipe = [](const char* chip, Memory from, Memory to) {
    return Name(FindChip(chip).CopyPipe(to, from));
  };
  EXPECT_EQ(pipe("a2", GM, L0A), "MTE2");
  EXPECT_EQ(pipe("a2", L1, GM), "MTE3");
  EXPECT_EQ(pipe("a2", UB, UB), "V");
  EXPECT_EQ(pipe("a2", L1, L0B), "MTE1");
  EXPECT_EQ(pipe("a2", L0C, GM), "FIX");
  EXPECT_EQ(pipe("910", L0C, UB), "V");
  EXPECT_EQ(FindChip("a2").CopyPipe(GM, GM), Pipe::kNone);
}

TEST(Topology, NumbersCoresBlockByBlock) {
  const Topology mix(FindChip("a2"), KernelType::kMix1To2, 2);
  std::string names;
  for (int core = 0; core < mix.cores(); ++core) {
    names += mix.NameOf(core) + " ";
    EXPECT_EQ(mix.Find(mix.KindOf(core), mix.IndexOf(core)), core);
  }
  EXPECT_EQ(names, "aic0 aiv0 aiv1 aic1 aiv2 aiv3 ");
  EXPECT_EQ(mix.Find(CoreKind::kAic, 2), std::nullopt);
  EXPECT_EQ(Topology(FindChip("910"), KernelType::kMix1To2, 2).NameOf(1), "core1");
}

v1::Report RaceAt(uint32_t line) {
  v1::Report report;
  v1::Finding& race = *report.add_findings();
  race.set_kind("race");
  race.set_severity("error");
  race.set_count(1);
  race.set_message("V reads ub\nnear miss: none");
  race.set_fix("put a flag");
  for (const uint32_t at : {7U, line}) {
    v1::FindingSite& site = *race.add_sites();
    site.set_file("a.npu");
    site.set_line(at);
    site.set_text(at == 7 ? "  DataCopy a x" : "Adds b a \x1b[2J");
    site.set_note(at == 7 ? "written here" : "");
  }
  return report;
}

TEST(Report, ReadsLikeACompilersAndFoldsRepeats) {
  v1::Report report = RaceAt(8);
  MergeReport(report, RaceAt(8));
  EXPECT_EQ(ToText(report, false), R"(a.npu:8: error: V reads ub (2 times) [race]
    8 | Adds b a \x1b[2J
a.npu:7: note: written here
    7 | DataCopy a x
  near miss: none
  fix: put a flag
)");
  EXPECT_NE(ToText(report, true).find("\x1b[1;31merror:"), std::string::npos);
  MergeReport(report, RaceAt(9));
  EXPECT_EQ(report.findings_size(), 2);
  EXPECT_EQ(ToText({}, false), "");
}

}  // namespace
}  // namespace vnpu
