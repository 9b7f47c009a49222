#include "profile/heap_dumps.h"

#include <inttypes.h>

#include "fields.h"

static const tc_anomaly LOST_PACKETS = {"heap_dump_gap", "gaps in the packets of heap dumps, which may lack samples"};
static const tc_anomaly UNFINISHED = {"heap_dump_unfinished", "heap dumps cut short, written as far as they go"};
static const tc_anomaly FALLING_TOTAL = {"heap_total_fell", "heap samples whose running total fell, ignored"};
static const tc_anomaly INTERRUPTED = {"heap_profile_interrupted", "heap profiles that ended early or were rejected"};

#define PART(name) PB_ProfilePacket_ProcessHeapSamples_##name

enum { WORK_PER_STEP = 1 << 20, COST_OF_A_SAMPLE = 64 };

enum { ALLOCATED_COUNT, ALLOCATED_BYTES, FREED_COUNT, FREED_BYTES, TOTALS };

typedef struct {
  uint64_t of[TOTALS];
} totals;

typedef struct {
  uint64_t callstack_iid;
  totals totals;
  bool is_peak;
} sample;

typedef struct {
  totals newest;
  uint64_t callstack_iid;
  uint32_t stack;
  // 0 if the stack came from a dump's own tables, where the iid may mean another stack next time.
  uint32_t heap_number;
  // The series whose sample came next last time, from 1.
  uint32_t successor;
} series;

// One ProcessHeapSamples.
typedef struct {
  tc_profile profile;
  uint64_t timestamp;
  // Counts the distinct pairs of process and heap from 1.
  uint32_t heap_number;
  uint32_t samples_end;
  bool ignores_frees;
} part;

typedef struct {
  const tc_sequence *sequence;
  uint64_t next_index;
  // Of the open dump.
  TC_VEC(part) parts;
  TC_VEC(sample) samples;
  tc_sequence tables;
  uint32_t resolved_parts, resolved_samples;
  // Of the sequence's present generation.
  uint32_t generation;
  tc_map series_by_key;
  TC_VEC(series) series;
  uint32_t latest_series;
} stream;

struct tc_heap_dumps {
  tc_ctx *ctx;
  tc_catalog *catalog;
  tc_stacks *stacks;
  tc_clocks *clocks;
  tc_change_log *log;
  TC_VEC(stream *) streams;
  // Those whose dump has ended, and is not yet resolved.
  TC_VEC(stream *) ended;
  tc_map stream_by_sequence, heap_numbers, profile_by_dump, given_warnings;
};

tc_heap_dumps *tc_heap_dumps_create(tc_stacks *stacks, tc_clocks *clocks, tc_change_log *log) {
  tc_ctx *ctx = stacks->catalog->ctx;
  tc_heap_dumps *dumps = TC_NEW(ctx, tc_heap_dumps);
  if (dumps) *dumps = (tc_heap_dumps){ctx, stacks->catalog, stacks, clocks, log};
  return dumps;
}

static stream *need_stream(tc_heap_dumps *dumps, const tc_sequence *sequence) {
  uint32_t *number = tc_map_entry(dumps->ctx, &dumps->stream_by_sequence, sequence->index, 0);
  if (!number) return NULL;
  if (!*number) {
    stream *fresh = TC_NEW(dumps->ctx, stream);
    if (!fresh || !TC_VEC_PUSH(dumps->ctx, &dumps->streams, fresh)) return NULL;
    fresh->sequence = sequence;
    *number = dumps->streams.count;
  }
  return dumps->streams.items[*number - 1];
}

static sample read_sample(tc_str message) {
  sample read = {0};
  totals peak = {0};
  tc_cursor cursor = tc_cursor_over(message);
  for (tc_field field; tc_cursor_next(&cursor, &field);) {
    switch (field.number) {
      case PB_ProfilePacket_HeapSample_callstack_id: read.callstack_iid = field.value; break;
      case PB_ProfilePacket_HeapSample_alloc_count: read.totals.of[ALLOCATED_COUNT] = field.value; break;
      case PB_ProfilePacket_HeapSample_self_allocated: read.totals.of[ALLOCATED_BYTES] = field.value; break;
      case PB_ProfilePacket_HeapSample_free_count: read.totals.of[FREED_COUNT] = field.value; break;
      case PB_ProfilePacket_HeapSample_self_freed: read.totals.of[FREED_BYTES] = field.value; break;
      case PB_ProfilePacket_HeapSample_self_max_count: peak.of[ALLOCATED_COUNT] = field.value; break;
      case PB_ProfilePacket_HeapSample_self_max:
        peak.of[ALLOCATED_BYTES] = field.value;
        read.is_peak = true;
        break;
    }
  }
  if (read.is_peak) read.totals = peak;
  return read;
}

static void warn_of_troubles(tc_heap_dumps *dumps, uint32_t pid, const uint64_t *numbers) {
  bool timed_out = numbers[PART(client_error)] == PART(ClientError_CLIENT_ERROR_HIT_TIMEOUT);
  const struct {
    bool applies;
    const char *text;
  } troubles[] = {
      {numbers[PART(buffer_corrupted)], "ended early: its buffer was corrupt"},
      {numbers[PART(buffer_overran)] || timed_out, "ended early: its buffer was full"},
      {numbers[PART(hit_guardrail)], "ended early: the profiler hit its guardrail"},
      {numbers[PART(rejected_concurrent)], "was rejected: the process was already being profiled"},
  };
  for (size_t index = 0; index < TC_COUNT_OF(troubles); index++) {
    uint32_t *is_given = troubles[index].applies ? tc_map_entry(dumps->ctx, &dumps->given_warnings, pid, index) : NULL;
    if (!is_given || *is_given) continue;
    *is_given = true;
    tc_tell(dumps->ctx, &INTERRUPTED, "the heap profile of pid %" PRIu32 " %s", pid, troubles[index].text);
  }
}

static tc_time dump_time(tc_heap_dumps *dumps, uint64_t timestamp) {
  uint32_t clock = tc_clocks_find(dumps->clocks, PB_BuiltinClock_BUILTIN_CLOCK_MONOTONIC_COARSE, 0);
  return clock ? tc_clocks_convert(dumps->clocks, clock, (int64_t)timestamp) : tc_known_time(0);
}

static void read_part(tc_heap_dumps *dumps, stream *into, tc_str message) {
  uint64_t numbers[PART(start_timestamp) + 1] = {0};
  tc_str heap = TC_STR("unknown");
  uint32_t first_sample = into->samples.count;
  TC_EACH_FIELD(field, message) {
    if (field.number == PART(samples)) {
      TC_VEC_PUSH(dumps->ctx, &into->samples, read_sample(field.bytes));
    } else if (field.number == PART(heap_name) && field.bytes.size) {
      heap = field.bytes;
    } else if (field.number < TC_COUNT_OF(numbers)) {
      numbers[field.number] = field.value;
    }
  }
  // Producers from before this field got the count at the peak wrong.
  if (!numbers[PART(orig_sampling_interval_bytes)]) {
    for (uint32_t index = first_sample; index < into->samples.count; index++) {
      if (into->samples.items[index].is_peak) into->samples.items[index].totals.of[ALLOCATED_COUNT] = 0;
    }
  }
  uint64_t start = numbers[PART(start_timestamp)];
  part read = {.profile = {.kind = TC_PROFILE_ALLOC,
                           .pid = (uint32_t)numbers[PART(pid)],
                           .heap = tc_catalog_intern(dumps->catalog, heap),
                           .has_start = start != 0},
               .timestamp = numbers[PART(timestamp)],
               .samples_end = into->samples.count,
               .ignores_frees = tc_str_equals(heap, TC_STR(TC_ART_HEAP))};
  read.profile.time = dump_time(dumps, read.timestamp);
  if (start) read.profile.start = dump_time(dumps, start);
  if (tc_catalog_concerns(dumps->catalog, TC_PROFILE_ALLOC, read.profile.pid)) {
    warn_of_troubles(dumps, read.profile.pid, numbers);
  }
  uint32_t *heap_number = tc_map_entry(dumps->ctx, &dumps->heap_numbers, read.profile.pid, read.profile.heap);
  if (!heap_number) return;
  if (!*heap_number) *heap_number = dumps->heap_numbers.count;
  read.heap_number = *heap_number;
  TC_VEC_PUSH(dumps->ctx, &into->parts, read);
}

static void count_damage(tc_heap_dumps *dumps, const tc_anomaly *damage) {
  if (tc_catalog_concerns_kind(dumps->catalog, TC_PROFILE_ALLOC)) tc_count(dumps->ctx, damage);
}

void tc_heap_dumps_add(tc_heap_dumps *dumps, const tc_sequence *sequence, tc_str profile_packet) {
  stream *into = need_stream(dumps, sequence);
  if (!into) return;
  bool is_continued = false;
  TC_EACH_FIELD(field, profile_packet) {
    switch (field.number) {
      case PB_ProfilePacket_process_dumps: read_part(dumps, into, field.bytes); break;
      case PB_ProfilePacket_continued: is_continued = field.value; break;
      case PB_ProfilePacket_index:
        if (field.value > into->next_index) count_damage(dumps, &LOST_PACKETS);
        into->next_index = field.value + 1;
        break;
      default:
        if (field.number <= PB_ProfilePacket_mappings)
          tc_sequence_intern(dumps->ctx, &into->tables, field.number, field.bytes);
    }
  }
  if (!is_continued) TC_VEC_PUSH(dumps->ctx, &dumps->ended, into);
}

void tc_heap_dumps_end(tc_heap_dumps *dumps) {
  for (uint32_t index = dumps->streams.count; index--;) {
    if (!dumps->streams.items[index]->parts.count) continue;
    count_damage(dumps, &UNFINISHED);
    TC_VEC_PUSH(dumps->ctx, &dumps->ended, dumps->streams.items[index]);
  }
}

// Gives its number, or 0 if the callstack is unknown.
static uint32_t look_up_series(tc_heap_dumps *dumps, stream *in, uint64_t callstack_iid, uint32_t heap_number) {
  uint32_t stack = tc_stacks_resolve(dumps->stacks, in->sequence, &in->tables, callstack_iid);
  uint64_t subkey = (uint64_t)heap_number << 32 | stack;
  uint32_t *number = stack ? tc_map_entry(dumps->ctx, &in->series_by_key, callstack_iid, subkey) : NULL;
  if (!number) return 0;
  series fresh = {
      .callstack_iid = callstack_iid, .stack = stack, .heap_number = in->tables.entries.count ? 0 : heap_number};
  if (!*number && TC_VEC_PUSH(dumps->ctx, &in->series, fresh)) *number = in->series.count;
  return *number;
}

// Each dump lists its stacks in much the same order as the last, so most samples need no hash table.
static series *find_series(tc_heap_dumps *dumps, stream *in, uint64_t callstack_iid, uint32_t heap_number) {
  uint32_t number = in->latest_series ? in->series.items[in->latest_series - 1].successor : 0;
  if (!number || in->tables.entries.count || in->series.items[number - 1].callstack_iid != callstack_iid ||
      in->series.items[number - 1].heap_number != heap_number) {
    number = look_up_series(dumps, in, callstack_iid, heap_number);
    if (in->latest_series) in->series.items[in->latest_series - 1].successor = number;
  }
  in->latest_series = number;
  return number ? &in->series.items[number - 1] : NULL;
}

// Returns whether the sample changes a value.
static bool apply_sample(tc_heap_dumps *dumps, stream *in, const part *of, sample next, bool is_concern) {
  series *known = find_series(dumps, in, next.callstack_iid, of->heap_number);
  if (!known) {
    if (is_concern) tc_count(dumps->ctx, &TC_UNRESOLVED_SAMPLE);
    return false;
  }
  if (of->ignores_frees) next.totals.of[FREED_COUNT] = next.totals.of[FREED_BYTES] = 0;
  uint64_t rise[TOTALS];
  bool changes = false;
  for (int total = 0; total < TOTALS; total++) {
    if (next.totals.of[total] < known->newest.of[total] && !next.is_peak) {
      if (is_concern) tc_count(dumps->ctx, &FALLING_TOTAL);
      return false;
    }
    rise[total] = next.totals.of[total] - known->newest.of[total];
    changes |= rise[total] != 0;
  }
  if (!changes) return false;
  known->newest = next.totals;
  if (is_concern && dumps->catalog->filter) {
    const uint64_t differences[] = {[TC_TOTAL_COUNT] = rise[ALLOCATED_COUNT],
                                    [TC_TOTAL_BYTES] = rise[ALLOCATED_BYTES],
                                    [TC_UNRELEASED_COUNT] = rise[ALLOCATED_COUNT] - rise[FREED_COUNT],
                                    [TC_UNRELEASED_BYTES] = rise[ALLOCATED_BYTES] - rise[FREED_BYTES]};
    tc_change_log_put(dumps->log, known->stack, differences);
  }
  return true;
}

static void record_changes(tc_heap_dumps *dumps, const part *of) {
  tc_catalog *catalog = dumps->catalog;
  uint32_t *number = tc_map_entry(dumps->ctx, &dumps->profile_by_dump, of->timestamp, of->heap_number);
  if (number && !*number && tc_catalog_add(catalog, &of->profile)) *number = catalog->profiles.count;
  if (!number || !*number) return;
  tc_change_log_end_run(dumps->log, &catalog->arena, &catalog->profiles.items[*number - 1]->content);
}

// Returns whether the dump is resolved to its end.
static bool resolve_some(tc_heap_dumps *dumps, stream *in) {
  if (in->generation != in->sequence->generation) {
    in->generation = in->sequence->generation;
    tc_map_free(dumps->ctx, &in->series_by_key);
    in->series.count = in->latest_series = 0;
  }
  uint64_t *work = &dumps->stacks->frames_visited, enough = *work + WORK_PER_STEP;
  for (; in->resolved_parts < in->parts.count; in->resolved_parts++) {
    const part *next = &in->parts.items[in->resolved_parts];
    bool is_concern = tc_catalog_concerns(dumps->catalog, TC_PROFILE_ALLOC, next->profile.pid), changes = false;
    for (; in->resolved_samples < next->samples_end && *work < enough; *work += COST_OF_A_SAMPLE) {
      changes |= apply_sample(dumps, in, next, in->samples.items[in->resolved_samples++], is_concern);
    }
    if (changes) record_changes(dumps, next);
    if (in->resolved_samples < next->samples_end) return false;
  }
  in->resolved_parts = in->resolved_samples = in->parts.count = in->samples.count = 0;
  tc_arena_free(dumps->ctx, &in->tables.arena);
  tc_map_free(dumps->ctx, &in->tables.entry_by_iid);
  in->tables.entries.count = 0;
  return true;
}

tc_step tc_heap_dumps_work(tc_heap_dumps *dumps) {
  if (!dumps->ended.count) return TC_STEP_DONE;
  const tc_profile_filter *filter = dumps->catalog->filter;
  if (filter && tc_change_log_spill(dumps->log, filter->memory_bytes) == TC_STEP_NEED_STORAGE) {
    return TC_STEP_NEED_STORAGE;
  }
  if (resolve_some(dumps, TC_VEC_LAST(&dumps->ended))) dumps->ended.count--;
  return dumps->ended.count ? TC_STEP_BUSY : TC_STEP_DONE;
}
