// Reads what an `[[expect]]` table says of a run.
#pragma once

#include "elision/scenarios/document.h"
#include "elision/scenarios/measure.h"

namespace elision {

/// The keys of such a table that state a result.
std::vector<std::string_view> claimKeys();

/// With what goes without saying, unless the table states nothing at all. Throws InputError.
std::vector<Claim> readClaims(const document::Table& table);

} // namespace elision
