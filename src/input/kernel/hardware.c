#include "input/kernel/hardware.h"

#include "fields.h"

typedef struct {
  tc_hardware_counter counter;
  uint32_t number_field, value_field;
} layout;

static layout layout_of(const tc_kernel_event *event) {
  switch (event->number) {
    case PB_FtraceEvent_cpu_frequency:
      return (layout){TC_CPU_FREQUENCY, PB_CpuFrequencyFtraceEvent_cpu_id, PB_CpuFrequencyFtraceEvent_state};
    case PB_FtraceEvent_cpu_idle:
      return (layout){TC_CPU_IDLE, PB_CpuIdleFtraceEvent_cpu_id, PB_CpuIdleFtraceEvent_state};
    case PB_FtraceEvent_gpu_frequency:
      return (layout){TC_GPU_FREQUENCY, PB_GpuFrequencyFtraceEvent_gpu_id, PB_GpuFrequencyFtraceEvent_state};
    default: return (layout){TC_NOT_HARDWARE};
  }
}

bool tc_derive_hardware_sample(tc_trackers *trackers, const tc_kernel_event *event) {
  layout fields = layout_of(event);
  tc_derivation derivation = fields.counter == TC_CPU_FREQUENCY ? TC_DERIVE_CPU_FREQUENCY : TC_DERIVE_COUNTERS;
  if (!fields.counter || !(trackers->wants.derived & derivation)) return false;
  uint32_t number = (uint32_t)tc_find_field(event->payload, fields.number_field).value;
  uint32_t value = (uint32_t)tc_find_field(event->payload, fields.value_field).value;
  uint32_t track = tc_trace_hardware_track(trackers->trace, fields.counter, number);
  tc_sample sample = {event->ts_ns,       tc_place_of(trackers->trace, track, TC_NONE, TC_NONE), true, value, value,
                      event->is_unsettled};
  if (fields.counter != TC_GPU_FREQUENCY) sample.place.cpu = number;
  if (track != TC_NONE) trackers->sink.sample(trackers->sink.self, &sample);
  return true;
}

bool tc_hardware_meaning(const tc_kernel_event *event, tc_kernel_meaning *meaning) {
  layout fields = layout_of(event);
  if (fields.counter != TC_CPU_FREQUENCY && fields.counter != TC_CPU_IDLE) return false;
  *meaning = (tc_kernel_meaning){TC_SETS_VALUE, false, event->number,
                                 tc_find_field(event->payload, fields.number_field).value};
  return true;
}
