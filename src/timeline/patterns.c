#include "timeline/patterns.h"

#include <math.h>

#include "timeline/origins/switching.h"

static const tc_anomaly NOT_FINITE = {"reading_not_finite", "readings that are infinite or not a number, dropped"};

const tc_track_pattern tc_cpu_frequency = {"cpufreq", "cpu_frequency", "kHz", TC_OF_CPU,
                                           .title = "CPU # frequency (kHz)"};
const tc_track_pattern tc_gpu_frequency = {"gpufreq", "gpu_frequency", "kHz", TC_OF_GPU,
                                           .title = "GPU # frequency (kHz)"};
const tc_track_pattern tc_gpu_memory = {"GPU Memory", "gpu_memory", "bytes"};
const tc_track_pattern tc_process_gpu_memory = {"GPU Memory", "process_gpu_memory", "bytes", TC_OF_PROCESS};

// Returns the text's id in the pool.
static uint32_t fill_in(tc_trace *trace, const char *text, tc_str label, uint32_t owner) {
  tc_buf filled = tc_buf_make(trace->ctx);
  for (; text && *text; text++) {
    if (*text == '%') {
      tc_buf_put(&filled, label);
    } else if (*text == '#') {
      tc_buf_put_uint(&filled, owner);
    } else {
      tc_buf_put_byte(&filled, (uint8_t)*text);
    }
  }
  uint32_t id = tc_trace_intern(trace, tc_buf_view(&filled));
  tc_buf_free(&filled);
  return id;
}

static void give_title(tc_trace *trace, tc_track *track, const char *title) {
  if (!title && track->hardware) title = track->hardware == TC_CPU ? "CPU # %" : "GPU # %";
  track->title = fill_in(trace, title, tc_trace_string(trace, track->name), track->hardware_number);
}

// The track that is like `model`, and has that scope and owner.
static uint32_t track_like(tc_trace *trace, tc_track model, tc_track_scope scope, uint32_t owner) {
  uint32_t count = trace->tracks.count;
  uint32_t index = tc_trace_named_track(trace, TC_GROUP_PATTERNS + (unsigned)scope, model.kind, owner,
                                        tc_trace_string(trace, model.name));
  if (index != count) return index;
  model.awaits_process = scope == TC_OF_THREADS_PROCESS;
  model.thread = scope == TC_OF_THREAD || model.awaits_process ? owner : TC_NONE;
  model.process = scope == TC_OF_PROCESS ? owner : TC_NONE;
  model.parent = TC_NONE;
  model.origin = trace->origin;
  model.first_use_ns = INT64_MAX;
  trace->tracks.items[index] = model;
  return index;
}

TC_NOINLINE static uint32_t make_track(tc_trace *trace, const tc_track_pattern *pattern, tc_str label,
                                       tc_track_scope scope, uint32_t owner) {
  tc_track model = {.kind = pattern->kind ? pattern->kind : TC_TRACK_COUNTER,
                    .name = fill_in(trace, pattern->name, label, owner),
                    .unit = fill_in(trace, pattern->unit, label, owner),
                    .type = pattern->type,
                    .hardware_number = owner};
  if (scope == TC_OF_CPU) model.hardware = TC_CPU;
  if (scope == TC_OF_GPU) model.hardware = TC_GPU;
  // A cut by category finds a counter by its type.
  model.categories = tc_trace_intern(trace, tc_str_of(pattern->type));
  give_title(trace, &model, pattern->title);
  trace->has_cpu_rows |= scope == TC_OF_CPU;
  return track_like(trace, model, scope, owner);
}

uint32_t tc_pattern_track(tc_trace *trace, const tc_track_pattern *pattern, tc_str label, uint32_t owner) {
  tc_track_scope scope = pattern->scope;
  if (owner == TC_NONE && scope >= TC_OF_PROCESS && scope <= TC_OF_THREADS_PROCESS) return TC_NONE;
  if (scope == TC_OF_THREADS_PROCESS && trace->identities.threads.items[owner].process != TC_NONE) {
    scope = TC_OF_PROCESS;
    owner = trace->identities.threads.items[owner].process;
  }
  // Patterns lie further apart than there are scopes.
  uint64_t key = ((uintptr_t)pattern + scope) ^ (uint64_t)trace->machine << 48;
  uint64_t subkey = (uint64_t)(label.size ? tc_trace_intern(trace, label) : 0) << 32 | owner;
  uint32_t index = tc_map_get(&trace->track_by_pattern, key, subkey);
  if (index) return index;
  index = make_track(trace, pattern, label, scope, owner);
  tc_map_set(trace->ctx, &trace->track_by_pattern, key, subkey, index);
  return index;
}

void tc_rename_track(tc_trace *trace, uint32_t track, const char *name, tc_str label) {
  trace->tracks.items[track].name = fill_in(trace, name, label, 0);
  give_title(trace, &trace->tracks.items[track], NULL);
}

uint32_t tc_settled_track(tc_trace *trace, uint32_t track) {
  uint32_t process = tc_track_place(trace, track).process;
  tc_trace_enter_origin(trace, trace->tracks.items[track].origin);
  return process == TC_NONE ? track : track_like(trace, trace->tracks.items[track], TC_OF_PROCESS, process);
}

tc_place tc_track_place(const tc_trace *trace, uint32_t index) {
  const tc_track *track = &trace->tracks.items[index];
  tc_place place = tc_place_of(trace, index, track->thread, track->process);
  if (track->hardware == TC_CPU) place.cpu = track->hardware_number;
  return place;
}

void tc_give_sample(tc_trackers *trackers, uint32_t track, int64_t ts_ns, double value) {
  if (track == TC_NONE || !trackers->sink.sample) return;
  if (!isfinite(value)) {
    tc_count(trackers->trace->ctx, &NOT_FINITE);
    return;
  }
  int64_t integer = fabs(value) < 0x1p63 ? (int64_t)value : 0;
  tc_sample sample = {ts_ns, tc_track_place(trackers->trace, track), (double)integer == value, integer, value};
  trackers->sink.sample(trackers->sink.self, &sample);
}
