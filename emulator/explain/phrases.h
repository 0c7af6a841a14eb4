// The nouns that explanations share: objects, places and instructions. Like every sentence of this
// folder, they hold users' text as it is, and each view escapes it in its own way.
#pragma once

#include "elision/emulator/run.h"

namespace elision {

/// "object 2 (NSDate)"
std::string describeObject(const Run& run, ObjectId object, Address cls = Address::Null);
/// "NSString", or "Shop.Basket" for a class of Swift's
std::string describeClass(const Run& run, Address cls);
/// The same, or "nil", "a tagged pointer" and so on.
std::string describeOffered(const Run& run, const Handshake& handshake);
/// "make+12 (callee.s:9)"
std::string describePlace(const Run& run, CodeAddress code);
/// "`bl _make` at main+4 (demo.s:3)"
std::string describeInstruction(const Run& run, CodeAddress code);
/// The name of its function, or "the accept".
std::string_view describeAccept(const Handshake& handshake);
/// "at loop.m:12", for a loop that the branch at `code` closes.
std::string describeLoop(const Run& run, CodeAddress code);
/// "in its field _delegate"
std::string describeLink(const Run& run, const CycleLink& link);
/// " on thread 2", or nothing in a run that has one thread.
std::string describeThread(const Run& run, ThreadId thread);
/// "3 pool entries, 2 live objects, 32 bytes"
std::string describeLevel(const Level& level);
/// As the user wrote it if the user did, else disassembled.
std::string quoteInstruction(const Run& run, CodeAddress code);
/// "fd 03 1d aa"
std::string spellBytes(std::span<const std::uint8_t> bytes);
/// "arm64, objc4-866 (iOS 16, macOS 13), return-address design", and ", lazy binding" if so.
std::string describePlatform(const Platform& platform, Binding binding = Binding::Eager);
/// "40 bytes of code, 12 of stubs, 16 instructions, 1 code read"
std::string describeCost(const Cost& cost);
/// "1 elided, 2 pooled"
std::string describeTotals(const Totals& totals);
/// What a text says for an outcome or a reason. It is the name that JSON has, unless that name
/// would mislead a reader who has not looked it up.
std::string_view describe(Outcome outcome);
std::string_view describe(Reason reason);

} // namespace elision
