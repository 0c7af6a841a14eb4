#include "elision/tools/cli/command.h"

int main(int argc, char** argv) {
  using namespace elision;
  return static_cast<int>(dispatch({}, ELISION_VERSION, {argv + 1, argv + argc}));
}
