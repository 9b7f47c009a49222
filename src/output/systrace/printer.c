#include "output/systrace/printer.h"

#include "timeline/task_state.h"

enum { NS_PER_SECOND = 1000000000 };
// For all of a line but its slots' texts and its fields, and for copying whole slots.
enum { LINE_ROOM = 16 * TC_NUMBER_ROOM };

bool tc_line_printer_init(tc_line_printer *printer, tc_trace *trace, tc_buf *out, bool is_json) {
  *printer = (tc_line_printer){{out, is_json}, {trace}, trace->kernel_version, .second_ns = -NS_PER_SECOND};
  // Not zeroed, so that a small trace touches only the pages of the slots that it fills.
  printer->slots = tc_resize(trace->ctx, NULL, TC_SLOT_COUNT, sizeof(tc_slot));
  return printer->slots != NULL;
}

void tc_line_printer_fill(tc_line_printer *printer, uint16_t slot, tc_str text, bool ends_line) {
  tc_slot *filled = &printer->slots[slot];
  *filled = (tc_slot){.ends_line = ends_line};
  if (text.size <= TC_SLOT_TEXT_BYTES) {
    tc_copy(filled->short_text, text.data, text.size);
  } else {
    filled->long_text = tc_pool_add(printer->line.out->ctx, &printer->long_texts, text);
    if (!filled->long_text) return;
  }
  filled->size = (uint32_t)text.size;
}

TC_INLINE uint8_t *print_slot(tc_line_printer *printer, uint8_t *at, const tc_slot *slot) {
  if (TC_UNLIKELY(slot->long_text)) {
    memcpy(at, tc_slot_text(printer, slot).data, slot->size);
  } else {
    tc_copy_fixed(at, slot->short_text, TC_SLOT_TEXT_BYTES);
  }
  at += slot->size;
  if (TC_UNLIKELY(slot->ends_line)) tc_line_cut_at(&printer->line, at);
  return at;
}

static void start_second(tc_line_printer *printer, int64_t ts_ns) {
  printer->second_ns = ts_ns - ts_ns % NS_PER_SECOND;
  uint8_t *at = tc_print_int(TC_PRINT(printer->second_text, "] .... "), ts_ns / NS_PER_SECOND);
  printer->second_size = (size_t)(TC_PRINT(at, ".") - printer->second_text);
}

// Only letters that the legacy viewer accepts. The fourth column, the depth of preemption, is not recorded.
static void print_flags(uint8_t *at, uint8_t flags) {
  enum { IRQS_OFF = 0x01, NEED_RESCHED = 0x04, HARDIRQ = 0x08, SOFTIRQ = 0x10, PREEMPT_RESCHED = 0x20 };
  if (flags & IRQS_OFF) at[0] = 'd';
  if (flags & NEED_RESCHED) at[1] = 'n';
  if (flags & PREEMPT_RESCHED) at[1] = flags & NEED_RESCHED ? 'N' : 'p';
  if (flags & SOFTIRQ) at[2] = 's';
  if (flags & HARDIRQ) at[2] = flags & SOFTIRQ ? 'H' : 'h';
}

// Writes up to the event's name, and leaves room for numbers and for slots of `more_bytes`. NULL when out of memory.
TC_INLINE uint8_t *print_start(tc_line_printer *printer, const tc_line_facts *facts, size_t more_bytes) {
  if (TC_UNLIKELY((uint64_t)facts->ts_ns - (uint64_t)printer->second_ns >= NS_PER_SECOND))
    start_second(printer, facts->ts_ns);
  const tc_slot *prefix = &printer->slots[facts->prefix];
  uint8_t *at = tc_buf_reserve(printer->line.out, prefix->size + more_bytes + LINE_ROOM);
  if (!at) return NULL;
  at = tc_print_padded(print_slot(printer, at, prefix), facts->cpu);
  memcpy(at, printer->second_text, TC_NUMBER_ROOM);
  if (TC_UNLIKELY(facts->flags)) print_flags(at + sizeof "] " - 1, facts->flags);
  at += printer->second_size;
  return TC_PRINT(tc_print_six_digits(at, (uint32_t)(facts->ts_ns - printer->second_ns) / 1000), ": ");
}

static void print_switch(tc_line_printer *printer, const tc_line_facts *facts) {
  const tc_slot *prev = &printer->slots[facts->prev], *next = &printer->slots[facts->next];
  uint8_t *at = print_start(printer, facts, (size_t)prev->size + next->size);
  if (!at) return;
  at = tc_print_int(print_slot(printer, at, prev), facts->prev_prio);
  at = tc_print_task_state(TC_PRINT(at, " prev_state="), facts->prev_state, printer->kernel_version);
  tc_buf_commit(printer->line.out, tc_print_int(print_slot(printer, at, next), facts->next_prio));
}

static void print_waking(tc_line_printer *printer, const tc_line_facts *facts) {
  const tc_slot *woken = &printer->slots[facts->next];
  uint8_t *at = print_start(printer, facts, woken->size);
  if (!at) return;
  at = tc_print_int(print_slot(printer, at, woken), facts->next_prio);
  tc_buf_commit(printer->line.out, tc_print_int(TC_PRINT(at, " target_cpu="), facts->target_cpu));
}

static void print_other(tc_line_printer *printer, const tc_line_facts *facts, const tc_kernel_event *event) {
  uint8_t *at = print_start(printer, facts, 0);
  if (!at) return;
  if (TC_UNLIKELY(event->driver_marker.size)) {
    // Pixel kernels name such an event so, and both Perfetto and the legacy viewer read it.
    tc_buf_commit(printer->line.out, TC_PRINT(at, "0: "));
    tc_line_put(&printer->line, event->driver_marker);
    return;
  }
  tc_buf_commit(printer->line.out, at);
  tc_write_fields(&printer->fields, &printer->line, event);
}

void tc_line_printer_print(tc_line_printer *printer, const tc_line_facts *facts, const tc_kernel_event *event) {
  if (facts->kind == TC_KERNEL_OTHER) {
    print_other(printer, facts, event);
  } else if (facts->kind == TC_KERNEL_SWITCH) {
    print_switch(printer, facts);
  } else {
    print_waking(printer, facts);
  }
  tc_line_end(&printer->line);
}
