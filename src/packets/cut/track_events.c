// Track events as items. Their deltas become whole values, so that leaving one out moves no other.
#include "input/track_event/legacy_event.h"
#include "packets/cut/divider.h"
#include "packets/cut/moving.h"

#define EVENT(name) PB_TrackEvent_##name
#define EVENT_BIT(name) TC_FIELD_BIT(PB_TrackEvent_##name)
#define LEGACY_BIT(name) TC_FIELD_BIT(PB_TrackEvent_LegacyEvent_##name)

// Kinds of key, apart from the field numbers that other files use as such.
enum { OF_THREAD = TC_MAX_FIELD_NUMBER + 1, OF_TRACK, OF_VALUE, OF_COOKIE, OF_NAME };

static const uint64_t TIMES = EVENT_BIT(timestamp_delta_us) | EVENT_BIT(timestamp_absolute_us);
static const uint64_t THREAD_DELTAS = EVENT_BIT(thread_time_delta_us) | EVENT_BIT(thread_instruction_count_delta);
static const uint64_t VALUES = EVENT_BIT(counter_value) | EVENT_BIT(double_counter_value);
static const uint64_t EXTRA_VALUES = EVENT_BIT(extra_counter_values) | EVENT_BIT(extra_double_counter_values);
static const uint64_t ONGOING_FLOWS = EVENT_BIT(flow_ids) | EVENT_BIT(flow_ids_old);
static const uint64_t FLOWS = EVENT_BIT(flow_ids) | EVENT_BIT(flow_ids_old) | EVENT_BIT(terminating_flow_ids) |
                              EVENT_BIT(terminating_flow_ids_old);

static bool is_among(const tc_field *field, uint64_t bits) {
  return field->number < 64 && (bits & TC_FIELD_BIT(field->number));
}

void tc_divide_thread_descriptor(tc_divider *self, const tc_payload *payload) {
  tc_divided_sequence *state = self->state;
  tc_str thread = payload->bytes;
  if (payload->number == PB_TracePacket_track_descriptor) {
    uint64_t uuid = tc_find_field(payload->bytes, PB_TrackDescriptor_uuid).value;
    thread = tc_find_field(payload->bytes, PB_TrackDescriptor_thread).bytes;
    bool is_of_another = state->thread_descriptor && state->default_uuid && uuid != state->default_uuid;
    if (!thread.size || !uuid || is_of_another) return;
  }
  self->payload.size = 0;
  tc_put_descriptor_without_sums(&self->payload, payload->number, payload->bytes);
  if (!self->sequence->is_valid) {
    // The sequence gets no thread, but the old form still names one.
    tc_item item = tc_payload_item(payload->number, 0, payload->bytes);
    item.flags = TC_ITEM_IS_ASIDE;
    if (payload->number == PB_TracePacket_thread_descriptor) tc_divider_add_constant(self, &item, 0);
    return;
  }
  state->thread_descriptor = tc_pool_add(self->ctx, &self->contexts, tc_buf_view(&self->payload));
  state->pid = (int32_t)tc_find_field(thread, PB_ThreadDescriptor_pid).value;
  state->tid = (int64_t)tc_find_field(thread, PB_ThreadDescriptor_tid).value;
  state->has_sums = true;
  state->sum_breaks = self->sequence->breaks;
  state->time_us = (int64_t)tc_find_field(thread, PB_ThreadDescriptor_reference_timestamp_us).value;
  state->thread_time_us = (int64_t)tc_find_field(thread, PB_ThreadDescriptor_reference_thread_time_us).value;
  state->instructions = (int64_t)tc_find_field(thread, PB_ThreadDescriptor_reference_thread_instruction_count).value;
  tc_divider_renew_context(self);
}

static bool has_sums(const tc_divider *self) {
  return self->state->has_sums && self->state->sum_breaks == self->sequence->breaks;
}

// Such a time is used as it is if its clock has no route.
static int64_t own_time(tc_divider *self, int64_t microseconds) {
  int64_t ns = tc_microseconds_to_ns((uint64_t)microseconds);
  int64_t converted = ns < 0 ? ns : tc_divider_time(self, PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC, ns);
  return converted < 0 ? ns : converted;
}

static bool selects(const tc_divider *self, int64_t pid, int64_t ts_ns, tc_str categories) {
  uint32_t process = tc_id_index_find(&self->outline->processes, pid, ts_ns);
  return tc_selects_process(self->selection, process) && tc_selects_category(self->selection, categories);
}

// Each sample is an item, with its whole time where its delta belongs. The writer makes that a delta again.
void tc_divide_stack_samples(tc_divider *self, tc_str samples) {
  tc_divided_sequence *state = self->state;
  TC_VEC(uint64_t) callstacks = {0};
  TC_EACH_FIELD(field, samples) {
    tc_values ids = tc_values_of(&field, TC_WIRE_VARINT);
    if (field.number != PB_StreamingProfilePacket_callstack_iid) continue;
    for (uint64_t id; tc_values_next(&ids, &id);) TC_VEC_PUSH(self->ctx, &callstacks, id);
  }
  uint32_t index = 0;
  tc_field priority = tc_find_field(samples, PB_StreamingProfilePacket_process_priority);
  TC_EACH_FIELD(field, samples) {
    tc_values deltas = tc_values_of(&field, TC_WIRE_VARINT);
    if (field.number != PB_StreamingProfilePacket_timestamp_delta_us || !has_sums(self)) continue;
    for (uint64_t delta; tc_values_next(&deltas, &delta); index++) {
      state->time_us = tc_wrapping_add(state->time_us, (int64_t)delta);
      if (index >= callstacks.count) continue;
      self->payload.size = 0;
      tc_put_varint_field(&self->payload, PB_StreamingProfilePacket_callstack_iid, callstacks.items[index]);
      tc_put_varint_field(&self->payload, field.number, (uint64_t)state->time_us);
      if (priority.number) tc_put_field(&self->payload, &priority);
      tc_item item = tc_payload_item(PB_TracePacket_streaming_profile_packet, own_time(self, state->time_us),
                                     tc_buf_view(&self->payload));
      if (selects(self, state->pid, item.ts_ns, TC_STR("disabled-by-default-cpu_profiler")))
        tc_divider_add(self, &item);
    }
  }
  TC_VEC_FREE(self->ctx, &callstacks);
}

// ---- One event

typedef struct {
  tc_str bytes;
  // A TC_FIELD_BIT for each field that it has.
  uint64_t present;
  uint64_t type, uuid, name_iid;
  tc_str name;
  tc_legacy_event legacy;
  int64_t ts_ns;
  // NULL if it is not described.
  const tc_described_track *track;
  // 0 for none.
  int64_t pid, tid;
} event_parts;

// Also moves the sums of the sequence. False if the event has no usable time.
static bool read_parts(tc_divider *self, event_parts *parts) {
  tc_divided_sequence *state = self->state;
  int64_t absolute_us = 0;
  tc_cursor cursor = tc_cursor_over(parts->bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number < 64) parts->present |= TC_FIELD_BIT(field.number);
    int64_t *sum = NULL;
    switch (field.number) {
      case EVENT(type): parts->type = field.value; break;
      case EVENT(track_uuid): parts->uuid = field.value; break;
      case EVENT(name_iid): parts->name_iid = field.value; break;
      case EVENT(name): parts->name = field.bytes; break;
      case EVENT(legacy_event): tc_legacy_event_parse(field.bytes, &parts->legacy); break;
      case EVENT(timestamp_absolute_us): absolute_us = (int64_t)field.value; break;
      case EVENT(timestamp_delta_us): sum = &state->time_us; break;
      case EVENT(thread_time_delta_us): sum = &state->thread_time_us; break;
      case EVENT(thread_instruction_count_delta): sum = &state->instructions; break;
      default: break;
    }
    if (sum && !has_sums(self)) return false;
    if (sum) *sum = tc_wrapping_add(*sum, (int64_t)field.value);
  }
  if (parts->present & EVENT_BIT(timestamp_delta_us)) {
    parts->ts_ns = own_time(self, state->time_us);  // NOLINT(clang-analyzer-core.NullDereference): never null
  } else if (absolute_us) {
    parts->ts_ns = own_time(self, absolute_us);
  } else if (!self->packet->has_timestamp) {
    return false;
  }
  return self->packet->has_sequence_id;
}

// Returns the key of the stack of slices that the event belongs to.
static uint64_t find_place(tc_divider *self, event_parts *parts) {
  const tc_divided_sequence *state = self->state;
  const tc_legacy_event *legacy = &parts->legacy;
  bool has_uuid = parts->present & EVENT_BIT(track_uuid);
  if (!has_uuid) parts->uuid = state->default_uuid;
  const tc_described_track *track = parts->track =
      parts->uuid ? tc_tracks_find(&self->outline->tracks, parts->uuid) : NULL;
  bool is_on_sequence_thread = state->thread_descriptor && (legacy->has_tid || !has_uuid || !parts->type);
  bool is_on_thread = parts->uuid ? track && track->shares_thread_stack : legacy->has_pid || is_on_sequence_thread;
  if (track && track->pid) {
    parts->pid = track->pid;
    parts->tid = track->tid;
  } else {
    parts->pid = !parts->uuid && legacy->has_pid ? legacy->pid : state->pid;
    parts->tid = legacy->has_tid ? legacy->tid : legacy->has_pid ? -1 : state->tid;
  }
  if (!is_on_thread) return tc_divider_key(self, OF_TRACK, parts->uuid);
  return tc_key_add(tc_divider_key(self, OF_THREAD, (uint64_t)parts->pid), (uint64_t)parts->tid);
}

// The top bit keeps it from being 0, and gives its varint one size whatever the seed.
static uint32_t hash_of(const tc_divider *self, tc_str text) {
  return text.size ? (uint32_t)tc_str_hash(text, self->ctx->host.hash_seed) | 1U << 31 : 0;
}

static uint32_t hash_of_name(const tc_divider *self, const event_parts *parts) {
  uint64_t iid = parts->name_iid ? parts->name_iid : parts->legacy.name_iid;
  tc_interned *entry = iid ? tc_sequence_find(self->sequence, PB_InternedData_event_names, iid) : NULL;
  if (entry && !entry->memo) entry->memo = hash_of(self, entry->text);
  return entry && entry->memo ? entry->memo : hash_of(self, parts->name);
}

static void append_category(tc_buf *joined, tc_str category) {
  if (joined->size && category.size) tc_buf_put_byte(joined, ',');
  tc_buf_put(joined, category);
}

// Joined by commas. They last until `part` is next used.
static tc_str categories_of(tc_divider *self, const event_parts *parts) {
  self->part.size = 0;
  if (!(parts->present & (EVENT_BIT(category_iids) | EVENT_BIT(categories)))) return TC_STR("");
  tc_cursor cursor = tc_cursor_over(parts->bytes);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    if (field.number == EVENT(categories)) append_category(&self->part, field.bytes);
    if (field.number != EVENT(category_iids)) continue;
    tc_values iids = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t iid; tc_values_next(&iids, &iid) && self->part.size <= TC_MAX_RECORD_BYTES;) {
      const tc_interned *entry = tc_sequence_find(self->sequence, PB_InternedData_event_categories, iid);
      if (entry) append_category(&self->part, entry->text);
    }
  }
  return tc_buf_view(&self->part);
}

// Old async slices and counters go by an id within a scope, and not by their track.
static uint64_t cookie_key(const tc_divider *self, const event_parts *parts, uint32_t scope, bool is_of_process) {
  uint64_t key = tc_key_add(tc_divider_key(self, OF_COOKIE, parts->legacy.id), scope);
  key = tc_key_add(key, hash_of(self, parts->legacy.id_scope));
  return is_of_process ? tc_key_add(key, (uint64_t)parts->pid) : key;
}

static void give_role(const tc_divider *self, const event_parts *parts, tc_item *item) {
  const tc_legacy_event *legacy = &parts->legacy;
  bool is_local = legacy->id_kind == TC_ID_LOCAL;
  if (parts->type == EVENT(Type_TYPE_COUNTER) || parts->type == EVENT(Type_TYPE_STATE)) {
    item->role = TC_ROLE_VALUE;
    item->key = tc_divider_key(self, OF_VALUE, parts->uuid);
    return;
  }
  switch (legacy->phase) {
    case 0:
      if (parts->type == EVENT(Type_TYPE_SLICE_BEGIN)) item->role = TC_ROLE_BEGIN;
      if (parts->type == EVENT(Type_TYPE_SLICE_END)) item->role = TC_ROLE_END;
      break;
    case 'B': item->role = TC_ROLE_BEGIN; break;
    case 'E': item->role = TC_ROLE_END; break;
    case 'X':
      item->role = TC_ROLE_LASTING;
      item->key = (uint64_t)tc_wrapping_add(item->ts_ns, TC_MAX(legacy->duration_ns, 0));
      break;
    case 'b':
    case 'e':
      item->role = legacy->phase == 'b' ? TC_ROLE_BEGIN : TC_ROLE_END;
      item->key = cookie_key(self, parts, item->category, is_local);
      break;
    case 'S':
    case 'F':
      item->role = legacy->phase == 'S' ? TC_ROLE_BEGIN : TC_ROLE_END;
      item->key = cookie_key(self, parts, item->name, is_local);
      break;
    case 'C':
      item->role = TC_ROLE_VALUE;
      item->key = ~cookie_key(self, parts, item->name, true);
      break;
    case 'M':
      item->role = TC_ROLE_VALUE;
      item->key = tc_key_add(tc_divider_key(self, OF_NAME, item->key), item->name);
      break;
    default: break;
  }
}

// ---- Counter values

// The bits of a value, summed up if its track is incremental.
static uint64_t whole_value(tc_divider *self, uint64_t uuid, bool is_real, uint64_t bits) {
  const tc_described_track *track = tc_tracks_find(&self->outline->tracks, uuid);
  uint32_t *number =
      track && track->is_incremental ? tc_map_entry(self->ctx, &self->sum_by_track, uuid, self->sequence->index) : NULL;
  if (number && !*number && TC_VEC_PUSH(self->ctx, &self->sums, (tc_counter_sum){0})) *number = self->sums.count;
  if (!number || !*number) return bits;
  tc_counter_sum *sum = &self->sums.items[*number - 1];
  if (sum->breaks != self->sequence->breaks) *sum = (tc_counter_sum){self->sequence->breaks};
  if (!is_real) return (uint64_t)(sum->integer = tc_wrapping_add(sum->integer, (int64_t)bits));
  sum->real += tc_double_from_bits(bits);
  memcpy(&bits, &sum->real, sizeof bits);
  return bits;
}

static void put_value(tc_buf *out, uint32_t number, bool is_real, uint64_t bits) {
  tc_put_field(out, &(tc_field){number, is_real ? TC_WIRE_FIXED64 : TC_WIRE_VARINT, bits});
}

// The event holds this value too, but may lie before the piece that needs it.
static void add_extra_value(tc_divider *self, const tc_item *event, uint64_t uuid, bool is_real, uint64_t bits) {
  const tc_described_track *track = tc_tracks_find(&self->outline->tracks, uuid);
  if (!track || track->is_thread_clock) return;
  self->part.size = 0;
  tc_put_varint_field(&self->part, EVENT(type), EVENT(Type_TYPE_COUNTER));
  tc_put_varint_field(&self->part, EVENT(track_uuid), uuid);
  put_value(&self->part, is_real ? EVENT(double_counter_value) : EVENT(counter_value), is_real, bits);
  tc_item item = tc_payload_item(event->kind, event->ts_ns, tc_buf_view(&self->part));
  item.role = TC_ROLE_VALUE;
  item.key = tc_divider_key(self, OF_VALUE, uuid);
  item.flags = TC_ITEM_IS_ONLY_STATE | (event->flags & TC_ITEM_IS_UNSELECTED);
  tc_divider_add(self, &item);
}

// The values of one repeated field, wherever they stand in a message.
typedef struct {
  tc_cursor fields;
  uint32_t number;
  tc_values values;
} value_list;

static bool next_in_list(value_list *list, tc_wire_type type, uint64_t *value) {
  for (tc_field field; !tc_values_next(&list->values, value);) {
    if (!tc_cursor_next(&list->fields, &field)) return false;
    if (field.number == list->number) list->values = tc_values_of(&field, type);
  }
  return true;
}

static void put_extra_values(tc_divider *self, const event_parts *parts, const tc_item *item, bool is_real) {
  uint32_t values_field = is_real ? EVENT(extra_double_counter_values) : EVENT(extra_counter_values);
  if (!(parts->present & TC_FIELD_BIT(values_field))) return;
  // The defaults have the same numbers for their lists of tracks.
  uint32_t uuids_field = is_real ? EVENT(extra_double_counter_track_uuids) : EVENT(extra_counter_track_uuids);
  tc_str with_uuids = parts->present & TC_FIELD_BIT(uuids_field) ? parts->bytes : self->state->event_defaults;
  value_list values = {tc_cursor_over(parts->bytes), values_field}, uuids = {tc_cursor_over(with_uuids), uuids_field};
  for (uint64_t bits, uuid; next_in_list(&values, is_real ? TC_WIRE_FIXED64 : TC_WIRE_VARINT, &bits);) {
    if (next_in_list(&uuids, TC_WIRE_VARINT, &uuid)) {
      bits = whole_value(self, uuid, is_real, bits);
      add_extra_value(self, item, uuid, is_real, bits);
    }
    put_value(&self->payload, values_field, is_real, bits);
  }
}

// Every event must pass through here, whether it is kept or not, since it moves the sums.
static tc_str with_whole_values(tc_divider *self, const event_parts *parts, const tc_item *item) {
  const tc_divided_sequence *state = self->state;
  bool sums_value = parts->type == EVENT(Type_TYPE_COUNTER) && parts->track && parts->track->is_incremental;
  uint64_t rewritten = parts->present & (TIMES | THREAD_DELTAS | EXTRA_VALUES | (sums_value ? VALUES : 0));
  if (!rewritten) return parts->bytes;
  tc_buf *out = &self->payload;
  out->size = 0;
  tc_put_fields_except(out, parts->bytes, rewritten);
  if (rewritten & EVENT_BIT(thread_time_delta_us)) {
    tc_put_varint_field(out, EVENT(thread_time_absolute_us), (uint64_t)state->thread_time_us);
  }
  if (rewritten & EVENT_BIT(thread_instruction_count_delta)) {
    tc_put_varint_field(out, EVENT(thread_instruction_count_absolute), (uint64_t)state->instructions);
  }
  if (rewritten & VALUES) {
    bool is_real = !(rewritten & EVENT_BIT(counter_value));
    uint32_t number = is_real ? EVENT(double_counter_value) : EVENT(counter_value);
    put_value(out, number, is_real, whole_value(self, parts->uuid, is_real, tc_find_field(parts->bytes, number).value));
  }
  put_extra_values(self, parts, item, false);
  put_extra_values(self, parts, item, true);
  return tc_buf_view(out);
}

void tc_divide_track_event(tc_divider *self, tc_str event, int64_t ts_ns) {
  event_parts parts = {event, .ts_ns = ts_ns};
  if (!read_parts(self, &parts)) return;
  tc_item item = tc_payload_item(PB_TracePacket_track_event, parts.ts_ns, event);
  item.key = find_place(self, &parts);
  item.name = hash_of_name(self, &parts);
  tc_str categories = categories_of(self, &parts);
  item.category = hash_of(self, categories);
  give_role(self, &parts, &item);
  if (parts.present & FLOWS) item.flags |= TC_ITEM_HAS_FLOWS;
  if (self->is_filtered) {
    bool is_counter = parts.type == EVENT(Type_TYPE_COUNTER) && parts.track;
    if (is_counter) categories = tc_pool_get(&self->outline->tracks.texts, parts.track->categories);
    if (!selects(self, parts.pid, item.ts_ns, categories) && parts.legacy.phase != 'M')
      item.flags |= TC_ITEM_IS_UNSELECTED;
  }
  item.bytes = with_whole_values(self, &parts, &item);
  tc_divider_add(self, &item);
}

// ---- At the edges of a piece

static void put_legacy(tc_buf *out, tc_str event, uint64_t left_out, uint32_t number, uint64_t value) {
  tc_nested legacy = tc_put_open(out, EVENT(legacy_event));
  tc_put_fields_except(out, tc_find_field(event, EVENT(legacy_event)).bytes, left_out | TC_FIELD_BIT(number));
  tc_put_varint_field(out, number, value);
  tc_put_close(out, legacy);
}

void tc_put_clipped_track_event(tc_buf *out, const tc_item *item, int64_t start_ns, int64_t end_ns) {
  tc_put_fields_except(out, item->bytes, EVENT_BIT(legacy_event));
  put_legacy(out, item->bytes, LEGACY_BIT(thread_duration_us) | LEGACY_BIT(thread_instruction_delta),
             PB_TrackEvent_LegacyEvent_duration_us, (uint64_t)(end_ns - start_ns) / 1000);
}

void tc_put_track_event_end(tc_buf *out, const tc_item *begin) {
  tc_put_fields_among(out, begin->bytes, EVENT_BIT(track_uuid));
  if (tc_find_field(begin->bytes, EVENT(type)).number)
    tc_put_varint_field(out, EVENT(type), EVENT(Type_TYPE_SLICE_END));
  tc_field legacy = tc_find_field(begin->bytes, EVENT(legacy_event));
  if (!legacy.number) return;
  uint64_t phase = tc_find_field(legacy.bytes, PB_TrackEvent_LegacyEvent_phase).value;
  // An old async slice finds its begin by these.
  tc_put_fields_among(out, begin->bytes,
                      EVENT_BIT(name) | EVENT_BIT(name_iid) | EVENT_BIT(categories) | EVENT_BIT(category_iids));
  put_legacy(out, begin->bytes, LEGACY_BIT(bind_id) | LEGACY_BIT(flow_direction), PB_TrackEvent_LegacyEvent_phase,
             phase == 'b'   ? 'e'
             : phase == 'S' ? 'F'
             : phase == 'B' ? 'E'
                            : 0);
}

static tc_values flow_ids_in(const tc_field *field) {
  bool is_old = field->number == EVENT(flow_ids_old) || field->number == EVENT(terminating_flow_ids_old);
  return tc_values_of(field, is_old ? TC_WIRE_VARINT : TC_WIRE_FIXED64);
}

void tc_flows_follow(tc_ctx *ctx, tc_map *owners, tc_str event, uint32_t owner) {
  TC_EACH_FIELD(field, event) {
    tc_values ids = flow_ids_in(&field);
    for (uint64_t id; is_among(&field, FLOWS) && tc_values_next(&ids, &id);) {
      if (owner && is_among(&field, ONGOING_FLOWS)) {
        tc_map_set(ctx, owners, id, 0, owner);
      } else {
        tc_map_remove(owners, id, 0);
      }
    }
  }
}

void tc_flows_forget(tc_map *owners, tc_str event, uint32_t owner) {
  TC_EACH_FIELD(field, event) {
    tc_values ids = flow_ids_in(&field);
    for (uint64_t id; is_among(&field, ONGOING_FLOWS) && tc_values_next(&ids, &id);) {
      if (tc_map_get(owners, id, 0) == owner) tc_map_remove(owners, id, 0);
    }
  }
}

void tc_put_moved_track_event(tc_buf *out, tc_str event, const tc_map *owners, uint32_t owner) {
  const uint64_t readings = EVENT_BIT(thread_time_absolute_us) | EVENT_BIT(thread_instruction_count_absolute) |
                            EXTRA_VALUES | EVENT_BIT(extra_counter_track_uuids) |
                            EVENT_BIT(extra_double_counter_track_uuids);
  tc_put_fields_except(out, event, readings | FLOWS);
  TC_EACH_FIELD(field, event) {
    tc_values ids = flow_ids_in(&field);
    for (uint64_t id; owner && is_among(&field, ONGOING_FLOWS) && tc_values_next(&ids, &id);) {
      if (tc_map_get(owners, id, 0) == owner) tc_put_field(out, &(tc_field){field.number, ids.type, id});
    }
  }
}
