#include "profile/symbols/debug_info/dwarf_lines.h"

// Of one table. Real ones have a few thousand.
enum { MAX_PATHS = 1 << 18 };
enum { CONTENT_NAME = 1, CONTENT_FOLDER = 2 };
enum {
  OP_EXTENDED = 0,
  OP_COPY = 1,
  OP_ADVANCE_ADDRESS = 2,
  OP_ADVANCE_LINE = 3,
  OP_SET_FILE = 4,
  OP_ADVANCE_BY_CONSTANT = 8,
  OP_ADVANCE_FIXED = 9,
  LAST_OPCODE = 255,
};
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2 };

static const tc_line_row FIRST_ROW = {.file = 1, .line = 1};

// ---- The header

static bool add_path(const tc_dwarf_lines *self, tc_line_paths *paths, tc_line_path path) {
  bool is_kept = paths->count < MAX_PATHS && TC_VEC_PUSH(self->unit->map->ctx, paths, path);
  return tc_sections_require(self->unit->sections, is_kept);
}

// Up to DWARF 4, both lists count from 1, and end with an empty name.
static void read_plain_paths(const tc_dwarf_lines *self, tc_reader *reader, tc_line_paths *paths, bool are_files) {
  tc_line_path path = {0};
  while (add_path(self, paths, path)) {
    path.name = tc_dwarf_read_text(reader);
    if (!path.name.kind) return;
    if (!are_files) continue;
    path.folder = tc_read_unsigned(reader);
    // Its time and its size.
    tc_read_unsigned(reader);
    tc_read_unsigned(reader);
  }
}

// From DWARF 5, a list starts with the contents and forms of its items.
static void read_described_paths(const tc_dwarf_lines *self, tc_reader *reader, tc_line_paths *paths) {
  uint8_t column_count = tc_read_byte(reader);
  tc_reader columns = *reader;
  for (int index = 0; index < 2 * column_count; index++) tc_read_unsigned(reader);
  for (uint64_t left = tc_read_unsigned(reader); left; left--) {
    tc_line_path path = {0};
    tc_reader column = columns;
    for (int index = 0; index < column_count; index++) {
      uint64_t content = tc_read_unsigned(&column);
      tc_dwarf_value value = tc_dwarf_read_value(reader, tc_read_unsigned(&column), &self->encoding);
      if (content == CONTENT_NAME) path.name = value;
      if (content == CONTENT_FOLDER) path.folder = value.number;
    }
    self->unit->sections->work++;
    if (!add_path(self, paths, path)) return;
  }
}

void tc_dwarf_lines_load(tc_dwarf_lines *self) {
  tc_sections *sections = self->unit->sections;
  *self = (tc_dwarf_lines){self->unit, self->unit->encoding, self->folders, self->files, .row = FIRST_ROW};
  self->folders.count = self->files.count = 0;
  tc_dwarf_value table = self->unit->root.values[TC_AT_LINE_TABLE];
  if (!table.kind) return;
  tc_reader reader = tc_reader_at(sections, TC_DEBUG_LINE, table.number);
  self->encoding.offset_bytes = tc_read_unit_length(&reader);
  uint16_t version = self->encoding.version = (uint16_t)tc_read_fixed(&reader, 2);
  // The sizes of an address, which the unit has too, and of a segment.
  if (version == 5) tc_read_skip(&reader, 2);
  uint64_t header_bytes = tc_read_fixed(&reader, self->encoding.offset_bytes);
  self->program = reader;
  tc_read_skip(&self->program, header_bytes);
  self->instruction_bytes = tc_read_byte(&reader);
  // How many operations an instruction has, and whether rows are statements.
  tc_read_skip(&reader, version >= 4 ? 2 : 1);
  uint8_t line_base = tc_read_byte(&reader);
  self->line_base = line_base < 128 ? line_base : line_base - 256;
  self->line_range = tc_read_byte(&reader);
  self->first_special = tc_read_byte(&reader);
  for (int opcode = 1; opcode < self->first_special; opcode++) self->operand_counts[opcode] = tc_read_byte(&reader);
  if (!tc_sections_require(sections, version >= 2 && version <= 5 && self->line_range && self->first_special)) return;
  if (version == 5) {
    read_described_paths(self, &reader, &self->folders);
    read_described_paths(self, &reader, &self->files);
  } else {
    read_plain_paths(self, &reader, &self->folders, false);
    read_plain_paths(self, &reader, &self->files, true);
  }
}

uint32_t tc_dwarf_lines_file(tc_dwarf_lines *self, uint64_t index) {
  const tc_dwarf_unit *unit = self->unit;
  if (index >= self->files.count) return 0;
  tc_line_path *path = &self->files.items[index];
  if (path->number || !path->name.kind) return path->number;
  tc_source_file file = {0};
  // From DWARF 5, folder 0 is itself the folder of the build.
  if (path->folder || self->encoding.version < 5) {
    file.parts[0] = tc_dwarf_want_text(unit, unit->root.values[TC_AT_BUILD_FOLDER]);
  }
  if (path->folder < self->folders.count)
    file.parts[1] = tc_dwarf_want_text(unit, self->folders.items[path->folder].name);
  file.parts[2] = tc_dwarf_want_text(unit, path->name);
  if (tc_reads_are_fine(unit->sections)) path->number = tc_source_map_add_file(unit->map, file);
  return path->number;
}

// ---- The program

typedef enum { CHANGES_ROW, SETS_ADDRESS, ADDS_ROW, ENDS_SEQUENCE } effect;

static effect read_extended(tc_reader *reader, tc_line_row *row) {
  uint64_t size = tc_read_unsigned(reader);
  tc_reader content = *reader;
  tc_read_skip(reader, size);
  uint8_t opcode = size ? tc_read_byte(&content) : 0;
  if (opcode != EXTENDED_SET_ADDRESS) return opcode == EXTENDED_END_SEQUENCE ? ENDS_SEQUENCE : CHANGES_ROW;
  row->address = tc_read_fixed(&content, (size_t)TC_MIN(size - 1, 8));
  return SETS_ADDRESS;
}

static uint64_t special_advance(const tc_dwarf_lines *self, int opcode) {
  return (uint64_t)((opcode - self->first_special) / self->line_range) * self->instruction_bytes;
}

static effect read_instruction(const tc_dwarf_lines *self, tc_reader *reader, tc_line_row *row) {
  uint8_t opcode = tc_read_byte(reader);
  if (opcode >= self->first_special) {
    int64_t line_advance = self->line_base + (opcode - self->first_special) % self->line_range;
    row->address += special_advance(self, opcode);
    row->line += (uint64_t)line_advance;
    return ADDS_ROW;
  }
  switch (opcode) {
    case OP_EXTENDED: return read_extended(reader, row);
    case OP_COPY: return ADDS_ROW;
    case OP_ADVANCE_ADDRESS: row->address += tc_read_unsigned(reader) * self->instruction_bytes; break;
    case OP_ADVANCE_LINE: row->line += tc_read_signed(reader); break;
    case OP_SET_FILE: row->file = tc_read_unsigned(reader); break;
    case OP_ADVANCE_BY_CONSTANT: row->address += special_advance(self, LAST_OPCODE); break;
    case OP_ADVANCE_FIXED: row->address += tc_read_fixed(reader, 2); break;
    default:
      for (int left = self->operand_counts[opcode]; left; left--) tc_read_unsigned(reader);
  }
  return CHANGES_ROW;
}

// A row lasts until the address of the next.
static void apply_previous_row(tc_dwarf_lines *self, uint64_t end, uint32_t owner) {
  tc_source_places places = tc_source_map_between(self->unit->map, self->previous.address, end);
  self->unit->sections->work += (uint64_t)(places.end - places.first);
  for (tc_source_place *place = places.first; place < places.end; place++) {
    if (place->owner != owner) continue;
    place->file = tc_dwarf_lines_file(self, self->previous.file);
    place->line = (uint32_t)self->previous.line;
  }
}

bool tc_dwarf_lines_run(tc_dwarf_lines *self, uint32_t owner) {
  const tc_sections *sections = self->unit->sections;
  if (self->program.at == self->program.end) return false;
  tc_reader reader = self->program;
  tc_line_row row = self->row;
  effect result = read_instruction(self, &reader, &row);
  bool is_row = result == ADDS_ROW || result == ENDS_SEQUENCE;
  bool ends_previous = is_row && self->has_previous && !self->is_dropped;
  if (ends_previous && tc_reads_are_fine(sections)) apply_previous_row(self, row.address, owner);
  if (!tc_reads_are_fine(sections)) return true;
  if (result == SETS_ADDRESS) self->is_dropped = tc_dwarf_is_dropped(row.address, &self->encoding);
  if (is_row) {
    self->previous = row;
    self->has_previous = result == ADDS_ROW;
  }
  self->row = result == ENDS_SEQUENCE ? FIRST_ROW : row;
  self->program = reader;
  return true;
}
