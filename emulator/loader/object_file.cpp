#include "elision/emulator/loader/object_file.h"

#include "elision/emulator/input_error.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/MachO.h>

namespace elision {
namespace {

using llvm::object::MachOObjectFile;

class ObjectParser {
public:
  ObjectParser(const std::string& path, const MachOObjectFile& file) : path_(path), file_(file) {}

  ObjectFile parse() {
    object_.target = target();
    for (const llvm::object::SectionRef& section : file_.sections()) {
      if (file_.is64Bit())
        readSection(section, file_.getSection64(section.getRawDataRefImpl()));
      else
        readSection(section, file_.getSection(section.getRawDataRefImpl()));
    }
    for (const llvm::object::SymbolRef& symbol : file_.symbols()) {
      if (file_.is64Bit())
        readSymbol(file_.getSymbol64TableEntry(symbol.getRawDataRefImpl()));
      else
        readSymbol(file_.getSymbolTableEntry(symbol.getRawDataRefImpl()));
    }
    return std::move(object_);
  }

private:
  [[noreturn]] void damaged(const std::string& cause) const {
    throw InputError(path_, "damaged object file: " + cause);
  }

  Target target() const {
    using namespace llvm::MachO;
    const mach_header& header = file_.getHeader();
    if (file_.isLittleEndian() && file_.is64Bit() == ((header.cputype & CPU_ARCH_ABI64) != 0)) {
      switch (header.cputype) {
      case CPU_TYPE_ARM64:
        return (header.cpusubtype & ~CPU_SUBTYPE_MASK) == CPU_SUBTYPE_ARM64E ? Target::Arm64e
                                                                             : Target::Arm64;
      case CPU_TYPE_ARM64_32: return Target::Arm64_32;
      case CPU_TYPE_ARM:
        if (header.cpusubtype == CPU_SUBTYPE_ARM_V7K)
          throw InputError(path_, "armv7k has a calling convention that elision does not run");
        return Target::Arm;
      case CPU_TYPE_X86_64: return Target::X86_64;
      case CPU_TYPE_I386: return Target::I386;
      default: break;
      }
    }
    throw InputError(path_, "the object is for a processor that elision does not run (CPU type " +
                                std::to_string(header.cputype) + ")");
  }

  template <class Header>
  void readSection(const llvm::object::SectionRef& reference, const Header& header) {
    using namespace llvm::MachO;
    constexpr unsigned largestAlignment = 16;
    ObjectSection section;
    section.segment.assign(header.segname, strnlen(header.segname, sizeof header.segname));
    section.name.assign(header.sectname, strnlen(header.sectname, sizeof header.sectname));
    section.address = header.addr;
    section.size = header.size;
    section.isCode = (header.flags & (S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS)) != 0;
    section.isLoaded = (header.flags & S_ATTR_DEBUG) == 0 && section.name != "__eh_frame" &&
                       section.segment != "__LLVM" && section.segment != "__DWARF";
    if (!section.isLoaded) {
      object_.sections.push_back(std::move(section));
      return;
    }
    if (header.align > largestAlignment)
      damaged("section " + section.name + " asks for an alignment of more than 64 KiB");
    section.alignment = std::uint64_t{1} << header.align;

    const unsigned type = header.flags & SECTION_TYPE;
    if (type >= S_THREAD_LOCAL_REGULAR && type <= S_THREAD_LOCAL_INIT_FUNCTION_POINTERS)
      throw InputError(path_, "thread-local variables are not supported; the program has one "
                              "thread, so make them static");
    if (section.segment == "__OBJC" && section.name == "__module_info")
      throw InputError(path_, "the legacy Objective-C ABI of 32-bit macOS is not supported; "
                              "compile for i386-apple-ios-simulator");
    if (type != S_ZEROFILL && type != S_GB_ZEROFILL) {
      const llvm::StringRef data = file_.getData();
      if (header.offset > data.size() || header.size > data.size() - header.offset)
        damaged("section " + section.name + " lies outside the file");
      section.content = data.substr(header.offset, header.size);
    }
    for (const llvm::object::RelocationRef& relocation : reference.relocations())
      section.relocations.push_back(decode(file_.getRelocation(relocation.getRawDataRefImpl())));
    if (type == S_NON_LAZY_SYMBOL_POINTERS || type == S_LAZY_SYMBOL_POINTERS)
      readPointerSymbols(section, header.reserved1);
    object_.sections.push_back(std::move(section));
  }

  Relocation decode(const llvm::MachO::any_relocation_info& raw) const {
    // Only the 32-bit containers have scattered records.
    const bool scattered = !file_.is64Bit() && (raw.r_word0 & llvm::MachO::R_SCATTERED) != 0;
    if (scattered)
      return {raw.r_word0 & 0xffffff,
              raw.r_word1,
              static_cast<std::uint8_t>(raw.r_word0 >> 24 & 0xf),
              static_cast<std::uint8_t>(raw.r_word0 >> 28 & 3),
              (raw.r_word0 >> 30 & 1) != 0,
              false,
              true};
    return {raw.r_word0,
            raw.r_word1 & 0xffffff,
            static_cast<std::uint8_t>(raw.r_word1 >> 28),
            static_cast<std::uint8_t>(raw.r_word1 >> 25 & 3),
            (raw.r_word1 >> 24 & 1) != 0,
            (raw.r_word1 >> 27 & 1) != 0,
            false};
  }

  void readPointerSymbols(ObjectSection& section, std::uint64_t first) const {
    using namespace llvm::MachO;
    const dysymtab_command table = file_.getDysymtabLoadCommand();
    const std::uint64_t count = section.size / info(object_.target).pointerSize;
    if (first + count > table.nindirectsyms)
      damaged("a pointer in section " + section.name + " has no indirect symbol");
    for (std::uint64_t index = first; index < first + count; ++index) {
      const std::uint32_t symbol = file_.getIndirectSymbolTableEntry(table, index);
      const bool filled = (symbol & (INDIRECT_SYMBOL_LOCAL | INDIRECT_SYMBOL_ABS)) != 0;
      section.pointerSymbols.push_back(filled ? std::nullopt : std::optional(symbol));
    }
  }

  std::string_view nameAt(std::uint64_t offset) const {
    constexpr std::size_t longestName = 4096;
    const llvm::StringRef strings = file_.getStringTableData();
    if (offset >= strings.size())
      damaged("a symbol's name lies outside the string table");
    const llvm::StringRef name =
        strings.substr(offset, longestName + 1).take_until([](char letter) { return letter == 0; });
    if (name.size() > longestName)
      throw InputError(path_, "a symbol's name is longer than the limit of 4,096 bytes");
    return {name.data(), name.size()};
  }

  template <class Entry>
  void readSymbol(const Entry& entry) {
    using namespace llvm::MachO;
    using Kind = ObjectSymbol::Kind;
    ObjectSymbol& symbol = object_.symbols.emplace_back();
    if ((entry.n_type & N_STAB) != 0)
      return;
    symbol.name = nameAt(entry.n_strx);
    symbol.value = entry.n_value;
    symbol.external = (entry.n_type & N_EXT) != 0;
    switch (entry.n_type & N_TYPE) {
    case N_INDR: // Another name for a symbol that is defined elsewhere.
      symbol.alias = std::exchange(symbol.name, nameAt(entry.n_value));
      symbol.kind = Kind::Undefined;
      break;
    case N_UNDF:
      symbol.kind = entry.n_value == 0 ? Kind::Undefined : Kind::Common;
      symbol.weak = (entry.n_desc & N_WEAK_REF) != 0;
      symbol.alignment = std::uint64_t{1} << GET_COMM_ALIGN(entry.n_desc);
      break;
    case N_ABS: symbol.kind = Kind::Absolute; break;
    case N_SECT:
      if (entry.n_sect == 0 || entry.n_sect > object_.sections.size())
        damaged("symbol " + std::string(symbol.name) + " is in no section");
      symbol.kind = Kind::Defined;
      symbol.section = entry.n_sect - 1;
      symbol.weak = (entry.n_desc & N_WEAK_DEF) != 0;
      symbol.thumb =
          info(object_.target).family == Family::Arm && (entry.n_desc & N_ARM_THUMB_DEF) != 0;
      if (symbol.thumb)
        object_.target = Target::Thumb;
      break;
    default: damaged("symbol " + std::string(symbol.name) + " is of an unknown kind");
    }
  }

  const std::string& path_;
  const MachOObjectFile& file_;
  ObjectFile object_;
};

} // namespace

bool looksLikeBinary(std::string_view bytes) {
  for (const std::string_view magic : {"\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe", "\xfe\xed\xfa\xce",
                                       "\xca\xfe\xba\xbe", "!<arch>\n", "\177ELF"})
    if (bytes.starts_with(magic))
      return true;
  return false;
}

ObjectFile parseObject(const std::string& path, std::string_view bytes) {
  switch (llvm::identify_magic(bytes)) {
  case llvm::file_magic::macho_universal_binary:
  case llvm::file_magic::archive:
  case llvm::file_magic::macho_executable:
  case llvm::file_magic::macho_dynamically_linked_shared_lib:
  case llvm::file_magic::macho_bundle:
    throw InputError(path, "this is a linked binary, a universal file or an archive; 'run' takes "
                           "single object files, and 'elision scan' reads the others");
  default: break;
  }
  if (bytes.starts_with("\177ELF"))
    throw InputError(path, "this is an ELF file, not a Mach-O object; compile for an Apple target");
  auto file = llvm::object::ObjectFile::createMachOObjectFile(llvm::MemoryBufferRef(bytes, path));
  if (!file)
    throw InputError(path, "damaged object file: " + llvm::toString(file.takeError()));
  if ((*file)->getHeader().filetype != llvm::MachO::MH_OBJECT)
    throw InputError(path, "this Mach-O file is not an object file");
  return ObjectParser(path, **file).parse();
}

} // namespace elision
