// Offers and strong stores, for the library's own functions.
#pragma once

#include "elision/emulator/library/library.h"

namespace elision {

/// Ends a library method as compiled ARC code would: with a tail call to the offer.
void returnAutoreleased(Call& call, ObjectRef object);
/// From now on that tail call leads to a function of the program. Of several, the first counts.
void interposeOffer(Call& call, Address replacement);
/// Autoreleases in the middle of a function, where no caller can take the object back.
void autoreleaseInside(Call& call, ObjectRef object);
/// Serves the current call as that offer of `object`.
void returnThroughOffer(Call& call, Offer offer, ObjectRef object);
/// What objc_storeStrong does.
void storeStrong(Call& call, Address variable, ObjectRef value);

/// `objc_retain_xN` or `objc_release_xN`, if `name` is one.
std::optional<LibraryFunction> findByRegister(std::string_view name, Target target);

} // namespace elision
