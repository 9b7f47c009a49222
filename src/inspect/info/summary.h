// What `info` has found, whatever the input's format. Its size is bounded: past a limit, further names are counted
// together as "(others)".
#pragma once

#include <cJSON.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/pool.h"
#include "inspect/info/activity.h"

typedef enum {
  TC_TALLY_FTRACE,
  TC_TALLY_TRACK_EVENT,
  TC_TALLY_JSON,
  // The three above are the sources of events.
  TC_TALLY_CATEGORY,
  TC_TALLY_SIZE,
  TC_TALLY_PACKET,
} tc_tally_group;

typedef struct {
  tc_tally_group group;
  tc_str name;
  uint64_t count;
  uint64_t bytes;
  // For TC_TALLY_PACKET.
  const struct tc_packet_kind *packet_kind;
} tc_tally;

// A better source's name replaces a worse one's.
typedef enum { TC_NAME_FROM_THREAD, TC_NAME_FROM_TYPE, TC_NAME_FROM_PROCESS } tc_name_source;

typedef struct {
  int64_t pid;
  tc_str name;
  tc_name_source source;
} tc_summary_process;

enum { TC_DEVICE_KEYS = 9 };

typedef struct {
  tc_ctx *ctx;
  tc_pool names;
  tc_map tally_index;
  // Item 0 takes the counts when out of memory.
  TC_VEC(tc_tally) tallies;
  tc_map process_index;
  TC_VEC(tc_summary_process) processes;
  tc_str device[TC_DEVICE_KEYS];
  tc_activity activity;
  uint64_t content_bytes;
  bool has_zlib_packets, has_zstd_packets;
} tc_summary;

tc_summary *tc_summary_create(tc_ctx *ctx);

// A handle for tc_summary_add, which callers may cache.
uint32_t tc_summary_tally(tc_summary *summary, tc_tally_group group, tc_str name);

TC_INLINE void tc_summary_add(tc_summary *summary, uint32_t tally, uint64_t count, uint64_t bytes) {
  summary->tallies.items[tally].count += count;
  summary->tallies.items[tally].bytes += bytes;
}

// `name` may be empty.
void tc_summary_process_seen(tc_summary *summary, int64_t pid, tc_str name, tc_name_source source);
// Notes the process that an atrace marker such as "B|1234|name" belongs to.
void tc_summary_marker_seen(tc_summary *summary, tc_str marker);
// `key` is one of the result's own or one of Chrome's metadata; any other is ignored. The first value stays.
void tc_summary_describe_device(tc_summary *summary, tc_str key, tc_str value);

// Adds a string as JSON text, since cJSON would neither repair bad UTF-8 nor pass a NUL.
void tc_summary_add_text(tc_ctx *ctx, cJSON *object, const char *key, tc_str value);
// Adds the members of js/api/info.js's TraceInfo from "contentBytes" to "activity". The summary is then used up.
void tc_summary_write(tc_summary *summary, cJSON *info);
