#include "input/track_event/legacy_event.h"

#include "fields.h"
#include "wire/cursor.h"

#define FIELD(name) PB_TrackEvent_LegacyEvent_##name

void tc_legacy_event_parse(tc_str bytes, tc_legacy_event *legacy) {
  *legacy = (tc_legacy_event){0};
  tc_cursor cursor = tc_cursor_over(bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    switch (field.number) {
      case FIELD(name_iid): legacy->name_iid = field.value; break;
      case FIELD(phase): legacy->phase = (char)(field.value < 0x80 ? field.value : '?'); break;
      case FIELD(duration_us):
        legacy->has_duration = true;
        legacy->duration_ns = tc_microseconds_to_ns(field.value);
        break;
      case FIELD(thread_duration_us):
        legacy->has_thread_duration = true;
        legacy->thread_duration_ns = tc_microseconds_to_ns(field.value);
        break;
      case FIELD(thread_instruction_delta):
        legacy->has_instruction_delta = true;
        legacy->instruction_delta = (int64_t)field.value;
        break;
      case FIELD(unscoped_id):
      case FIELD(local_id):
      case FIELD(global_id):
        legacy->id_kind = field.number == FIELD(local_id)    ? TC_ID_LOCAL
                          : field.number == FIELD(global_id) ? TC_ID_GLOBAL
                                                             : TC_ID_PLAIN;
        legacy->id = field.value;
        break;
      case FIELD(id_scope): legacy->id_scope = field.bytes; break;
      case FIELD(use_async_tts): legacy->uses_async_tts = field.value; break;
      case FIELD(bind_id):
        legacy->has_bind_id = true;
        legacy->bind_id = field.value;
        break;
      case FIELD(bind_to_enclosing): legacy->binds_to_enclosing = field.value; break;
      case FIELD(flow_direction): legacy->flow_direction = (uint32_t)field.value; break;
      case FIELD(instant_event_scope): legacy->instant_scope = (uint32_t)field.value; break;
      case FIELD(pid_override):
        legacy->has_pid = true;
        legacy->pid = (int32_t)field.value;
        break;
      case FIELD(tid_override):
        legacy->has_tid = true;
        legacy->tid = (int32_t)field.value;
        break;
      default: break;
    }
  }
}
