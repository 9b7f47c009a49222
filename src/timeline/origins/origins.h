// Where the events of a job come from. A source is one trace: a file, or a member of an archive. An origin is what one
// source has of one machine. A machine is one running kernel, with pids, tids and CPUs of its own.
// Each origin is read on its own clock. Once all are known, each is placed: it gets a machine and a shift in time.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "job/options.h"

// Perfetto's numbers, from REALTIME to BOOTTIME. 0 stands for no clock.
enum { TC_REALTIME = 1, TC_MONOTONIC = 3, TC_BOOTTIME = 6, TC_CLOCK_COUNT };
extern const char *const tc_clock_names[TC_CLOCK_COUNT];

// For each clock that is known, what must be added to its readings.
typedef struct {
  bool is_known[TC_CLOCK_COUNT];
  int64_t offset_ns[TC_CLOCK_COUNT];
} tc_clock_offsets;

// name, and how `info` says it
#define TC_PLACEMENTS(X)              \
  X(TC_NOT_PLACED, "not placed")      \
  X(TC_IS_TIMELINE, "timeline")       \
  X(TC_BY_MANIFEST, "manifest")       \
  X(TC_BY_REMOTE_SYNC, "remote sync") \
  X(TC_BY_SNAPSHOTS, "snapshots")     \
  X(TC_BY_REALTIME, "realtime")       \
  X(TC_BY_FIRST_EVENT, "first event") \
  X(TC_BY_GUESS, "guess")

#define TC_PLACEMENT_NAME(name, text) name,
typedef enum { TC_PLACEMENTS(TC_PLACEMENT_NAME) } tc_placing;

const char *tc_placing_text(tc_placing placement);

typedef struct {
  // Empty for a file that is no archive.
  const char *name;
  // Of a distributed job, or -1.
  int64_t rank;
  uint32_t first_origin, origin_count;
} tc_source;

typedef struct {
  uint32_t source;
  // As its packets have it. 0 for the machine that did the recording.
  uint32_t machine_id;
  // As the trace has it, or NULL.
  const char *machine_name;
  // The clock of its times; from each clock to those times; and from its clocks to those of the source's machine 0.
  uint32_t own_clock;
  tc_clock_offsets clocks, to_host;
  // Without events it may still link the clocks of others, or bring them symbols.
  bool has_events, has_kernel_events;
  // INT64_MAX and INT64_MIN if no event has a time.
  int64_t first_ns, last_ns;

  uint32_t machine;
  tc_placing placement;
  int64_t shift_ns;
} tc_origin;

typedef struct {
  // NULL for a machine that needs no name: the host of a lone source.
  const char *name;
  // Its id in the trace; or from 2^32 up, as in Perfetto, if a manifest or a merge has made it.
  uint64_t raw_id;
  bool has_kernel_events;
} tc_machine;

// What a manifest says of one file. A name that it does not give is NULL, and such a clock is 0.
typedef struct {
  const char *path, *machine_name;
  TC_VEC(struct tc_named_machine {
    uint32_t id;
    const char *name;
  }) machines;
  // This clock of that machine of the file reads T when the other reads T + `offset_ns`.
  uint32_t clock, other_clock;
  const char *clock_machine, *other_path, *other_machine;
  int64_t offset_ns;
} tc_manifest_file;

typedef struct {
  TC_VEC(tc_manifest_file) files;
  // The clock of the timeline.
  uint32_t clock;
  const char *clock_path, *clock_machine;
} tc_manifest;

// Set `ctx` and zero the rest.
typedef struct {
  tc_ctx *ctx;
  TC_VEC(tc_source) sources;
  // Those of a source follow one another.
  TC_VEC(tc_origin) all;
  TC_VEC(tc_machine) machines;
  tc_manifest manifest;
  // The options `align` and `offset`.
  bool aligns_starts;
  const cJSON *offsets;
} tc_origins;

// Both are false when the job has failed. The second adds to the latest source.
bool tc_origins_add_source(tc_origins *origins, const char *name);
bool tc_origins_add(tc_origins *origins, uint32_t machine_id);
// The first name stays, and an empty one is none.
void tc_origin_name_machine(tc_origins *origins, uint32_t origin, tc_str name);
// A copy that lasts as long as the job, and ends with a NUL. Empty when out of memory.
const char *tc_origins_keep(tc_origins *origins, tc_str text);

static inline tc_source *tc_source_of(const tc_origins *origins, const tc_origin *origin) {
  return &origins->sources.items[origin->source];
}

// Whether `wanted` is the source's name, or its last part.
bool tc_source_is_called(const tc_source *source, tc_str wanted);
// Whether it is the machine's name, its id, or "host" for the first.
bool tc_machine_is_called(const tc_origins *origins, uint32_t machine, tc_str wanted);
// What messages call it.
static inline const char *tc_machine_label(const tc_machine *machine) { return machine->name ? machine->name : "host"; }

// placement.c
void tc_origins_take_options(tc_origins *origins, tc_options *options);
// Gives each origin its machine and its shift, and says which of them are guesses.
void tc_origins_place(tc_origins *origins);

// machines.c, for placement.c
void tc_origins_find_machines(tc_origins *origins);
// NULL if the manifest does not list the source.
const tc_manifest_file *tc_manifest_file_of(const tc_origins *origins, const tc_source *source);
