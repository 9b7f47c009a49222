// Counts the packets whose events an output cannot hold, and names them in one warning.
#pragma once

#include "base/buffer.h"
#include "timeline/outputs.h"

// Further kinds are counted together. The warning has room for this many names.
enum { TC_MAX_NAMED_KINDS = 36 };

// Set `output`, and zero the rest.
typedef struct {
  tc_output output;
  struct {
    uint32_t number;
    uint64_t count;
  } kinds[TC_MAX_NAMED_KINDS];
  uint32_t kind_count;
  uint64_t total;
} tc_unconverted;

// Takes the number of any payload.
void tc_unconverted_add(tc_unconverted *tally, uint32_t number);
void tc_unconverted_report(tc_unconverted *tally, tc_ctx *ctx);

// Appends the name of a field of TracePacket, or its number if it is newer than our schema.
void tc_put_kind_name(tc_buf *out, uint32_t number);
