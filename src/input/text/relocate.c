#include "input/text/relocate.h"

#include "base/json_value.h"
#include "base/numbers.h"
#include "input/json/event.h"
#include "timeline/verbatim.h"

void tc_relocate_line(tc_record *record, tc_buf *room) {
  uint8_t kind = record->bytes.data[0];
  if (kind != TC_TEXT_RECORD_SWITCH && kind != TC_TEXT_RECORD_EVENT) return;
  tc_line_record line;
  memcpy(&line, record->bytes.data + 1, sizeof line);
  tc_str head = tc_str_first(record->bytes, 1 + sizeof line + line.payload_bytes);
  tc_buf text = tc_buf_make(room->ctx);
  room->size = 0;
  tc_buf_put(room, head);
  tc_buf_put(room, tc_verbatim_move_line(&text, tc_str_skip(record->bytes, head.size), TC_MAX(record->ts_ns, 0)));
  tc_buf_free(&text);
  record->bytes = tc_buf_view(room);
}

static bool is_name(tc_str event) {
  return tc_is_among(tc_json_unquote(tc_json_get(event, "name")),
                     "process_name process_labels process_sort_index thread_name thread_sort_index");
}

static void put_salted_id(tc_buf *out, tc_str id, uint64_t salt) {
  TC_BUF_PUT(out, "\"0x");
  tc_buf_put_hex(out, tc_json_read_id(id) ^ salt);
  tc_buf_put_byte(out, '"');
}

// Returns false for a member that stays as it is. The ids of async slices and of flows hold across processes.
static bool put_new_id(tc_buf *out, uint8_t phase, const tc_json_children *member, uint64_t salt) {
  bool has_global_id = phase && strchr("benSTpFstf", phase);
  if (tc_str_equals(member->key, TC_STR("bind_id")) || (has_global_id && tc_str_equals(member->key, TC_STR("id")))) {
    put_salted_id(out, member->value, salt);
    return true;
  }
  if (!has_global_id || !tc_str_equals(member->key, TC_STR("id2"))) return false;
  tc_str global = tc_json_get(member->value, "global");
  if (!global.size) return false;
  TC_BUF_PUT(out, "{\"global\":");
  put_salted_id(out, global, salt);
  tc_buf_put_byte(out, '}');
  return true;
}

static void put_time(tc_buf *out, int64_t ts_ns) {
  uint8_t *at = tc_buf_reserve(out, TC_NUMBER_ROOM);
  if (at) tc_buf_commit(out, tc_print_microseconds(at, ts_ns));
}

bool tc_relocate_json_event(const tc_trace *trace, tc_record *record, tc_buf *room) {
  tc_json_record head;
  memcpy(&head, record->bytes.data, sizeof head);
  tc_str text = tc_str_skip(record->bytes, sizeof head);
  if (!text.size) return true;
  if (head.phase == 'M' && is_name(text)) return false;
  const tc_track *owner = &trace->tracks.items[head.owner];
  bool has_moved = record->ts_ns != TC_NO_TIME && trace->origins.all.items[trace->origin].shift_ns;
  room->size = 0;
  tc_buf_put(room, tc_str_first(record->bytes, sizeof head));
  TC_BUF_PUT(room, "{\"pid\":");
  tc_buf_put_int(room,
                 owner->process == TC_NONE ? 0 : tc_shown_pid(&trace->identities.processes.items[owner->process]));
  for (tc_json_children each = tc_json_children_of(text); tc_json_next(&each);) {
    if (tc_str_equals(each.key, TC_STR("pid"))) continue;
    tc_buf_put_byte(room, ',');
    tc_buf_put(room, tc_json_quoted_key(each.key));
    tc_buf_put_byte(room, ':');
    if (has_moved && tc_str_equals(each.key, TC_STR("ts"))) {
      put_time(room, record->ts_ns);
    } else if (owner->kind == TC_TRACK_THREAD && tc_str_equals(each.key, TC_STR("tid"))) {
      // One that was a name has become a number.
      tc_buf_put_int(room, owner->tid);
    } else if (!trace->source_salt || !put_new_id(room, head.phase, &each, trace->source_salt)) {
      tc_buf_put(room, each.value);
    }
  }
  tc_buf_put_byte(room, '}');
  record->bytes = tc_buf_view(room);
  return !tc_failed(room->ctx);
}
