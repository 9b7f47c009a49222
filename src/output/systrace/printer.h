// Prints lines of systrace text from their facts. It needs nothing of a trace's threads or names: what it says of them
// comes from slots of ready-made text, which its owner fills. So the same printer serves in a helper Worker.
#pragma once

#include "output/systrace/payloads.h"

enum { TC_SLOT_COUNT = 1 << 13, TC_SLOT_TEXT_BYTES = 80 };

typedef struct {
  // Copying all of this is faster than copying just its used part.
  uint8_t short_text[TC_SLOT_TEXT_BYTES];
  uint32_t size;
  // The id in the printer's pool of a text that does not fit there.
  uint32_t long_text;
  // A NUL in a name has ended the line.
  bool ends_line;
} tc_slot;

typedef struct {
  int64_t ts_ns;
  // A tc_kernel_kind.
  uint8_t kind, flags;
  uint16_t cpu;
  // Slots: the line up to its CPU; and what is said of the previous task and of the next one, up to its priority.
  uint16_t prefix, prev, next;
  uint16_t prev_state;
  int32_t prev_prio, next_prio, target_cpu;
} tc_line_facts;

typedef struct {
  tc_line line;
  tc_field_writer fields;
  uint32_t kernel_version;
  tc_slot *slots;
  tc_pool long_texts;
  // The text from the CPU up to the microseconds, for the second that starts then.
  int64_t second_ns;
  uint8_t second_text[2 * TC_NUMBER_ROOM];
  size_t second_size;
} tc_line_printer;

// Only the trace's `ftrace_schema` and `kernel_version` are used. False when out of memory.
TC_MUST_CHECK bool tc_line_printer_init(tc_line_printer *printer, tc_trace *trace, tc_buf *out, bool is_json);
void tc_line_printer_fill(tc_line_printer *printer, uint16_t slot, tc_str text, bool ends_line);
// `event` gives the fields of a TC_KERNEL_OTHER.
void tc_line_printer_print(tc_line_printer *printer, const tc_line_facts *facts, const tc_kernel_event *event);

TC_INLINE tc_str tc_slot_text(const tc_line_printer *printer, const tc_slot *slot) {
  return slot->long_text ? tc_pool_get(&printer->long_texts, slot->long_text) : (tc_str){slot->short_text, slot->size};
}
