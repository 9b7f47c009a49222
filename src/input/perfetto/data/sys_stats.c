// What the recorder polls from /proc and /sys about the whole system.
#include "base/numbers.h"
#include "enum_names.h"
#include "input/perfetto/data/data.h"

// As /proc/meminfo spells them, by MeminfoCounters.
static const char *const MEMINFO_NAMES[] = {
    NULL,           "MemTotal",     "MemFree",      "MemAvailable",   "Buffers",      "Cached",         "SwapCached",
    "Active",       "Inactive",     "Active(anon)", "Inactive(anon)", "Active(file)", "Inactive(file)", "Unevictable",
    "Mlocked",      "SwapTotal",    "SwapFree",     "Dirty",          "Writeback",    "AnonPages",      "Mapped",
    "Shmem",        "Slab",         "SReclaimable", "SUnreclaim",     "KernelStack",  "PageTables",     "CommitLimit",
    "Committed_AS", "VmallocTotal", "VmallocUsed",  "VmallocChunk",   "CmaTotal",     "CmaFree",        "Gpu",
    "Zram",         "Misc",         "ION_heap",     "ION_heap_pool"};
// By PsiResource.
static const char *const PRESSURE_NAMES[] = {NULL,      "cpu.some", "cpu.full", "io.some",
                                             "io.full", "mem.some", "mem.full"};

#define TOTAL(field)                                     \
  {                                                      \
    PB_SysStats_##field, TC_UNSIGNED, { #field, #field } \
  }
static const tc_reading TOTALS[] = {TOTAL(num_forks), TOTAL(num_irq_total), TOTAL(num_softirq_total), {0}};

#define CPU_TIME(field)                                                                            \
  {                                                                                                \
    PB_SysStats_CpuTimes_##field, TC_UNSIGNED, { "cpu.times." #field, "cpustat", "ns", TC_OF_CPU } \
  }
static const tc_reading CPU_TIMES[] = {CPU_TIME(user_ns),    CPU_TIME(user_nice_ns), CPU_TIME(system_mode_ns),
                                       CPU_TIME(idle_ns),    CPU_TIME(io_wait_ns),   CPU_TIME(irq_ns),
                                       CPU_TIME(softirq_ns), CPU_TIME(steal_ns),     {0}};

#define DISK(field)                                                                   \
  {                                                                                   \
    PB_SysStats_DiskStat_##field, TC_UNSIGNED, { "diskstat.[%]." #field, "diskstat" } \
  }
static const tc_reading DISKS[] = {DISK(read_sectors),  DISK(read_time_ms),    DISK(write_sectors),
                                   DISK(write_time_ms), DISK(discard_sectors), DISK(discard_time_ms),
                                   DISK(flush_count),   DISK(flush_time_ms),   {0}};

// The lists whose entries are a key and a value. A key is a text, an index into `names`, or a plain number.
#define NAMES(names) names, TC_COUNT_OF(names)
static const struct {
  uint32_t list, key_field;
  tc_reading reading;
  const char *const *names;
  size_t name_count;
} PAIRS[] = {
    {PB_SysStats_meminfo,
     PB_SysStats_MeminfoValue_key,
     {PB_SysStats_MeminfoValue_value, TC_KIB, {"%", "meminfo", "bytes"}},
     NAMES(MEMINFO_NAMES)},
    {PB_SysStats_vmstat,
     PB_SysStats_VmstatValue_key,
     {PB_SysStats_VmstatValue_value, TC_UNSIGNED, {"%", "vmstat"}},
     NAMES(VMSTAT_NAMES)},
    {PB_SysStats_psi,
     PB_SysStats_PsiSample_resource,
     {PB_SysStats_PsiSample_total_ns, TC_UNSIGNED, {"psi.%", "psi", "ns"}},
     NAMES(PRESSURE_NAMES)},
    {PB_SysStats_num_irq,
     PB_SysStats_InterruptCount_irq,
     {PB_SysStats_InterruptCount_count, TC_UNSIGNED, {"num_irq[%]", "num_irq"}}},
    {PB_SysStats_num_softirq,
     PB_SysStats_InterruptCount_irq,
     {PB_SysStats_InterruptCount_count, TC_UNSIGNED, {"num_softirq[%]", "num_softirq"}}},
    {PB_SysStats_devfreq,
     PB_SysStats_DevfreqValue_key,
     {PB_SysStats_DevfreqValue_value, TC_UNSIGNED, {"% Frequency", "clock_frequency"}}},
    {PB_SysStats_thermal_zone,
     PB_SysStats_ThermalZone_type,
     {PB_SysStats_ThermalZone_temp, TC_SIGNED, {"%", "thermal_temperature_sys", "C"}}},
};

typedef struct {
  tc_trackers *trackers;
  int64_t ts_ns;
} one_poll;

static void give(one_poll at, const tc_track_pattern *pattern, tc_str label, uint32_t owner, double value) {
  tc_give_sample(at.trackers, tc_pattern_track(at.trackers->trace, pattern, label, owner), at.ts_ns, value);
}

static void give_pair(one_poll at, const tc_field *entry) {
  for (size_t index = 0; index < TC_COUNT_OF(PAIRS); index++) {
    if (PAIRS[index].list != entry->number) continue;
    const tc_reading *reading = &PAIRS[index].reading;
    tc_field key = tc_find_field(entry->bytes, PAIRS[index].key_field);
    const char *name = key.value < PAIRS[index].name_count ? PAIRS[index].names[key.value] : NULL;
    tc_buf *label = &at.trackers->scratch;
    label->size = 0;
    if (key.type == TC_WIRE_BYTES || name) {
      tc_buf_put(label, name ? tc_str_of(name) : key.bytes);
    } else {
      // A key that is newer than our schema goes by its list and number, as in vmstat200.
      if (PAIRS[index].names) tc_buf_put(label, tc_str_of(reading->track.type));
      tc_buf_put_int(label, (int64_t)key.value);
    }
    give(at, &reading->track, tc_buf_view(label), 0,
         tc_reading_value(reading->form, tc_find_field(entry->bytes, reading->field).value));
  }
}

// The values are in the order of their CPUs or GPUs, and `next_number` counts them.
static void give_frequencies(one_poll at, const tc_field *field, const tc_track_pattern *pattern, double khz_per_unit,
                             uint32_t *next_number) {
  tc_values values = tc_values_of(field, TC_WIRE_VARINT);
  for (uint64_t value; *next_number < TC_MAX_CPUS && tc_values_next(&values, &value);)
    give(at, pattern, TC_STR(""), (*next_number)++, (double)value * khz_per_unit);
}

static void give_idle_times(one_poll at, tc_str cpu_states) {
  static const tc_track_pattern IDLE_TIME = {"cpuidle#.%", "cpu_idle_state", "us", TC_OF_CPU, .title = "%"};
  uint32_t cpu = (uint32_t)tc_find_field(cpu_states, PB_SysStats_CpuIdleState_cpu_id).value;
  TC_EACH_FIELD(state, cpu_states) {
    if (state.number != PB_SysStats_CpuIdleState_cpuidle_state_entry) continue;
    give(at, &IDLE_TIME, tc_find_field(state.bytes, PB_SysStats_CpuIdleStateEntry_state).bytes, cpu,
         (double)tc_find_field(state.bytes, PB_SysStats_CpuIdleStateEntry_duration_us).value);
  }
}

static void give_free_blocks(one_poll at, tc_str zone) {
  static const tc_track_pattern FREE_BLOCKS = {"mem.buddyinfo[%][# kB]", "buddyinfo", "available chunks"};
  tc_buf *label = &at.trackers->scratch;
  label->size = 0;
  tc_buf_put(label, tc_find_field(zone, PB_SysStats_BuddyInfo_node).bytes);
  TC_BUF_PUT(label, "][");
  tc_buf_put(label, tc_find_field(zone, PB_SysStats_BuddyInfo_zone).bytes);
  // The blocks of each order are twice the size of the one before.
  uint32_t block_kib = at.trackers->trace->page_bytes / 1024;
  TC_EACH_FIELD(field, zone) {
    if (field.number != PB_SysStats_BuddyInfo_order_pages) continue;
    tc_values counts = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t count; tc_values_next(&counts, &count); block_kib *= 2)
      give(at, &FREE_BLOCKS, tc_buf_view(label), block_kib, (double)count);
  }
}

static void give_slab(one_poll at, tc_str slab) {
  static const tc_track_pattern SLAB = {"mem.slab.%", "slabinfo", "bytes"};
  TC_READ_FLAT(fields, slab, PB_SysStats_SlabInfo_num_slabs);
  double pages =
      (double)fields[PB_SysStats_SlabInfo_pages_per_slab].value * (double)fields[PB_SysStats_SlabInfo_num_slabs].value;
  give(at, &SLAB, fields[PB_SysStats_SlabInfo_name].bytes, 0, pages * at.trackers->trace->page_bytes);
}

void tc_interpret_sys_stats(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  one_poll at = {trackers, ts_ns};
  uint32_t next_cpu = 0, next_gpu = 0;
  tc_give_readings(trackers, ts_ns, message, TOTALS, TC_STR(""), 0);
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_SysStats_cpufreq_khz: give_frequencies(at, &field, &tc_cpu_frequency, 1, &next_cpu); break;
      case PB_SysStats_gpufreq_mhz: give_frequencies(at, &field, &tc_gpu_frequency, 1000, &next_gpu); break;
      case PB_SysStats_cpu_stat:
        tc_give_readings(trackers, ts_ns, field.bytes, CPU_TIMES, TC_STR(""),
                         (uint32_t)tc_find_field(field.bytes, PB_SysStats_CpuTimes_cpu_id).value);
        break;
      case PB_SysStats_disk_stat:
        tc_give_readings(trackers, ts_ns, field.bytes, DISKS,
                         tc_find_field(field.bytes, PB_SysStats_DiskStat_device_name).bytes, 0);
        break;
      case PB_SysStats_cpuidle_state: give_idle_times(at, field.bytes); break;
      case PB_SysStats_buddy_info: give_free_blocks(at, field.bytes); break;
      case PB_SysStats_slab_info: give_slab(at, field.bytes); break;
      default: give_pair(at, &field);
    }
  }
}
