// Splits protobuf's text format into tokens, as it streams in. A string comes in pieces, so no token is long.
#pragma once

#include "base/buffer.h"
#include "input/unwrap/input.h"

enum { TC_MAX_WORD_BYTES = 1024 };

typedef enum {
  // A name or a number.
  TC_TOKEN_WORD,
  // One byte of punctuation, or any other that fits nowhere.
  TC_TOKEN_SYMBOL,
  // A part of a string, with its escapes undone. Even an empty string has one.
  TC_TOKEN_STRING,
  TC_TOKEN_END,
  // These two are no tokens: return TC_STEP_BUSY or TC_STEP_NEED_INPUT. The first also follows an error.
  TC_TOKEN_PAUSE,
  TC_TOKEN_STARVED,
} tc_token_kind;

// Its text lasts until the next token.
typedef struct {
  tc_token_kind kind;
  tc_str text;
} tc_token;

typedef struct {
  tc_ctx *ctx;
  tc_input *input;
  bool has_all_input;
  bool is_in_comment;
  // The quote that will end the open string, or 0.
  uint8_t quote;
  tc_buf piece;
  uint64_t line;
  // Offsets in the input.
  uint64_t line_start;
  uint64_t token_start;
} tc_text_lexer;

// The input must be open before the first token.
tc_text_lexer tc_text_lexer_make(tc_ctx *ctx, tc_input *input);
tc_token tc_text_lexer_next(tc_text_lexer *lexer);
// Fails the job, naming the line and column of the last token.
__attribute__((format(printf, 2, 3))) void tc_text_lexer_fail(tc_text_lexer *lexer, const char *format, ...);
