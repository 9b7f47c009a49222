// The values of DWARF, in each of their forms.
#pragma once

#include "profile/symbols/debug_info/sections.h"

enum { TC_FORM_IMPLICIT_CONST = 0x21 };

// What a unit's header says of its values.
typedef struct {
  uint16_t version;
  uint8_t offset_bytes, address_bytes;
} tc_dwarf_encoding;

typedef enum {
  // Absent, or of no use to us.
  TC_VALUE_NONE,
  TC_VALUE_NUMBER,
  TC_VALUE_ADDRESS,
  // An offset into `section`.
  TC_VALUE_TEXT,
  // The offset of an entry: from the start of its unit, or of the section.
  TC_VALUE_NEAR_ENTRY,
  TC_VALUE_ENTRY,
  // Indexes into the unit's tables.
  TC_VALUE_ADDRESS_INDEX,
  TC_VALUE_TEXT_INDEX,
  TC_VALUE_RANGES_INDEX,
  // A text or an entry in a supplementary file.
  TC_VALUE_ELSEWHERE,
} tc_value_kind;

typedef struct {
  tc_value_kind kind;
  tc_section_id section;
  uint64_t number;
} tc_dwarf_value;

tc_dwarf_value tc_dwarf_read_value(tc_reader *reader, uint64_t form, const tc_dwarf_encoding *encoding);
// Skips a text that ends with a NUL. An empty one gives no value.
tc_dwarf_value tc_dwarf_read_text(tc_reader *reader);

// Linkers leave the description of code that they dropped, and put 0 or a number near the largest for its address.
bool tc_dwarf_is_dropped(uint64_t address, const tc_dwarf_encoding *encoding);
