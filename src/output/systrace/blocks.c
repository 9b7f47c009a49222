#include "output/systrace/blocks.h"

// A block is a block_head and then entries. Both Workers run the same build, so structs are copied as they are.
typedef struct {
  uint32_t kernel_version;
  bool is_json;
} block_head;

// An entry is a byte with one of these, and what is named here.
enum {
  ENTRY_LINE,    // tc_line_facts
  ENTRY_FIELDS,  // tc_line_facts, fields_head, the symbol and the payload
  ENTRY_SLOT,    // text_head and the text
  ENTRY_TEXT,    // The same
};

typedef struct {
  uint32_t number, symbol_field, symbol_bytes, payload_bytes;
} fields_head;

typedef struct {
  uint32_t size;
  uint16_t slot;
  bool ends_line;
} text_head;

#define PUT(at, value) ((uint8_t *)memcpy(at, &(value), sizeof(value)) + sizeof(value))
#define TAKE(at, value) (memcpy(&(value), at, sizeof(value)), (at) + sizeof(value))

void tc_block_start(tc_buf *block, const tc_line_printer *printer) {
  tc_buf_put_fixed(block, &(block_head){printer->kernel_version, printer->line.is_json}, sizeof(block_head));
}

static void add_text(tc_buf *block, uint8_t entry, text_head head, tc_str text) {
  tc_buf_put_byte(block, entry);
  tc_buf_put_fixed(block, &head, sizeof head);
  tc_buf_put(block, text);
}

void tc_block_add_slot(tc_buf *block, const tc_line_printer *printer, uint16_t slot) {
  const tc_slot *filled = &printer->slots[slot];
  add_text(block, ENTRY_SLOT, (text_head){filled->size, slot, filled->ends_line}, tc_slot_text(printer, filled));
}

void tc_block_add_text(tc_buf *block, tc_str text) {
  add_text(block, ENTRY_TEXT, (text_head){(uint32_t)text.size}, text);
}

void tc_block_add_line(tc_buf *block, const tc_line_facts *facts, const tc_kernel_event *event) {
  fields_head head = {event->number, event->symbol_field, (uint32_t)event->symbol.size, (uint32_t)event->payload.size};
  uint8_t *at = tc_buf_reserve(block, 1 + sizeof *facts + sizeof head + event->symbol.size + event->payload.size);
  if (!at) return;
  bool has_fields = facts->kind == TC_KERNEL_OTHER;
  *at++ = has_fields ? ENTRY_FIELDS : ENTRY_LINE;
  at = PUT(at, *facts);
  if (has_fields) {
    at = tc_copy(PUT(at, head), event->symbol.data, event->symbol.size);
    at = tc_copy(at, event->payload.data, event->payload.size);
  }
  tc_buf_commit(block, at);
}

// A helper's printer has a trace of its own, which holds nothing but the built-in schema.
static tc_line_printer *create_printer(tc_buf *output, const block_head *head) {
  tc_line_printer *printer = TC_NEW(output->ctx, tc_line_printer);
  tc_trace *trace = tc_trace_create(output->ctx, 0);
  if (!printer || !trace || !tc_trace_need_ftrace_schema(trace)) return NULL;
  trace->kernel_version = head->kernel_version;
  return tc_line_printer_init(printer, trace, output, head->is_json) ? printer : NULL;
}

static const uint8_t *print_entry(tc_line_printer *printer, const uint8_t *at, tc_kernel_event *event) {
  uint8_t entry = *at++;
  if (TC_UNLIKELY(entry == ENTRY_SLOT || entry == ENTRY_TEXT)) {
    text_head head;
    at = TAKE(at, head);
    if (entry == ENTRY_SLOT) tc_line_printer_fill(printer, head.slot, (tc_str){at, head.size}, head.ends_line);
    if (entry == ENTRY_TEXT) tc_buf_put(printer->line.out, (tc_str){at, head.size});
    return at + head.size;
  }
  tc_line_facts facts;
  at = TAKE(at, facts);
  if (entry == ENTRY_FIELDS) {
    fields_head head;
    at = TAKE(at, head);
    event->number = head.number;
    event->symbol_field = head.symbol_field;
    event->symbol = (tc_str){at, head.symbol_bytes};
    event->payload = (tc_str){at + head.symbol_bytes, head.payload_bytes};
    at = event->payload.data + head.payload_bytes;
  }
  tc_line_printer_print(printer, &facts, event);
  return at;
}

static void print_block(void **memory, tc_str block, tc_buf *output) {
  block_head head;
  const uint8_t *at = TAKE(block.data, head), *end = block.data + block.size;
  if (!*memory) *memory = create_printer(output, &head);
  tc_kernel_event event = {TC_KERNEL_OTHER};
  while (*memory && at < end) at = print_entry(*memory, at, &event);
}

const tc_task_kind tc_task_print_lines = {print_block};
