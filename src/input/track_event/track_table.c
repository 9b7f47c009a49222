// Compiled for size.
#include "input/track_event/track_table.h"

#include "base/limits.h"
#include "fields.h"
#include "input/perfetto/timed.h"

static const tc_anomaly BAD_DESCRIPTOR = {"bad_track_descriptor",
                                          "track descriptors without a uuid, pid or tid, ignored"};

uint32_t tc_track_of_uuid(tc_track_table *table, uint64_t uuid) {
  uint32_t index = tc_map_get(&table->by_uuid, uuid, 0);
  if (index || !uuid) return index;
  index = tc_trace_add_track(table->trace, TC_TRACK_CHILD);
  return index != TC_NONE && tc_map_set(table->trace->ctx, &table->by_uuid, uuid, 0, index) ? index : 0;
}

static void set_thread_ids(tc_track *track, tc_thread_ids ids) {
  track->pid = ids.pid;
  track->tid = ids.tid;
  track->trusted_pid = ids.trusted_pid;
  track->is_sandboxed = ids.is_sandboxed;
}

uint32_t tc_track_of_thread(tc_track_table *table, tc_thread_ids ids) {
  uint64_t subkey = (uint64_t)(uint32_t)ids.pid << 32 | (uint32_t)ids.trusted_pid << 1 | ids.is_sandboxed;
  uint32_t index = tc_map_get(&table->by_thread, (uint64_t)ids.tid, subkey);
  if (index) return index;
  index = tc_trace_add_track(table->trace, TC_TRACK_THREAD);
  if (index == TC_NONE) return 0;
  table->trace->tracks.items[index].is_implicit = true;
  set_thread_ids(&table->trace->tracks.items[index], ids);
  tc_map_set(table->trace->ctx, &table->by_thread, (uint64_t)ids.tid, subkey, index);
  return index;
}

static void describe_counter(tc_trace *trace, tc_track *track, tc_str counter) {
  static const tc_str UNITS[] = {[PB_CounterDescriptor_Unit_UNIT_TIME_NS] = TC_STR_INIT("ns"),
                                 [PB_CounterDescriptor_Unit_UNIT_COUNT] = TC_STR_INIT("count"),
                                 [PB_CounterDescriptor_Unit_UNIT_SIZE_BYTES] = TC_STR_INIT("bytes")};
  tc_buf categories = tc_buf_make(trace->ctx);
  TC_EACH_FIELD(field, counter) {
    switch (field.number) {
      case PB_CounterDescriptor_categories:
        if (categories.size) tc_buf_put_byte(&categories, ',');
        tc_buf_put(&categories, field.bytes);
        break;
      case PB_CounterDescriptor_type:
        if (track->name) break;
        if (field.value == PB_CounterDescriptor_BuiltinCounterType_COUNTER_THREAD_TIME_NS) {
          track->name = tc_trace_intern(trace, TC_STR("thread_time"));
        } else if (field.value == PB_CounterDescriptor_BuiltinCounterType_COUNTER_THREAD_INSTRUCTION_COUNT) {
          track->name = tc_trace_intern(trace, TC_STR("thread_instruction_count"));
        }
        break;
      case PB_CounterDescriptor_unit:
        if (field.value < TC_COUNT_OF(UNITS)) track->unit = tc_trace_intern(trace, UNITS[field.value]);
        break;
      case PB_CounterDescriptor_unit_name: track->unit = tc_trace_intern(trace, field.bytes); break;
      case PB_CounterDescriptor_unit_multiplier: track->multiplier = (int64_t)field.value; break;
      case PB_CounterDescriptor_is_incremental: track->is_incremental = field.value; break;
      default: break;
    }
  }
  track->categories = tc_trace_intern(trace, tc_buf_view(&categories));
  tc_buf_free(&categories);
}

static void describe_first(tc_track_table *table, uint32_t index, const tc_field *parts, int32_t trusted_pid) {
  uint32_t parent = tc_track_of_uuid(table, parts[PB_TrackDescriptor_parent_uuid].value);
  tc_track *track = &table->trace->tracks.items[index];
  const tc_field *thread = &parts[PB_TrackDescriptor_thread], *process = &parts[PB_TrackDescriptor_process];
  track->is_described = true;
  track->description = tc_trace_intern(table->trace, parts[PB_TrackDescriptor_description].bytes);
  if (thread->number) {
    track->kind = TC_TRACK_THREAD;
    track->has_own_stack = parts[PB_TrackDescriptor_disallow_merging_with_system_tracks].value;
    set_thread_ids(track, tc_thread_ids_of(thread->bytes, parts[PB_TrackDescriptor_chrome_thread].bytes, trusted_pid));
  } else if (process->number) {
    track->kind = TC_TRACK_PROCESS;
    track->pid = (int32_t)tc_find_field(process->bytes, PB_ProcessDescriptor_pid).value;
    track->trusted_pid = trusted_pid;
  } else {
    track->parent = parent ? parent : TC_NONE;
    if (parts[PB_TrackDescriptor_state].number) track->kind = TC_TRACK_STATE;
    if (!parts[PB_TrackDescriptor_counter].number) return;
    track->kind = TC_TRACK_COUNTER;
    describe_counter(table->trace, track, parts[PB_TrackDescriptor_counter].bytes);
  }
}

tc_thread_ids tc_thread_ids_of(tc_str thread, tc_str chrome_thread, int32_t trusted_pid) {
  return (tc_thread_ids){
      .pid = (int32_t)tc_find_field(thread, PB_ThreadDescriptor_pid).value,
      .tid = (int64_t)tc_find_field(thread, PB_ThreadDescriptor_tid).value,
      .trusted_pid = trusted_pid,
      .is_sandboxed = tc_find_field(chrome_thread, PB_ChromeThreadDescriptor_is_sandboxed_tid).value};
}

// `number` is TrackDescriptor's `thread` or `process`.
static bool has_ids(uint32_t number, tc_str descriptor) {
  if (number == PB_TrackDescriptor_process) return tc_find_field(descriptor, PB_ProcessDescriptor_pid).number;
  return tc_find_field(descriptor, PB_ThreadDescriptor_pid).number &&
         tc_find_field(descriptor, PB_ThreadDescriptor_tid).number;
}

// A descriptor counts whatever its time is.
static tc_time usable(tc_time time) { return time.state == TC_TIME_KNOWN ? tc_known_time(TC_MAX(time.ns, 0)) : time; }

// Traces that were joined with cat use the same uuids for other threads and processes, and for the tracks under those.
static bool is_other_track(tc_track_table *table, const tc_track *track, const tc_field *parts) {
  const tc_track *tracks = table->trace->tracks.items;
  const tc_field *thread = &parts[PB_TrackDescriptor_thread], *process = &parts[PB_TrackDescriptor_process];
  if (track->kind == TC_TRACK_THREAD && thread->number) {
    tc_thread_ids ids = tc_thread_ids_of(thread->bytes, TC_STR(""), 0);
    return ids.pid != track->pid || ids.tid != track->tid;
  }
  if (track->kind == TC_TRACK_PROCESS && process->number)
    return (int32_t)tc_find_field(process->bytes, PB_ProcessDescriptor_pid).value != track->pid;
  return track->parent != TC_NONE && tracks[track->parent].is_replaced;
}

static uint32_t track_to_describe(tc_track_table *table, const tc_field *parts) {
  uint64_t uuid = parts[PB_TrackDescriptor_uuid].value;
  uint32_t index = tc_track_of_uuid(table, uuid);
  if (!index || !is_other_track(table, &table->trace->tracks.items[index], parts)) return index;
  table->trace->tracks.items[index].is_replaced = true;
  table->replacements++;
  tc_map_remove(&table->by_uuid, uuid, 0);
  return tc_track_of_uuid(table, uuid);
}

uint32_t tc_track_describe(tc_track_table *table, tc_str descriptor, int32_t trusted_pid, tc_time time) {
  tc_trace *trace = table->trace;
  tc_field parts[PB_TrackDescriptor_state + 1] = {0};
  TC_EACH_FIELD(field, descriptor) {
    if (field.number < TC_COUNT_OF(parts)) parts[field.number] = field;
  }
  const tc_field *owner =
      &parts[parts[PB_TrackDescriptor_thread].number ? PB_TrackDescriptor_thread : PB_TrackDescriptor_process];
  if (!parts[PB_TrackDescriptor_uuid].number || (owner->number && !has_ids(owner->number, owner->bytes))) {
    tc_count(trace->ctx, &BAD_DESCRIPTOR);
    return 0;
  }
  uint32_t index = track_to_describe(table, parts);
  if (!index) return 0;
  tc_track *track = &trace->tracks.items[index];
  tc_str name = parts[PB_TrackDescriptor_name].bytes;
  if (!name.size) name = parts[PB_TrackDescriptor_static_name].bytes;
  if (!name.size) name = parts[PB_TrackDescriptor_atrace_name].bytes;
  bool renames = parts[PB_TrackDescriptor_sibling_merge_behavior].value ==
                 PB_TrackDescriptor_SiblingMergeBehavior_SIBLING_MERGE_BEHAVIOR_NONE;
  if (name.size && (!track->name || renames)) track->name = tc_trace_intern(trace, name);
  if (time.state == TC_TIME_KNOWN) track->first_use_ns = TC_MIN(track->first_use_ns, usable(time).ns);
  if (!track->is_described) describe_first(table, index, parts, trusted_pid);
  if (owner->number) {
    // The first descriptor fixes the kind of track. One of another kind only names its thread or process.
    const tc_track *first = &trace->tracks.items[index];
    tc_thread_ids ids = tc_thread_ids_of(owner->bytes, TC_STR(""), 0);
    bool is_same = ids.pid == first->pid &&
                   (first->kind == TC_TRACK_THREAD ? ids.tid == first->tid : first->kind == TC_TRACK_PROCESS);
    tc_descriptor_record record = {is_same ? index : TC_NONE};
    tc_timed_add(trace, TC_LANE_SYSTEM, usable(time), TC_RECORD_DESCRIPTOR, TC_BYTES_OF(record), descriptor);
  }
  return index;
}

void tc_track_describe_old(tc_track_table *table, uint32_t number, tc_str descriptor, tc_time time) {
  if (!has_ids(number, descriptor)) {
    tc_count(table->trace->ctx, &BAD_DESCRIPTOR);
    return;
  }
  tc_descriptor_record record = {TC_NONE};
  tc_buf wrapped = tc_buf_make(table->trace->ctx);
  tc_put_bytes_field(&wrapped, number, descriptor);
  tc_timed_add(table->trace, TC_LANE_SYSTEM, usable(time), TC_RECORD_DESCRIPTOR, TC_BYTES_OF(record),
               tc_buf_view(&wrapped));
  tc_buf_free(&wrapped);
}

// Passes a track's first use on to the outermost ancestor, which is the one that may have a thread or process.
static void settle_ancestry(tc_track *tracks, tc_track *track) {
  tc_track *root = track;
  for (int ancestors = 0; root->parent != TC_NONE; root = &tracks[root->parent]) {
    if (++ancestors <= TC_MAX_TRACK_ANCESTORS) continue;
    track->is_broken = true;
    return;
  }
  root->first_use_ns = TC_MIN(root->first_use_ns, track->first_use_ns);
}

void tc_track_table_finish(tc_track_table *table) {
  tc_trace *trace = table->trace;
  tc_track *tracks = trace->tracks.items;
  for (uint32_t index = table->first_track; index < trace->tracks.count; index++)
    settle_ancestry(tracks, &tracks[index]);
  for (uint32_t index = table->first_track; index < trace->tracks.count; index++) {
    tc_track *track = &tracks[index];
    if (track->origin != trace->origin) continue;
    if (track->kind == TC_TRACK_COUNTER) {
      tc_str name = tc_trace_string(trace, track->name);
      if (tc_str_equals(name, TC_STR("thread_time"))) track->counts = TC_COUNTS_THREAD_TIME;
      if (tc_str_equals(name, TC_STR("thread_instruction_count"))) track->counts = TC_COUNTS_INSTRUCTIONS;
    }
    if ((track->kind != TC_TRACK_THREAD && track->kind != TC_TRACK_PROCESS) || track->first_use_ns == INT64_MAX)
      continue;
    tc_descriptor_record record = {index};
    tc_store_add(trace->lanes[TC_LANE_SYSTEM], track->first_use_ns, TC_RECORD_TRACK_USE, TC_BYTES_OF(record));
    if (!track->is_implicit || track->last_use_ns <= track->first_use_ns) continue;
    tc_store_add(trace->lanes[TC_LANE_SYSTEM], track->last_use_ns, TC_RECORD_TRACK_USE, TC_BYTES_OF(record));
  }
  tc_map_free(trace->ctx, &table->by_uuid);
  tc_map_free(trace->ctx, &table->by_thread);
}
