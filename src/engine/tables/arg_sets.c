#include "engine/tables/arg_sets.h"

#include "fields.h"
#include "output/json/args.h"

// A set is a byte with its form, and then varints and lengths with bytes.
typedef enum {
  // The args of the beginning, and those of the end.
  FORM_EVENT,
  // A varint for each of SWITCH_KEYS or WAKING_KEYS.
  FORM_SWITCH,
  FORM_WAKING,
  // The event's number, the number of its symbolised field, the symbol, and the payload.
  FORM_KERNEL,
} set_form;

static const char *const SWITCH_KEYS[] = {"prev_comm", "prev_pid", "prev_prio", "prev_state",
                                          "next_comm", "next_pid", "next_prio", NULL};
static const char *const WAKING_KEYS[] = {"comm", "pid", "prio", "target_cpu", NULL};

enum { BLOCK_BYTES = 256 << 10, MAX_NUMBERS = 7 };

struct tc_arg_sets {
  tc_trace *trace;
  TC_VEC(tc_str) blocks;
  // The room in the newest block.
  uint8_t *at, *limit;
  // Of each set: its block in the high half, and its offset in the low.
  tc_column places;
  uint32_t count;
  tc_args_printer *printer;
  tc_buf printed;
};

tc_arg_sets *tc_arg_sets_create(tc_trace *trace) {
  tc_arg_sets *sets = TC_NEW(trace->ctx, tc_arg_sets);
  if (sets) *sets = (tc_arg_sets){.trace = trace, .places = {TC_COLUMN_INT64}, .printed = tc_buf_make(trace->ctx)};
  return sets;
}

tc_ctx *tc_arg_sets_ctx(const tc_arg_sets *sets) { return sets->trace->ctx; }
uint32_t tc_arg_sets_count(const tc_arg_sets *sets) { return sets->count; }

// Makes room at `at` for a set with so many bytes besides its numbers. False when out of memory.
static bool start_set(tc_arg_sets *sets, uint32_t id, set_form form, size_t text_bytes) {
  tc_ctx *ctx = sets->trace->ctx;
  size_t needed = 1 + (size_t)MAX_NUMBERS * TC_MAX_VARINT_BYTES + text_bytes;
  if (TC_UNLIKELY(needed > (size_t)(sets->limit - sets->at))) {
    size_t size = TC_MAX(needed, (size_t)BLOCK_BYTES);
    uint8_t *block = tc_resize(ctx, NULL, size, 1);
    if (!block || !TC_VEC_PUSH(ctx, &sets->blocks, (tc_str){block, size})) return false;
    sets->at = block;
    sets->limit = block + size;
  }
  int64_t offset = sets->at - TC_VEC_LAST(&sets->blocks).data;
  tc_column_set(ctx, &sets->places, id, (int64_t)(sets->blocks.count - 1) << 32 | offset);
  *sets->at++ = (uint8_t)form;
  return true;
}

TC_INLINE void put_number(tc_arg_sets *sets, uint32_t number) { sets->at = tc_encode_varint(sets->at, number); }

static void put_bytes(tc_arg_sets *sets, tc_str bytes) {
  sets->at = tc_copy(tc_encode_varint(sets->at, bytes.size), bytes.data, bytes.size);
}

static tc_cursor open_set(const tc_arg_sets *sets, uint32_t id) {
  int64_t place = tc_column_get(&sets->places, id);
  return tc_cursor_over(tc_str_skip(sets->blocks.items[place >> 32], (uint32_t)place));
}

static tc_str take_bytes(tc_cursor *cursor) {
  tc_str bytes;
  return tc_cursor_bytes(cursor, &bytes) ? bytes : TC_STR("");
}

static bool put_event(tc_arg_sets *sets, uint32_t id, tc_str args, tc_str end_args) {
  if (!start_set(sets, id, FORM_EVENT, args.size + end_args.size)) return false;
  put_bytes(sets, args);
  put_bytes(sets, end_args);
  return true;
}

int64_t tc_arg_sets_add_event(tc_arg_sets *sets, tc_str args) {
  return args.size && put_event(sets, sets->count, args, TC_STR("")) ? (int64_t)sets->count++ : TC_NULL;
}

int64_t tc_arg_sets_add_end(tc_arg_sets *sets, int64_t begin_set, tc_str end_args) {
  if (begin_set == TC_NULL) return tc_arg_sets_add_event(sets, end_args);
  if (!end_args.size || tc_failed(sets->trace->ctx)) return begin_set;
  tc_cursor begun = open_set(sets, (uint32_t)begin_set);
  begun.at++;
  put_event(sets, (uint32_t)begin_set, take_bytes(&begun), end_args);
  return begin_set;
}

int64_t tc_arg_sets_add_kernel_event(tc_arg_sets *sets, const tc_kernel_event *event) {
  if (event->kind == TC_KERNEL_OTHER) {
    tc_str symbol = event->symbol_field ? event->symbol : TC_STR("");
    if (!event->number || !event->payload.size) return TC_NULL;
    if (!start_set(sets, sets->count, FORM_KERNEL, symbol.size + event->payload.size)) return TC_NULL;
    put_number(sets, event->number);
    put_number(sets, event->symbol_field);
    put_bytes(sets, symbol);
    put_bytes(sets, event->payload);
    return sets->count++;
  }
  bool is_switch = event->kind == TC_KERNEL_SWITCH;
  if (!start_set(sets, sets->count, is_switch ? FORM_SWITCH : FORM_WAKING, 0)) return TC_NULL;
  if (is_switch) {
    put_number(sets, event->prev_comm);
    put_number(sets, (uint32_t)event->prev_pid);
    put_number(sets, (uint32_t)event->prev_prio);
    put_number(sets, event->prev_state);
  }
  put_number(sets, event->next_comm);
  put_number(sets, (uint32_t)event->next_pid);
  put_number(sets, (uint32_t)event->next_prio);
  if (!is_switch) put_number(sets, (uint32_t)event->target_cpu);
  return sets->count++;
}

static void add_string(tc_arg_list *list, tc_str key, tc_str string) {
  tc_arg_list_add(list, key, key, (tc_arg){TC_ARG_STRING}, string);
}

static void add_integer(tc_arg_list *list, tc_str key, int64_t integer) {
  tc_arg_list_add(list, key, key, (tc_arg){TC_ARG_INT, .integer = integer}, TC_STR(""));
}

static void expand_event(tc_arg_sets *sets, tc_cursor *set, tc_arg_list *list) {
  tc_str args = take_bytes(set);
  tc_str end_args = take_bytes(set);
  if (!sets->printer) sets->printer = tc_args_printer_create(sets->trace, TC_ARGS_TYPED);
  if (tc_failed(sets->trace->ctx)) return;
  sets->printed.size = 0;
  tc_args_print(sets->printer, &sets->printed, args, end_args, TC_STR(""));
  const char *text = tc_buf_c_string(&sets->printed);
  tc_str prefix = sets->trace->kept_text.settles_names ? TC_STR("args") : TC_STR("");
  if (!tc_failed(sets->trace->ctx)) tc_arg_list_add_tree(list, prefix, tc_str_of(text));
}

static void expand_numbers(const tc_arg_sets *sets, tc_cursor *set, const char *const *keys, tc_arg_list *list) {
  for (; *keys; keys++) {
    tc_str key = tc_str_of(*keys);
    uint32_t number = (uint32_t)tc_record_varint(set);
    if (tc_str_ends_with(key, TC_STR("comm"))) {
      add_string(list, key, tc_trace_string(sets->trace, number));
    } else {
      add_integer(list, key, (int32_t)number);
    }
  }
}

static tc_arg number_of(tc_field_type type, uint64_t bits) {
  switch (type) {
    case TC_TYPE_DOUBLE: return (tc_arg){TC_ARG_REAL, .real = tc_double_from_bits(bits)};
    case TC_TYPE_FLOAT: return (tc_arg){TC_ARG_REAL, .real = tc_float_from_bits((uint32_t)bits)};
    case TC_TYPE_BOOL: return (tc_arg){TC_ARG_BOOL, .integer = bits != 0};
    case TC_TYPE_SINT32:
    case TC_TYPE_SINT64: return (tc_arg){TC_ARG_INT, .integer = tc_unzigzag(bits)};
    case TC_TYPE_SFIXED32: return (tc_arg){TC_ARG_INT, .integer = (int32_t)bits};
    case TC_TYPE_UINT32:
    case TC_TYPE_UINT64:
    case TC_TYPE_FIXED32:
    case TC_TYPE_FIXED64: return (tc_arg){TC_ARG_UINT, .integer = (int64_t)bits};
    default: return (tc_arg){TC_ARG_INT, .integer = (int64_t)bits};
  }
}

static void expand_generic_event(tc_str payload, tc_arg_list *list) {
  TC_EACH_FIELD(named, payload) {
    if (named.number != PB_GenericFtraceEvent_field) continue;
    tc_str key = tc_find_field(named.bytes, PB_GenericFtraceEvent_Field_name).bytes;
    TC_EACH_FIELD(value, named.bytes) {
      if (value.number == PB_GenericFtraceEvent_Field_str_value) add_string(list, key, value.bytes);
      if (value.number == PB_GenericFtraceEvent_Field_int_value) add_integer(list, key, (int64_t)value.value);
      if (value.number == PB_GenericFtraceEvent_Field_uint_value) {
        tc_arg_list_add(list, key, key, number_of(TC_TYPE_UINT64, value.value), TC_STR(""));
      }
    }
  }
}

static void add_field(tc_arg_sets *sets, const tc_schema_field *type, uint32_t *index, tc_arg value, tc_str string,
                      tc_arg_list *list) {
  tc_str key = type->name;
  if (type->is_repeated) {
    sets->printed.size = 0;
    tc_buf_put(&sets->printed, type->name);
    tc_buf_put_byte(&sets->printed, '[');
    tc_buf_put_uint(&sets->printed, (*index)++);
    tc_buf_put_byte(&sets->printed, ']');
    key = tc_buf_view(&sets->printed);
  }
  tc_arg_list_add(list, key, type->name, value, string);
}

static void expand_kernel_event(tc_arg_sets *sets, tc_cursor *set, tc_arg_list *list) {
  const tc_schema *schema = sets->trace->ftrace_schema;
  uint32_t number = (uint32_t)tc_record_varint(set);
  uint32_t symbol_field = (uint32_t)tc_record_varint(set);
  tc_str symbol = take_bytes(set);
  tc_str payload = take_bytes(set);
  if (number == PB_FtraceEvent_generic) {
    expand_generic_event(payload, list);
    return;
  }
  const tc_schema_field *event = schema ? tc_schema_find_field(schema, sets->trace->ftrace_event_type, number) : NULL;
  if (!event || !event->target) return;
  // The kernel writes the items of an array one after another.
  uint32_t index = 0, previous = 0;
  TC_EACH_FIELD(field, payload) {
    const tc_schema_field *type = tc_schema_find_field(schema, event->target, field.number);
    if (!type) continue;
    if (field.number != previous) index = 0;
    previous = field.number;
    if (field.number == symbol_field || type->wire_type == TC_WIRE_BYTES) {
      add_field(sets, type, &index, (tc_arg){TC_ARG_STRING}, field.number == symbol_field ? symbol : field.bytes, list);
      continue;
    }
    tc_values values = tc_values_of(&field, type->wire_type);
    for (uint64_t bits; tc_values_next(&values, &bits);) {
      add_field(sets, type, &index, number_of(type->type, bits), TC_STR(""), list);
    }
  }
}

void tc_arg_sets_expand(tc_arg_sets *sets, uint32_t id, tc_arg_list *list) {
  list->args.count = 0;
  list->text.size = 0;
  list->is_too_big = false;
  tc_cursor set = open_set(sets, id);
  switch ((set_form)*set.at++) {
    case FORM_EVENT: expand_event(sets, &set, list); break;
    case FORM_SWITCH: expand_numbers(sets, &set, SWITCH_KEYS, list); break;
    case FORM_WAKING: expand_numbers(sets, &set, WAKING_KEYS, list); break;
    case FORM_KERNEL: expand_kernel_event(sets, &set, list); break;
  }
}
