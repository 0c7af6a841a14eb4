#pragma once

#include "elision/runtime_model/guest_memory.h"

#include <string>

namespace elision {

enum class Message : std::uint8_t { Retain, Release, Autorelease, Dealloc };

/// What a pointer is that the object table does not know.
enum class Stranger : std::uint8_t {
  Class,
  Constant, ///< It ignores retain, release and autorelease, as a string literal does.
  Adopted,  ///< The guest has just added it with Runtime::adopt.
  Invalid,  ///< No object at all: the real runtime would crash on it.
};

/// The program, as the runtime sees it.
class Guest : public GuestMemory {
public:
  virtual Stranger identify(ObjectRef value) = 0;
  /// Sends a message from inside the runtime and waits for its result.
  virtual ObjectRef send(Message message, ObjectRef receiver) = 0;
  virtual Address classOf(ObjectRef value) = 0;
  virtual std::string className(Address cls) = 0;
};

} // namespace elision
