// Walks typed args: protobuf messages, by their schema.
#include "input/track_event/args/walker.h"

static void put_base64(tc_buf *out, tc_str bytes) {
  static const uint8_t DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  uint8_t *at = tc_buf_reserve(out, (bytes.size / 3 + 1) * 4);
  if (!at) return;
  for (; bytes.size; bytes = tc_str_skip(bytes, 3)) {
    uint8_t three[3] = {0};
    tc_copy(three, bytes.data, TC_MIN(bytes.size, sizeof three));
    *at++ = DIGITS[three[0] >> 2];
    *at++ = DIGITS[(three[0] << 4 | three[1] >> 4) & 63];
    *at++ = bytes.size > 1 ? DIGITS[(three[1] << 2 | three[2] >> 6) & 63] : '=';
    *at++ = bytes.size > 2 ? DIGITS[three[2] & 63] : '=';
  }
  tc_buf_commit(out, at);
}

static void visit_enum(tc_walker *walker, const tc_str *key, const tc_schema_type *type, uint32_t number) {
  const tc_schema_field *known = type ? tc_schema_find_field(walker->trace->event_schema, type, number) : NULL;
  if (known) {
    tc_walker_string(walker, key, known->name);
  } else {
    tc_buf_put_int(&walker->text, (int32_t)number);
    tc_walker_flush_text(walker, key);
  }
}

static void visit_number(tc_walker *walker, const tc_str *key, const tc_schema_field *known, uint64_t bits) {
  if (known->type == TC_TYPE_ENUM) {
    visit_enum(walker, key, known->target, (uint32_t)bits);
    return;
  }
  tc_arg_value number = tc_arg_of_number(known->type, bits);
  if (known->type == TC_TYPE_INT32) number.integer = (int32_t)bits;
  if (known->type == TC_TYPE_UINT32) number.integer = (uint32_t)bits;
  walker->visitor->visit(walker->visitor, key, &number);
}

void tc_walk_field(tc_walker *walker, tc_open_message *message, const tc_schema_field *known, const tc_field *field,
                   const tc_rule *rule) {
  tc_field_run *run = &message->run;
  if (rule && rule->apply) {
    tc_field_run_end(run);
    if (rule->apply(walker, message, rule, field)) return;
  }
  if (known->wire_type != TC_WIRE_BYTES) {
    bool is_packed = field->type == TC_WIRE_BYTES && known->is_repeated;
    if (field->type != known->wire_type && !is_packed) return;
    tc_values values = tc_values_of(field, known->wire_type);
    for (uint64_t bits; tc_values_next(&values, &bits);)
      visit_number(walker, tc_field_run_key(run, known), known, bits);
    return;
  }
  if (field->type != TC_WIRE_BYTES || (known->type == TC_TYPE_MESSAGE && !known->target)) return;
  if (known->target == walker->annotation_type) {
    tc_field_run_end(run);
    tc_walk_annotation(walker, field->bytes);
    return;
  }
  const tc_str *key = tc_field_run_key(run, known);
  if (known->type == TC_TYPE_MESSAGE) {
    tc_walk_message(walker, key, known->target, field->bytes, rule ? rule->inner : NULL);
  } else if (known->type == TC_TYPE_BYTES) {
    put_base64(&walker->text, field->bytes);
    tc_walker_flush_text(walker, key);
  } else {
    tc_walker_string(walker, key, field->bytes);
  }
}

static const tc_rule *rule_for(const tc_rule *rules, tc_str name) {
  for (; rules && rules->field.size; rules++) {
    if (tc_str_equals(rules->field, name)) return rules;
  }
  return NULL;
}

void tc_walk_message(tc_walker *walker, const tc_str *key, const tc_schema_type *type, tc_str bytes,
                     const tc_rule *rules) {
  if (!tc_walker_open(walker, key, TC_ARG_OBJECT)) return;
  tc_open_message message = {bytes, {walker->visitor, ++walker->last_series}};
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    const tc_schema_field *known = tc_schema_find_field(walker->trace->event_schema, type, field.number);
    if (known) tc_walk_field(walker, &message, known, &field, rule_for(rules, known->name));
  }
  tc_field_run_end(&message.run);
  tc_walker_close(walker, TC_ARG_OBJECT);
}
