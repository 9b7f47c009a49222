#include "output/pftrace/events.h"

#include "fields.h"
#include "output/pftrace/annotations.h"
#include "output/pftrace/placement.h"

static const tc_anomaly OTHER_METADATA = {
    "pftrace_metadata", "metadata events other than names, labels and sort indexes, which protobuf cannot hold",
    TC_NOTE};
static const tc_anomaly TIMELESS = {"pftrace_timeless", "clock syncs and events without a time, left out", TC_CAVEAT};
static const tc_anomaly UNPAIRED = {
    "pftrace_unpaired", "ends without a begin, and begins without an id or past a limit, left out", TC_CAVEAT};
static const tc_anomaly NO_FORM = {
    "pftrace_no_form", "counters without a number, and events without a phase or a thread, left out", TC_CAVEAT};
static const tc_anomaly UNLINKED = {"pftrace_flow_unlinked", "flow events that link no two slices, left out",
                                    TC_CAVEAT};

// What the rehearsal has learnt of a slice. In the store a note's time is the slice's handle, and its bytes are the id
// of the flow.
typedef enum { FLOW_STARTS, FLOW_ENDS, CROSSES } note_kind;

struct tc_event_writer {
  tc_trace *trace;
  tc_packet_writer *packets;
  tc_descriptors *descriptors, silent_descriptors;
  tc_annotation_writer annotations;
  tc_placement *placement;
  uint32_t last_handle;
  tc_store *notes;
  // The next note, if it has a time above 0, and the fields that the notes of the current slice have given.
  tc_record note;
  tc_buf flow_fields;
  uint64_t last_flow_id;
  // Of the flow events in verbatim texts: all, and those that arrows stand for.
  uint64_t flow_events, linked_flow_events;
};

tc_event_writer *tc_event_writer_create(tc_trace *trace, tc_descriptors *descriptors) {
  tc_event_writer *writer = TC_NEW(trace->ctx, tc_event_writer);
  if (!writer) return NULL;
  *writer = (tc_event_writer){trace,
                              descriptors->packets,
                              descriptors,
                              {trace},
                              tc_annotation_writer_make(trace, descriptors->packets),
                              .notes = tc_store_create(trace->spool),
                              .flow_fields = tc_buf_make(trace->ctx)};
  return writer;
}

static void give_handle(tc_event_writer *writer, tc_slice *slice) {
  if (writer->last_handle == UINT32_MAX)
    tc_fail(writer->trace->ctx, TC_OVER_LIMIT, "the trace has more than the limit of %u slices", UINT32_MAX);
  slice->handle = ++writer->last_handle;
}

// ---- The rehearsal

static void add_note(tc_event_writer *writer, uint32_t handle, note_kind kind) {
  tc_store_add(writer->notes, handle, kind, (tc_str){(const uint8_t *)&writer->last_flow_id, sizeof(uint64_t)});
}

static void rehearse_instant(void *self, tc_slice *slice) { give_handle(self, slice); }

// A slice with a cookie has a track to itself and its children, so there is nothing to learn.
static void rehearse_begin(void *self, tc_slice *slice) {
  tc_event_writer *writer = self;
  give_handle(writer, slice);
  if (!slice->is_complete && slice->row != TC_ON_COOKIE) tc_place_begin(writer->placement, slice, false);
}

static void rehearse_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_event_writer *writer = self;
  if (slice->row == TC_ON_COOKIE) return;
  bool does_cross = false;
  if (slice->is_complete) {
    tc_place_complete(writer->placement, slice, end);
  } else {
    tc_place_end(writer->placement, slice, end, &does_cross);
  }
  if (does_cross) add_note(writer, slice->handle, CROSSES);
}

// Each arrow is a flow of its own, which must start in the event that comes first.
static void rehearse_arrow(void *self, const tc_arrow *arrow) {
  tc_event_writer *writer = self;
  if (!arrow->from.handle || !arrow->to.handle) return;
  writer->last_flow_id++;
  writer->linked_flow_events += arrow->flow_events;
  add_note(writer, TC_MIN(arrow->from.handle, arrow->to.handle), FLOW_STARTS);
  add_note(writer, TC_MAX(arrow->from.handle, arrow->to.handle), FLOW_ENDS);
}

static void start_replay(tc_event_writer *writer, tc_descriptors *descriptors, tc_end_taker *take_end) {
  if (writer->placement) tc_placement_destroy(writer->placement);
  writer->placement = tc_placement_create(descriptors, take_end, writer);
  writer->last_handle = 0;
}

tc_sink tc_event_writer_rehearse(tc_event_writer *writer) {
  start_replay(writer, &writer->silent_descriptors, NULL);
  return (tc_sink){writer, .begin = rehearse_begin, .end = rehearse_end, .instant = rehearse_instant,
                   .arrow = rehearse_arrow};
}

// ---- The real replay

static void read_note(tc_event_writer *writer) {
  if (!tc_store_next(writer->notes, &writer->note)) writer->note.ts_ns = 0;
}

// Fills `flow_fields`, and returns whether the slice crosses another.
static bool take_notes(tc_event_writer *writer, uint32_t handle) {
  bool does_cross = false;
  writer->flow_fields.size = 0;
  for (; writer->note.ts_ns == handle; read_note(writer)) {
    if (writer->note.kind == CROSSES) {
      does_cross = true;
      continue;
    }
    uint32_t field = writer->note.kind == FLOW_STARTS ? PB_TrackEvent_flow_ids : PB_TrackEvent_terminating_flow_ids;
    tc_put_tag(&writer->flow_fields, field, TC_WIRE_FIXED64);
    tc_buf_put(&writer->flow_fields, writer->note.bytes);
  }
  return does_cross;
}

// Opens an event with its type, unless that is 0, its track and its times. Returns room for more, or NULL.
static uint8_t *open_event(tc_event_writer *writer, uint32_t type, tc_seat seat, const tc_moment *moment) {
  bool has_thread_ns = moment->has_thread_ns && seat.thread != TC_NONE;
  // Thread time has a short form, but only in whole microseconds.
  uint64_t counter_uuid =
      has_thread_ns && moment->thread_ns % 1000 ? tc_describe_thread_time(writer->descriptors, seat.thread) : 0;
  uint8_t *at = tc_packet_open_event(writer->packets, moment->ts_ns);
  if (!at) return NULL;
  if (type) at = tc_encode_varint_field(at, PB_TrackEvent_type, type);
  if (seat.uuid) at = tc_encode_varint_field(at, PB_TrackEvent_track_uuid, seat.uuid);
  if (counter_uuid) {
    at = tc_encode_varint_field(at, PB_TrackEvent_extra_counter_track_uuids, counter_uuid);
    at = tc_encode_varint_field(at, PB_TrackEvent_extra_counter_values, (uint64_t)moment->thread_ns);
  } else if (has_thread_ns) {
    at = tc_encode_varint_field(at, PB_TrackEvent_thread_time_absolute_us, (uint64_t)(moment->thread_ns / 1000));
  }
  if (moment->has_instructions && seat.thread != TC_NONE)
    at = tc_encode_varint_field(at, PB_TrackEvent_thread_instruction_count_absolute, (uint64_t)moment->instructions);
  return at;
}

// Leaves the event open. False when out of memory.
static bool open_named_event(tc_event_writer *writer, uint32_t type, tc_seat seat, const tc_slice *slice) {
  uint8_t *at = open_event(writer, type, seat, &slice->start);
  if (!at) return false;
  uint32_t category = tc_packet_intern(writer->packets, TC_CATEGORIES, slice->category.str);
  uint32_t name = tc_packet_intern(writer->packets, TC_EVENT_NAMES, slice->name.str);
  if (category) at = tc_encode_varint_field(at, PB_TrackEvent_category_iids, category);
  if (name) at = tc_encode_varint_field(at, PB_TrackEvent_name_iid, name);
  tc_buf_commit(writer->packets->out, at);
  if (slice->args.size) tc_annotations_write(&writer->annotations, slice->args);
  return true;
}

static void put_start(tc_event_writer *writer, uint32_t type, tc_seat seat, const tc_slice *slice, tc_str more_args) {
  if (!open_named_event(writer, type, seat, slice)) return;
  if (more_args.size) tc_annotations_write(&writer->annotations, more_args);
  if (writer->flow_fields.size) tc_buf_put(writer->packets->out, tc_buf_view(&writer->flow_fields));
  tc_packet_close_event(writer->packets);
}

static void put_end(tc_event_writer *writer, tc_seat seat, const tc_moment *moment, tc_str args) {
  uint8_t *at = open_event(writer, PB_TrackEvent_Type_TYPE_SLICE_END, seat, moment);
  if (!at) return;
  tc_buf_commit(writer->packets->out, at);
  if (args.size) tc_annotations_write(&writer->annotations, args);
  tc_packet_close_event(writer->packets);
}

static void put_due_end(void *self, tc_seat seat, const tc_moment *end) { put_end(self, seat, end, TC_STR("")); }

static void write_instant(void *self, tc_slice *slice) {
  tc_event_writer *writer = self;
  give_handle(writer, slice);
  take_notes(writer, slice->handle);
  put_start(writer, PB_TrackEvent_Type_TYPE_INSTANT, tc_place_instant(writer->placement, slice), slice, TC_STR(""));
}

// A complete slice is written when its end is given, which decides its track.
static void write_begin(void *self, tc_slice *slice) {
  tc_event_writer *writer = self;
  give_handle(writer, slice);
  bool does_cross = take_notes(writer, slice->handle);
  if (slice->is_complete) return;
  tc_seat seat = tc_place_begin(writer->placement, slice, does_cross);
  put_start(writer, PB_TrackEvent_Type_TYPE_SLICE_BEGIN, seat, slice, TC_STR(""));
}

static void write_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_event_writer *writer = self;
  if (slice->is_complete) {
    put_start(writer, PB_TrackEvent_Type_TYPE_SLICE_BEGIN, tc_place_complete(writer->placement, slice, end), slice,
              end->args);
  } else if (!end->is_missing) {
    bool does_cross;
    put_end(writer, tc_place_end(writer->placement, slice, end, &does_cross), &end->at, end->args);
  }
}

static void write_sample(void *self, const tc_sample *sample) {
  tc_event_writer *writer = self;
  tc_buf *out = writer->packets->out;
  tc_placement_advance(writer->placement, sample->ts_ns);
  tc_seat seat = {tc_describe_track(writer->descriptors, sample->place.track), TC_NONE};
  uint8_t *at = open_event(writer, PB_TrackEvent_Type_TYPE_COUNTER, seat, &(tc_moment){.ts_ns = sample->ts_ns});
  if (!at) return;
  if (sample->is_integer) at = tc_encode_varint_field(at, PB_TrackEvent_counter_value, (uint64_t)sample->integer);
  tc_buf_commit(out, at);
  if (!sample->is_integer) tc_put_double_field(out, PB_TrackEvent_double_counter_value, sample->value);
  tc_packet_close_event(writer->packets);
}

// Objects, samples and memory dumps become legacy events. The UI draws none of them, but they come back in JSON.
static void put_legacy(tc_event_writer *writer, const tc_json_only_event *only) {
  static const uint8_t ID_FIELDS[] = {[TC_ID_PLAIN] = PB_TrackEvent_LegacyEvent_unscoped_id,
                                      [TC_ID_LOCAL] = PB_TrackEvent_LegacyEvent_local_id,
                                      [TC_ID_GLOBAL] = PB_TrackEvent_LegacyEvent_global_id};
  const tc_slice *event = &only->event;
  tc_buf *out = writer->packets->out;
  tc_placement_advance(writer->placement, event->start.ts_ns);
  uint32_t thread = only->has_own_pid ? TC_NONE : event->place.thread;
  if (!open_named_event(writer, 0, (tc_seat){tc_describe_thread(writer->descriptors, thread), thread}, event)) return;
  tc_nested legacy = tc_put_open(out, PB_TrackEvent_legacy_event);
  tc_put_varint_field(out, PB_TrackEvent_LegacyEvent_phase, (uint8_t)only->phase);
  if (only->id_kind) tc_put_varint_field(out, ID_FIELDS[only->id_kind], event->cookie.value);
  if (event->cookie.scope.size) tc_put_bytes_field(out, PB_TrackEvent_LegacyEvent_id_scope, event->cookie.scope);
  if (only->has_own_pid) tc_put_varint_field(out, PB_TrackEvent_LegacyEvent_pid_override, (uint64_t)only->own_pid);
  uint64_t duration_ns = (uint64_t)tc_json_only_end_ns(only) - (uint64_t)event->start.ts_ns;
  if (!only->end.is_missing) tc_put_varint_field(out, PB_TrackEvent_LegacyEvent_duration_us, duration_ns / 1000);
  tc_put_close(out, legacy);
  tc_packet_close_event(writer->packets);
}

static bool is_among(char phase, const char *phases) { return phase && strchr(phases, phase); }

// The descriptors have what such a metadata event says.
static bool describes_owner(tc_str name) {
  return tc_str_equals(name, TC_STR("process_name")) || tc_str_equals(name, TC_STR("thread_name")) ||
         tc_str_equals(name, TC_STR("process_labels")) || tc_str_ends_with(name, TC_STR("_sort_index"));
}

static void write_json_only(void *self, const tc_json_only_event *only) {
  tc_event_writer *writer = self;
  tc_ctx *ctx = writer->trace->ctx;
  const tc_slice *event = &only->event;
  if (only->phase == 'M') {
    if (!describes_owner(event->name.str)) tc_count(ctx, &OTHER_METADATA);
  } else if (event->start.ts_ns == TC_NO_TIME) {
    tc_count(ctx, &TIMELESS);
  } else if (is_among(only->phase, "stf")) {
    writer->flow_events++;
  } else if (is_among(only->phase, "BEbeSF")) {
    tc_count(ctx, &UNPAIRED);
  } else if (!only->phase || (event->place.thread == TC_NONE && !only->has_own_pid)) {
    tc_count(ctx, &NO_FORM);
  } else {
    put_legacy(writer, only);
  }
}

tc_sink tc_event_writer_start(tc_event_writer *writer) {
  start_replay(writer, writer->descriptors, put_due_end);
  tc_store_rewind(writer->notes);
  read_note(writer);
  return (tc_sink){writer, NULL, write_begin, write_end, write_instant, write_sample, NULL, write_json_only};
}

void tc_event_writer_finish(tc_event_writer *writer) {
  tc_placement_advance(writer->placement, INT64_MAX);
  tc_store_clear(writer->notes);
  if (writer->flow_events > writer->linked_flow_events)
    tc_count_many(writer->trace->ctx, &UNLINKED, writer->flow_events - writer->linked_flow_events);
  writer->flow_events = writer->linked_flow_events = 0;
}
