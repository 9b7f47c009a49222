// The values of protobuf's text format, read as the bits that go on the wire.
#pragma once

#include "wire/schema.h"

// A number or bool of this type; an enum's number counts as an int32. False if `word` is none, or is out of range.
TC_MUST_CHECK bool tc_text_read_scalar(tc_str word, tc_field_type type, uint64_t *bits);
// What would have been right, for an error message.
const char *tc_text_expected_scalar(tc_field_type type);

// The value of a field that is given by number: 0x and 8 or 16 digits are fixed-size, and other integers are varints.
TC_MUST_CHECK bool tc_text_read_untyped(tc_str word, tc_wire_type *type, uint64_t *bits);

// `text` follows a backslash. Writes up to 4 bytes at `*out`, advancing it. Returns how much it read; 0 if invalid.
size_t tc_text_read_escape(tc_str text, uint8_t **out);
