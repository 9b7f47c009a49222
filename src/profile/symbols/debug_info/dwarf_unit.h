// One unit of .debug_info: its header, its entries, and the addresses that an entry covers.
// Each call is a piece of work in the sense of sections.h.
#pragma once

#include "base/map.h"
#include "profile/symbols/debug_info/dwarf_forms.h"
#include "profile/symbols/debug_info/source_map.h"

enum { TC_TAG_INLINED_CALL = 0x1d, TC_TAG_FUNCTION = 0x2e };

// The attributes that we use.
typedef enum {
  TC_AT_UNUSED,
  TC_AT_NAME,
  TC_AT_LINKAGE_NAME,
  // The entry that this one is an instance or the definition of.
  TC_AT_ORIGIN,
  TC_AT_LOW_PC,
  TC_AT_HIGH_PC,
  TC_AT_RANGES,
  TC_AT_CALL_FILE,
  TC_AT_CALL_LINE,
  TC_AT_LINE_TABLE,
  TC_AT_BUILD_FOLDER,
  TC_AT_SPLIT_FILE,
  TC_AT_TEXTS_BASE,
  TC_AT_ADDRESSES_BASE,
  TC_AT_RANGES_BASE,
  TC_AT_COUNT,
} tc_attribute;

typedef struct {
  // 0 for the entry that ends a list of children.
  uint64_t tag;
  bool has_children;
  tc_dwarf_value values[TC_AT_COUNT];
} tc_dwarf_entry;

typedef struct {
  tc_attribute attribute;
  uint32_t form;
  uint64_t constant;
} tc_dwarf_field;

typedef struct {
  uint64_t tag;
  bool has_children;
  uint32_t first_field, end_field;
} tc_dwarf_abbreviation;

// Set the first two members and zero the rest. It can be used for one unit after another.
typedef struct {
  tc_sections *sections;
  tc_source_map *map;

  // `end` is 0 if not even the length was sound.
  uint64_t start, end;
  tc_dwarf_encoding encoding;
  tc_dwarf_entry root;
  // What follows the root.
  tc_reader children;
  uint64_t base_address;

  // Neighbours often share their abbreviations.
  bool has_abbreviations;
  uint64_t abbreviations_offset;
  TC_VEC(tc_dwarf_abbreviation) abbreviations;
  TC_VEC(tc_dwarf_field) fields;
  tc_map abbreviation_by_code;
} tc_dwarf_unit;

// Reads the header and the root. A unit of types gets an empty root.
void tc_dwarf_unit_load(tc_dwarf_unit *unit, uint64_t start);
// The values mean something only for the root, functions and inlined calls.
void tc_dwarf_read_entry(const tc_dwarf_unit *unit, tc_reader *reader, tc_dwarf_entry *entry);

// The map's number for the text, or 0 if the value is none.
uint32_t tc_dwarf_want_text(const tc_dwarf_unit *unit, tc_dwarf_value value);

// Calls `visit` with the places that the entry covers, perhaps twice if the work has to be done again.
typedef void tc_place_visitor(void *state, tc_source_place *place);
void tc_dwarf_visit_places(const tc_dwarf_unit *unit, const tc_dwarf_entry *entry, tc_place_visitor *visit,
                           void *state);
