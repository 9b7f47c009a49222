#include "input/kernel/counters.h"

#include "fields.h"
#include "input/readings.h"
#include "wire/flat.h"

// The event, the field that gives the track's label or its CPU, and the reading.
#define ROW(event, type, key, value, form, ...)             \
  {                                                         \
    PB_FtraceEvent_##event, PB_##type##FtraceEvent_##key, { \
      PB_##type##FtraceEvent_##value, form, { __VA_ARGS__ } \
    }                                                       \
  }

static const struct {
  uint32_t event, key_field;
  tc_reading reading;
} ROWS[] = {
    ROW(clock_set_rate, ClockSetRate, name, state, TC_UNSIGNED, "% Frequency", "clock_frequency"),
    ROW(clock_enable, ClockEnable, name, state, TC_UNSIGNED, "% State", "clock_state"),
    ROW(clock_disable, ClockDisable, name, state, TC_UNSIGNED, "% State", "clock_state"),
    ROW(clk_set_rate, ClkSetRate, name, rate, TC_UNSIGNED, "% Frequency", "clock_frequency"),
    ROW(devfreq_frequency, DevfreqFrequency, dev_name, freq, TC_UNSIGNED, "% Frequency", "linux_device_frequency"),
    ROW(thermal_temperature, ThermalTemperature, thermal_zone, temp, TC_SIGNED, "% Temperature", "thermal_temperature"),
    ROW(cdev_update, CdevUpdate, type, target, TC_UNSIGNED, "% Cooling Device", "cooling_device_counter"),
    ROW(cpu_frequency_limits, CpuFrequencyLimits, cpu_id, max_freq, TC_UNSIGNED, "Cpu # Max Freq Limit",
        "cpu_max_frequency_limit", "kHz", TC_OF_CPU, .title = "%"),
    ROW(cpu_frequency_limits, CpuFrequencyLimits, cpu_id, min_freq, TC_UNSIGNED, "Cpu # Min Freq Limit",
        "cpu_min_frequency_limit", "kHz", TC_OF_CPU, .title = "%"),
    {PB_FtraceEvent_ion_stat, 0, {PB_IonStatFtraceEvent_total_allocated, TC_UNSIGNED, {"mem.ion", "ion", "bytes"}}},
    {PB_FtraceEvent_dma_heap_stat,
     0,
     {PB_DmaHeapStatFtraceEvent_total_allocated, TC_UNSIGNED, {"mem.dma_heap", "android_dma_heap", "bytes"}}},
};

static void give(tc_trackers *trackers, const tc_kernel_event *event, const tc_track_pattern *pattern, tc_str label,
                 uint32_t owner, double value) {
  tc_give_sample(trackers, tc_pattern_track(trackers->trace, pattern, label, owner), event->ts_ns, value);
}

static bool give_regular(tc_trackers *trackers, const tc_kernel_event *event) {
  bool is_known = false;
  for (size_t index = 0; index < TC_COUNT_OF(ROWS); index++) {
    if (ROWS[index].event != event->number) continue;
    const tc_reading *reading = &ROWS[index].reading;
    tc_field key = tc_find_field(event->payload, ROWS[index].key_field);
    double value = tc_reading_value(reading->form, tc_find_field(event->payload, reading->field).value);
    give(trackers, event, &reading->track, key.bytes, (uint32_t)key.value, value);
    is_known = true;
  }
  return is_known;
}

static bool give_clock_state(tc_trackers *trackers, const tc_kernel_event *event, uint32_t name_field, bool is_on) {
  static const tc_track_pattern STATE = {"% State", "clock_state"};
  give(trackers, event, &STATE, tc_find_field(event->payload, name_field).bytes, 0, is_on);
  return true;
}

// A thread may change another process's memory. Then the event names it only by a hash, which an earlier event of one
// of that process's own threads has given. TC_NONE if there has been none, or if it no longer holds.
static uint32_t owner_of_memory(tc_trackers *trackers, const tc_kernel_event *event, uint64_t hash, bool is_own) {
  if (is_own) {
    tc_map_set(trackers->trace->ctx, &trackers->memos, hash, TC_MEMO_MEMORY_OWNER, event->thread + 1);
    return event->thread;
  }
  uint32_t owner = tc_map_get(&trackers->memos, hash, TC_MEMO_MEMORY_OWNER) - 1;
  if (owner == TC_NONE) return TC_NONE;
  // A thread that no longer has it as its own is in the middle of an exec.
  int64_t tid = tc_tracker_thread(&trackers->threads, owner)->tid;
  if (owner != event->thread && tc_tracker_find(&trackers->threads, tid) == owner) return owner;
  tc_map_remove(&trackers->memos, hash, TC_MEMO_MEMORY_OWNER);
  return TC_NONE;
}

static bool give_memory(tc_trackers *trackers, const tc_kernel_event *event, uint64_t member, uint64_t size,
                        uint32_t thread) {
  static const tc_track_pattern MEMORY = {"mem.%", "process_memory", "bytes", TC_OF_THREADS_PROCESS};
  static const char *const MEMBERS[] = {"rss.file", "rss.anon", "swap", "rss.shmem", "unreclaimable", "unknown"};
  if (thread == TC_NONE || (int64_t)size < 0) return false;
  give(trackers, event, &MEMORY, tc_str_of(MEMBERS[TC_MIN(member, TC_COUNT_OF(MEMBERS) - 1)]), thread, (double)size);
  return true;
}

#define RSS(name) fields[PB_RssStatFtraceEvent_##name]
#define THROTTLED(name) fields[PB_RssStatThrottledFtraceEvent_##name].value

static bool give_rss(tc_trackers *trackers, const tc_kernel_event *event) {
  TC_READ_FLAT(fields, event->payload, PB_RssStatFtraceEvent_mm_id);
  if (event->number == PB_FtraceEvent_rss_stat_throttled) {
    return give_memory(trackers, event, THROTTLED(member), THROTTLED(size),
                       owner_of_memory(trackers, event, THROTTLED(mm_id), THROTTLED(curr)));
  }
  // Old kernels do not say whose it is.
  bool has_hash = RSS(mm_id).number && RSS(curr).number;
  return give_memory(trackers, event, RSS(member).value, RSS(size).value,
                     has_hash ? owner_of_memory(trackers, event, RSS(mm_id).value, RSS(curr).value) : event->thread);
}

static bool give_oom_score(tc_trackers *trackers, const tc_kernel_event *event) {
  static const tc_track_pattern SCORE = {"oom_score_adj", "oom_score_adj", NULL, TC_OF_THREADS_PROCESS};
  TC_READ_FLAT(fields, event->payload, PB_OomScoreAdjUpdateFtraceEvent_pid);
  uint32_t thread = tc_tracker_find(&trackers->threads, (int32_t)fields[PB_OomScoreAdjUpdateFtraceEvent_pid].value);
  // Old recorders wrote the kernel's 16 bits without their sign.
  int16_t score = (int16_t)fields[PB_OomScoreAdjUpdateFtraceEvent_oom_score_adj].value;
  give(trackers, event, &SCORE, TC_STR(""), thread, score);
  return thread != TC_NONE;
}

static bool give_gpu_memory(tc_trackers *trackers, const tc_kernel_event *event) {
  TC_READ_FLAT(fields, event->payload, PB_GpuMemTotalFtraceEvent_size);
  int32_t pid = (int32_t)fields[PB_GpuMemTotalFtraceEvent_pid].value;
  // The driver frees a process's memory after that has ended.
  uint32_t thread = tc_tracker_find(&trackers->threads, pid);
  if (thread == TC_NONE) return false;
  give(trackers, event, pid ? &tc_process_gpu_memory : &tc_gpu_memory, TC_STR(""),
       tc_tracker_thread(&trackers->threads, thread)->process, (double)fields[PB_GpuMemTotalFtraceEvent_size].value);
  return true;
}

bool tc_derive_counter(tc_trackers *trackers, const tc_kernel_event *event) {
  switch (event->number) {
    case PB_FtraceEvent_rss_stat:
    case PB_FtraceEvent_rss_stat_throttled: return give_rss(trackers, event);
    case PB_FtraceEvent_oom_score_adj_update: return give_oom_score(trackers, event);
    case PB_FtraceEvent_gpu_mem_total: return give_gpu_memory(trackers, event);
    case PB_FtraceEvent_clk_enable: return give_clock_state(trackers, event, PB_ClkEnableFtraceEvent_name, true);
    case PB_FtraceEvent_clk_disable: return give_clock_state(trackers, event, PB_ClkDisableFtraceEvent_name, false);
    default: return give_regular(trackers, event);
  }
}
