// The counters of a GPU's driver, and the memory that it has given to each process.
#include "base/numbers.h"
#include "enum_names.h"
#include "input/perfetto/data/data.h"

#define SPEC(name) PB_GpuCounterDescriptor_GpuCounterSpec_##name
#define COUNTER(name) fields[PB_GpuCounterEvent_GpuCounter_##name]

// What the ids of counters are relative to. A descriptor that is interned holds only for its own sequence, and any
// other for the whole trace.
typedef struct {
  tc_trace *trace;
  uint32_t gpu;
  // The sequence's index plus 1, or 0.
  uint32_t sequence;
} id_space;

// It keeps this name if a ring buffer has overwritten its description.
static uint32_t track_of(id_space space, uint64_t id) {
  static const tc_track_pattern COUNTER = {"gpu_counter(%)", "gpu_counter", NULL, TC_OF_GPU};
  uint8_t room[TC_NUMBER_ROOM];
  tc_str label = tc_number_label(room, (int64_t)space.sequence << 32 | (uint32_t)id);
  return tc_pattern_track(space.trace, &COUNTER, label, space.gpu);
}

// As in byte/second. `separator` goes before the first.
static void put_units(tc_buf *unit, tc_str spec, uint32_t list, const char *separator) {
  TC_EACH_FIELD(field, spec) {
    tc_values units = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t number; field.number == list && tc_values_next(&units, &number);) {
      if (!number) continue;
      uint8_t room[TC_NUMBER_ROOM];
      tc_buf_put(unit, tc_str_of(separator));
      tc_buf_put(unit, TC_NAME_OR_NUMBER(GPU_UNIT_NAMES, number, room));
      separator = ":";
    }
  }
}

static void describe(id_space space, tc_str descriptor) {
  tc_trace *trace = space.trace;
  tc_buf unit = tc_buf_make(trace->ctx);
  TC_EACH_FIELD(spec, descriptor) {
    if (spec.number != PB_GpuCounterDescriptor_specs) continue;
    TC_READ_FLAT(fields, spec.bytes, SPEC(description));
    uint32_t index = fields[SPEC(name)].bytes.size ? track_of(space, fields[SPEC(counter_id)].value) : TC_NONE;
    if (index == TC_NONE) continue;
    tc_rename_track(trace, index, "%", fields[SPEC(name)].bytes);
    unit.size = 0;
    put_units(&unit, spec.bytes, SPEC(numerator_units), "");
    put_units(&unit, spec.bytes, SPEC(denominator_units), "/");
    tc_track *track = &trace->tracks.items[index];
    track->is_described = true;
    track->unit = tc_trace_intern(trace, tc_buf_view(&unit));
    track->description = tc_trace_intern(trace, fields[SPEC(description)].bytes);
  }
  tc_buf_free(&unit);
}

// A driver may describe its counters once, without a GPU, and then give them for each.
static uint32_t described_track_of(id_space space, uint64_t id) {
  uint32_t index = track_of(space, id);
  if (index == TC_NONE || !space.gpu || space.trace->tracks.items[index].is_described) return index;
  uint32_t first = track_of((id_space){space.trace, 0, space.sequence}, id);
  if (first == TC_NONE) return index;
  tc_track *track = &space.trace->tracks.items[index], *model = &space.trace->tracks.items[first];
  tc_rename_track(space.trace, index, "%", tc_trace_string(space.trace, model->name));
  track->is_described = model->is_described;
  track->unit = model->unit;
  track->description = model->description;
  return index;
}

void tc_decode_gpu_counters(const tc_payload_context *at) {
  TC_READ_FLAT(event, at->payload->bytes, PB_GpuCounterEvent_counter_descriptor_iid);
  id_space space = {at->trace, (uint32_t)event[PB_GpuCounterEvent_gpu_id].value};
  tc_interned *interned = tc_sequence_find(at->sequence, PB_InternedData_gpu_counter_descriptors,
                                           event[PB_GpuCounterEvent_counter_descriptor_iid].value);
  if (interned) {
    tc_field gpu = tc_find_field(interned->content, PB_InternedGpuCounterDescriptor_gpu_id);
    space = (id_space){at->trace, gpu.number ? (uint32_t)gpu.value : space.gpu, at->sequence->index + 1};
    if (!interned->memo)
      describe(space, tc_find_field(interned->content, PB_InternedGpuCounterDescriptor_counter_descriptor).bytes);
    interned->memo = true;
  }
  describe(space, event[PB_GpuCounterEvent_counter_descriptor].bytes);
  TC_EACH_FIELD(counter, at->payload->bytes) {
    if (counter.number != PB_GpuCounterEvent_counters) continue;
    TC_READ_FLAT(fields, counter.bytes, PB_GpuCounterEvent_GpuCounter_double_value);
    if (!COUNTER(int_value).number && !COUNTER(double_value).number) continue;
    double value = COUNTER(int_value).number ? (double)(int64_t)COUNTER(int_value).value
                                             : tc_double_from_bits(COUNTER(double_value).value);
    tc_keep_sample(at, at->time, described_track_of(space, COUNTER(counter_id).value), value);
  }
}

void tc_interpret_gpu_memory(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  tc_trace *trace = trackers->trace;
  int32_t pid = (int32_t)tc_find_field(message, PB_GpuMemTotalEvent_pid).value;
  uint32_t track = tc_pattern_track(trace, pid ? &tc_process_gpu_memory : &tc_gpu_memory, TC_STR(""),
                                    tc_process_at(trace, pid, ts_ns));
  tc_give_sample(trackers, track, ts_ns, (double)tc_find_field(message, PB_GpuMemTotalEvent_size).value);
}
