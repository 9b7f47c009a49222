// Each process's memory, OOM score and CPU time.
#include "input/perfetto/data/data.h"

#define MEMORY(field, name)                                                                     \
  {                                                                                             \
    PB_ProcessStats_Process_##field, TC_KIB, { name, "process_memory", "bytes", TC_OF_PROCESS } \
  }
#define RUNTIME(field, name)                                                                         \
  {                                                                                                  \
    PB_ProcessStats_Process_##field, TC_UNSIGNED, { name, "proc_stat_runtime", "ns", TC_OF_PROCESS } \
  }

static const tc_reading READINGS[] = {
    MEMORY(vm_size_kb, "mem.virt"),
    MEMORY(vm_rss_kb, "mem.rss"),
    MEMORY(rss_anon_kb, "mem.rss.anon"),
    MEMORY(rss_file_kb, "mem.rss.file"),
    MEMORY(rss_shmem_kb, "mem.rss.shmem"),
    MEMORY(vm_swap_kb, "mem.swap"),
    MEMORY(vm_locked_kb, "mem.locked"),
    MEMORY(vm_hwm_kb, "mem.rss.watermark"),
    {PB_ProcessStats_Process_oom_score_adj, TC_SIGNED, {"oom_score_adj", "oom_score_adj", NULL, TC_OF_PROCESS}},
    MEMORY(smr_rss_kb, "mem.smaps.rss"),
    MEMORY(smr_pss_kb, "mem.smaps.pss"),
    MEMORY(smr_pss_anon_kb, "mem.smaps.pss.anon"),
    MEMORY(smr_pss_file_kb, "mem.smaps.pss.file"),
    MEMORY(smr_pss_shmem_kb, "mem.smaps.pss.shmem"),
    MEMORY(smr_swap_pss_kb, "mem.smaps.swap.pss"),
    MEMORY(dmabuf_rss_kb, "mem.dmabuf_rss"),
    RUNTIME(runtime_user_mode, "runtime.user_ns"),
    RUNTIME(runtime_kernel_mode, "runtime.kernel_ns"),
    {0},
};

void tc_decode_process_stats(const tc_payload_context *at) {
  // Chrome's own figures are a part of its memory dumps.
  tc_annex_decode(at);
  tc_keep_payload_for_events(at);
}

void tc_interpret_process_stats(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  TC_EACH_FIELD(process, message) {
    if (process.number != PB_ProcessStats_processes) continue;
    int32_t pid = (int32_t)tc_find_field(process.bytes, PB_ProcessStats_Process_pid).value;
    tc_give_readings(trackers, ts_ns, process.bytes, READINGS, TC_STR(""), tc_process_at(trackers->trace, pid, ts_ns));
  }
}
