#include "timeline/trace.h"

#include "timeline/origins/switching.h"
#include "timeline/task_state.h"

// The pool may take this part of the memory budget, but no less than the minimum. Chrome's traces of hundreds of MB
// need about 2 MB.
enum { POOL_SHARE_OF_BUDGET = 8, MIN_POOL_BYTES = 24 << 20 };

static tc_trace *create(tc_ctx *ctx, tc_spool *spool, uint64_t pool_room) {
  tc_trace *trace = TC_NEW(ctx, tc_trace);
  if (!trace) return NULL;
  *trace = (tc_trace){.ctx = ctx, .spool = spool, .pool_room = pool_room, .origins.ctx = ctx};
  tc_trace_start_afresh(trace);
  trace->flow_points = tc_store_create(trace->spool);
  tc_trace_add_track(trace, TC_TRACK_DEFAULT);
  return tc_failed(ctx) ? NULL : trace;
}

tc_trace *tc_trace_create(tc_ctx *ctx, uint64_t memory_bytes) {
  return create(ctx, tc_spool_create(ctx, memory_bytes), TC_MAX(memory_bytes / POOL_SHARE_OF_BUDGET, MIN_POOL_BYTES));
}

tc_trace *tc_trace_create_beside(const tc_trace *other) { return create(other->ctx, other->spool, other->pool_room); }

uint32_t tc_trace_add_track(tc_trace *trace, tc_track_kind kind) {
  if (trace->tracks.count == TC_MAX_TRACKS) {
    tc_fail(trace->ctx, TC_OVER_LIMIT, "the trace has more than the limit of %d tracks", TC_MAX_TRACKS);
    return TC_NONE;
  }
  tc_track track = {.kind = kind,
                    .parent = TC_NONE,
                    .thread = TC_NONE,
                    .process = TC_NONE,
                    .first_use_ns = INT64_MAX,
                    .origin = trace->origin};
  return TC_VEC_PUSH(trace->ctx, &trace->tracks, track) ? trace->tracks.count - 1 : TC_NONE;
}

uint32_t tc_trace_named_track(tc_trace *trace, tc_track_group group, tc_track_kind kind, uint32_t process,
                              tc_str name) {
  uint32_t name_id = tc_trace_intern(trace, name);
  uint32_t *entry = tc_map_entry(trace->ctx, &trace->track_by_key, (uint64_t)process << 32 | name_id,
                                 (uint64_t)trace->machine << 32 | group << 8 | kind);
  if (!entry) return TC_NONE;
  if (*entry) return *entry;
  uint32_t index = tc_trace_add_track(trace, kind);
  if (index == TC_NONE) return TC_NONE;
  trace->tracks.items[index].name = name_id;
  trace->tracks.items[index].process = process;
  return *entry = index;
}

uint32_t tc_task_state_name(tc_trace *trace, uint16_t state) {
  size_t slot = state % TC_COUNT_OF(trace->state_names);
  if (trace->state_names[slot].name && trace->state_names[slot].state == state) return trace->state_names[slot].name;
  uint8_t letters[TC_MAX_TASK_STATE_BYTES], *end = tc_print_task_state(letters, state, trace->kernel_version);
  // Only the kernel's text has a bar between two letters.
  if (end == letters + 3 && letters[1] == '|') letters[1] = *--end;
  trace->state_names[slot].state = state;
  return trace->state_names[slot].name = tc_trace_intern(trace, tc_str_between(letters, end));
}

bool tc_trace_need_ftrace_schema(tc_trace *trace) {
  if (!trace->ftrace_schema) {
    trace->ftrace_schema = tc_schema_create(trace->ctx, &tc_schema_ftrace);
    if (!trace->ftrace_schema) return false;
    trace->ftrace_event_type = tc_schema_find_type(trace->ftrace_schema, TC_STR("perfetto.protos.FtraceEvent"));
  }
  return true;
}

bool tc_trace_need_event_schema(tc_trace *trace) {
  if (!trace->event_schema) trace->event_schema = tc_schema_create(trace->ctx, &tc_schema_track_event);
  return trace->event_schema != NULL;
}

tc_buf *tc_trace_metadata(tc_trace *trace, tc_str key, int64_t ts_ns) {
  tc_metadata_item item = {tc_trace_intern(trace, key), ts_ns, tc_buf_make(trace->ctx)};
  uint32_t *index = tc_map_entry(trace->ctx, &trace->metadata_by_key, item.key, 0);
  if (!index || (!*index && !TC_VEC_PUSH(trace->ctx, &trace->metadata, item))) return NULL;
  if (!*index) *index = trace->metadata.count;
  tc_metadata_item *known = &trace->metadata.items[*index - 1];
  if (ts_ns < known->ts_ns) return NULL;
  known->ts_ns = ts_ns;
  known->json.size = 0;
  return &known->json;
}

tc_text tc_trace_text(tc_trace *trace, tc_str text) {
  // Counted without the sizes of pointers, so that all builds reach the cap at the same string.
  const size_t bytes_per_string = 32;
  bool has_room = text.size + bytes_per_string <= trace->pool_room;
  uint32_t count = trace->strings.strings.count;
  uint32_t id = has_room ? tc_trace_intern(trace, text) : tc_pool_find(trace->ctx, &trace->strings, text);
  if (id > count) trace->pool_room -= text.size + bytes_per_string;
  return id ? tc_trace_pooled(trace, id) : (tc_text){text, 0};
}
