// The pids and tids under which JSON shows threads, processes and CPUs.
#pragma once

#include "timeline/origins/switching.h"

// The made-up process whose threads are a machine's CPUs. No kernel gives such a pid.
static inline int32_t tc_json_cpus_pid(const tc_trace *trace, uint32_t machine) {
  const int32_t first_of_others = 2000000000;
  return machine == tc_main_machine(trace) ? INT32_MAX : first_of_others + (int32_t)machine;
}

typedef struct {
  int32_t pid;
  int64_t tid;
} tc_json_ids;

typedef struct {
  const tc_trace *trace;
  int32_t *of_process;
  tc_json_ids *of_thread;
} tc_json_id_table;

// Viewers merge what has equal ids, so a process or thread that reuses one gets a made-up, negative id, unless the
// table `keeps_reused`. The trace must have its identities. False when out of memory.
TC_MUST_CHECK bool tc_json_id_table_fill(tc_json_id_table *table, const tc_trace *trace, bool keeps_reused);

tc_json_ids tc_json_ids_of_cpu(const tc_json_id_table *table, const tc_place *place);

TC_INLINE tc_json_ids tc_json_ids_of(const tc_json_id_table *table, const tc_place *place) {
  if (place->thread != TC_NONE) return table->of_thread[place->thread];
  if (place->cpu != TC_NONE) return tc_json_ids_of_cpu(table, place);
  if (place->author != TC_NONE) return table->of_thread[place->author];
  int32_t pid = place->process == TC_NONE ? 0 : table->of_process[place->process];
  return (tc_json_ids){pid, pid};
}
