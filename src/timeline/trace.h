// A trace between decoding and writing: its records, and the tables that they refer to.
#pragma once

#include "base/limits.h"
#include "base/pool.h"
#include "timeline/events.h"
#include "timeline/origins/origins.h"
#include "timeline/outputs.h"
#include "timeline/store/store.h"
#include "wire/encode.h"
#include "wire/schema.h"

// Records are kept apart by what replays them.
typedef enum {
  // Kernel events, and all that bears on threads and processes.
  TC_LANE_SYSTEM,
  // Track events, memory dumps, polled readings, frames and logs.
  TC_LANE_EVENTS,
  // Pieces of JSON text, all at time 0, that follow the events at the top level of the output: ,"key":value
  TC_LANE_DOCUMENT,
  TC_LANE_COUNT,
} tc_lane;

// What a text input has besides its events, kept as it was.
typedef struct {
  // Lines of kernel text that go before and after the events in every cut: comments and clock sync markers.
  tc_buf header, footer;
  // These parts of a JSON file are settled: the verbatim events, the document lane or those lines have them already,
  // or the trace is to do without them. A writer that copies those adds none of its own.
  bool settles_names, settles_metadata, settles_process_list, settles_header, settles_clock_sync;
  // Events with a colour or stack frames, which only their verbatim text has.
  uint64_t styled_events;
} tc_kept_text;

enum { TC_DEFAULT_KERNEL_VERSION = 4004 };

typedef struct {
  uint32_t key;  // In the pool
  int64_t ts_ns;
  tc_buf json;
} tc_metadata_item;

typedef struct {
  uint32_t name;  // In the pool
  bool is_debuggable, is_profileable_from_shell;
  int64_t uid, version_code;
} tc_package;

// The members of tc_trace that each origin has its own of. See timeline/origins/switching.h.
typedef struct {
  tc_store *lanes[TC_LANE_COUNT], *waiting;
  int64_t ftrace_start_ns, ftrace_settled_ns, first_ns, last_ns, first_data_ns, last_data_ns;
  uint32_t kernel_version, page_bytes;
  tc_kept_text kept_text;
} tc_origin_state;

typedef struct {
  tc_ctx *ctx;
  // What it is being loaded for.
  tc_output output;
  tc_spool *spool;
  tc_store *lanes[TC_LANE_COUNT];
  // Filled and emptied by each replay of the events lane.
  tc_store *flow_points;
  tc_pool strings;
  // How many more bytes tc_trace_text may put in the pool.
  uint64_t pool_room;
  TC_VEC(tc_track) tracks;
  // For tracks that interpreters make, so that each replay finds the same ones.
  tc_map track_by_key, track_by_pattern;
  // As at the end of the trace, once a replay of the system lane has finished.
  tc_identities identities;
  // See timeline/owners.h.
  tc_map owner_index;
  // Android's, and a flag for the name of each.
  TC_VEC(tc_package) packages;
  tc_map listed_packages;

  // NULL until needed. The second includes the trace's own extensions.
  tc_schema *ftrace_schema, *event_schema;
  const tc_schema_type *ftrace_event_type;
  // See input/perfetto/lookups.h. The second has a bit for each table that is not empty.
  tc_map lookups;
  uint32_t lookup_tables;
  // By module: what args call it.
  tc_map module_numbers;
  // Walks the args of track events: see timeline/args/args.h.
  struct tc_args_reader *args_reader;
  TC_VEC(tc_metadata_item) metadata;
  tc_map metadata_by_key;

  // Kernel events before the start are dropped, and those before it settled have no effects.
  int64_t ftrace_start_ns, ftrace_settled_ns;
  // major * 1000 + minor
  uint32_t kernel_version;
  uint32_t page_bytes;
  // A cache for tc_task_state_name, and the pool's id of "Running". A name of 0 is none yet.
  struct {
    uint32_t state, name;
  } state_names[61];
  uint32_t running_name;
  // These two are set by the first replay of the system lane, which also adds its events to the span.
  bool has_identities, has_kernel_events;
  // Track events that the loader was not asked to keep.
  uint64_t unstored_events;
  // The span of the events, without descriptors and the like. INT64_MAX and INT64_MIN if there are none.
  int64_t first_ns, last_ns;
  // The same for polled readings, frames and logs. A log goes back to long before the recording, so they make the span
  // above only in a trace that has nothing else.
  int64_t first_data_ns, last_data_ns;
  // What replays have met so far: the latest end of a slice, and a bit for each CPU that has switched tasks.
  int64_t last_slice_end_ns;
  uint8_t scheduled_cpus[TC_MAX_CPUS / 8];
  // Whether any CPU has had a run or a track.
  bool has_cpu_rows;
  // The arrows of all lanes. A consumer that is run twice starts it again.
  uint64_t arrow_count;

  tc_kept_text kept_text;

  tc_origins origins;
  TC_VEC(tc_origin_state) origin_states;
  // The origin that is being read or replayed, and its machine.
  uint32_t origin, machine;
  // Mixed into keys, to keep those of each origin, and of each source, apart. Both are 0 for the first.
  uint64_t origin_salt, source_salt;
  // An output that can describe only one kernel has this origin's machine.
  uint32_t main_origin;
  // Its lanes hold the records of several origins, or of one that has moved.
  bool is_joined;

  // Records whose clock has no route yet, and a number that changes with each packet: see input/perfetto/timed.h.
  tc_store *waiting;
  uint32_t packet_serial;
} tc_trace;

tc_trace *tc_trace_create(tc_ctx *ctx, uint64_t memory_bytes);
// An empty trace that shares the other's budget and scratch file.
tc_trace *tc_trace_create_beside(const tc_trace *other);

// The index of a new track that belongs to nothing, or TC_NONE when the job has failed.
uint32_t tc_trace_add_track(tc_trace *trace, tc_track_kind kind);
// Keeps apart the tracks that different interpreters name.
// The last is the first of several.
typedef enum { TC_GROUP_MARKER_NAME, TC_GROUP_MARKER_TRACK, TC_GROUP_JSON, TC_GROUP_PATTERNS } tc_track_group;

// The track of this kind, name and process (or TC_NONE), made if it is new.
uint32_t tc_trace_named_track(tc_trace *trace, tc_track_group group, tc_track_kind kind, uint32_t process, tc_str name);

// The place of an event on a thread, or else in a process. Each may be TC_NONE.
TC_INLINE tc_place tc_place_of(const tc_trace *trace, uint32_t track, uint32_t thread, uint32_t process) {
  if (thread != TC_NONE) process = trace->identities.threads.items[thread].process;
  return (tc_place){track, thread, process, .cpu = TC_NONE, .author = TC_NONE};
}

// These load a schema, unless that has been done. False when the job has failed.
bool tc_trace_need_ftrace_schema(tc_trace *trace);
bool tc_trace_need_event_schema(tc_trace *trace);

// The emptied buffer for the JSON value of a metadata key; the latest value wins. NULL if the key has a later one, or
// when out of memory.
tc_buf *tc_trace_metadata(tc_trace *trace, tc_str key, int64_t ts_ns);

TC_INLINE tc_str tc_trace_string(const tc_trace *trace, uint32_t id) { return tc_pool_get(&trace->strings, id); }
TC_INLINE tc_text tc_trace_pooled(const tc_trace *trace, uint32_t id) {
  return (tc_text){tc_trace_string(trace, id), id};
}
// For what there are few of, such as the names of threads and tracks.
static inline uint32_t tc_trace_intern(tc_trace *trace, tc_str text) {
  return tc_pool_add(trace->ctx, &trace->strings, text);
}
// For what may never repeat: pooled until the pool reaches its cap, and after that left for the record to hold.
tc_text tc_trace_text(tc_trace *trace, tc_str text);

TC_INLINE void tc_trace_note_time(tc_trace *trace, int64_t ts_ns) {
  trace->first_ns = TC_MIN(trace->first_ns, ts_ns);
  trace->last_ns = TC_MAX(trace->last_ns, ts_ns);
}

static inline void tc_trace_note_data_time(tc_trace *trace, int64_t ts_ns) {
  trace->first_data_ns = TC_MIN(trace->first_data_ns, ts_ns);
  trace->last_data_ns = TC_MAX(trace->last_data_ns, ts_ns);
}

// The pool's id of the letters for the state that a task leaves the CPU in, such as S or DK.
uint32_t tc_task_state_name(tc_trace *trace, uint16_t state);

// A text in a record is a varint: its id shifted left, or its size shifted left with the low bit set, and its bytes.
TC_INLINE size_t tc_text_room(tc_text text) { return TC_MAX_VARINT_BYTES + (text.id ? 0 : text.str.size); }

TC_INLINE uint8_t *tc_text_encode(uint8_t *at, tc_text text) {
  if (text.id || !text.str.size) return tc_encode_varint(at, (uint64_t)text.id << 1);
  return tc_copy(tc_encode_varint(at, (uint64_t)text.str.size << 1 | 1), text.str.data, text.str.size);
}

// Records are our own, so these two need not report failure.
TC_INLINE uint64_t tc_record_varint(tc_cursor *cursor) {
  uint64_t value = 0;
  return tc_cursor_varint(cursor, &value) ? value : 0;
}

TC_INLINE tc_text tc_text_decode(const tc_trace *trace, tc_cursor *cursor) {
  uint64_t word = tc_record_varint(cursor);
  if (!(word & 1)) return tc_trace_pooled(trace, (uint32_t)(word >> 1));
  cursor->at += word >> 1;
  return (tc_text){{cursor->at - (word >> 1), (size_t)(word >> 1)}, 0};
}
