// The pids and tids under which JSON shows threads, processes and CPUs.
#pragma once

#include "timeline/trace.h"

// The made-up process whose threads are the CPUs. No kernel gives such a pid.
enum { TC_CPUS_PID = INT32_MAX };

typedef struct {
  int32_t pid;
  int64_t tid;
} tc_json_ids;

typedef struct {
  int32_t *of_process;
  tc_json_ids *of_thread;
} tc_json_id_table;

// Viewers merge what has equal ids, so a process or thread that reuses one gets a made-up, negative id, unless the
// table `keeps_reused`. The trace must have its identities. False when out of memory.
TC_MUST_CHECK bool tc_json_id_table_fill(tc_json_id_table *table, const tc_trace *trace, bool keeps_reused);

TC_INLINE tc_json_ids tc_json_ids_of(const tc_json_id_table *table, const tc_place *place) {
  if (place->thread != TC_NONE) return table->of_thread[place->thread];
  if (place->cpu != TC_NONE) return (tc_json_ids){TC_CPUS_PID, place->cpu};
  if (place->author != TC_NONE) return table->of_thread[place->author];
  int32_t pid = place->process == TC_NONE ? 0 : table->of_process[place->process];
  return (tc_json_ids){pid, pid};
}
