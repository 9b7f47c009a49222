// The bytes of a trace, with gzip, zstd, zip, TAR and ctrace undone, as a window that slides along them.
// The host feeds one end. A reader calls tc_input_open until it is ready, then looks at the window, consumes what it
// can use, and calls tc_input_fill for more. The window holds what is not consumed, plus a chunk.
#pragma once

#include "base/context.h"
#include "input/unwrap/sniff.h"

typedef struct tc_input tc_input;

enum { TC_MEMBER_NAME_BYTES = 768 };

typedef enum {
  // There may be more in the window.
  TC_INPUT_READY,
  // Return TC_STEP_NEED_INPUT, and then try again.
  TC_INPUT_STARVED,
  // The window will not grow again, or the job has failed.
  TC_INPUT_ENDED,
} tc_input_state;

tc_input *tc_input_create(tc_ctx *ctx);

// The host's side: write up to `size` bytes into the room, and say how many. Feeding 0 bytes ends the input.
uint8_t *tc_input_room(tc_input *input, size_t size);
void tc_input_feed(tc_input *input, size_t size);
uint64_t tc_input_fed_bytes(const tc_input *input);
// Those of the fed bytes that have been used.
uint64_t tc_input_used_bytes(const tc_input *input);

// Finds the format inside any wrappings. Ready at once after the first time. An empty file fails the job.
tc_input_state tc_input_open(tc_input *input);
// For files that are no traces: call this first, and tc_input_open accepts an empty one.
void tc_input_take_any_text(tc_input *input);
// Whether tc_input_open said "starved" only to end a long step. Feeding it then is harmless, but needless.
bool tc_input_is_pausing(const tc_input *input);
tc_format tc_input_format(const tc_input *input);
// The kinds of compression, outermost first, and TC_FORMAT_UNKNOWN past the last.
tc_format tc_input_wrapping(const tc_input *input, size_t index);
// Fails the job, saying that the file is not a trace. Returns false.
bool tc_input_refuse(tc_input *input);
// Whether the file is plainly of a kind that we do not convert, such as UTF-16, which tc_input_refuse will name.
bool tc_input_has_obstacle(const tc_input *input);

// Call it before the input is opened. The input then ends with each member of an archive.
void tc_input_take_members(tc_input *input);
// Takes that back, while the first member is still being read.
void tc_input_join_members(tc_input *input);
// Once the input has ended: starts over with what follows, which must be opened. If that turns out to be empty, or if
// this is false, there is no further member.
bool tc_input_next_member(tc_input *input);
// NULL if the input is no archive.
const char *tc_input_member_name(const tc_input *input);

// Valid until the next fill or feed.
tc_str tc_input_window(const tc_input *input);
void tc_input_consume(tc_input *input, size_t size);
// Of the window's start, in the unwrapped bytes.
uint64_t tc_input_offset(const tc_input *input);
tc_input_state tc_input_fill(tc_input *input);
// Whether a wrapping was cut short or damaged, which has been warned of.
bool tc_input_is_incomplete(const tc_input *input);
