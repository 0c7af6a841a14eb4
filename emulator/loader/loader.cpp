// Every image gets its addresses before any is bound, since each may refer to any other.
#include "elision/emulator/loader/loader.h"

#include "elision/emulator/loader/file_image.h"
#include "elision/emulator/loader/linked_file.h"
#include "elision/emulator/loader/placement.h"

#include <fmt/format.h>

#include <numeric>
#include <ranges>
#include <set>
#include <utility>

namespace elision {
namespace {

/// The section by which a library replaces the imports of all other images.
constexpr std::string_view interposeSection = "__interpose";

constexpr std::uint64_t oneMebibyte = 1 << 20;
constexpr std::uint64_t smallestPage = 4096;

bool overlap(AddressRange first, AddressRange second) {
  return first.begin < second.end() && second.begin < first.end();
}

void checkRunnable(const macho::File& file) {
  if (file.isArmv7k)
    throw InputError("armv7k has a calling convention that elision does not run; 'elision scan' "
                     "reads it");
  if (const macho::Section* modules = file.findSection("__module_info");
      modules != nullptr && modules->segment == "__OBJC")
    throw InputError("the legacy Objective-C ABI of 32-bit macOS is not supported; compile for "
                     "i386-apple-ios-simulator");
  if (!file.isObject() && file.hasDyldRelocations)
    throw InputError("it was linked for a system older than iOS 3.1 or Mac OS X 10.6, which "
                     "elision does not load; 'elision scan' reads it");
}

/// Of all that a linked file maps.
AddressRange extentOf(const macho::File& file) {
  AddressRange extent;
  for (const macho::Segment& segment : file.segments) {
    if (!segment.isLoaded)
      continue;
    if (bits(segment.range.begin) % smallestPage != 0 || segment.range.begin < extent.end())
      throwDamaged(fmt::format("segment {} does not begin a page of its own", segment.name));
    extent.begin = extent.size == 0 ? segment.range.begin : extent.begin;
    extent.size = segment.range.end() - extent.begin;
  }
  return extent;
}

/// What an object sees beyond its own image: first the other images, and then the host.
class OtherImages final : public Imports {
public:
  OtherImages(const Exported& exported, Imports& host) : exported_(exported), host_(host) {}

  std::optional<std::string> refusal(std::string_view name) override {
    return exported_.find(name) ? std::nullopt : host_.refusal(name);
  }
  Address function(std::string_view name) override {
    const std::optional<Address> found = exported_.find(name);
    return found ? *found : host_.function(name);
  }
  Address address(std::string_view name) override {
    const std::optional<Address> found = exported_.find(name);
    return found ? *found : host_.address(name);
  }
  Address binder(Address pointer, Address function) override {
    return host_.binder(pointer, function);
  }
  Address selector(std::string_view name) override { return host_.selector(name); }

private:
  const Exported& exported_;
  Imports& host_;
};

/// Leads each import that a library interposes to its replacement, as dyld does.
class InterposedImports final : public Imports {
public:
  explicit InterposedImports(Imports& plain) : plain_(plain) {}

  void add(const Image& image) {
    replacements_.insert(image.replacements.begin(), image.replacements.end());
  }

  std::optional<std::string> refusal(std::string_view name) override {
    return plain_.refusal(name);
  }
  Address function(std::string_view name) override {
    // What nothing defines has one address as a function, and another as a symbol.
    const auto found =
        replacements_.empty() ? replacements_.end() : replacements_.find(plain_.address(name));
    return found != replacements_.end() ? found->second : plain_.function(name);
  }
  Address address(std::string_view name) override {
    const Address original = plain_.address(name);
    const auto found = replacements_.find(original);
    return found != replacements_.end() ? found->second : original;
  }
  Address binder(Address pointer, Address function) override {
    return plain_.binder(pointer, function);
  }
  Address selector(std::string_view name) override { return plain_.selector(name); }

private:
  Imports& plain_;
  std::map<Address, Address> replacements_;
};

/// An `__interpose` section holds pairs of a replacement and an original.
void listReplacements(Image& image, unsigned pointerSize) {
  for (const LoadedSection& section : image.sections)
    for (std::uint64_t offset = 0;
         section.name == interposeSection && offset + 2 * pointerSize <= section.range.size;
         offset += 2 * pointerSize)
      image.replacements.emplace(
          pointerAt(image, section.range.begin + offset + pointerSize, pointerSize),
          pointerAt(image, section.range.begin + offset, pointerSize));
}

bool interposes(const Unit& unit) {
  return unit.object.find(interposeSection) != std::string::npos &&
         macho::read(unit.path, unit.object).findSection(interposeSection) != nullptr;
}

class Loader {
public:
  Loader(std::span<const Unit> units, const LinkOptions& options)
      : units_(units), options_(options), taken_{options.reserved}, free_(options.libraries) {}

  std::deque<Image> load(Imports& imports) {
    group();
    for (Pending& each : pending_)
      if (units_[each.units.front()].origin == Origin::Linked)
        blaming(each.units.front(), [&] { placeFile(each); });
      else
        placeObjects(each);

    // A library that interposes calls the originals itself.
    OtherImages others(exported_, imports);
    InterposedImports interposedOthers(others);
    InterposedImports interposedHost(imports);
    for (Pending& each : pending_)
      if (each.interposes) {
        bind(each, others, imports);
        listReplacements(each.image, info(options_.target).pointerSize);
        interposedOthers.add(each.image);
        interposedHost.add(each.image);
      }
    std::deque<Image> images;
    for (Pending& each : pending_) {
      if (!each.interposes)
        bind(each, interposedOthers, interposedHost);
      images.push_back(std::move(each.image));
    }
    return images;
  }

private:
  struct Pending {
    std::vector<std::size_t> units;
    /// Objects have the first, and a linked file the rest.
    std::unique_ptr<Placement> placement;
    Image image;
    std::vector<macho::Export> exports;
    bool interposes = false;
  };

  /// Objects ask `others` for all that they lack. A linked file asks `host` for what no image has.
  void bind(Pending& pending, Imports& others, Imports& host) {
    if (pending.placement)
      pending.image = link(std::move(*pending.placement), options_, others);
    else
      blaming(pending.image.unit, [&] {
        applyFixups(pending.image, exported_, options_.binding, host);
        nameFunctions(pending.image, pending.exports);
      });
    listInitialisers(pending.image);
  }

  void blaming(std::size_t unit, const std::function<void()>& work) const {
    try {
      work();
    } catch (const InputError& error) {
      throw InputError(units_[unit].path, error.what());
    }
  }

  void group() {
    std::map<unsigned, std::size_t> byNumber;
    // The program is the first image, so an object that interposes waits for the next of its kind.
    std::vector<std::size_t> order(units_.size());
    std::iota(order.begin(), order.end(), 0);
    if (units_.size() > 1 && units_[0].origin != Origin::Linked &&
        units_[1].image == units_[0].image && interposes(units_[0]))
      std::swap(order[0], order[1]);
    for (const std::size_t index : order) {
      const Unit& unit = units_[index];
      // Only a library can interpose, so such an object becomes one.
      const bool isInterposer = interposes(unit);
      const std::size_t image =
          unit.origin == Origin::Linked || isInterposer
              ? pending_.size()
              : byNumber.try_emplace(unit.image, pending_.size()).first->second;
      if (image == maxImages)
        throw InputError(unit.path, fmt::format("more than the limit of {} images", maxImages));
      pending_.resize(std::max(pending_.size(), image + 1));
      pending_[image].units.push_back(index);
      pending_[image].interposes = isInterposer;
    }
  }

  /// Whole mebibytes, so that a slide leaves the low digits of an address as they were.
  AddressRange takeRoom(std::uint64_t size) {
    const AddressRange room{free_.begin, (size / oneMebibyte + 1) * oneMebibyte};
    if (room.size > free_.size)
      throw InputError(fmt::format("the images need more than the limit of {} MiB",
                                   options_.libraries.size / oneMebibyte));
    free_ = {room.end(), free_.size - room.size};
    return room;
  }

  std::uint64_t chooseSlide(const macho::File& file) {
    const AddressRange extent = extentOf(file);
    const Address top{std::uint64_t{1} << (file.pointerSize() == 8 ? 47 : 32)};
    const bool isFree =
        extent.begin != Address::Null && extent.end() <= top &&
        std::ranges::none_of(taken_, [&](AddressRange other) { return overlap(extent, other); });
    // One that stays counts towards the limit too.
    const AddressRange room = takeRoom(extent.size);
    if (!isFree && !file.canSlide)
      throw InputError(fmt::format("it runs only at {:#x}, which is taken; link it with -pie",
                                   bits(extent.begin)));
    if (isFree)
      taken_.push_back(extent);
    return isFree ? 0 : bits(room.begin) - bits(extent.begin);
  }

  void placeFile(Pending& pending) {
    const std::size_t unit = pending.units.front();
    const auto file = std::make_shared<const macho::File>(macho::read(units_[unit].object));
    if (file->isObject())
      throw InputError("this is an object, not a linked file");
    checkRunnable(*file);
    Image& image = pending.image = imageOf(file, chooseSlide(*file));
    image.unit = unit;
    for (LoadedSection& section : image.sections)
      section.unit = unit;
    pending.exports = macho::readExports(*file);
    Exported::Symbols symbols;
    for (const macho::Export& each : pending.exports)
      symbols.emplace(withoutUnderscore(each.name),
                      each.address + (each.isAbsolute ? 0 : image.slide));
    exported_.add(file->installName, std::move(symbols));
  }

  void placeObjects(Pending& pending) {
    constexpr std::uint64_t furtherRoom = 8 * oneMebibyte;
    LinkOptions options = options_;
    if (std::exchange(hasObjects_, true))
      blaming(pending.units.front(), [&] {
        options.code = {takeRoom(furtherRoom).begin, furtherRoom};
        options.data = {takeRoom(furtherRoom).begin, furtherRoom};
      });
    pending.placement = std::make_unique<Placement>(units_, pending.units, options);
    for (const PlacedObject& object : pending.placement->objects)
      blaming(object.unitIndex, [&] { checkRunnable(*object.file); });
    if (pending_.size() == 1)
      return;
    Exported::Symbols symbols;
    for (const auto& [name, definition] : pending.placement->definitions())
      if (definition.rival == nullptr && !name.starts_with("ltmp"))
        symbols.emplace(withoutUnderscore(name), definition.address);
    exported_.add(std::nullopt, std::move(symbols));
  }

  void listInitialisers(Image& image) const {
    const unsigned size = info(options_.target).pointerSize;
    for (const LoadedSection& section : image.sections) {
      const Bytes bytes = image.bytesFrom(section.range.begin).substr(0, section.range.size);
      if (section.name == "__mod_init_func")
        for (std::size_t offset = 0; offset + size <= bytes.size(); offset += size)
          image.initialisers.push_back(pointerAt(image, section.range.begin + offset, size));
      else if (section.name == "__init_offsets" && image.file)
        for (std::size_t offset = 0; offset + 4 <= bytes.size(); offset += 4)
          image.initialisers.push_back(image.file->base + image.slide +
                                       elision::load<std::uint32_t>(bytes, offset));
    }
  }

  std::span<const Unit> units_;
  const LinkOptions& options_;
  std::vector<Pending> pending_;
  Exported exported_;
  std::vector<AddressRange> taken_;
  AddressRange free_;
  bool hasObjects_ = false;
};

} // namespace

std::deque<Image> loadImages(std::span<const Unit> units, const LinkOptions& options,
                             Imports& imports) {
  return Loader(units, options).load(imports);
}

std::vector<const Image*> initialisationOrder(const std::deque<Image>& images) {
  std::vector<const Image*> order;
  std::set<const Image*> seen;
  const std::function<void(const Image*)> visit = [&](const Image* image) {
    if (!seen.insert(image).second)
      return;
    if (image->file)
      for (const std::string_view library : image->file->libraries)
        for (const Image& other : images)
          if (other.file && other.file->installName == library)
            visit(&other);
    order.push_back(image);
  };
  for (const auto& image : std::views::reverse(images))
    visit(&image);
  return order;
}

} // namespace elision
