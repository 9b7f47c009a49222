#include "input/track_event/args/printer.h"

#include <math.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "base/numbers.h"

static const tc_anomaly TOO_DEEP = {"args_too_deep",
                                    "args nested deeper than the limit of 128 levels, written as null"};
static const tc_anomaly MISSING_ID = {"missing_interned_arg", "interned ids in args that were never defined, left out"};

// References are looked up in the order in which they were stored, so a search is short. This bounds the exceptions.
enum { MAX_REFERENCE_DETOURS = 64, MAX_DETOUR_STEPS = 256 };

void tc_args_count(const tc_args_printer *printer, const tc_anomaly *anomaly) {
  if (!printer->marks_arrays) tc_count(printer->trace->ctx, anomaly);
}

tc_object tc_object_open(tc_args_printer *printer) {
  tc_buf_put_byte(printer->out, '{');
  return (tc_object){.first_key = printer->key_count};
}

void tc_object_close(tc_args_printer *printer, const tc_object *object) {
  tc_buf_put_byte(printer->out, '}');
  printer->key_count = object->first_key;
}

// A collision only sends the event the slow way, so this may be cheap.
TC_INLINE uint32_t hash_key(tc_str key) {
  uint64_t word = key.size;
  if (key.size >= 8) {
    word += tc_load_u64(key.data) * 31 + tc_load_u64(key.data + key.size - 8);
  } else {
    for (size_t at = 0; at < key.size; at++) word = word << 8 | key.data[at];
  }
  return (uint32_t)((word ^ word >> 29) * 0x9e3779b97f4a7c15U >> 32);
}

TC_INLINE bool note_key(tc_args_printer *printer, tc_object *object, tc_str key) {
  if (printer->key_count == TC_MAX_TRACKED_KEYS) return true;
  uint32_t hash = hash_key(key);
  uint64_t bit = (uint64_t)1 << (hash >> 26);
  for (uint32_t index = object->first_key; object->key_filter & bit && index < printer->key_count; index++) {
    if (printer->keys[index] == hash) return true;
  }
  object->key_filter |= bit;
  printer->keys[printer->key_count++] = hash;
  return false;
}

bool tc_object_key(tc_args_printer *printer, tc_object *object, tc_str key) {
  bool is_repeat = note_key(printer, object, key);
  printer->may_have_duplicate |= is_repeat;
  uint8_t *at = tc_buf_reserve(printer->out, key.size * TC_JSON_MAX_EXPANSION + sizeof ",\"\":");
  if (!at) return false;
  *at = ',';
  at += object->has_members;
  object->has_members = true;
  *at++ = '"';
  tc_buf_commit(printer->out, TC_PRINT(tc_json_print_escaped(at, key), "\":"));
  return is_repeat;
}

void tc_object_put_string(tc_args_printer *printer, tc_object *object, tc_str key, tc_str value) {
  tc_object_key(printer, object, key);
  tc_json_put_string(printer->out, value);
}

bool tc_args_descend(tc_args_printer *printer) {
  if (printer->depth < TC_MAX_NESTING) return ++printer->depth;
  tc_args_count(printer, &TOO_DEEP);
  TC_BUF_PUT(printer->out, "null");
  return false;
}

TC_INLINE bool search(tc_args_printer *printer, tc_cursor cursor, uint32_t table, uint64_t iid, tc_str *content) {
  uint32_t steps_left = printer->reference_detours < MAX_REFERENCE_DETOURS ? UINT32_MAX : MAX_DETOUR_STEPS;
  for (; !tc_cursor_is_done(&cursor) && steps_left; steps_left--) {
    bool is_match = *cursor.at++ == table;
    is_match &= tc_record_varint(&cursor) == iid;
    *content = tc_text_decode(printer->trace, &cursor).str;
    if (!is_match) continue;
    printer->next_reference = cursor;
    return true;
  }
  return false;
}

bool tc_args_find(tc_args_printer *printer, uint32_t table, uint64_t iid, tc_str *content) {
  if (search(printer, printer->next_reference, table, iid, content)) return true;
  printer->reference_detours++;
  if (search(printer, tc_cursor_over(printer->references), table, iid, content)) return true;
  tc_args_count(printer, &MISSING_ID);
  return false;
}

void tc_args_put_unsigned(tc_args_printer *printer, uint64_t value) {
  if (printer->style == TC_ARGS_TYPED) tc_buf_put_byte(printer->out, 'u');
  tc_buf_put_uint(printer->out, value);
}

void tc_args_put_real(tc_args_printer *printer, double value) {
  if (printer->style == TC_ARGS_TYPED) tc_buf_put_byte(printer->out, 'r');
  if (printer->style == TC_ARGS_TYPED && !isfinite(value)) {
    tc_buf_put(printer->out, isnan(value) ? TC_STR("NaN") : value > 0 ? TC_STR("Infinity") : TC_STR("-Infinity"));
  } else {
    tc_json_put_double(printer->out, value);
  }
}
