#include "profile/symbols/binary.h"

#include "base/words.h"

// Limits on what is read to identify one file.
enum { HEADER_BYTES = 1024, MAX_TABLE_BYTES = 4 << 20, MAX_NOTE_BYTES = 64 << 10, MAX_NOTE_AREAS = 32 };
enum { HAS_SYMBOL_TABLE = 1, HAS_DEBUG_INFO = 2 };

static const char DAMAGED[] = "it is cut short or damaged";

uint64_t tc_binary_number(tc_str bytes, size_t offset, size_t width) {
  uint64_t value = 0;
  if (offset > bytes.size || width > bytes.size - offset) return 0;
  while (width--) value = value << 8 | bytes.data[offset + width];
  return value;
}

static uint32_t u32_at(tc_str bytes, size_t offset) { return (uint32_t)tc_binary_number(bytes, offset, 4); }

typedef struct {
  tc_host_file *file;
  uint64_t file_size;
  tc_binary binary;
  int note_areas;
} inspection;

// Whether the range lies in the file. If not, the binary is damaged.
static bool check_range(inspection *in, tc_file_range range) {
  if (range.offset <= in->file_size && range.size <= in->file_size - range.offset) return true;
  in->binary.problem = DAMAGED;
  return false;
}

static tc_str read_range(inspection *in, tc_file_range range, size_t max_size) {
  if (!check_range(in, range)) return TC_STR("");
  return tc_host_file_read(in->file, range.offset, (size_t)TC_MIN(range.size, max_size), 0);
}

// ---- ELF

enum { ELF_CLASS = 4, ELF_CLASS_64 = 2, ELF_ENCODING = 5, ELF_LITTLE_ENDIAN = 1, ELF_MACHINE = 18, ELF_ARM = 40 };
enum { SEGMENT_LOAD = 1, SEGMENT_NOTE = 4, SEGMENT_IS_EXECUTABLE = 1, NOTE_BUILD_ID = 3, NOTE_HEADER_BYTES = 12 };
enum { SECTION_TYPE = 4, SECTION_SYMBOLS = 2, SECTION_NOTE = 7, SECTION_NO_BITS = 8, SECTION_DYNAMIC_SYMBOLS = 11 };
enum { SECTION_FLAGS = 8, SECTION_IS_COMPRESSED = 0x800 };

// Where the fields lie that differ between the 32-bit and the 64-bit form.
typedef struct {
  uint8_t word;
  struct {
    uint8_t segments, sections, segment_count, section_count, names_section;
  } header;
  struct {
    uint8_t bytes, flags, offset, address, size, alignment;
  } segment;
  struct {
    uint8_t bytes, offset, size, link, alignment;
  } section;
} elf_layout;

static const elf_layout ELF32 = {4, {28, 32, 44, 48, 50}, {32, 24, 4, 8, 16, 28}, {40, 16, 20, 24, 32}};
static const elf_layout ELF64 = {8, {32, 40, 56, 60, 62}, {56, 4, 8, 16, 32, 48}, {64, 24, 32, 40, 48}};

static void read_notes(inspection *in, tc_file_range range, uint64_t alignment) {
  if (in->binary.build_id.size || ++in->note_areas > MAX_NOTE_AREAS) return;
  size_t padding = alignment == 8 ? 7 : 3;
  for (tc_str notes = read_range(in, range, MAX_NOTE_BYTES); notes.size >= NOTE_HEADER_BYTES;) {
    size_t name_size = u32_at(notes, 0), content_size = u32_at(notes, 4);
    if (name_size > notes.size || content_size > notes.size) return;
    size_t content = (NOTE_HEADER_BYTES + name_size + padding) & ~padding;
    tc_str name = tc_str_first(tc_str_skip(notes, NOTE_HEADER_BYTES), name_size);
    if (u32_at(notes, 8) == NOTE_BUILD_ID && tc_str_equals(name, TC_STR("GNU\0"))) {
      in->binary.build_id = tc_str_first(tc_str_skip(notes, content), content_size);
      return;
    }
    notes = tc_str_skip(notes, (content + content_size + padding) & ~padding);
  }
}

// Returns whether one of them is executable.
static bool read_segments(inspection *in, const elf_layout *elf, tc_str segments) {
  bool has_code = false;
  for (; segments.size; segments = tc_str_skip(segments, elf->segment.bytes)) {
    uint64_t alignment = tc_binary_number(segments, elf->segment.alignment, elf->word);
    if (u32_at(segments, 0) == SEGMENT_NOTE) {
      read_notes(in,
                 (tc_file_range){tc_binary_number(segments, elf->segment.offset, elf->word),
                                 tc_binary_number(segments, elf->segment.size, elf->word)},
                 alignment);
    } else if (u32_at(segments, 0) == SEGMENT_LOAD && u32_at(segments, elf->segment.flags) & SEGMENT_IS_EXECUTABLE &&
               !has_code) {
      has_code = true;
      in->binary.load_address = tc_binary_number(segments, elf->segment.address, elf->word);
      in->binary.load_alignment = alignment ? alignment : 1;
    }
  }
  return has_code;
}

static tc_file_range section_range(const elf_layout *elf, tc_str sections, uint64_t index) {
  tc_str section = tc_str_skip(sections, (size_t)TC_MIN(index * elf->section.bytes, sections.size));
  return (tc_file_range){tc_binary_number(section, elf->section.offset, elf->word),
                         tc_binary_number(section, elf->section.size, elf->word)};
}

static void read_sections(inspection *in, const elf_layout *elf, tc_str sections, uint64_t names_section) {
  tc_binary *binary = &in->binary;
  for (tc_str rest = sections; rest.size; rest = tc_str_skip(rest, elf->section.bytes)) {
    uint32_t type = u32_at(rest, SECTION_TYPE);
    if (type == SECTION_NOTE) {
      read_notes(in, section_range(elf, rest, 0), tc_binary_number(rest, elf->section.alignment, elf->word));
    } else if (type == SECTION_SYMBOLS || (type == SECTION_DYNAMIC_SYMBOLS && !binary->symbols.size)) {
      binary->symbols = section_range(elf, rest, 0);
      binary->symbol_names = section_range(elf, sections, u32_at(rest, elf->section.link));
      if (type == SECTION_SYMBOLS) binary->quality |= HAS_SYMBOL_TABLE;
    }
  }
  tc_str names = read_range(in, section_range(elf, sections, names_section), MAX_NOTE_BYTES);
  binary->has_readable_lines = tc_contains(names, TC_STR("debug_info"));
  if (binary->has_readable_lines) binary->quality |= HAS_DEBUG_INFO;
}

static bool is_elf_64(tc_str header) { return tc_binary_number(header, ELF_CLASS, 1) == ELF_CLASS_64; }

static tc_str read_section_table(inspection *in, const elf_layout *elf, tc_str header) {
  tc_file_range table = {tc_binary_number(header, elf->header.sections, elf->word),
                         tc_binary_number(header, elf->header.section_count, 2) * elf->section.bytes};
  return read_range(in, table, MAX_TABLE_BYTES);
}

tc_binary_section tc_binary_find_section(tc_host_file *file, uint64_t file_size, tc_str name) {
  inspection in = {file, file_size};
  tc_str header = read_range(&in, (tc_file_range){0, file_size}, HEADER_BYTES);
  const elf_layout *elf = is_elf_64(header) ? &ELF64 : &ELF32;
  tc_str sections = read_section_table(&in, elf, header);
  uint64_t names_section = tc_binary_number(header, elf->header.names_section, 2);
  tc_str names = read_range(&in, section_range(elf, sections, names_section), MAX_NOTE_BYTES);
  for (; sections.size; sections = tc_str_skip(sections, elf->section.bytes)) {
    tc_str own_name = tc_str_first(tc_str_skip(names, u32_at(sections, 0)), name.size + 1);
    if (!tc_str_equals(tc_str_split(&own_name, 0), name) || u32_at(sections, SECTION_TYPE) == SECTION_NO_BITS) continue;
    tc_file_range range = section_range(elf, sections, 0);
    if (!check_range(&in, range)) break;
    return (tc_binary_section){range, u32_at(sections, SECTION_FLAGS) & SECTION_IS_COMPRESSED, elf == &ELF64};
  }
  return (tc_binary_section){.problem = in.binary.problem};
}

static void identify_elf(inspection *in, tc_str header) {
  tc_binary *binary = &in->binary;
  bool is_64 = is_elf_64(header);
  const elf_layout *elf = is_64 ? &ELF64 : &ELF32;
  binary->format = is_64 ? TC_BINARY_ELF64 : TC_BINARY_ELF32;
  binary->has_thumb_bit = tc_binary_number(header, ELF_MACHINE, 2) == ELF_ARM;
  if (!check_range(in, (tc_file_range){elf->header.names_section, 2})) return;
  if (tc_binary_number(header, ELF_ENCODING, 1) != ELF_LITTLE_ENDIAN) {
    binary->problem = "it is not little-endian";
    return;
  }
  tc_file_range segments = {tc_binary_number(header, elf->header.segments, elf->word),
                            tc_binary_number(header, elf->header.segment_count, 2) * elf->segment.bytes};
  if (!read_segments(in, elf, read_range(in, segments, MAX_TABLE_BYTES))) {
    // An object file is no binary, and nothing to warn of.
    if (!binary->problem) binary->format = TC_BINARY_NONE;
    return;
  }
  read_sections(in, elf, read_section_table(in, elf, header), tc_binary_number(header, elf->header.names_section, 2));
}

// ---- Mach-O

enum { MACH_FILE_TYPE = 12, MACH_DSYM = 10, MACH_COMMAND_BYTES = 20, MACH_HEADER_BYTES = 32 };
enum { COMMAND_SYMBOLS = 2, COMMAND_UUID = 0x1b, COMMAND_HEADER_BYTES = 8, UUID_BYTES = 16, MACH_SYMBOL_BYTES = 16 };

static void identify_mach_o(inspection *in, tc_str header) {
  tc_binary *binary = &in->binary;
  binary->format = TC_BINARY_MACH_O;
  binary->quality = u32_at(header, MACH_FILE_TYPE) == MACH_DSYM ? HAS_DEBUG_INFO : 0;
  tc_str commands =
      read_range(in, (tc_file_range){MACH_HEADER_BYTES, u32_at(header, MACH_COMMAND_BYTES)}, MAX_TABLE_BYTES);
  for (; u32_at(commands, 4) >= COMMAND_HEADER_BYTES; commands = tc_str_skip(commands, u32_at(commands, 4))) {
    tc_str content = tc_str_skip(commands, COMMAND_HEADER_BYTES);
    if (u32_at(commands, 0) == COMMAND_UUID) binary->build_id = tc_str_first(content, UUID_BYTES);
    if (u32_at(commands, 0) != COMMAND_SYMBOLS) continue;
    binary->symbols = (tc_file_range){u32_at(content, 0), (uint64_t)u32_at(content, 4) * MACH_SYMBOL_BYTES};
    binary->symbol_names = (tc_file_range){u32_at(content, 8), u32_at(content, 12)};
  }
}

// ---- Breakpad

// `header` starts after the word MODULE.
static void identify_breakpad(inspection *in, tc_str header) {
  in->binary.format = TC_BINARY_BREAKPAD;
  in->binary.has_readable_lines = true;
  tc_str module = tc_str_split(&header, '\n');
  // The system and the processor come before the id.
  for (int word = 0; word < 3; word++) in->binary.build_id = tc_take_word(&module);
  while (tc_take_prefix(&header, TC_STR("INFO "))) {
    tc_str info = tc_str_split(&header, '\n');
    if (tc_take_prefix(&info, TC_STR("CODE_ID "))) in->binary.code_id = tc_take_word(&info);
  }
}

tc_binary tc_binary_identify(tc_host_file *file, uint64_t file_size) {
  inspection in = {file, file_size};
  tc_str header = read_range(&in, (tc_file_range){0, file_size}, HEADER_BYTES);
  tc_take_prefix(&header, TC_STR("\xef\xbb\xbf"));
  if (file_size && !header.size) {
    in.binary.problem = "it cannot be read";
  } else if (tc_str_starts_with(header, TC_STR("\177ELF"))) {
    identify_elf(&in, header);
  } else if (tc_str_starts_with(header, TC_STR("\xcf\xfa\xed\xfe"))) {
    identify_mach_o(&in, header);
  } else if (tc_take_prefix(&header, TC_STR("MODULE "))) {
    identify_breakpad(&in, header);
  } else {
    // The marks of gzip, zstd and zip.
    in.binary.is_compressed = tc_str_starts_with(header, TC_STR("\x1f\x8b")) ||
                              tc_str_starts_with(header, TC_STR("\x28\xb5\x2f\xfd")) ||
                              tc_str_starts_with(header, TC_STR("PK\3\4"));
  }
  check_range(&in, in.binary.symbols);
  check_range(&in, in.binary.symbol_names);
  return in.binary;
}
