#include "elision/emulator/sweep/snapshot.h"

#include "elision/emulator/machine/mapping.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <limits>
#include <span>
#include <string>
#include <vector>

#if defined(__linux__) && defined(__GLIBC__)

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

namespace elision::snapshot {
namespace {

/// The most memory that may be written between two rewinds.
constexpr std::size_t mostSavedBytes = 64 << 20;
/// To catch the next write to a page costs as much as to compare the page this often. So a page is
/// protected again once that many tries in a row have left it as it was.
constexpr unsigned mostIdleTries = 48;
/// What a try maps is forgotten and not unmapped, so the process must end some time.
constexpr unsigned mostRewinds = 1000;

/// A private, writable mapping.
struct Area {
  std::uintptr_t begin;
  std::uintptr_t end;
  int protection;
};

struct SavedPage {
  char* address;
  int protection;
  unsigned idleTries;
};

/// It lies in the only writable memory that is not rewound.
struct Keeper {
  static constexpr std::size_t smallestPage = 4096;

  std::size_t pageSize;
  void* heapEnd;
  std::uintptr_t stackLimit;
  unsigned rewinds;
  bool hasLostPage;
  ucontext_t taken;
  ucontext_t keeping;
  std::size_t areaCount;
  std::array<Area, 4096> areas;
  std::size_t pageCount;
  /// The first pages are never protected.
  std::size_t sparedCount;
  std::array<SavedPage, mostSavedBytes / smallestPage> pages;
  std::array<char, 1 << 16> stack;
  std::array<char, 1 << 16> signalStack;
  alignas(smallestPage) std::array<char, mostSavedBytes> copies;

  /// Keeps a copy of the page around an address, and lets the process write to it. False if that
  /// page was not protected.
  bool save(std::uintptr_t address);
  void protect();
  void restore();
};

Keeper* keeper = nullptr;

char* bytesAt(std::uintptr_t address) {
  return reinterpret_cast<char*>(address); // NOLINT(performance-no-int-to-ptr)
}

bool Keeper::save(std::uintptr_t address) {
  const auto all = std::span(areas).first(areaCount);
  const auto area = std::ranges::upper_bound(all, address, {}, &Area::end);
  char* const page = bytesAt(address - address % pageSize);
  if (area == all.end() || address < area->begin ||
      (pageCount > 0 && pages[pageCount - 1].address == page))
    return false;
  if (pageCount * pageSize < copies.size()) {
    std::memcpy(&copies[pageCount * pageSize], page, pageSize);
    pages[pageCount++] = {page, area->protection, 0};
  } else {
    hasLostPage = true;
  }
  return mprotect(page, pageSize, area->protection) == 0;
}

void Keeper::protect() {
  // The kernel writes to the thread's control block at any time, and gives a stack that grows the
  // protection of its last page. So those pages are saved now, and are never protected.
  const std::uintptr_t thread = pthread_self();
  std::array<std::uintptr_t, 3> spared{thread, thread + pageSize, stackLimit};
  std::ranges::sort(spared);
  pageCount = 0;
  for (const Area& area : std::span(areas).first(areaCount)) {
    std::uintptr_t next = area.begin;
    const auto protectUpTo = [&](std::uintptr_t end) {
      hasLostPage |= mprotect(bytesAt(next), end - next, area.protection & ~PROT_WRITE) != 0;
    };
    for (const std::uintptr_t address : spared)
      if (address >= next && address < area.end) {
        protectUpTo(address - address % pageSize);
        next = address - address % pageSize + pageSize;
        save(address);
      }
    protectUpTo(area.end);
  }
  sparedCount = pageCount;
}

void Keeper::restore() {
  for (std::size_t index = pageCount; index-- > 0;) {
    SavedPage& page = pages[index];
    char* const copy = &copies[index * pageSize];
    if (std::memcmp(page.address, copy, pageSize) != 0) {
      std::memcpy(page.address, copy, pageSize);
      page.idleTries = 0;
      if ((page.protection & PROT_EXEC) != 0)
        __builtin___clear_cache(page.address, page.address + pageSize);
    } else if (index >= sparedCount && ++page.idleTries > mostIdleTries &&
               mprotect(page.address, pageSize, page.protection & ~PROT_WRITE) == 0) {
      page = pages[--pageCount];
      if (index < pageCount)
        std::memcpy(copy, &copies[pageCount * pageSize], pageSize);
    }
  }
}

/// It runs on a stack of its own, since the others are rewound too.
[[noreturn]] void keep() {
  keeper->protect();
  for (;;) {
    swapcontext(&keeper->keeping, &keeper->taken);
    keeper->restore();
  }
}

void onWrite(int number, siginfo_t* fault, void*) {
  if (!keeper->save(reinterpret_cast<std::uintptr_t>(fault->si_addr)))
    static_cast<void>(std::signal(number, SIG_DFL));
}

/// Where `malloc` puts a block of that size. The block is never freed.
std::uintptr_t allocate(std::size_t size) {
  void* volatile block = std::malloc(size);
  return reinterpret_cast<std::uintptr_t>(block); // NOLINT(clang-analyzer-unix.Malloc)
}

/// Makes `malloc` serve all that follows from one free block at the end of the heap, whose content
/// need not be rewound. Returns where that begins, or zero if `malloc` does not use that heap.
std::uintptr_t reserveHeap() {
  constexpr std::size_t room = 256 << 20;
  const auto findRoom = [] {
    const std::uintptr_t begin = allocate(room);
    std::free(bytesAt(begin));
    return begin;
  };
  const std::uintptr_t top = findRoom();
  if (top < reinterpret_cast<std::uintptr_t>(&keeper) ||
      top > reinterpret_cast<std::uintptr_t>(sbrk(0)))
    return 0;
  for (std::size_t size = 1 << 20; size >= 16; size /= 4)
    while (allocate(size) - 1 < top - 1) {
    }
  return findRoom();
}

/// In order of address. Sets `stackLimit` to the lowest address of the main stack.
std::vector<Area> writableAreas(std::uintptr_t& stackLimit) {
  std::vector<Area> areas;
  std::ifstream maps("/proc/self/maps");
  Area area{};
  char dash = 0;
  for (std::string rest;
       maps >> std::hex >> area.begin >> dash >> area.end >> std::ws && std::getline(maps, rest);) {
    if (!rest.starts_with("rw-p") && !rest.starts_with("rwxp"))
      continue;
    area.protection = PROT_READ | PROT_WRITE | (rest[2] == 'x' ? PROT_EXEC : 0);
    areas.push_back(area);
    if (rest.ends_with("[stack]"))
      stackLimit = area.begin;
  }
  return areas;
}

} // namespace

void prepare() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
}

void take() {
  const std::uintptr_t freeHeap = reserveHeap();
  if (freeHeap == 0)
    return;
  std::uintptr_t stackLimit = 0;
  std::vector<Area> areas = writableAreas(stackLimit);
  if (stackLimit == 0 || areas.size() > std::tuple_size_v<decltype(Keeper::areas)>)
    return;
  void* const memory = mmap(nullptr, sizeof(Keeper), PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return;
  keeper = static_cast<Keeper*>(memory);
  Mapping::keepAll();
  keeper->pageSize = static_cast<std::size_t>(getpagesize());
  keeper->heapEnd = sbrk(0);
  keeper->stackLimit = stackLimit;
  // Reading the areas has taken a little of the free block.
  const std::uintptr_t inUse = allocate(keeper->pageSize * 16) + keeper->pageSize * 18;
  const auto heapEnd = reinterpret_cast<std::uintptr_t>(keeper->heapEnd);
  for (Area& area : areas)
    if (area.end > inUse && area.begin < heapEnd)
      area.end = std::max(area.begin, inUse - inUse % keeper->pageSize);
  keeper->areaCount = areas.size();
  std::ranges::copy(areas, keeper->areas.begin());
  // The first call of a function of the C library may write to a table, which the handler must not.
  keeper->save(stackLimit);

  const stack_t signalStack{
      .ss_sp = keeper->signalStack.data(), .ss_flags = 0, .ss_size = keeper->signalStack.size()};
  sigaltstack(&signalStack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = onWrite;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);

  getcontext(&keeper->keeping);
  keeper->keeping.uc_stack.ss_sp = keeper->stack.data();
  keeper->keeping.uc_stack.ss_size = keeper->stack.size();
  makecontext(&keeper->keeping, keep, 0);
  swapcontext(&keeper->taken, &keeper->keeping);
}

void rewind() {
  if (keeper != nullptr && !keeper->hasLostPage && keeper->heapEnd == sbrk(0) &&
      ++keeper->rewinds <= mostRewinds)
    setcontext(&keeper->keeping);
}

} // namespace elision::snapshot

#else

namespace elision::snapshot {

void prepare() {}
void take() {}
void rewind() {}

} // namespace elision::snapshot

#endif
