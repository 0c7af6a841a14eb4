#pragma once

#include "elision/tools/scan/file/bytes.h"
#include "elision/tools/scan/result.h"

namespace elision::scan {

/// Scans one Mach-O image. Throws InputError, with a cause that does not name the file.
SliceReport scanSlice(std::string path, Bytes image, RuntimeChoice runtime);

} // namespace elision::scan
