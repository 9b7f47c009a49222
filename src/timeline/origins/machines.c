// Decides which origins are of one machine. They stay apart unless the manifest, or their clocks, show that they are.
#include <inttypes.h>
#include <stdio.h>

#include "timeline/origins/origins.h"

// How far two recordings of one boot may differ in the gap between two clocks. REALTIME is corrected now and then.
enum { REALTIME_TOLERANCE_NS = 50000000, SUSPEND_TOLERANCE_NS = 100000 };

static const uint64_t FIRST_MADE_UP_ID = (uint64_t)1 << 32;

const tc_manifest_file *tc_manifest_file_of(const tc_origins *origins, const tc_source *source) {
  for (uint32_t index = 0; index < origins->manifest.files.count; index++) {
    const tc_manifest_file *file = &origins->manifest.files.items[index];
    if (strcmp(file->path, source->name) == 0) return file;
  }
  return NULL;
}

static const char *name_in_manifest(const tc_origins *origins, const tc_origin *origin) {
  const tc_source *source = tc_source_of(origins, origin);
  const tc_manifest_file *file = tc_manifest_file_of(origins, source);
  for (uint32_t index = 0; file && index < file->machines.count; index++) {
    if (file->machines.items[index].id == origin->machine_id) return file->machines.items[index].name;
  }
  if (!file || !file->machine_name) return NULL;
  // The name is that of the first machine with events, which need not be the recorder's.
  const tc_origin *first = &origins->all.items[source->first_origin];
  while (first < origin && !first->has_events) first++;
  return first == origin ? file->machine_name : NULL;
}

// False if the origin lacks one of the clocks.
static bool gap_between(const tc_origin *origin, uint32_t clock, uint32_t other_clock, int64_t *gap_ns) {
  *gap_ns = tc_wrapping_sub(origin->clocks.offset_ns[clock], origin->clocks.offset_ns[other_clock]);
  return origin->clocks.is_known[clock] && origin->clocks.is_known[other_clock];
}

static bool is_within(int64_t ns, int64_t other_ns, int64_t tolerance_ns) {
  int64_t difference_ns = tc_wrapping_sub(ns, other_ns);
  return difference_ns >= -tolerance_ns && difference_ns <= tolerance_ns;
}

// They have booted at the same instant or, where that is unknown, have been suspended for just as long.
static bool share_boot(const tc_origin *a, const tc_origin *b) {
  int64_t gap_ns, other_gap_ns;
  if (a->machine_id != b->machine_id) return false;
  if (gap_between(a, TC_BOOTTIME, TC_REALTIME, &gap_ns) && gap_between(b, TC_BOOTTIME, TC_REALTIME, &other_gap_ns))
    return is_within(gap_ns, other_gap_ns, REALTIME_TOLERANCE_NS);
  return gap_between(a, TC_BOOTTIME, TC_MONOTONIC, &gap_ns) &&
         gap_between(b, TC_BOOTTIME, TC_MONOTONIC, &other_gap_ns) && !is_within(gap_ns, 0, SUSPEND_TOLERANCE_NS) &&
         is_within(gap_ns, other_gap_ns, SUSPEND_TOLERANCE_NS);
}

static const char *made_up_name(tc_origins *origins, const tc_origin *origin, bool has_many_sources) {
  const tc_source *source = tc_source_of(origins, origin);
  char name[TC_MAX_MESSAGE_BYTES];
  if (origin->machine_name && !has_many_sources) return origin->machine_name;
  if (origin->machine_id) {
    snprintf(name, sizeof name, "%s%smachine %" PRIu32, has_many_sources ? source->name : "",
             has_many_sources ? ", " : "", origin->machine_id);
  } else if (source->rank >= 0) {
    snprintf(name, sizeof name, "rank %" PRId64, source->rank);
  } else {
    return has_many_sources ? source->name : NULL;
  }
  return tc_origins_keep(origins, tc_str_of(name));
}

static bool has_many_sources(const tc_origins *origins) {
  const tc_origin *first = NULL;
  TC_VEC_EACH(const tc_origin, origin, &origins->all) {
    if (!origin->has_events) continue;
    if (first && first->source != origin->source) return true;
    first = origin;
  }
  return false;
}

void tc_origins_find_machines(tc_origins *origins) {
  tc_origin *all = origins->all.items;
  const char **names = tc_alloc(origins->ctx, origins->all.count, sizeof *names);
  bool is_merge = has_many_sources(origins);
  for (uint32_t index = 0; names && index < origins->all.count; index++) {
    tc_origin *origin = &all[index];
    if (!origin->has_events) continue;
    const char *name = names[index] = name_in_manifest(origins, origin);
    uint32_t earlier = 0;
    for (; earlier < index; earlier++) {
      if (!all[earlier].has_events) continue;
      if (name ? names[earlier] && strcmp(name, names[earlier]) == 0 : share_boot(&all[earlier], origin)) break;
    }
    origin->machine = earlier < index ? all[earlier].machine : origins->machines.count;
    if (earlier == index) {
      bool is_made_up = name || (is_merge && origins->machines.count);
      tc_machine machine = {name ? name : made_up_name(origins, origin, is_merge),
                            is_made_up ? FIRST_MADE_UP_ID + origins->machines.count : origin->machine_id};
      if (!TC_VEC_PUSH(origins->ctx, &origins->machines, machine)) break;
    }
    origins->machines.items[origin->machine].has_kernel_events |= origin->has_kernel_events;
  }
  if (!origins->machines.count) TC_VEC_PUSH(origins->ctx, &origins->machines, (tc_machine){0});
  tc_free(origins->ctx, (void *)names);
}
