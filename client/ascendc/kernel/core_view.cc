#include "client/ascendc/kernel/core_view.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <functional>
#include <utility>

#include "client/lib/waits.h"

namespace vnpu::ascendc {
namespace {

// Each page may be a mapping of its own, and a process can have only so many.
constexpr size_t kMaxPages = 64;
constexpr std::chrono::milliseconds kLongestSpin(100);

inline Where WhereOf(Line line) { return {line.file, line.number, {}, line.library}; }

int64_t PageOf(int64_t position) { return position / PageBytes() * PageBytes(); }

bool WritesGm(const Instruction& instruction) {
  if (instruction.operands[0].memory != Memory::GM) return false;
  return instruction.kind == Kind::kCopy || instruction.kind == Kind::kSlot ||
         instruction.Is(Kind::kScalar, AccessOp::kWrite);
}

bool WaitsForCopies(const Instruction& instruction) {
  return (instruction.Is(Kind::kFlag, SyncOp::kWait) && instruction.event == Event::MTE3_S) ||
         (instruction.kind == Kind::kBarrier && instruction.pipe == Pipe::ALL) ||
         instruction.kind == Kind::kSlot || instruction.Is(Kind::kCounter, CounterOp::kSyncAll);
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

class CoreView::Visit {
 public:
  explicit Visit(CoreView& view) : view_(view) {
    view_.visiting_.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (view_.hidden_) view_.DropHiddenPages();
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    view_.visited_.store(true, std::memory_order_relaxed);
    view_.visiting_.store(false, std::memory_order_release);
  }

 private:
  CoreView& view_;
};

CoreView::CoreView(Issuer& issuer, const Device& device, HostView& host_view, bool several_ranks)
    : issuer_(issuer),
      device_(device),
      host_view_(host_view),
      several_ranks_(several_ranks),
      number_(AddressSpace::Get().BorrowView()) {}

CoreView::~CoreView() {
  timer_.reset();
  DropPages();
  AddressSpace::Get().ReturnView(number_);
}

std::byte* CoreView::AddressOf(const Page& page) const {
  return AddressSpace::Get().AddressOf({number_, page.position});
}

void CoreView::Serve(const Allocation& allocation, int64_t position, bool write, Line line) {
  const Visit visit(*this);
  if (!timer_) timer_.emplace(kLongestSpin, [this] { HideIfIdle(); });
  const auto known = std::ranges::find(pages_, PageOf(position), &Page::position);
  if (known != pages_.end()) {
    ServeWrite(*known, position, line);  // A page that can be read traps only on a write.
  } else if (write) {
    ServeWrite(Fetch(allocation, PageOf(position), line), position, line);
  } else {
    ServeRead(allocation, position, line);
  }
}

// The read comes after the fetch, so that the checker sees at least the write that a poll saw. But
// it is the read that makes auto-sync wait for the core's own copy.
void CoreView::ServeRead(const Allocation& allocation, int64_t position, Line line) {
  const Instruction read = ScalarAccess(AccessOp::kRead, allocation, position, 1);
  const bool after_copy = IsBeingCopiedTo(read.operands[0]);
  const auto issue = [&] {
    issuer_.Evaluate(read, WhereOf(line));
    just_flushed_.reset();
  };
  if (after_copy) issue();
  mprotect(AddressOf(Fetch(allocation, PageOf(position), line)), PageBytes(), PROT_READ);
  if (!after_copy) issue();
}

void CoreView::ServeWrite(Page& page, int64_t position, Line line) {
  std::byte* address = AddressOf(page);
  NoteWrite(page.allocation->bytes.allocation);
  page.before.assign(address, address + PageBytes());
  page.first_written = position - page.position;
  page.line = line;
  any_writable_ = true;
  mprotect(address, PageBytes(), PROT_READ | PROT_WRITE);
}

CoreView::Page& CoreView::Fetch(const Allocation& allocation, int64_t page_position, Line line) {
  if (pages_.size() == kMaxPages) {
    PostPages();
    DropPages();
  }
  if (std::exchange(server_behind_, false)) AwaitServer(line);
  Page& page = pages_.emplace_back(Page{&allocation, page_position, {}, 0, line});
  mprotect(AddressOf(page), PageBytes(), PROT_READ | PROT_WRITE);
  PeekPage(device_, allocation, page_position, AddressOf(page));
  return page;
}

// A poll must stand directly beside its flush, so there the flush is what is sent again.
void CoreView::AwaitServer(Line line) {
  Instruction nothing = Instruction::Of(Kind::kAccess, AccessOp::kRead);
  nothing.pipe = Pipe::S;
  issuer_.Evaluate(just_flushed_.value_or(nothing), WhereOf(line.ByLibrary()));
}

void CoreView::Before(const Instruction& instruction) {
  const Visit visit(*this);
  if (any_writable_) PostPages();
  if (instruction.kind == Kind::kCacheFlush) {
    just_flushed_ = instruction;
  } else if (!instruction.Is(Kind::kBarrier, BarrierOp::kScalarFence)) {
    just_flushed_.reset();
  }
  if (WritesGm(instruction)) {
    NoteWrite(instruction.operands[0].allocation);
    if (instruction.kind == Kind::kCopy) NoteCopy(instruction);
    server_behind_ = true;
    DropPagesOf(instruction.operands[0].allocation);
  }
  if (MayRevealWrites(instruction)) {
    if (several_ranks_ && MeetsOtherCores(instruction)) host_view_.WithdrawAll();
    if (WaitsForCopies(instruction)) copies_.clear();
    if (instruction.kind != Kind::kCacheFlush) server_behind_ = true;  // A flush waits for nothing.
    DropPages();
  }
}

void CoreView::PostRawWrites() {
  const Visit visit(*this);
  PostPages();
}

void CoreView::PostPages() {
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
  just_flushed_.reset();
  server_behind_ = true;
  mprotect(now, size, PROT_READ);
}

void CoreView::NoteWrite(uint32_t allocation) {
  if (std::ranges::find(allocations_written_, allocation) != allocations_written_.end()) return;
  allocations_written_.push_back(allocation);
  host_view_.Withdraw(allocation);
}

void CoreView::NoteCopy(const Instruction& copy) {
  const Operand& to = copy.operands[0];
  const int64_t reach = (std::max<int64_t>(copy.repeat, 1) - 1) * to.stride;
  const Range written{to.offset + std::min<int64_t>(reach, 0),
                      to.offset + std::max<int64_t>(reach, 0) + copy.count};
  Range& range = copies_.try_emplace(to.allocation, written).first->second;
  range = {std::min(range.from, written.from), std::max(range.to, written.to)};
}

bool CoreView::IsBeingCopiedTo(const Operand& element) const {
  const auto found = copies_.find(element.allocation);
  return found != copies_.end() && element.offset >= found->second.from &&
         element.offset < found->second.to;
}

void CoreView::DropPages() {
  for (const Page& page : pages_) Unmap(AddressOf(page), PageBytes());
  pages_.clear();
}

void CoreView::DropPagesOf(uint32_t allocation) {
  std::erase_if(pages_, [&](const Page& page) {
    if (page.allocation->bytes.allocation != allocation) return false;
    Unmap(AddressOf(page), PageBytes());
    return true;
  });
}

// Runs in a signal handler, so it leaves all else to the next visit.
void CoreView::HideIfIdle() {
  if (visiting_ || visited_.exchange(false) || hidden_.exchange(true)) return;
  for (const Page& page : pages_) mprotect(AddressOf(page), PageBytes(), PROT_NONE);
}

void CoreView::DropHiddenPages() {
  hidden_ = false;
  for (const Page& page : pages_) mprotect(AddressOf(page), PageBytes(), PROT_READ);
  PostPages();
  DropPages();
}

}  // namespace vnpu::ascendc
