#include "profile/cpu_samples.h"

#include "base/limits.h"
#include "fields.h"
#include "profile/text.h"

static const tc_anomaly NOT_UNWOUND = {"perf_sample_not_unwound",
                                       "CPU samples that the profiler could not read or unwind (whole processes may "
                                       "be absent)"};
static const tc_anomaly OVERLOADED = {"perf_sample_overload", "CPU samples lost because the profiler was overloaded"};
static const tc_anomaly KERNEL_LOSS = {"perf_records_lost", "CPU samples lost in the kernel's buffers"};

struct tc_cpu_samples {
  tc_stacks *stacks;
  tc_cpu_sample_taker *take;
  void *taker;
  tc_map profile_by_pid, count_by_stack;
  uint64_t lost_by_cpu[TC_MAX_CPUS];
};

static void count_at_once(void *self, const tc_cpu_sample *sample) { tc_cpu_samples_count(self, sample, NULL); }

tc_cpu_samples *tc_cpu_samples_create(tc_stacks *stacks) {
  tc_cpu_samples *samples = TC_NEW(stacks->catalog->ctx, tc_cpu_samples);
  if (!samples) return NULL;
  samples->stacks = stacks;
  tc_cpu_samples_divert(samples, count_at_once, samples);
  return samples;
}

void tc_cpu_samples_divert(tc_cpu_samples *samples, tc_cpu_sample_taker *take, void *self) {
  samples->take = take;
  samples->taker = self;
}

tc_stack_counts *tc_cpu_samples_list(tc_cpu_samples *samples, const tc_cpu_sample *sample) {
  tc_catalog *catalog = samples->stacks->catalog;
  uint32_t *number = tc_map_entry(catalog->ctx, &samples->profile_by_pid, sample->pid, sample->kind);
  if (!number) return NULL;
  if (!*number) {
    tc_profile profile = {.kind = sample->kind,
                          .pid = sample->pid,
                          .time = sample->time,
                          .content = TC_NEW(catalog->ctx, tc_stack_counts)};
    if (!profile.content || !tc_catalog_add(catalog, &profile)) return NULL;
    *number = catalog->profiles.count;
  }
  tc_profile *profile = catalog->profiles.items[*number - 1];
  // Samples come one CPU's buffer after another.
  if (sample->time.state == TC_TIME_KNOWN && sample->time.ns < profile->time.ns) profile->time = sample->time;
  return profile->content;
}

void tc_cpu_samples_count(tc_cpu_samples *samples, const tc_cpu_sample *sample, const tc_sample_owner *owner) {
  tc_catalog *catalog = samples->stacks->catalog;
  tc_stack_counts *counts = tc_cpu_samples_list(samples, sample);
  if (!counts || !tc_catalog_keeps(catalog, sample->kind, sample->pid)) return;
  uint64_t stack_of_kind = (uint64_t)sample->kind << 32 | sample->stack;
  uint32_t *number =
      tc_map_entry(catalog->ctx, &samples->count_by_stack, stack_of_kind, owner ? (uintptr_t)owner : sample->pid);
  if (number && !*number && TC_VEC_PUSH(catalog->ctx, counts, (tc_stack_count){sample->stack, owner}))
    *number = counts->count;
  if (!number || !*number) return;
  counts->items[*number - 1].count++;
  counts->items[*number - 1].weight += sample->weight;
}

void tc_count_lost_samples(tc_ctx *ctx, uint64_t kernel_records_lost, uint64_t sample_skipped_reason) {
  tc_count_many(ctx, &KERNEL_LOSS, kernel_records_lost);
  switch (sample_skipped_reason) {
    case PB_PerfSample_SampleSkipReason_PROFILER_SKIP_READ_STAGE:
    case PB_PerfSample_SampleSkipReason_PROFILER_SKIP_UNWIND_STAGE: tc_count(ctx, &NOT_UNWOUND); break;
    case PB_PerfSample_SampleSkipReason_PROFILER_SKIP_UNWIND_ENQUEUE: tc_count(ctx, &OVERLOADED); break;
  }
}

void tc_cpu_samples_add(tc_cpu_samples *samples, const tc_sequence *sequence, tc_str perf_sample, tc_time time) {
  tc_catalog *catalog = samples->stacks->catalog;
  uint64_t numbers[PB_PerfSample_producer_event] = {0};
  bool has_callstack = false;
  TC_EACH_FIELD(field, perf_sample) {
    if (field.number == PB_PerfSample_producer_event) return;
    if (field.number < TC_COUNT_OF(numbers)) numbers[field.number] = field.value;
    has_callstack |= field.number == PB_PerfSample_callstack_iid;
  }
  uint64_t lost = numbers[PB_PerfSample_kernel_records_lost];
  if (lost) {
    if (!tc_catalog_concerns_kind(catalog, TC_PROFILE_PERF)) return;
    tc_count_lost_samples(catalog->ctx, lost, 0);
    if (numbers[PB_PerfSample_cpu] < TC_MAX_CPUS) samples->lost_by_cpu[numbers[PB_PerfSample_cpu]] += lost;
    return;
  }
  uint32_t pid = (uint32_t)numbers[PB_PerfSample_pid];
  uint32_t stack =
      has_callstack ? tc_stacks_resolve(samples->stacks, sequence, NULL, numbers[PB_PerfSample_callstack_iid]) : 0;
  int64_t tid = (uint32_t)numbers[PB_PerfSample_tid];
  if (stack) samples->take(samples->taker, &(tc_cpu_sample){TC_PROFILE_PERF, stack, pid, tid, time});
  if (!tc_catalog_concerns(catalog, TC_PROFILE_PERF, pid)) return;
  if (has_callstack && !stack) tc_count(catalog->ctx, &TC_UNRESOLVED_SAMPLE);
  tc_count_lost_samples(catalog->ctx, 0, numbers[PB_PerfSample_sample_skipped_reason]);
}

void tc_cpu_samples_end(tc_cpu_samples *samples) {
  tc_ctx *ctx = samples->stacks->catalog->ctx;
  tc_buf list = tc_buf_make(ctx);
  for (uint32_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
    uint64_t lost = samples->lost_by_cpu[cpu];
    if (lost) tc_text_put(&list, "%s%" PRIu64 " on CPU %" PRIu32, list.size ? ", " : "", lost, cpu);
  }
  if (list.size) tc_explain(ctx, &KERNEL_LOSS, "the kernel lost records: %s", tc_buf_c_string(&list));
  tc_buf_free(&list);
}
