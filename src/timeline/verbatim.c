// Compiled for size.
#include "timeline/verbatim.h"

#include "base/json_value.h"
#include "base/numbers.h"
#include "base/words.h"

enum { NS_PER_SECOND = 1000000000, MAX_DECIMALS = 9 };

static bool is_thread_reading(tc_str key) {
  return tc_str_equals(key, TC_STR("tts")) || tc_str_equals(key, TC_STR("tdur")) ||
         tc_str_equals(key, TC_STR("ticount")) || tc_str_equals(key, TC_STR("tidelta"));
}

static tc_str with_times(tc_buf *room, tc_str event, int64_t start_ns, int64_t end_ns) {
  room->size = 0;
  for (tc_json_children each = tc_json_children_of(event); tc_json_next(&each);) {
    uint8_t digits[TC_NUMBER_ROOM];
    tc_str value = each.value;
    int64_t old_ns;
    if (is_thread_reading(each.key)) continue;
    if (tc_str_equals(each.key, TC_STR("ts"))) {
      value = tc_str_between(digits, tc_print_microseconds(digits, start_ns));
    } else if (tc_str_equals(each.key, TC_STR("dur")) && tc_json_time_ns(value, &old_ns) && old_ns >= 0) {
      value = tc_str_between(digits, tc_print_microseconds(digits, tc_wrapping_sub(end_ns, start_ns)));
    }
    tc_buf_put_byte(room, room->size ? ',' : '{');
    tc_buf_put(room, tc_json_quoted_key(each.key));
    tc_buf_put_byte(room, ':');
    tc_buf_put(room, value);
  }
  tc_buf_put_byte(room, '}');
  return tc_buf_view(room);
}

tc_str tc_verbatim_clip_json(tc_buf *room, tc_str event, int64_t from_ns, int64_t to_ns) {
  int64_t start_ns, duration_ns;
  if (!tc_json_time_ns(tc_json_get(event, "ts"), &start_ns)) return event;
  if (!tc_json_time_ns(tc_json_get(event, "dur"), &duration_ns)) duration_ns = 0;
  int64_t end_ns = TC_MAX(start_ns, tc_wrapping_add(start_ns, duration_ns));
  if (start_ns >= from_ns && end_ns <= to_ns) return event;
  return with_times(room, event, TC_MAX(from_ns, TC_MIN(start_ns, to_ns)), TC_MAX(from_ns, TC_MIN(end_ns, to_ns)));
}

static bool is_time(tc_str word) {
  size_t whole = tc_count_digits(word);
  tc_str rest = tc_str_skip(word, whole);
  return whole && tc_take_prefix(&rest, TC_STR(".")) &&
         tc_str_equals(tc_str_skip(rest, tc_count_digits(rest)), TC_STR(":"));
}

// The time is the first or second word after the CPU's closing bracket. A thread's name may have brackets too.
tc_str tc_verbatim_line_time(tc_str line) {
  const size_t max_prefix_bytes = 1024;
  for (tc_str rest = tc_str_first(line, max_prefix_bytes); rest.size;) {
    tc_str_split(&rest, ']');
    tc_str words = rest, word = tc_take_word(&words);
    if (!is_time(word)) word = tc_take_word(&words);
    if (is_time(word)) return tc_str_first(word, word.size - 1);
  }
  return TC_STR("");
}

tc_str tc_verbatim_move_line(tc_buf *room, tc_str line, int64_t ts_ns) {
  tc_str time = tc_verbatim_line_time(line);
  if (!time.size) return line;
  size_t decimals = time.size - tc_str_find(time, '.') - 1;
  // Adding a second pads the fraction with zeros, and its leading 1 then makes way for the point.
  uint8_t fraction[TC_NUMBER_ROOM];
  tc_print_int(fraction, ts_ns % NS_PER_SECOND + NS_PER_SECOND);
  fraction[0] = '.';
  room->size = 0;
  tc_buf_put(room, tc_str_between(line.data, time.data));
  tc_buf_put_int(room, ts_ns / NS_PER_SECOND);
  tc_buf_put(room, (tc_str){fraction, 1 + TC_MIN(decimals, (size_t)MAX_DECIMALS)});
  tc_buf_put(room, tc_str_between(time.data + time.size, line.data + line.size));
  return tc_buf_view(room);
}
