// Prints messages in protobuf's text format, with fields in wire order. It can stop after any line, and inside a long
// string, so a message of any size costs no memory.
#pragma once

#include "base/buffer.h"
#include "wire/schema.h"

typedef struct tc_text_printer tc_text_printer;

tc_text_printer *tc_text_printer_create(const tc_schema *schema, tc_buf *out, bool skips_unknown);

// Prints `name {`, and makes the well-formed message `bytes` the work to do. It must last until that is done.
void tc_text_printer_start(tc_text_printer *printer, tc_str name, const tc_schema_type *type, tc_str bytes);
// Prints until the output has `enough_bytes`, or for a few milliseconds. True when the message has been closed.
TC_MUST_CHECK bool tc_text_printer_work(tc_text_printer *printer, size_t enough_bytes);

// Between messages: braces around several of them.
void tc_text_printer_open_group(tc_text_printer *printer, tc_str name);
void tc_text_printer_close_groups(tc_text_printer *printer, uint32_t kept_groups);
