// Compiled for size.
#include "timeline/owners.h"

// The index gives the number of a thread or process by its id and by how many had that id before it. Under the
// ordinal COUNT it gives how many have the id.
typedef enum { PROCESSES, THREADS } list;
static const uint32_t COUNT = UINT32_MAX;

static uint64_t subkey_of(uint32_t machine, list which, uint32_t ordinal) {
  return (uint64_t)(machine << 1 | which) << 32 | ordinal;
}

static void add(tc_trace *trace, uint32_t machine, list which, int64_t id, uint32_t number) {
  uint32_t *count = tc_map_entry(trace->ctx, &trace->owner_index, (uint64_t)id, subkey_of(machine, which, COUNT));
  if (count) tc_map_set(trace->ctx, &trace->owner_index, (uint64_t)id, subkey_of(machine, which, (*count)++), number);
}

static void make_index(tc_trace *trace) {
  const tc_identities *all = &trace->identities;
  for (uint32_t index = 0; index < all->processes.count; index++)
    add(trace, all->processes.items[index].machine, PROCESSES, all->processes.items[index].pid, index);
  for (uint32_t index = 0; index < all->threads.count; index++) {
    const tc_thread *thread = &all->threads.items[index];
    if (!thread->sandbox) add(trace, thread->machine, THREADS, thread->tid, index);
  }
}

static uint32_t look_up(const tc_trace *trace, list which, int64_t id, uint32_t ordinal) {
  return tc_map_get(&trace->owner_index, (uint64_t)id, subkey_of(trace->machine, which, ordinal));
}

// When the id passed to the one with this ordinal, which is not the first.
static int64_t takeover_ns(const tc_trace *trace, list which, int64_t id, uint32_t ordinal) {
  if (which == THREADS) return trace->identities.threads.items[look_up(trace, which, id, ordinal)].first_seen_ns;
  const tc_process *before = &trace->identities.processes.items[look_up(trace, which, id, ordinal - 1)];
  return before->end_ns == TC_NO_TIME ? before->replaced_ns : before->end_ns;
}

static uint32_t owner_at(tc_trace *trace, list which, int64_t id, int64_t ts_ns) {
  if (!trace->owner_index.count) make_index(trace);
  uint32_t low = 0, high = look_up(trace, which, id, COUNT);
  if (!high) return TC_NONE;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(takeover_ns(trace, which, id, middle) <= ts_ns ? &low : &high) = middle;
  }
  return look_up(trace, which, id, low);
}

uint32_t tc_process_at(tc_trace *trace, int32_t pid, int64_t ts_ns) { return owner_at(trace, PROCESSES, pid, ts_ns); }
uint32_t tc_thread_at(tc_trace *trace, int64_t tid, int64_t ts_ns) { return owner_at(trace, THREADS, tid, ts_ns); }
