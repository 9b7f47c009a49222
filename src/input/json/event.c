#include "input/json/event.h"

#include "base/json_value.h"

// A key of up to 8 bytes as one number, which the compiler works out for a literal.
TC_INLINE uint64_t key_code(const void *key, size_t size) {
  uint64_t code = 0;
  memcpy(&code, key, size);
  return code;
}

TC_INLINE void set_member(tc_json_event *event, tc_str key, tc_str value) {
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
