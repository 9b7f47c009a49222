// JSON events as records. Each keeps its text, so that nothing of it is lost.
#include "base/json_value.h"
#include "input/text/decoding.h"

static const tc_anomaly NO_TIME = {"json_event_without_time",
                                   "JSON events without a valid ts, copied but not put on the timeline"};

// For ids that are names, as PyTorch has them, or too large. They count down from here, far from any real id.
enum { FIRST_MADE_UP_ID = INT32_MAX - 1 };

void tc_text_input_add_owner(tc_text_input *self, const tc_owner_record *owner) {
  tc_store *store = self->trace->lanes[TC_LANE_SYSTEM];
  uint8_t *at = tc_store_reserve(store, 1 + sizeof *owner);
  if (!at) return;
  *at = TC_TEXT_RECORD_OWNER;
  memcpy(at + 1, owner, sizeof *owner);
  tc_store_commit(store, TC_NO_TIME, TC_RECORD_TEXT_LINE, at + 1 + sizeof *owner);
}

void tc_text_input_note_sync(tc_text_input *self, uint32_t side, tc_str id) {
  uint32_t *sides = tc_map_entry(self->trace->ctx, &self->sync_sides, tc_str_hash(id, 0), 0);
  if (sides) self->has_shared_sync |= (*sides |= side) == (TC_SYNC_IN_EVENTS | TC_SYNC_IN_LINES);
}

static uint32_t intern(tc_text_input *self, tc_str value) {
  return tc_json_is_string(value) ? tc_trace_intern(self->trace, tc_json_text(value, &self->scratch)) : 0;
}

// An id that is no number within `limit` gets one, and becomes the name.
static int64_t read_id(tc_text_input *self, tc_str value, int64_t limit, uint32_t *name) {
  int64_t id = 0;
  tc_str text = tc_json_unquote(value);
  if (!text.size || (tc_decimal_scale(text, 0, &id) && id <= limit && id >= -limit)) return id;
  *name = tc_trace_intern(self->trace, tc_json_text(value, &self->scratch));
  uint32_t *number = tc_map_entry(self->trace->ctx, &self->made_up_ids, *name, 0);
  if (number && !*number) *number = self->made_up_ids.count;
  return number ? FIRST_MADE_UP_ID + 1 - (int64_t)*number : 0;
}

static TC_NOINLINE uint32_t add_owner(tc_text_input *self, tc_str pid, tc_str tid) {
  tc_owner_record owner = {.track = TC_NONE};
  owner.pid = (int32_t)read_id(self, pid, INT32_MAX, &owner.name);
  // A pid that is a name says so only once, or it would replace the name that metadata has given since.
  if (tc_map_get(&self->pid_by_tid, owner.name, 1)) owner.name = 0;
  tc_map_set(self->trace->ctx, &self->pid_by_tid, owner.name, 1, 1);
  if (tid.size) {
    if (owner.name) tc_text_input_add_owner(self, &owner);
    owner.name = 0;
    owner.is_thread = true;
    owner.tid = read_id(self, tid, INT64_MAX, &owner.name);
    uint32_t *first_pid = tc_map_entry(self->trace->ctx, &self->pid_by_tid, (uint64_t)owner.tid, 0);
    if (first_pid && !*first_pid) *first_pid = (uint32_t)owner.pid;
    owner.is_sandboxed = !owner.tid || (first_pid && *first_pid != (uint32_t)owner.pid);
  }
  owner.track = tc_trace_add_track(self->trace, tid.size ? TC_TRACK_THREAD : TC_TRACK_PROCESS);
  if (owner.track == TC_NONE) return 0;
  tc_track *track = &self->trace->tracks.items[owner.track];
  track->pid = owner.pid;
  track->tid = owner.tid;
  track->is_sandboxed = owner.is_sandboxed;
  tc_text_input_add_owner(self, &owner);
  return owner.track;
}

// Short ids, as nearly all are, stand for themselves.
TC_INLINE uint64_t id_key(tc_str value) {
  if (value.size > 8) return tc_str_hash(value, 0);
  if (value.size >= 4) {
    // Where the two loads overlap, they have the same bytes.
    size_t last = value.size - 4;
    return tc_load_u32(value.data) | (uint64_t)tc_load_u32(value.data + last) << (8 * last);
  }
  uint64_t key = 0;
  for (size_t at = 0; at < value.size; at++) key = key << 8 | value.data[at];
  return key;
}

// `tid` is empty for the process itself. 0 when the job has failed.
static uint32_t owner_of(tc_text_input *self, tc_str pid, tc_str tid) {
  uint64_t pid_key = id_key(pid), tid_key = id_key(tid);
  uint32_t owner = tc_map_get(&self->owner_by_ids, pid_key, tid_key);
  if (owner) return owner;
  owner = add_owner(self, pid, tid);
  tc_map_set(self->trace->ctx, &self->owner_by_ids, pid_key, tid_key, owner);
  return owner;
}

static TC_NOINLINE void apply_metadata(tc_text_input *self, const tc_json_event *event, uint32_t owner,
                                       bool is_thread) {
  const tc_track *track = &self->trace->tracks.items[owner];
  tc_owner_record record = {track->tid, track->pid, .track = TC_NONE, .is_thread = is_thread,
                            .is_sandboxed = track->is_sandboxed};
  tc_str name = tc_json_unquote(event->name);
  int64_t index;
  if (tc_str_equals(name, TC_STR("thread_name")) || tc_str_equals(name, TC_STR("process_name"))) {
    record.name = intern(self, tc_json_get(event->args, "name"));
  } else if (tc_str_equals(name, TC_STR("process_labels"))) {
    record.labels = intern(self, tc_json_get(event->args, "labels"));
  } else if (tc_str_ends_with(name, TC_STR("_sort_index")) &&
             tc_decimal_scale(tc_json_get(event->args, "sort_index"), 0, &index)) {
    record.has_sort_index = true;
    record.sort_index = (int32_t)TC_MAX(INT32_MIN, TC_MIN(index, INT32_MAX));
  } else {
    return;
  }
  tc_text_input_add_owner(self, &record);
}

static bool is_on_thread(const tc_json_event *event, uint8_t scope) {
  if (event->phase == 'M') return tc_str_starts_with(event->name, TC_STR("\"thread_"));
  return event->phase != 'C' && event->phase != 'c' && scope == 't';
}

TC_INLINE void add_record(tc_text_input *self, int64_t ts_ns, const tc_json_record *record, tc_str text) {
  tc_store *store = self->trace->lanes[TC_LANE_EVENTS];
  uint8_t *at = tc_store_reserve(store, sizeof *record + text.size);
  if (!at) return;
  memcpy(at, record, sizeof *record);
  tc_store_commit(store, ts_ns, TC_RECORD_JSON_EVENT, tc_copy(at + sizeof *record, text.data, text.size));
}

// The top bit keeps it apart from the numbers of owners.
static uint32_t async_stack(const tc_json_event *event) {
  bool is_nestable = event->phase == 'b' || event->phase == 'e';
  uint64_t process = tc_str_starts_with(event->id2, TC_STR("{\"local\"")) ? id_key(event->pid) : 0;
  uint64_t id = tc_str_hash(event->id2.size ? event->id2 : event->id, process ^ id_key(event->scope));
  return (uint32_t)tc_str_hash(is_nestable ? event->cat : event->name, id) | 1U << 31;
}

static void pair_in_file_order(tc_text_input *self, const tc_json_event *event, tc_json_record *record, int64_t ts_ns) {
  tc_ctx *ctx = self->trace->ctx;
  uint8_t phase = event->phase;
  if (phase == 'X' && record->has_duration && self->pairs.top_by_stack.count)
    tc_json_pairs_complete(&self->pairs, record, ts_ns);
  if (!tc_json_phase_begins(phase) && !tc_json_phase_ends(phase)) return;
  if (phase != 'B' && phase != 'E') record->stack = async_stack(event);
  tc_json_record note;
  int64_t start_ns;
  if (tc_json_phase_begins(phase)) {
    tc_json_pairs_begin(&self->pairs, ctx, record, ts_ns);
  } else if (tc_json_pairs_end(&self->pairs, ctx, record, ts_ns, &note, &start_ns)) {
    add_record(self, start_ns, &note, TC_STR(""));
  }
}

void tc_text_input_add_event(tc_text_input *self, const tc_json_event *event) {
  tc_trace *trace = self->trace;
  uint8_t phase = event->phase;
  bool is_scoped =
      (phase == 'I' || phase == 'i') && event->s.size == 3 && (event->s.data[1] == 'g' || event->s.data[1] == 'p');
  tc_json_record record = {
      .phase = phase, .has_flow = event->bind_id.size, .scope = is_scoped ? event->s.data[1] : 't'};
  bool has_thread = is_on_thread(event, record.scope);
  record.owner = owner_of(self, event->pid, !has_thread ? TC_STR("") : event->tid.size ? event->tid : TC_STR("0"));
  if (!record.owner) return;
  trace->kept_text.styled_events += event->cname.size || event->sf.size || event->stack.size;
  record.stack = record.owner;
  if (phase == 'M') apply_metadata(self, event, record.owner, has_thread);
  if (phase == 'c')
    tc_text_input_note_sync(self, TC_SYNC_IN_EVENTS, tc_json_unquote(tc_json_get(event->args, "sync_id")));
  if (!self->wants_events) {
    trace->unstored_events += phase != 'M';
    return;
  }
  // Metadata and clock syncs belong in every cut.
  int64_t ts_ns = TC_NO_TIME;
  if (phase != 'M' && phase != 'c') {
    if (tc_json_time_ns(event->ts, &ts_ns)) {
      record.has_duration =
          event->dur.size && tc_json_time_ns(event->dur, &record.duration_ns) && record.duration_ns >= 0;
      tc_trace_note_time(trace, ts_ns);
      if (record.has_duration) tc_trace_note_time(trace, TC_MAX(ts_ns, tc_wrapping_add(ts_ns, record.duration_ns)));
      pair_in_file_order(self, event, &record, ts_ns);
    } else {
      tc_count(trace->ctx, &NO_TIME);
    }
  }
  add_record(self, ts_ns, &record, event->text);
}

void tc_text_input_finish(tc_text_input *self) {
  tc_ctx *ctx = self->trace->ctx;
  tc_json_pairs_free(&self->pairs, ctx);
  tc_map_free(ctx, &self->owner_by_ids);
  tc_map_free(ctx, &self->made_up_ids);
  tc_map_free(ctx, &self->pid_by_tid);
}
