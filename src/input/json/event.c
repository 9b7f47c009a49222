#include "input/json/event.h"

#include "base/json_text.h"
#include "base/json_value.h"
#include "base/limits.h"

// A key of up to 8 bytes as one number, which the compiler works out for a literal.
TC_INLINE uint64_t key_code(const void *key, size_t size) {
  uint64_t code = 0;
  memcpy(&code, key, size);
  return code;
}

TC_INLINE bool starts_with_code(uint64_t word, const char *text, size_t size) {
  return (word & UINT64_MAX >> (64 - 8 * size)) == key_code(text, size);
}

static void set_member(tc_json_event *event, tc_str key, tc_str value) {
  if (!key.size || key.size > 8) return;
  // The text goes on past a key, mostly far enough for one load.
  bool has_slack = event->text.data + event->text.size - key.data >= 8;
  uint64_t code = has_slack ? tc_load_u64(key.data) & UINT64_MAX >> (64 - 8 * key.size) : key_code(key.data, key.size);
#define SET_IF_NAMED(member)                           \
  if (code == key_code(#member, sizeof #member - 1)) { \
    event->member = value;                             \
    return;                                            \
  }
  TC_EVENT_KEYS(SET_IF_NAMED)
#undef SET_IF_NAMED
}

TC_INLINE void begin(tc_json_event *event, tc_str text) {
  event->text = text;
  // Member by member, because a memset of this size leaves the compiled code in wasm.
#define CLEAR(member) event->member = (tc_str){text.data, 0};
  TC_EVENT_KEYS(CLEAR)
#undef CLEAR
}

static void find_phase(tc_json_event *event) {
  event->phase = event->ph.size == 3 && event->ph.data[0] == '"' ? event->ph.data[1] : 0;
}

void tc_json_event_from_scanner(tc_json_event *event, const tc_json_scanner *scanner) {
  tc_str text = tc_buf_view(&scanner->out);
  begin(event, text);
  const uint32_t *marks = scanner->marks.items;
  for (uint32_t index = 0; index + 1 < scanner->marks.count; index += 2) {
    const uint8_t *colon = text.data + marks[index + 1];
    const uint8_t *end = text.data + (index + 2 < scanner->marks.count ? marks[index + 2] : text.size) - 1;
    set_member(event, tc_str_between(text.data + marks[index] + 1, colon - 1), tc_str_between(colon + 1, end));
  }
  find_phase(event);
}

void tc_json_event_parse(tc_json_event *event, tc_str text) {
  begin(event, text);
  for (tc_json_children each = tc_json_children_of(text); tc_json_next(&each);) set_member(event, each.key, each.value);
  find_phase(event);
}

// The functions below return the end of what starts at `at`, or NULL to give up. They give up past `limit` too, which
// leaves the slack after it, so that one test covers all the loads of a token.

static const uint8_t *skip_special(const uint8_t *at) {
  tc_str ahead = {at, 16};
  size_t length = *at == '\\' ? tc_json_escape_length(ahead) : *at >= 0x80 ? tc_utf8_length(ahead) : 0;
  return length ? at + length : NULL;
}

TC_INLINE const uint8_t *skip_string(const uint8_t *at, const uint8_t *limit) {
  for (at++; at && at < limit;) {
    tc_byte_lanes bytes;
    memcpy(&bytes, at, sizeof bytes);
    unsigned plain = tc_json_plain_lanes(bytes);
    at += plain;
    if (TC_LIKELY(*at == '"')) return at + 1;
    if (plain < sizeof bytes) at = skip_special(at);
  }
  return NULL;
}

// One with an exponent ends before it, where the caller then finds no comma.
TC_INLINE const uint8_t *skip_number(const uint8_t *start, const uint8_t *limit) {
  const uint8_t *digits = start + (*start == '-');
  const uint8_t *at = tc_skip_digits(digits, limit);
  if (at == digits || (*digits == '0' && at != digits + 1)) return NULL;
  if (*at == '.') {
    digits = at + 1;
    if (digits >= limit) return NULL;
    at = tc_skip_digits(digits, limit);
  }
  return at > digits && at - start <= TC_MAX_JSON_NUMBER_BYTES ? at : NULL;
}

static const uint8_t *skip_other(const uint8_t *at, const uint8_t *limit, unsigned depth);

TC_INLINE const uint8_t *skip_value(const uint8_t *at, const uint8_t *limit, unsigned depth) {
  if (at >= limit) return NULL;
  if (*at == '"') return skip_string(at, limit);
  return *at <= '9' ? skip_number(at, limit) : skip_other(at, limit, depth);
}

// With its colon.
TC_INLINE const uint8_t *skip_key(const uint8_t *at, const uint8_t *limit) {
  at = *at == '"' ? skip_string(at, limit) : NULL;
  return at && *at == ':' ? at + 1 : NULL;
}

// An object, a list or a word.
static const uint8_t *skip_other(const uint8_t *at, const uint8_t *limit, unsigned depth) {
  bool is_object = *at == '{';
  if (!is_object && *at != '[') {
    if (memcmp(at, "true", 4) == 0 || memcmp(at, "null", 4) == 0) return at + 4;
    return memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
  }
  uint8_t closer = is_object ? '}' : ']';
  if (at[1] == closer) return at + 2;
  if (depth == TC_MAX_NESTING) return NULL;
  do {
    at = is_object ? skip_key(at + 1, limit) : at + 1;
    at = at ? skip_value(at, limit, depth + 1) : NULL;
  } while (at && *at == ',');
  return at && at < limit && *at == closer ? at + 1 : NULL;
}

// The usual keys fit one load with their quotes and colon, so they need no scan. It advances `at` if it finds one.
TC_INLINE tc_str *take_usual_key(tc_json_event *event, const uint8_t **at) {
  uint64_t word = tc_load_u64(*at);
#define TAKE_IF_NAMED(member)                                           \
  if (starts_with_code(word, "\"" #member "\":", sizeof #member + 2)) { \
    *at += sizeof #member + 2;                                          \
    return &event->member;                                              \
  }
  // clang-format off
  TAKE_IF_NAMED(ph) TAKE_IF_NAMED(ts) TAKE_IF_NAMED(pid) TAKE_IF_NAMED(tid) TAKE_IF_NAMED(cat) TAKE_IF_NAMED(tts)
  TAKE_IF_NAMED(dur) TAKE_IF_NAMED(name) TAKE_IF_NAMED(args) TAKE_IF_NAMED(tdur) TAKE_IF_NAMED(id)
#undef TAKE_IF_NAMED
  return NULL;
  // clang-format on
}

bool tc_json_event_in_place(tc_json_event *event, tc_str text) {
  if (text.size <= TC_JSON_EVENT_SLACK_BYTES || text.data[1] != '"') return false;
  begin(event, text);
  const uint8_t *at = text.data, *limit = text.data + text.size - TC_JSON_EVENT_SLACK_BYTES;
  do {
    const uint8_t *key = at + 1, *value = key;
    tc_str *member = take_usual_key(event, &value);
    if (!member) value = skip_key(key, limit);
    at = value ? skip_value(value, limit, 1) : NULL;
    if (!at) return false;
    if (member) {
      *member = tc_str_between(value, at);
    } else {
      set_member(event, tc_str_between(key + 1, value - 2), tc_str_between(value, at));
    }
  } while (*at == ',');
  event->text = tc_str_between(text.data, at + 1);
  find_phase(event);
  return *at == '}' && event->phase;
}

uint64_t tc_json_read_id(tc_str value) {
  tc_str text = tc_json_unquote(value);
  int64_t number;
  if (tc_str_to_int(text, &number)) return (uint64_t)number;
  uint64_t bits = 0;
  size_t at = 2;
  for (; at < text.size && tc_hex_value(text.data[at]) < 16; at++) bits = bits << 4 | tc_hex_value(text.data[at]);
  return tc_str_starts_with(text, TC_STR("0x")) && at == text.size && at <= 18 ? bits : tc_str_hash(text, 0);
}
