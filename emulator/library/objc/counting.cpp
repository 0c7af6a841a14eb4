// The runtime's entry points for reference counts, handshakes and pools. Each reads its arguments,
// asks the model and sets its result.
#include "elision/emulator/library/objc/counting.h"
#include "elision/emulator/library/library.h"
#include "elision/emulator/library/objc/messaging.h"

#include <llvm/ADT/StringRef.h>

namespace elision {
namespace {

struct InterposedOffer {
  Address replacement{};
};

template <Offer kind>
void serveOffer(Call& call) {
  returnThroughOffer(call, kind, call.object(0));
}

template <Accept kind>
void serveAccept(Call& call) {
  call.result(call.runtime().accept(kind, call.object(0), call.returnAddress()));
}

template <Offer kind>
constexpr LibraryRow offerRow{name(kind), serveOffer<kind>};

template <Accept kind>
constexpr LibraryRow acceptRow{name(kind), serveAccept<kind>};

void serveRetain(Call& call) {
  call.result(call.runtime().retain(call.object(0)));
}

void serveRelease(Call& call) {
  call.runtime().release(call.object(0));
}

void popPool(Call& call) {
  const Address token = call.pointer(0);
  // The push may be in code that nobody pasted.
  if (!call.guesses().isInvented(bits(token)))
    call.runtime().popPool(token);
}

void pushPool(Call& call) {
  call.result(call.runtime().pushPool());
}

void printPool(Call& call) {
  call.chargeOutput(call.runtime().printPool().text.size());
}

constexpr LibraryRow countingTable[] = {
    {"elision_new",
     [](Call& call) { call.result(call.classes().instantiate(call.classes().root())); }},
    {"elision_leave", [](Call& call) { call.leave(); }},
    offerRow<Offer::AutoreleaseReturnValue>,
    offerRow<Offer::RetainAutoreleaseReturnValue>,
    offerRow<Offer::Autorelease>,
    offerRow<Offer::RetainAutorelease>,
    offerRow<Offer::RootAutorelease>,
    acceptRow<Accept::Retain>,
    acceptRow<Accept::UnsafeClaim>,
    acceptRow<Accept::Claim>,
    {"objc_retain", serveRetain},
    {"objc_release", serveRelease},
    {"objc_storeStrong", [](Call& call) { storeStrong(call, call.pointer(0), call.object(1)); }},
    {"objc_autoreleasePoolPush", pushPool},
    {"objc_autoreleasePoolPop", popPool},
    {"_objc_autoreleasePoolPush", pushPool},
    {"_objc_autoreleasePoolPop", popPool},
    {"_objc_autoreleasePoolPrint", printPool},
    {"_CFAutoreleasePoolPush", pushPool},
    {"_CFAutoreleasePoolPop", popPool},
    {"_CFAutoreleasePoolPrintPools", printPool},
    {"+[NSAutoreleasePool showPools]", printPool},
    {"__stack_chk_fail", [](Call&) { fault("the stack protector found the stack overwritten"); }},
};

constexpr LibraryVariable countingVariables[] = {
    {"__stack_chk_guard", plainVariable<0x5eed'c0de'd00d'fe00>}};

} // namespace

extern constexpr LibraryModule countingModule{
    .rows = countingTable, .variables = countingVariables, .callsBack = false};

std::optional<LibraryFunction> findByRegister(std::string_view name, Target target) {
  llvm::StringRef digits = name;
  const bool retains = digits.consume_front("objc_retain_x");
  unsigned index = 0;
  if (!(retains || digits.consume_front("objc_release_x")) || digits.getAsInteger(10, index) ||
      digits != std::to_string(index))
    return std::nullopt;
  // They came with the return-address design. Stubs use x16 and x17, and x18 is the platform's.
  if (!info(target).comparesReturnAddresses || index > 28 || (index >= 16 && index <= 18))
    return std::nullopt;
  const auto serve = [=](Call& call) {
    const ObjectRef object{call.inRegister(index)};
    if (retains)
      call.result(call.runtime().retain(object));
    else
      call.runtime().release(object);
  };
  return LibraryFunction{serve, false};
}

void storeStrong(Call& call, Address variable, ObjectRef value) {
  const ObjectRef previous = call.memory().object(variable);
  if (value == previous)
    return;
  call.runtime().retain(value);
  call.memory().setWord(variable, bits(value));
  call.runtime().release(previous);
}

void autoreleaseInside(Call& call, ObjectRef object) {
  // The offer returns into the current function, so that is the code which it reads.
  if (call.runtime().offer(Offer::Autorelease, object, call.runtime().ledger().function()) ==
      Continuation::SendAutorelease)
    sendMessage(call, object, call.classes().common().autorelease);
}

void returnThroughOffer(Call& call, Offer offer, ObjectRef object) {
  if (call.runtime().offer(offer, object, call.returnAddress()) == Continuation::SendAutorelease)
    tailSend(call, object, call.classes().common().autorelease);
  else
    call.result(object);
}

void returnAutoreleased(Call& call, ObjectRef object) {
  const ObjectRef offered = call.guesses().offerFor(object);
  const Address replacement = call.state<InterposedOffer>().replacement;
  if (replacement == Address::Null)
    return returnThroughOffer(call, Offer::AutoreleaseReturnValue, offered);
  // On the stack, the caller may have left no room for the argument.
  if (!call.hasArgumentRegisters())
    return call.result(call.invoke(replacement, {bits(offered)}));
  call.setArgument(0, bits(offered));
  call.tailCall(replacement);
}

void interposeOffer(Call& call, Address replacement) {
  if (Address& known = call.state<InterposedOffer>().replacement; known == Address::Null)
    known = replacement;
}

} // namespace elision
