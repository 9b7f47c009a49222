// Reads parts of a file that the host holds, by asking {"kind": "read", "list", "index", "offset", "size"}.
// Where a call has to ask, return TC_STEP_ASK and then make the same calls again.
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "input/unwrap/input.h"
#include "job/env.h"

typedef struct {
  uint64_t offset;
  // What was asked for. The bytes are fewer at the file's end.
  size_t size;
  tc_str bytes;
} tc_file_piece;

typedef struct {
  tc_env *env;
  // The host's name for a list of files, and this one's place there.
  const char *list;
  uint32_t index;
  bool is_asking;
  tc_file_piece asked;
  tc_arena arena;
  TC_VEC(tc_file_piece) pieces;
  // For lines.
  tc_input *text;
  bool follows_return;
  uint64_t line_number;
} tc_host_file;

// Starts a question of this kind. Returns it, to be filled in.
cJSON *tc_ask(tc_env *env, const char *kind);
// Of an object from the host. Empty if it has no such string.
const char *tc_text_member(const cJSON *object, const char *key);
// The same for a whole number, which is 0 if absent.
uint64_t tc_number_member(const cJSON *object, const char *key);

// Turns to a file, and forgets the last. `file` starts zeroed.
void tc_host_file_open(tc_host_file *file, tc_env *env, const char *list, uint32_t index);
// Takes the host's answer, if one is due. Call it first in each step.
void tc_host_file_resume(tc_host_file *file);

// Those of the bytes that exist; they last until the pieces are forgotten. If they are not here yet it asks for them
// and `read_ahead` more, sets `is_asking`, and gives nothing.
tc_str tc_host_file_read(tc_host_file *file, uint64_t offset, size_t size, size_t read_ahead);
// Frees what has been read. A question that is under way stays.
void tc_host_file_forget(tc_host_file *file);

enum { TC_MAX_LINE_BYTES = 1 << 20 };
typedef enum { TC_LINE_READY, TC_LINE_PAUSE, TC_LINE_ENDED } tc_line_state;

// The next line of a text, which may be compressed, without its end or a byte order mark. A longer one than the limit
// comes in parts. After a pause, return TC_STEP_ASK if `is_asking`, and else TC_STEP_BUSY.
tc_line_state tc_host_file_line(tc_host_file *file, tc_str *line);
