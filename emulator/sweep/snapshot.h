// Takes this operating-system process back to an earlier moment.
//
// A fork for each try would copy the page tables, and then fault in every page that the try
// touches. A snapshot write-protects the process's memory instead, and keeps a copy of each page
// when it is first written. Rewinding copies those pages back, and they stay writable while tries
// keep changing them. It knows nothing of what the pages hold, so no state can slip from one try
// into the next.
//
// Only memory and registers are rewound. So the process must have one thread, and must not hand a
// system call a buffer that it has not written to itself since the snapshot.
#pragma once

namespace elision::snapshot {

/// Makes `malloc` keep the memory that it gets from now on. Call it before allocating anything that
/// may be freed after the snapshot.
void prepare();

/// Returns at once, and again after each `rewind`. Call it once in a process.
void take();

/// Returns only if it cannot go back: on a system other than Linux with the GNU C library's
/// `malloc`, under a sanitizer, or when the process has changed too much.
void rewind();

} // namespace elision::snapshot
