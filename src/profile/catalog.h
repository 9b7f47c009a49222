// The profiles found in a trace, the processes that they belong to, and the strings that all parts here share.
#pragma once

#include <cJSON.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/pool.h"
#include "input/perfetto/clocks.h"
#include "input/perfetto/packets.h"

// The last three are for filters only.
typedef enum {
  TC_PROFILE_ALLOC,
  TC_PROFILE_JAVA_HEAP,
  TC_PROFILE_PERF,
  // These three are found through the timeline: see modes/sampling.h.
  TC_PROFILE_V8,
  TC_PROFILE_CHROME,
  TC_PROFILE_TRACK_EVENT,
  TC_PROFILE_ANY,
  TC_PROFILE_SAMPLED,
  TC_PROFILE_NONE
} tc_profile_kind;

// In the order of the kinds, as tc_option_choice takes them.
#define TC_PROFILE_KIND_NAMES "alloc|java-heap|perf|v8|chrome|track-event"

// Whether such a profile counts samples, and is no dump.
static inline bool tc_profile_is_sampled(tc_profile_kind kind) { return kind >= TC_PROFILE_PERF; }

// Which profiles' content to keep.
typedef struct {
  tc_profile_kind kind;
  // 0 for all.
  uint32_t pid;
  // Of the changes between heap dumps. The rest goes to the host's storage.
  size_t memory_bytes;
} tc_profile_filter;

// What becomes one file.
typedef struct {
  tc_profile_kind kind;
  uint32_t pid;
  // A string; for heap dumps only.
  uint32_t heap;
  uint32_t arrival;
  // Of the dump, or of the first CPU sample.
  tc_time time;
  // Where the interval that a heap dump covers begins.
  tc_time start;
  bool has_start;
  // It has the samples of all processes, or what changed since an earlier dump.
  bool is_combined, is_difference;
  // No selection takes it.
  bool is_excluded;
  bool is_selected;
  // Belongs to the reader of this kind.
  void *content;
} tc_profile;

typedef struct {
  tc_ctx *ctx;
  // NULL if profiles are only listed.
  const tc_profile_filter *filter;
  tc_pool strings;
  tc_arena arena;
  TC_VEC(tc_profile *) profiles;
  tc_map process_facts;
} tc_catalog;

// Whether the user should hear of damage to such a profile.
bool tc_catalog_concerns(const tc_catalog *catalog, tc_profile_kind kind, uint32_t pid);
// The same, for damage that may be to any process's.
bool tc_catalog_concerns_kind(const tc_catalog *catalog, tc_profile_kind kind);
// Whether its content may be needed.
bool tc_catalog_keeps(const tc_catalog *catalog, tc_profile_kind kind, uint32_t pid);

uint32_t tc_catalog_intern(tc_catalog *catalog, tc_str text);
tc_str tc_catalog_string(const tc_catalog *catalog, uint32_t id);

// The copy never moves. NULL when out of memory.
tc_profile *tc_catalog_add(tc_catalog *catalog, const tc_profile *profile);
// Takes what any payload of a packet says of processes and packages.
void tc_catalog_read_processes(tc_catalog *catalog, const tc_payload *payload);
// Settles the times, and sorts by kind, pid, heap and time.
void tc_catalog_finish(tc_catalog *catalog, tc_clocks *clocks);

void tc_catalog_name_process(tc_catalog *catalog, uint32_t pid, tc_str name);

// These give a string, which is 0 if unknown.
uint32_t tc_catalog_process_name(const tc_catalog *catalog, uint32_t pid);
uint32_t tc_catalog_process_package(const tc_catalog *catalog, uint32_t pid);

const char *tc_profile_kind_name(tc_profile_kind kind);
// {kind, pid, processName?, heap?, time}, with the time as a string. The caller owns it.
cJSON *tc_catalog_describe(const tc_catalog *catalog, const tc_profile *profile);
