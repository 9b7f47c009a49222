#include "output/json/ids.h"

typedef struct {
  tc_ctx *ctx;
  bool keeps_reused;
  tc_map uses;
  int32_t last_made_up;
} id_giver;

// Only the first with an id in a scope keeps it.
static int64_t unique_id(id_giver *giver, int64_t id, uint64_t scope) {
  uint32_t *uses = giver->keeps_reused ? NULL : tc_map_entry(giver->ctx, &giver->uses, (uint64_t)id, scope);
  bool is_reused = uses && ++*uses > 1;
  return is_reused ? --giver->last_made_up : id;
}

tc_json_ids tc_json_ids_of_cpu(const tc_json_id_table *table, const tc_place *place) {
  const tc_trace *trace = table->trace;
  uint32_t machine = place->track == TC_NONE ? tc_main_machine(trace) : tc_machine_of_track(trace, place->track);
  if (place->author != TC_NONE) machine = trace->identities.threads.items[place->author].machine;
  return (tc_json_ids){tc_json_cpus_pid(trace, machine), place->cpu};
}

bool tc_json_id_table_fill(tc_json_id_table *table, const tc_trace *trace, bool keeps_reused) {
  const uint64_t scope_of_pids = UINT64_MAX;
  const tc_identities *all = &trace->identities;
  id_giver giver = {trace->ctx, keeps_reused};
  table->trace = trace;
  table->of_process = tc_alloc(trace->ctx, all->processes.count, sizeof *table->of_process);
  table->of_thread = tc_alloc(trace->ctx, all->threads.count, sizeof *table->of_thread);
  if (tc_failed(trace->ctx)) return false;
  for (uint32_t index = 0; index < all->processes.count; index++) {
    table->of_process[index] = (int32_t)unique_id(&giver, tc_shown_pid(&all->processes.items[index]), scope_of_pids);
  }
  for (uint32_t index = 0; index < all->threads.count; index++) {
    const tc_thread *thread = &all->threads.items[index];
    int32_t pid = thread->process == TC_NONE ? 0 : table->of_process[thread->process];
    table->of_thread[index] = (tc_json_ids){pid, unique_id(&giver, thread->tid, (uint32_t)pid)};
  }
  tc_map_free(trace->ctx, &giver.uses);
  return !tc_failed(trace->ctx);
}
