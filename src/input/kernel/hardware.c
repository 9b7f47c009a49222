#include "input/kernel/hardware.h"

#include "fields.h"
#include "timeline/patterns.h"

static const tc_track_pattern CPU_IDLE = {"cpuidle", "cpu_idle", NULL, TC_OF_CPU, .title = "CPU # idle state"};

typedef struct {
  const tc_track_pattern *track;
  uint32_t number_field, value_field;
} layout;

static layout layout_of(const tc_kernel_event *event) {
  switch (event->number) {
    case PB_FtraceEvent_cpu_frequency:
      return (layout){&tc_cpu_frequency, PB_CpuFrequencyFtraceEvent_cpu_id, PB_CpuFrequencyFtraceEvent_state};
    case PB_FtraceEvent_cpu_idle: return (layout){&CPU_IDLE, PB_CpuIdleFtraceEvent_cpu_id, PB_CpuIdleFtraceEvent_state};
    case PB_FtraceEvent_gpu_frequency:
      return (layout){&tc_gpu_frequency, PB_GpuFrequencyFtraceEvent_gpu_id, PB_GpuFrequencyFtraceEvent_state};
    default: return (layout){NULL};
  }
}

bool tc_derive_hardware_sample(tc_trackers *trackers, const tc_kernel_event *event) {
  layout fields = layout_of(event);
  if (!fields.track) return false;
  uint32_t number = (uint32_t)tc_find_field(event->payload, fields.number_field).value;
  uint32_t value = (uint32_t)tc_find_field(event->payload, fields.value_field).value;
  uint32_t track = tc_pattern_track(trackers->trace, fields.track, TC_STR(""), number);
  if (track == TC_NONE) return true;
  tc_sample sample = {event->ts_ns, tc_track_place(trackers->trace, track), true, value, value, event->is_unsettled};
  trackers->sink.sample(trackers->sink.self, &sample);
  return true;
}

bool tc_hardware_meaning(const tc_kernel_event *event, tc_kernel_meaning *meaning) {
  layout fields = layout_of(event);
  if (!fields.track) return false;
  *meaning = (tc_kernel_meaning){TC_SETS_VALUE, false, event->number,
                                 tc_find_field(event->payload, fields.number_field).value};
  return true;
}
