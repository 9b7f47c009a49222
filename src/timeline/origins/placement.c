// Puts the origins on one timeline, by the rules of Perfetto's "Trace merging". An origin has one shift throughout.
#include <inttypes.h>

#include "timeline/origins/origins.h"

static const tc_anomaly GUESSED = {"placed_by_guess", "further traces placed by a guess", TC_NOTE};
static const tc_anomaly UNPLACED = {"not_placed", "further traces that share no clock with the others", TC_CAVEAT};
static const tc_anomaly MOVED = {"timeline_moved", "timelines that were moved to start at 0", TC_NOTE};
static const tc_anomaly NOT_IN_ARCHIVE = {"manifest_file_missing", "files that only the manifest has", TC_CAVEAT};

// A chain of files that the manifest ties to one another, each to the next, may be this long.
enum { MAX_CHAIN = 64, MAX_NAMED_GUESSES = 4 };

typedef struct {
  tc_origins *origins;
  // The origin whose clock is the timeline's.
  tc_origin *base;
  uint32_t guesses;
} placer;

void tc_origins_take_options(tc_origins *origins, tc_options *options) {
  origins->aligns_starts = tc_option_choice(options, "align", "clock|start", 0);
  origins->offsets = tc_option_take(options, "offset");
  if (origins->offsets && !cJSON_IsObject(origins->offsets))
    tc_option_refuse(options, "offset", "an object with a time for each file's name");
}

static tc_origin *end_of(const tc_origins *origins) { return origins->all.items + origins->all.count; }

// The source's origin with events on the machine of that name, or on any. Else its first, or NULL.
static tc_origin *find_origin(const tc_origins *origins, const char *path, const char *machine) {
  tc_origin *first = NULL;
  for (tc_origin *origin = origins->all.items; origin < end_of(origins); origin++) {
    if (strcmp(tc_source_of(origins, origin)->name, path) != 0) continue;
    if (origin->has_events && (!machine || tc_machine_is_called(origins, origin->machine, tc_str_of(machine))))
      return origin;
    if (!first && !machine) first = origin;
  }
  return first;
}

// Lets a reading of `clock` at the origin be that of `other_clock` at the other, less `gap_ns`. A clock of 0 is the
// origin's own. False if either lacks its clock.
static bool tie(tc_origin *origin, uint32_t clock, const tc_origin *other, uint32_t other_clock, int64_t gap_ns) {
  if ((clock && !origin->clocks.is_known[clock]) || (other_clock && !other->clocks.is_known[other_clock])) return false;
  int64_t to_timeline_ns = tc_wrapping_add(other->clocks.offset_ns[other_clock], other->shift_ns);
  origin->shift_ns = tc_wrapping_sub(tc_wrapping_add(gap_ns, to_timeline_ns), origin->clocks.offset_ns[clock]);
  return true;
}

// By a clock that reads the same at both. REALTIME is the last choice, since it can jump.
static bool tie_by_same_clock(tc_origin *origin, const tc_origin *other) {
  if (origin->own_clock && tie(origin, origin->own_clock, other, origin->own_clock, 0)) return true;
  for (uint32_t clock = TC_BOOTTIME; clock; clock--) {
    if (tie(origin, clock, other, clock, 0)) return true;
  }
  return false;
}

static void place(placer *self, tc_origin *origin, int chain);

static bool place_by_manifest(placer *self, tc_origin *origin, int chain) {
  tc_origins *origins = self->origins;
  const tc_manifest_file *file = tc_manifest_file_of(origins, tc_source_of(origins, origin));
  if (!file || !file->other_path || find_origin(origins, file->path, file->clock_machine) != origin) return false;
  tc_origin *other = find_origin(origins, file->other_path, file->other_machine);
  if (!other || chain == MAX_CHAIN) {
    return tc_fail(origins->ctx, TC_MALFORMED, "perfetto_manifest: the sync_to of \"%s\" %s", file->path,
                   other ? "leads in a circle" : "names a file or machine that is not in the archive");
  }
  place(self, other, chain + 1);
  // A format without clocks is on whichever the manifest says.
  uint32_t clock = origin->own_clock ? file->clock : 0, other_clock = other->own_clock ? file->other_clock : 0;
  return tie(origin, clock, other, other_clock, file->offset_ns) ||
         tc_fail(origins->ctx, TC_MALFORMED,
                 "perfetto_manifest: \"%s\" or \"%s\" has no snapshot of the clock that ties them", file->path,
                 file->other_path);
}

static bool place_by_remote_sync(placer *self, tc_origin *origin, int chain) {
  tc_origin *host = &self->origins->all.items[tc_source_of(self->origins, origin)->first_origin];
  for (uint32_t clock = TC_BOOTTIME; clock && host != origin; clock--) {
    if (!origin->to_host.is_known[clock]) continue;
    place(self, host, chain + 1);
    if (tie(origin, clock, host, clock, origin->to_host.offset_ns[clock])) return true;
  }
  return false;
}

static bool place_beside_same_machine(const placer *self, tc_origin *origin) {
  for (const tc_origin *other = self->origins->all.items; origin->has_events && other < end_of(self->origins);
       other++) {
    bool is_peer = other->has_events && other->machine == origin->machine && other->placement != TC_NOT_PLACED;
    if (is_peer && tie_by_same_clock(origin, other)) return true;
  }
  return false;
}

static void tell_of_guess(placer *self, const tc_origin *origin, bool is_possible) {
  tc_origins *origins = self->origins;
  const tc_anomaly *anomaly = is_possible ? &GUESSED : &UNPLACED;
  const char *name = origin->machine_id ? tc_machine_label(&origins->machines.items[origin->machine])
                                        : tc_source_of(origins, origin)->name;
  if (!origin->has_events || origins->aligns_starts) return;
  if (self->guesses++ >= MAX_NAMED_GUESSES) {
    tc_count(origins->ctx, anomaly);
  } else if (is_possible) {
    tc_tell(origins->ctx, anomaly, "nothing links the clock of \"%s\" to the timeline's, so they are taken to agree",
            name);
  } else {
    tc_tell(origins->ctx, anomaly,
            "\"%s\" shares no clock with the other traces, so it keeps its own times: place it with --align start, "
            "--offset or a manifest",
            name);
  }
}

static void place(placer *self, tc_origin *origin, int chain) {
  if (origin->placement != TC_NOT_PLACED || tc_failed(self->origins->ctx)) return;
  if (place_by_manifest(self, origin, chain)) {
    origin->placement = TC_BY_MANIFEST;
  } else if (place_by_remote_sync(self, origin, chain)) {
    origin->placement = TC_BY_REMOTE_SYNC;
  } else if (place_beside_same_machine(self, origin)) {
    origin->placement = TC_BY_SNAPSHOTS;
  } else if (tie(origin, TC_REALTIME, self->base, TC_REALTIME, 0)) {
    origin->placement = TC_BY_REALTIME;
  } else if (!origin->own_clock || !self->base->own_clock) {
    origin->shift_ns = self->base->shift_ns;
    origin->placement = TC_BY_GUESS;
  } else if (tie_by_same_clock(origin, self->base)) {
    origin->placement = TC_BY_GUESS;
  }
}

// Whether its source has events, and nothing ties it to another origin.
static bool may_be_base(const tc_origins *origins, const tc_origin *origin) {
  const tc_source *source = tc_source_of(origins, origin);
  const tc_manifest_file *file = tc_manifest_file_of(origins, source);
  if (file && file->other_path) return false;
  for (const tc_origin *peer = origin; peer < end_of(origins) && peer->source == origin->source; peer++) {
    bool is_synced = peer->to_host.is_known[TC_BOOTTIME] || peer->to_host.is_known[TC_MONOTONIC];
    if (peer->has_events && (peer == origin || is_synced)) return true;
  }
  return false;
}

// The one that the manifest names; or else the first that has a clock; or else the first.
static tc_origin *choose_base(const tc_origins *origins) {
  const tc_manifest *manifest = &origins->manifest;
  tc_origin *base = manifest->clock_path ? find_origin(origins, manifest->clock_path, manifest->clock_machine) : NULL;
  if (base) return base;
  for (tc_origin *origin = origins->all.items; origin < end_of(origins); origin++) {
    if (!may_be_base(origins, origin)) continue;
    if (origin->own_clock) return origin;
    if (!base) base = origin;
  }
  return base ? base : origins->all.items;
}

static int64_t start_of(const tc_origins *origins, const tc_source *source) {
  int64_t start_ns = INT64_MAX;
  for (uint32_t index = 0; index < source->origin_count; index++) {
    const tc_origin *origin = &origins->all.items[source->first_origin + index];
    if (origin->first_ns != INT64_MAX) start_ns = TC_MIN(start_ns, tc_wrapping_add(origin->first_ns, origin->shift_ns));
  }
  return start_ns;
}

static void move_source(const tc_origins *origins, const tc_source *source, int64_t by_ns) {
  for (uint32_t index = 0; index < source->origin_count; index++) {
    tc_origin *origin = &origins->all.items[source->first_origin + index];
    origin->shift_ns = tc_wrapping_add(origin->shift_ns, by_ns);
  }
}

static void align_starts(const placer *self) {
  const tc_origins *origins = self->origins;
  int64_t goal_ns = start_of(origins, tc_source_of(origins, self->base));
  for (uint32_t index = 0; index < origins->sources.count && goal_ns != INT64_MAX; index++) {
    const tc_source *source = &origins->sources.items[index];
    int64_t start_ns = start_of(origins, source);
    if (start_ns == INT64_MAX || index == self->base->source) continue;
    move_source(origins, source, tc_wrapping_sub(goal_ns, start_ns));
    origins->all.items[source->first_origin].placement = TC_BY_FIRST_EVENT;
  }
}

static void apply_offset(const tc_origins *origins, const cJSON *offset) {
  const char *text = cJSON_IsString(offset) ? offset->valuestring : "";
  bool is_earlier = *text == '-', is_used = false;
  int64_t ns;
  if (!tc_parse_duration(text + (is_earlier || *text == '+'), &ns)) {
    tc_fail(origins->ctx, TC_BAD_OPTION, "the offset of \"%s\" must be a time with its unit, such as 2s or -150ms",
            offset->string);
    return;
  }
  for (uint32_t index = 0; index < origins->sources.count; index++) {
    if (!tc_source_is_called(&origins->sources.items[index], tc_str_of(offset->string))) continue;
    move_source(origins, &origins->sources.items[index], is_earlier ? -ns : ns);
    is_used = true;
  }
  if (!is_used)
    tc_fail(origins->ctx, TC_BAD_OPTION, "offset names \"%s\", which is none of the inputs", offset->string);
}

// Protobuf and systrace have no times below 0, so a shift must not make any.
static void keep_above_zero(const tc_origins *origins) {
  int64_t lowest_ns = 0;
  for (const tc_origin *origin = origins->all.items; origin < end_of(origins); origin++) {
    if (origin->shift_ns < 0 && origin->first_ns != INT64_MAX)
      lowest_ns = TC_MIN(lowest_ns, tc_wrapping_add(origin->first_ns, origin->shift_ns));
  }
  if (!lowest_ns) return;
  int64_t by_ns = tc_wrapping_sub(0, lowest_ns);
  for (uint32_t index = 0; index < origins->sources.count; index++)
    move_source(origins, &origins->sources.items[index], by_ns);
  tc_tell(origins->ctx, &MOVED, "all times were moved later by %" PRId64 " ns, so that none is below 0", by_ns);
}

void tc_origins_place(tc_origins *origins) {
  tc_origins_find_machines(origins);
  if (tc_failed(origins->ctx)) return;
  const tc_manifest *manifest = &origins->manifest;
  for (uint32_t index = 0; index < manifest->files.count; index++) {
    const char *path = manifest->files.items[index].path;
    if (!find_origin(origins, path, NULL))
      tc_tell(origins->ctx, &NOT_IN_ARCHIVE, "the manifest lists \"%s\", which is no trace of the archive", path);
  }
  placer self = {origins, choose_base(origins)};
  self.base->placement = TC_IS_TIMELINE;
  self.base->shift_ns = tc_wrapping_sub(0, self.base->clocks.offset_ns[manifest->clock]);
  for (tc_origin *origin = origins->all.items; origin < end_of(origins); origin++) {
    place(&self, origin, 0);
    if (origin->placement == TC_BY_GUESS || origin->placement == TC_NOT_PLACED)
      tell_of_guess(&self, origin, origin->placement == TC_BY_GUESS);
  }
  if (origins->aligns_starts) align_starts(&self);
  for (const cJSON *offset = origins->offsets ? origins->offsets->child : NULL; offset; offset = offset->next)
    apply_offset(origins, offset);
  keep_above_zero(origins);
}
