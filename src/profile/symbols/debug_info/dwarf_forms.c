#include "profile/symbols/debug_info/dwarf_forms.h"

// How a form is stored, if it is not 1 to 8 bytes.
enum {
  UNKNOWN = 0,
  EMPTY = 9,
  SIXTEEN_BYTES,
  OFFSET,
  ADDRESS,
  UNSIGNED,
  SIGNED,
  TEXT,
};

enum { FORM_REF_ADDR = 0x10, FORM_INDIRECT = 0x16, FIRST_GNU_FORM = 0x1f00 };

typedef struct {
  uint8_t storage;
  uint8_t kind;
  uint8_t section;
  // The number is a length, and that many bytes follow.
  bool is_block;
} form_layout;

static const form_layout FORMS[] = {
    [0x01] = {ADDRESS, TC_VALUE_ADDRESS},                 // addr
    [0x03] = {2, .is_block = true},                       // block2
    [0x04] = {4, .is_block = true},                       // block4
    [0x05] = {2, TC_VALUE_NUMBER},                        // data2
    [0x06] = {4, TC_VALUE_NUMBER},                        // data4
    [0x07] = {8, TC_VALUE_NUMBER},                        // data8
    [0x08] = {TEXT},                                      // string
    [0x09] = {UNSIGNED, .is_block = true},                // block
    [0x0a] = {1, .is_block = true},                       // block1
    [0x0b] = {1, TC_VALUE_NUMBER},                        // data1
    [0x0c] = {1},                                         // flag
    [0x0d] = {SIGNED, TC_VALUE_NUMBER},                   // sdata
    [0x0e] = {OFFSET, TC_VALUE_TEXT, TC_DEBUG_STR},       // strp
    [0x0f] = {UNSIGNED, TC_VALUE_NUMBER},                 // udata
    [0x10] = {OFFSET, TC_VALUE_ENTRY},                    // ref_addr
    [0x11] = {1, TC_VALUE_NEAR_ENTRY},                    // ref1
    [0x12] = {2, TC_VALUE_NEAR_ENTRY},                    // ref2
    [0x13] = {4, TC_VALUE_NEAR_ENTRY},                    // ref4
    [0x14] = {8, TC_VALUE_NEAR_ENTRY},                    // ref8
    [0x15] = {UNSIGNED, TC_VALUE_NEAR_ENTRY},             // ref_udata
    [0x17] = {OFFSET, TC_VALUE_NUMBER},                   // sec_offset
    [0x18] = {UNSIGNED, .is_block = true},                // exprloc
    [0x19] = {EMPTY},                                     // flag_present
    [0x1a] = {UNSIGNED, TC_VALUE_TEXT_INDEX},             // strx
    [0x1b] = {UNSIGNED, TC_VALUE_ADDRESS_INDEX},          // addrx
    [0x1c] = {4, TC_VALUE_ELSEWHERE},                     // ref_sup4
    [0x1d] = {OFFSET, TC_VALUE_ELSEWHERE},                // strp_sup
    [0x1e] = {SIXTEEN_BYTES},                             // data16
    [0x1f] = {OFFSET, TC_VALUE_TEXT, TC_DEBUG_LINE_STR},  // line_strp
    [0x20] = {8},                                         // ref_sig8
    [0x21] = {EMPTY, TC_VALUE_NUMBER},                    // implicit_const
    [0x22] = {UNSIGNED},                                  // loclistx
    [0x23] = {UNSIGNED, TC_VALUE_RANGES_INDEX},           // rnglistx
    [0x24] = {8, TC_VALUE_ELSEWHERE},                     // ref_sup8
    [0x25] = {1, TC_VALUE_TEXT_INDEX},                    // strx1
    [0x26] = {2, TC_VALUE_TEXT_INDEX},                    // strx2
    [0x27] = {3, TC_VALUE_TEXT_INDEX},                    // strx3
    [0x28] = {4, TC_VALUE_TEXT_INDEX},                    // strx4
    [0x29] = {1, TC_VALUE_ADDRESS_INDEX},                 // addrx1
    [0x2a] = {2, TC_VALUE_ADDRESS_INDEX},                 // addrx2
    [0x2b] = {3, TC_VALUE_ADDRESS_INDEX},                 // addrx3
    [0x2c] = {4, TC_VALUE_ADDRESS_INDEX},                 // addrx4
};

// From FIRST_GNU_FORM.
static const form_layout GNU_FORMS[] = {
    [0x01] = {UNSIGNED, TC_VALUE_ADDRESS_INDEX},  // addr_index
    [0x02] = {UNSIGNED, TC_VALUE_TEXT_INDEX},     // str_index
    [0x20] = {OFFSET, TC_VALUE_ELSEWHERE},        // ref_alt
    [0x21] = {OFFSET, TC_VALUE_ELSEWHERE},        // strp_alt
};

static form_layout layout_of(uint64_t form) {
  if (form < TC_COUNT_OF(FORMS)) return FORMS[form];
  return form - FIRST_GNU_FORM < TC_COUNT_OF(GNU_FORMS) ? GNU_FORMS[form - FIRST_GNU_FORM] : (form_layout){UNKNOWN};
}

tc_dwarf_value tc_dwarf_read_text(tc_reader *reader) {
  tc_dwarf_value text = {TC_VALUE_NONE, reader->id, reader->at};
  while (tc_read_byte(reader)) text.kind = TC_VALUE_TEXT;
  return text;
}

tc_dwarf_value tc_dwarf_read_value(tc_reader *reader, uint64_t form, const tc_dwarf_encoding *encoding) {
  if (form == FORM_INDIRECT) form = tc_read_unsigned(reader);
  form_layout layout = layout_of(form);
  if (form == FORM_REF_ADDR && encoding->version == 2) layout.storage = ADDRESS;
  tc_dwarf_value value = {layout.kind, layout.section};
  switch (layout.storage) {
    case UNKNOWN: tc_sections_require(reader->sections, false); break;
    case EMPTY: break;
    case SIXTEEN_BYTES: tc_read_skip(reader, 16); break;
    case OFFSET: value.number = tc_read_fixed(reader, encoding->offset_bytes); break;
    case ADDRESS: value.number = tc_read_fixed(reader, encoding->address_bytes); break;
    case UNSIGNED: value.number = tc_read_unsigned(reader); break;
    case SIGNED: value.number = tc_read_signed(reader); break;
    case TEXT: return tc_dwarf_read_text(reader);
    default: value.number = tc_read_fixed(reader, layout.storage);
  }
  if (layout.is_block) tc_read_skip(reader, value.number);
  reader->sections->work++;
  return value;
}

bool tc_dwarf_is_dropped(uint64_t address, const tc_dwarf_encoding *encoding) {
  uint64_t largest = encoding->address_bytes == 4 ? UINT32_MAX : UINT64_MAX;
  return address == 0 || address >= largest - 1;
}
