// Makes a Process: links its images, and maps them and the host's areas.
#include "elision/emulator/input_error.h"
#include "elision/emulator/library/objc/counting.h"
#include "elision/emulator/loader/loader.h"
#include "elision/emulator/machine/program_parts.h"
#include "elision/emulator/macho/macho.h"
#include "elision/emulator/process/caller.h"
#include "elision/emulator/process/entry.h"
#include "elision/emulator/process/own_runtime.h"
#include "elision/emulator/process/process.h"

#include <fmt/format.h>

namespace elision {
namespace {

Memory& withHostAreas(Memory& memory) {
  for (const AddressRange area : {layout::library, layout::malloc, layout::heap, layout::stack})
    memory.map(area);
  return memory;
}

/// Throws InputError unless there are units, and all for one processor.
std::shared_ptr<Program> makeProgram(std::vector<Unit> units) {
  const Unit& first = firstUnit(units);
  for (const Unit& unit : units)
    if (info(unit.target).family != info(first.target).family ||
        info(unit.target).pointerSize != info(first.target).pointerSize)
      throw InputError(unit.path,
                       fmt::format("this is {} code, and cannot be linked with {}, which is {}",
                                   info(unit.target).name, first.path, info(first.target).name));
  const Target target = first.target;
  return std::make_shared<Program>(std::move(units), target);
}

} // namespace

Process::Process(std::vector<Unit> units, const RunOptions& options)
    : Process(makeProgram(std::move(units)), options) {
  link();
  load();
}

Process::Process(const Program& loaded, const RunOptions& options)
    : Process(Program::afresh(loaded), options) {
  program_->parts_->imports->repeat(imports_);
  load();
}

Process::Process(std::shared_ptr<Program> program, const RunOptions& options)
    : options_(options), program_(std::move(program)),
      memory_(withHostAreas(program_->parts_->memory)), functions_(program_->parts_->functions),
      cpu_(isaOf(program_->target()), memory_),
      call_({program_->target(), cpu_, memory_}, {*this, memory_, runtime_, classes_}),
      executor_(*this, cpu_, call_, *program_, functions_, options.maxSteps),
      allocator_(memory_, runtime_), guesses_({call_, cpu_, executor_, *program_}, options),
      imports_(call_, Platform(program_->target(), options.runtime)),
      runtime_(runtimeSetup(Platform(program_->target(), options.runtime)), *this), classes_(call_),
      scheduler_(
          call_, executor_, *program_,
          [this](AddressRange stack) { return cpu_.map(memory_.map(stack, Memory::Kind::Data)); }),
      binding_(options.binding.value_or(
          runtime_.platform().has(since::eagerBinding) ? Binding::Eager : Binding::Lazy)) {}

Process::~Process() {
  memory_.onMissing = nullptr;
}

RuntimeSetup Process::runtimeSetup(const Platform& platform) {
  if (options_.traceLimit > 0)
    tracer_.emplace(isaOf(platform.target()), cpu_, runtime_, *program_, options_);
  return {.platform = platform,
          .heap = layout::heap,
          .poolPages = layout::poolPages.begin,
          .acceptAddresses = {imports_.function(name(Accept::Retain)),
                              imports_.function(name(Accept::UnsafeClaim))},
          .keep = options_.keep,
          .observer = tracer_ ? &*tracer_ : nullptr};
}

void Process::link() {
  const auto log = std::make_shared<ImportLog>();
  ImportLog::Recorder recorder(*log, imports_);
  program_->images_ = std::make_shared<std::deque<Image>>(
      loadImages(program_->units(),
                 {program_->target(), binding_, options_.selectorStubs, layout::code, layout::data,
                  layout::libraries, layout::reserved},
                 recorder));
  program_->parts_->imports = log;
}

void Process::load() {
  mapImages();
  adoptSdk();
  if (hasOwnHandshake(*program_))
    runtime_.stopEliding();
  for (const Image& image : program_->images())
    if (!image.replacements.empty())
      interpose(image);
  exit_ = addFunction(std::string(exitName), [this](Call&) { executor_.finish(false); });
  guesses_.standIns().exempt(exit_);
  startUp_.emplace(call_, *program_);
}

void Process::interpose(const Image& image) {
  const Address offer = imports_.function(name(Offer::AutoreleaseReturnValue));
  if (const auto found = image.replacements.find(offer); found != image.replacements.end())
    interposeOffer(call_, found->second);
  call_.note(fmt::format("{} interposes functions, as a library of its own. That affects the calls "
                         "of the other files. Of the calls that Foundation or a stand-in makes, it "
                         "affects only the tail call of {}.",
                         program_->units()[image.unit].path, name(Offer::AutoreleaseReturnValue)));
}

/// The first input to state an SDK speaks for the program.
void Process::adoptSdk() {
  const auto& file = program_->image().file;
  std::optional<Sdk> sdk = file ? file->sdk : std::nullopt;
  for (const Unit& unit : program_->units())
    if (!file && !sdk && unit.origin != Origin::Linked)
      sdk = macho::read(unit.path, unit.object).sdk;
  if (!sdk)
    return;
  runtime_.setSdk(*sdk);
  if (sdk->predatesCoalescing() && runtime_.platform().has(since::coalescing) &&
      memory_.pointerSize() == 8)
    call_.note(fmt::format("The input was built against the SDK {}.{}, from before autumn 2020, so "
                           "the pool coalesces only with its top entry.",
                           sdk->version.major, sdk->version.minor));
}

void Process::mapImages() {
  for (const Image& image : program_->images())
    for (const Segment& segment : image.segments)
      memory_.map(segment);
  for (const auto& [begin, region] : memory_.regions())
    if (begin == layout::heap.begin)
      executor_.mapAndWatch(region, [this](Address address) { checkHeapAccess(address); });
    else if (begin == layout::malloc.begin)
      executor_.mapAndWatch(region, [this](Address address) { checkMallocAccess(address, true); });
    else if (!cpu_.map(region))
      throw std::bad_alloc();
}

} // namespace elision
