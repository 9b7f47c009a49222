#include "profile/symbols/debug_info/dwarf_unit.h"

// Of all the abbreviations of a unit. Real ones have a few thousand.
enum { MAX_FIELDS = 1 << 18 };
enum { UNIT_COMPILE = 1, UNIT_PARTIAL = 3, UNIT_SKELETON = 4, SPLIT_ID_BYTES = 8 };

static tc_attribute attribute_of(uint64_t code) {
  switch (code) {
    case 0x03: return TC_AT_NAME;
    case 0x10: return TC_AT_LINE_TABLE;
    case 0x11: return TC_AT_LOW_PC;
    case 0x12: return TC_AT_HIGH_PC;
    case 0x1b: return TC_AT_BUILD_FOLDER;
    case 0x31:  // abstract_origin, and then specification
    case 0x47: return TC_AT_ORIGIN;
    case 0x55: return TC_AT_RANGES;
    case 0x58: return TC_AT_CALL_FILE;
    case 0x59: return TC_AT_CALL_LINE;
    case 0x72: return TC_AT_TEXTS_BASE;
    case 0x74: return TC_AT_RANGES_BASE;
    // The second of each pair is the vendor's code that came before the standard's.
    case 0x6e:
    case 0x2007: return TC_AT_LINKAGE_NAME;
    case 0x73:
    case 0x2133: return TC_AT_ADDRESSES_BASE;
    case 0x76:
    case 0x2130: return TC_AT_SPLIT_FILE;
    default: return TC_AT_UNUSED;
  }
}

// ---- Abbreviations and entries

static void read_fields(tc_dwarf_unit *unit, tc_reader *reader) {
  for (;;) {
    uint64_t code = tc_read_unsigned(reader);
    tc_dwarf_field field = {attribute_of(code), (uint32_t)tc_read_unsigned(reader)};
    if (field.form == TC_FORM_IMPLICIT_CONST) field.constant = tc_read_signed(reader);
    if (!code && !field.form) return;
    bool is_kept = unit->fields.count < MAX_FIELDS && TC_VEC_PUSH(unit->map->ctx, &unit->fields, field);
    if (!tc_sections_require(unit->sections, is_kept)) return;
  }
}

static void load_abbreviations(tc_dwarf_unit *unit, uint64_t offset) {
  tc_ctx *ctx = unit->map->ctx;
  if (unit->has_abbreviations && unit->abbreviations_offset == offset) return;
  unit->abbreviations.count = unit->fields.count = 0;
  tc_map_free(ctx, &unit->abbreviation_by_code);
  tc_reader reader = tc_reader_at(unit->sections, TC_DEBUG_ABBREV, offset);
  for (uint64_t code; reader.at < reader.end && (code = tc_read_unsigned(&reader));) {
    tc_dwarf_abbreviation abbreviation = {tc_read_unsigned(&reader), .first_field = unit->fields.count};
    abbreviation.has_children = tc_read_byte(&reader);
    read_fields(unit, &reader);
    abbreviation.end_field = unit->fields.count;
    bool is_kept = unit->abbreviations.count < MAX_FIELDS && TC_VEC_PUSH(ctx, &unit->abbreviations, abbreviation) &&
                   tc_map_set(ctx, &unit->abbreviation_by_code, code, 0, unit->abbreviations.count);
    tc_sections_require(unit->sections, is_kept && abbreviation.tag);
  }
  unit->has_abbreviations = tc_reads_are_fine(unit->sections);
  unit->abbreviations_offset = offset;
}

void tc_dwarf_read_entry(const tc_dwarf_unit *unit, tc_reader *reader, tc_dwarf_entry *entry) {
  entry->tag = 0;
  entry->has_children = false;
  uint64_t code = tc_read_unsigned(reader);
  uint32_t number = tc_map_get(&unit->abbreviation_by_code, code, 0);
  if (!code || !tc_sections_require(unit->sections, number != 0)) return;
  const tc_dwarf_abbreviation *abbreviation = &unit->abbreviations.items[number - 1];
  // Most entries describe types and variables, and clearing their values would take longer than reading them.
  if (abbreviation->tag == TC_TAG_FUNCTION || abbreviation->tag == TC_TAG_INLINED_CALL) *entry = (tc_dwarf_entry){0};
  entry->tag = abbreviation->tag;
  entry->has_children = abbreviation->has_children;
  for (uint32_t index = abbreviation->first_field; index < abbreviation->end_field; index++) {
    const tc_dwarf_field *field = &unit->fields.items[index];
    tc_dwarf_value value = tc_dwarf_read_value(reader, field->form, &unit->encoding);
    if (field->form == TC_FORM_IMPLICIT_CONST) value.number = field->constant;
    if (value.kind == TC_VALUE_NEAR_ENTRY)
      value = (tc_dwarf_value){TC_VALUE_ENTRY, .number = unit->start + value.number};
    entry->values[field->attribute] = value;
  }
}

// ---- The unit's tables

// `base` is the root's attribute that says where the table starts.
static uint64_t table_item(const tc_dwarf_unit *unit, tc_section_id id, tc_attribute base, uint64_t index) {
  size_t width = id == TC_DEBUG_ADDR ? unit->encoding.address_bytes : unit->encoding.offset_bytes;
  tc_reader reader = tc_reader_at(unit->sections, id, unit->root.values[base].number + index * width);
  return tc_read_fixed(&reader, width);
}

static uint64_t address_at(const tc_dwarf_unit *unit, uint64_t index) {
  return table_item(unit, TC_DEBUG_ADDR, TC_AT_ADDRESSES_BASE, index);
}

static uint64_t address_of(const tc_dwarf_unit *unit, tc_dwarf_value value) {
  return value.kind == TC_VALUE_ADDRESS_INDEX ? address_at(unit, value.number) : value.number;
}

uint32_t tc_dwarf_want_text(const tc_dwarf_unit *unit, tc_dwarf_value value) {
  if (value.kind == TC_VALUE_TEXT_INDEX) {
    uint64_t offset = table_item(unit, TC_DEBUG_STR_OFFSETS, TC_AT_TEXTS_BASE, value.number);
    value = (tc_dwarf_value){TC_VALUE_TEXT, TC_DEBUG_STR, offset};
  }
  if (value.kind != TC_VALUE_TEXT || !tc_reads_are_fine(unit->sections)) return 0;
  return tc_source_map_want_text(unit->map, value.section, value.number);
}

void tc_dwarf_unit_load(tc_dwarf_unit *unit, uint64_t start) {
  tc_sections *sections = unit->sections;
  tc_dwarf_encoding *encoding = &unit->encoding;
  tc_reader *reader = &unit->children;
  *reader = tc_reader_at(sections, TC_DEBUG_INFO, start);
  encoding->offset_bytes = tc_read_unit_length(reader);
  unit->start = start;
  unit->end = tc_reads_are_fine(sections) ? reader->end : 0;
  unit->root = (tc_dwarf_entry){0};
  encoding->version = (uint16_t)tc_read_fixed(reader, 2);
  uint8_t type = UNIT_COMPILE;
  if (encoding->version == 5) {
    type = tc_read_byte(reader);
    encoding->address_bytes = tc_read_byte(reader);
  }
  uint64_t abbreviations = tc_read_fixed(reader, encoding->offset_bytes);
  if (encoding->version < 5) encoding->address_bytes = tc_read_byte(reader);
  if (type == UNIT_SKELETON) tc_read_skip(reader, SPLIT_ID_BYTES);
  bool is_known = encoding->version >= 2 && encoding->version <= 5;
  if (!tc_sections_require(sections, is_known && (encoding->address_bytes == 4 || encoding->address_bytes == 8)))
    return;
  if (type != UNIT_COMPILE && type != UNIT_PARTIAL && type != UNIT_SKELETON) return;
  load_abbreviations(unit, abbreviations);
  tc_dwarf_read_entry(unit, reader, &unit->root);
  unit->base_address = address_of(unit, unit->root.values[TC_AT_LOW_PC]);
}

// ---- Ranges

enum {
  RANGE_END_OF_LIST,
  RANGE_BASE_INDEX,
  RANGE_START_INDEX_END_INDEX,
  RANGE_START_INDEX_LENGTH,
  RANGE_OFFSET_PAIR,
  RANGE_BASE,
  RANGE_START_END,
  RANGE_START_LENGTH,
};

typedef struct {
  const tc_dwarf_unit *unit;
  tc_place_visitor *visit;
  void *state;
  uint64_t base;
  bool is_base_dropped;
} range_walk;

static void visit_range(const range_walk *walk, uint64_t start, uint64_t end) {
  const tc_dwarf_unit *unit = walk->unit;
  if (!tc_reads_are_fine(unit->sections) || tc_dwarf_is_dropped(start, &unit->encoding)) return;
  tc_source_places places = tc_source_map_between(unit->map, start, end);
  unit->sections->work += (uint64_t)(places.end - places.first);
  for (tc_source_place *place = places.first; place < places.end; place++) walk->visit(walk->state, place);
}

static void visit_offsets(const range_walk *walk, uint64_t start, uint64_t end) {
  if (!walk->is_base_dropped) visit_range(walk, walk->base + start, walk->base + end);
}

// Up to DWARF 4.
static void walk_ranges(range_walk *walk, uint64_t offset) {
  const tc_dwarf_encoding *encoding = &walk->unit->encoding;
  uint64_t sets_base = encoding->address_bytes == 4 ? UINT32_MAX : UINT64_MAX;
  for (tc_reader reader = tc_reader_at(walk->unit->sections, TC_DEBUG_RANGES, offset);;) {
    uint64_t start = tc_read_fixed(&reader, encoding->address_bytes);
    uint64_t end = tc_read_fixed(&reader, encoding->address_bytes);
    if (!start && !end) return;
    if (start == sets_base) {
      // Here a base of 0 is the usual way back to absolute addresses, so linkers mark dropped code with 1.
      walk->base = end;
      walk->is_base_dropped = end && tc_dwarf_is_dropped(end == 1 ? 0 : end, encoding);
    } else {
      visit_offsets(walk, start, end);
    }
  }
}

static uint64_t read_address(const tc_dwarf_unit *unit, tc_reader *reader, bool is_index) {
  return is_index ? address_at(unit, tc_read_unsigned(reader)) : tc_read_fixed(reader, unit->encoding.address_bytes);
}

static void walk_range_list(range_walk *walk, uint64_t offset) {
  const tc_dwarf_unit *unit = walk->unit;
  for (tc_reader reader = tc_reader_at(unit->sections, TC_DEBUG_RNGLISTS, offset);;) {
    uint8_t kind = tc_read_byte(&reader);
    if (kind == RANGE_END_OF_LIST || !tc_sections_require(unit->sections, kind <= RANGE_START_LENGTH)) return;
    bool has_indexes = kind < RANGE_OFFSET_PAIR;
    uint64_t first = kind == RANGE_OFFSET_PAIR ? tc_read_unsigned(&reader) : read_address(unit, &reader, has_indexes);
    if (kind == RANGE_OFFSET_PAIR) {
      visit_offsets(walk, first, tc_read_unsigned(&reader));
    } else if (kind == RANGE_BASE || kind == RANGE_BASE_INDEX) {
      walk->base = first;
      walk->is_base_dropped = tc_dwarf_is_dropped(first, &unit->encoding);
    } else if (kind == RANGE_START_LENGTH || kind == RANGE_START_INDEX_LENGTH) {
      visit_range(walk, first, first + tc_read_unsigned(&reader));
    } else {
      visit_range(walk, first, read_address(unit, &reader, has_indexes));
    }
  }
}

void tc_dwarf_visit_places(const tc_dwarf_unit *unit, const tc_dwarf_entry *entry, tc_place_visitor *visit,
                           void *state) {
  range_walk walk = {unit, visit, state, unit->base_address};
  tc_dwarf_value low = entry->values[TC_AT_LOW_PC], high = entry->values[TC_AT_HIGH_PC];
  tc_dwarf_value ranges = entry->values[TC_AT_RANGES];
  if (low.kind && high.kind) {
    uint64_t start = address_of(unit, low);
    visit_range(&walk, start, high.kind == TC_VALUE_NUMBER ? start + high.number : address_of(unit, high));
  } else if (ranges.kind == TC_VALUE_RANGES_INDEX) {
    uint64_t offset = table_item(unit, TC_DEBUG_RNGLISTS, TC_AT_RANGES_BASE, ranges.number);
    walk_range_list(&walk, unit->root.values[TC_AT_RANGES_BASE].number + offset);
  } else if (ranges.kind) {
    (unit->encoding.version == 5 ? walk_range_list : walk_ranges)(&walk, ranges.number);
  }
}
