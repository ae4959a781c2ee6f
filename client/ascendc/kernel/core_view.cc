#include "client/ascendc/kernel/core_view.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <utility>

#include "client/ascendc/kernel/kernel_core.h"

namespace vnpu::ascendc {
namespace {

// Each page may be a mapping of its own, and a process can have only so many.
constexpr size_t kMaxPages = 64;

bool WritesGm(const Instruction& instruction) {
  if (instruction.operands[0].memory != Memory::GM) return false;
  return instruction.kind == Kind::kCopy || instruction.kind == Kind::kSlot ||
         instruction.Is(Kind::kScalar, AccessOp::kWrite);
}

// Whether other cores' writes may be ordered before what follows.
bool MeetsOtherCores(const Instruction& instruction) {
  return instruction.kind == Kind::kSlot || instruction.kind == Kind::kCounter ||
         instruction.kind == Kind::kCacheFlush || instruction.Has(kUncached);
}

bool WaitsForOwnPipes(const Instruction& instruction) {
  return (instruction.Is(Kind::kFlag, SyncOp::kWait) &&
          DestinationOf(instruction.event) == Pipe::S) ||
         (instruction.kind == Kind::kBarrier && instruction.pipe == Pipe::ALL) ||
         (instruction.kind == Kind::kMutex && instruction.pipe == Pipe::S);
}

Instruction ScalarAccess(AccessOp op, const Allocation& allocation, int64_t position, int bytes) {
  constexpr DataType kTypes[] = {DataType::kUint8, DataType::kUint16, DataType::kUint32,
                                 DataType::kUint64};
  Instruction access = Instruction::Of(Kind::kScalar, op);
  access.operands[0] = {.offset = position - allocation.start,
                        .allocation = allocation.bytes.allocation,
                        .memory = Memory::GM,
                        .type = kTypes[std::countr_zero(static_cast<unsigned>(bytes))]};
  return access;
}

}  // namespace

CoreView::CoreView(Issuer& issuer, const Device& device, HostView& host_view, bool several_ranks)
    : issuer_(issuer),
      device_(device),
      host_view_(host_view),
      several_ranks_(several_ranks),
      number_(AddressSpace::Get().BorrowView()) {}

CoreView::~CoreView() {
  DropPages();
  AddressSpace::Get().ReturnView(number_);
}

std::byte* CoreView::AddressOf(const Page& page) const {
  return AddressSpace::Get().AddressOf({number_, page.position});
}

void CoreView::Serve(const Allocation& allocation, int64_t position, bool write, Line line) {
  const int64_t page_position = position / PageBytes() * PageBytes();
  const auto known = std::ranges::find(pages_, page_position, &Page::position);
  // A page that can be read traps only on a write.
  write = write || known != pages_.end();
  Page& page = known != pages_.end() ? *known : Fetch(allocation, page_position, line);
  std::byte* address = AddressOf(page);
  if (write) {
    NoteWrite(allocation.bytes.allocation);
    page.before.assign(address, address + PageBytes());
    page.first_written = position - page_position;
    page.line = line;
    any_writable_ = true;
    mprotect(address, PageBytes(), PROT_READ | PROT_WRITE);
  } else {
    mprotect(address, PageBytes(), PROT_READ);
    // After the fetch, so that the checker sees at least the write that a poll saw.
    issuer_.Evaluate(ScalarAccess(AccessOp::kRead, allocation, position, 1), WhereOf(line));
  }
}

CoreView::Page& CoreView::Fetch(const Allocation& allocation, int64_t page_position, Line line) {
  if (pages_.size() == kMaxPages) {
    PostRawWrites();
    DropPages();
  }
  if (std::exchange(server_behind_, false)) {
    Instruction nothing = Instruction::Of(Kind::kAccess, AccessOp::kRead);
    nothing.pipe = Pipe::S;
    issuer_.Evaluate(nothing, WhereOf(line.ByLibrary()));
  }
  Page& page = pages_.emplace_back(Page{&allocation, page_position, {}, 0, line});
  mprotect(AddressOf(page), PageBytes(), PROT_READ | PROT_WRITE);
  PeekPage(device_, allocation, page_position, AddressOf(page));
  return page;
}

void CoreView::Before(const Instruction& instruction) {
  if (any_writable_) PostRawWrites();
  const bool writes = WritesGm(instruction);
  if (writes) NoteWrite(instruction.operands[0].allocation);

  const bool meets = MeetsOtherCores(instruction);
  if (meets && several_ranks_) host_view_.WithdrawAll();
  if (meets || WaitsForOwnPipes(instruction)) {
    // A flush waits for nothing, and a poll must stand directly beside it.
    server_behind_ = server_behind_ || instruction.kind != Kind::kCacheFlush;
    DropPages();
  } else if (writes && instruction.kind == Kind::kScalar) {
    server_behind_ = true;
    std::erase_if(pages_, [&](const Page& page) {
      if (page.allocation->bytes.allocation != instruction.operands[0].allocation) return false;
      Unmap(AddressOf(page), PageBytes());
      return true;
    });
  }
}

void CoreView::PostRawWrites() {
  any_writable_ = false;
  for (Page& page : pages_) {
    if (!page.before.empty()) PostChanges(page);
  }
}

// Only bytes that were surely written are posted: the others may be another core's to write.
void CoreView::PostChanges(Page& page) {
  std::byte* now = AddressOf(page);
  std::byte* before = page.before.data();
  before[page.first_written] = ~now[page.first_written];
  const int64_t size = PageBytes();
  for (int64_t at = 0;
       (at = std::mismatch(now + at, now + size, before + at).first - now) < size;) {
    int bytes = 8;
    while (at % bytes != 0 ||
           !std::equal(now + at, now + at + bytes, before + at, std::not_equal_to())) {
      bytes /= 2;
    }
    Instruction write = ScalarAccess(AccessOp::kWrite, *page.allocation, page.position + at, bytes);
    std::memcpy(&write.scalar, now + at, bytes);
    issuer_.Post(write, WhereOf(page.line));
    at += bytes;
  }
  page.before.clear();
  server_behind_ = true;
  mprotect(now, size, PROT_READ);
}

void CoreView::NoteWrite(uint32_t allocation) {
  if (std::ranges::find(allocations_written_, allocation) != allocations_written_.end()) return;
  allocations_written_.push_back(allocation);
  host_view_.Withdraw(allocation);
}

void CoreView::DropPages() {
  for (const Page& page : pages_) Unmap(AddressOf(page), PageBytes());
  pages_.clear();
}

}  // namespace vnpu::ascendc
