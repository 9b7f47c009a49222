#include "output/systrace/payloads.h"

#include "base/numbers.h"
#include "output/systrace/formats.h"
#include "timeline/args/messages.h"

// No kernel event has fields with higher numbers.
enum { FIELD_NUMBERS = 64 };
enum { MAX_PIECES = 10 };
// So much can be read of each label, which lets a short one be copied without a branch on its size.
enum { PADDED_LABEL_BYTES = 32 };

static const uint8_t NO_LABEL[PADDED_LABEL_BYTES] = {0};

typedef enum { UNKNOWN, UNSIGNED, SIGNED, TEXT, GFP_FLAGS } field_style;

// Literal text and then, unless its number is 0, a field.
typedef struct {
  tc_str text;
  uint8_t number;
  char modifier;
  bool is_optional;
} piece;

struct tc_event_plan {
  uint32_t number;
  bool is_generic;
  // Names as they are written: "event:", and " field=".
  tc_str label;
  struct {
    field_style style;
    tc_str name, label;
  } fields[FIELD_NUMBERS];
  // None for an event that prints in the default way.
  size_t piece_count;
  piece pieces[MAX_PIECES];
};

static field_style style_of(const tc_schema_field *field) {
  if (field->wire_type == TC_WIRE_BYTES) return TEXT;
  if (tc_str_equals(field->name, TC_STR("gfp_flags"))) return GFP_FLAGS;
  bool is_unsigned = field->type == TC_TYPE_UINT32 || field->type == TC_TYPE_UINT64 || field->type == TC_TYPE_FIXED32 ||
                     field->type == TC_TYPE_FIXED64;
  return is_unsigned ? UNSIGNED : SIGNED;
}

static tc_str padded_copy(tc_field_writer *writer, tc_str text) {
  uint8_t *copy = tc_arena_alloc(writer->trace->ctx, &writer->labels, text.size + PADDED_LABEL_BYTES);
  if (!copy) return (tc_str){NO_LABEL, 0};
  memset(tc_copy(copy, text.data, text.size), 0, PADDED_LABEL_BYTES);
  return (tc_str){copy, text.size};
}

static void compile_layout(tc_field_writer *writer, tc_event_plan *plan, tc_str rest) {
  while (rest.size) {
    piece *next = &plan->pieces[plan->piece_count++];
    next->is_optional = rest.data[0] == '<';
    rest = tc_str_skip(rest, next->is_optional);
    next->text = padded_copy(writer, tc_str_split(&rest, '{'));
    tc_str modifier = tc_str_split(&rest, '}');
    tc_str name = tc_str_split(&modifier, ':');
    if (modifier.size) next->modifier = (char)modifier.data[0];
    rest = tc_str_skip(rest, next->is_optional);
    for (uint8_t number = 1; name.size && number < FIELD_NUMBERS; number++) {
      if (tc_str_equals(plan->fields[number].name, name)) next->number = number;
    }
  }
}

static tc_str make_label(tc_field_writer *writer, bool is_json, tc_str before, tc_str name, uint8_t after) {
  tc_buf text = tc_buf_make(writer->trace->ctx);
  tc_buf_put(&text, before);
  tc_line_put(&(tc_line){&text, is_json}, name);
  tc_buf_put_byte(&text, after);
  tc_str label = text.data ? padded_copy(writer, tc_buf_view(&text)) : (tc_str){NO_LABEL, 0};
  tc_buf_free(&text);
  return label;
}

// NULL when out of memory.
static const tc_event_plan *make_plan(tc_field_writer *writer, uint32_t number, bool is_json) {
  tc_trace *trace = writer->trace;
  tc_event_plan *plan = TC_NEW(trace->ctx, tc_event_plan);
  if (!plan || !TC_VEC_PUSH(trace->ctx, &writer->plans, plan)) return NULL;
  tc_map_set(trace->ctx, &writer->plan_by_number, number, 0, writer->plans.count);
  const tc_schema_field *event = tc_schema_find_field(trace->ftrace_schema, trace->ftrace_event_type, number);
  for (uint32_t place = 0; place < event->target->fields.count; place++) {
    const tc_schema_field *field = event->target->fields.items[place];
    if (field->number >= FIELD_NUMBERS) continue;
    plan->fields[field->number].style = style_of(field);
    plan->fields[field->number].name = field->name;
    plan->fields[field->number].label = make_label(writer, is_json, TC_STR(" "), field->name, '=');
  }
  plan->number = number;
  plan->is_generic = tc_is_generic_event(event);
  const tc_ftrace_format *format = event->target->is_builtin ? tc_ftrace_format_of(event->name) : NULL;
  plan->label =
      make_label(writer, is_json, TC_STR(""), format && format->name ? tc_str_of(format->name) : event->name, ':');
  if (format) compile_layout(writer, plan, tc_str_of(format->layout));
  return plan;
}

// Writes a label, and leaves room for a number. NULL when out of memory.
TC_INLINE uint8_t *print_label(tc_buf *out, tc_str label) {
  uint8_t *at = tc_buf_reserve(out, label.size + PADDED_LABEL_BYTES + TC_NUMBER_ROOM);
  if (!at) return NULL;
  if (TC_UNLIKELY(label.size > PADDED_LABEL_BYTES)) return tc_copy(at, label.data, label.size);
  tc_copy_fixed(at, label.data, PADDED_LABEL_BYTES);
  return at + label.size;
}

TC_INLINE void put_label(tc_buf *out, tc_str label) {
  uint8_t *at = print_label(out, label);
  if (at) tc_buf_commit(out, at);
}

TC_INLINE void put_value(tc_line *line, const tc_kernel_event *event, tc_str label, field_style style,
                         const tc_field *field) {
  uint8_t *at = print_label(line->out, label);
  if (!at) return;
  bool is_symbol = field->number == event->symbol_field;
  if (TC_LIKELY(style <= SIGNED && !is_symbol)) {
    bool is_negative = style == SIGNED && (int64_t)field->value < 0;
    *at = '-';
    tc_buf_commit(line->out, tc_print_uint(at + is_negative, is_negative ? 0 - field->value : field->value));
    return;
  }
  tc_buf_commit(line->out, at);
  if (is_symbol || style == TEXT) {
    tc_line_put(line, is_symbol ? event->symbol : field->bytes);
  } else {
    tc_put_gfp_flags(line->out, field->value);
  }
}

// A field that comes again prints once, in its first place, with its last value.
static void put_repeating(tc_line *line, const tc_event_plan *plan, const tc_kernel_event *event) {
  tc_field fields[FIELD_NUMBERS];
  uint8_t order[FIELD_NUMBERS];
  size_t count = 0;
  uint64_t present = 0;
  tc_cursor cursor = tc_cursor_over(event->payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number >= FIELD_NUMBERS || !plan->fields[field.number].style) continue;
    if (!(present >> field.number & 1)) order[count++] = (uint8_t)field.number;
    present |= (uint64_t)1 << field.number;
    fields[field.number] = field;
  }
  for (size_t index = 0; index < count; index++) {
    put_value(line, event, plan->fields[order[index]].label, plan->fields[order[index]].style, &fields[order[index]]);
  }
}

// Prints each field as it is read, and starts over if one comes again.
static void put_default(tc_line *line, const tc_event_plan *plan, const tc_kernel_event *event) {
  size_t start = line->out->size, cut_at = line->cut_at;
  uint64_t present = 0;
  tc_cursor cursor = tc_cursor_over(event->payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number >= FIELD_NUMBERS || !plan->fields[field.number].style) continue;
    if (TC_UNLIKELY(present >> field.number & 1)) {
      line->out->size = start;
      line->cut_at = cut_at;
      put_repeating(line, plan, event);
      return;
    }
    present |= (uint64_t)1 << field.number;
    put_value(line, event, plan->fields[field.number].label, plan->fields[field.number].style, &field);
  }
}

TC_INLINE void put_piece(tc_line *line, const tc_event_plan *plan, const tc_kernel_event *event, const piece *part,
                         const tc_field *field) {
  uint8_t character = (uint8_t)field->value;
  if (!part->modifier || field->number == event->symbol_field) {
    put_value(line, event, part->text, plan->fields[part->number].style, field);
    return;
  }
  put_label(line->out, part->text);
  if (part->modifier == 'l') {
    bool has_newline = tc_str_ends_with(field->bytes, TC_STR("\n"));
    tc_line_put(line, tc_str_first(field->bytes, field->bytes.size - has_newline));
  } else if (part->modifier == 'c') {
    tc_line_put(line, (tc_str){&character, 1});
  } else if (part->modifier == 'b') {
    tc_put_hex_bytes(line->out, field->bytes);
  } else {
    tc_put_modified(line->out, part->modifier, field->value);
  }
}

static void put_layout(tc_line *line, const tc_event_plan *plan, const tc_kernel_event *event) {
  tc_field fields[FIELD_NUMBERS];
  uint64_t present = 0;
  tc_cursor cursor = tc_cursor_over(event->payload);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number >= FIELD_NUMBERS) continue;
    present |= (uint64_t)1 << field.number;
    fields[field.number] = field;
  }
  for (const piece *part = plan->pieces; part < plan->pieces + plan->piece_count; part++) {
    if (present >> part->number & 1) {
      put_piece(line, plan, event, part, &fields[part->number]);
    } else if (!part->is_optional) {
      put_label(line->out, part->text);
      if (part->modifier == 'B') tc_put_modified(line->out, 'B', 0);
    }
  }
}

typedef struct {
  tc_arg_visitor visitor;
  tc_line *line;
} generic_writer;

// A generic event has no objects or arrays, and all its numbers print as signed.
static void put_generic_field(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value) {
  tc_line *line = ((generic_writer *)self)->line;
  tc_buf_put_byte(line->out, ' ');
  tc_line_put(line, *key);
  tc_buf_put_byte(line->out, '=');
  if (value->type == TC_ARG_STRING) {
    tc_line_put(line, value->text);
  } else {
    tc_buf_put_int(line->out, value->integer);
  }
}

void tc_write_fields(tc_field_writer *writer, tc_line *line, const tc_kernel_event *event) {
  const tc_event_plan **recent = &writer->recent_plans[event->number % TC_COUNT_OF(writer->recent_plans)];
  if (TC_UNLIKELY(!*recent || (*recent)->number != event->number)) {
    uint32_t index = tc_map_get(&writer->plan_by_number, event->number, 0);
    *recent = index ? writer->plans.items[index - 1] : make_plan(writer, event->number, line->is_json);
  }
  const tc_event_plan *plan = *recent;
  if (!plan) return;
  if (plan->is_generic) {
    tc_line_put(line, tc_kernel_event_name(writer->trace, event));
    tc_buf_put_byte(line->out, ':');
    generic_writer fields = {{put_generic_field}, line};
    tc_kernel_event_walk(writer->trace, event, &fields.visitor);
    return;
  }
  put_label(line->out, plan->label);
  (plan->piece_count ? put_layout : put_default)(line, plan, event);
}
