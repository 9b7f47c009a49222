#include "packets/text_lexer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/words.h"
#include "packets/text_values.h"

// A token is read only with this much in view, so that none is ever cut by the end of a chunk.
enum { LOOKAHEAD_BYTES = TC_MAX_WORD_BYTES + 1, STRING_PIECE_BYTES = 512 };

tc_text_lexer tc_text_lexer_make(tc_ctx *ctx, tc_input *input) {
  return (tc_text_lexer){.ctx = ctx, .input = input, .piece = tc_buf_make(ctx), .line = 1};
}

void tc_text_lexer_fail(tc_text_lexer *lexer, const char *format, ...) {
  char cause[TC_MAX_MESSAGE_BYTES];
  va_list args;
  va_start(args, format);
  vsnprintf(cause, sizeof cause, format, args);
  va_end(args);
  tc_fail(lexer->ctx, TC_MALFORMED, "line %" PRIu64 ", column %" PRIu64 ": %s", lexer->line,
          lexer->token_start - lexer->line_start + 1, cause);
}

static bool is_word_byte(uint8_t byte) {
  bool is_letter = (uint8_t)((byte | 0x20) - 'a') < 26;
  return is_letter || tc_is_digit(byte) || byte == '_' || byte == '.' || byte == '-' || byte == '+';
}

// The size of the white space and comments at the start of `text`, which lies at `offset`.
static size_t blank_size(tc_text_lexer *lexer, tc_str text, uint64_t offset) {
  size_t size = 0;
  if (!offset && tc_str_starts_with(text, TC_STR("\xef\xbb\xbf"))) lexer->line_start = size = 3;
  for (; size < text.size; size++) {
    uint8_t byte = text.data[size];
    if (byte == ' ') continue;
    if (byte == '\n') {
      lexer->line++;
      lexer->line_start = offset + size + 1;
      lexer->is_in_comment = false;
    } else if (byte == '#' || byte == '\r') {
      lexer->is_in_comment = byte == '#';
    } else if (!lexer->is_in_comment && (byte < '\t' || byte > '\r')) {
      break;
    }
  }
  return size;
}

static tc_token read_string_piece(tc_text_lexer *lexer, tc_str text) {
  lexer->piece.size = 0;
  // No escape is shorter than what it stands for.
  uint8_t *out = tc_buf_reserve(&lexer->piece, LOOKAHEAD_BYTES);
  size_t taken = 0;
  while (out && taken < STRING_PIECE_BYTES && lexer->quote) {
    uint8_t byte = taken < text.size ? text.data[taken] : '\n';
    if (byte == '\n') {
      tc_text_lexer_fail(lexer, "this string is not closed on its line");
      return (tc_token){TC_TOKEN_PAUSE};
    }
    taken++;
    if (byte == lexer->quote) {
      lexer->quote = 0;
    } else if (byte != '\\') {
      *out++ = byte;
    } else {
      size_t size = tc_text_read_escape(tc_str_skip(text, taken), &out);
      if (!size) {
        lexer->token_start = tc_input_offset(lexer->input) + taken - 1;
        tc_text_lexer_fail(lexer, "this escape is not valid");
        return (tc_token){TC_TOKEN_PAUSE};
      }
      taken += size;
    }
  }
  tc_input_consume(lexer->input, taken);
  return out ? (tc_token){TC_TOKEN_STRING, tc_str_between(lexer->piece.data, out)} : (tc_token){TC_TOKEN_PAUSE};
}

static tc_token refill(tc_text_lexer *lexer) {
  tc_input_state state = tc_input_fill(lexer->input);
  lexer->has_all_input = state == TC_INPUT_ENDED;
  return (tc_token){state == TC_INPUT_STARVED ? TC_TOKEN_STARVED : TC_TOKEN_PAUSE};
}

tc_token tc_text_lexer_next(tc_text_lexer *lexer) {
  tc_str text = tc_input_window(lexer->input);
  if (!lexer->quote) {
    uint64_t offset = tc_input_offset(lexer->input);
    size_t blank = blank_size(lexer, text, offset);
    tc_input_consume(lexer->input, blank);
    text = tc_str_skip(text, blank);
    lexer->token_start = offset + blank;
  }
  if (text.size < LOOKAHEAD_BYTES && !lexer->has_all_input) return refill(lexer);
  if (lexer->quote) return read_string_piece(lexer, text);
  if (!text.size) return (tc_token){TC_TOKEN_END};
  if (text.data[0] == '"' || text.data[0] == '\'') {
    lexer->quote = text.data[0];
    tc_input_consume(lexer->input, 1);
    return read_string_piece(lexer, tc_str_skip(text, 1));
  }
  text = tc_str_first(text, LOOKAHEAD_BYTES);
  size_t size = 0;
  while (size < text.size && is_word_byte(text.data[size])) size++;
  if (size > TC_MAX_WORD_BYTES) {
    tc_text_lexer_fail(lexer, "this word is longer than the limit of %d bytes", TC_MAX_WORD_BYTES);
    return (tc_token){TC_TOKEN_PAUSE};
  }
  tc_token token = {size ? TC_TOKEN_WORD : TC_TOKEN_SYMBOL, tc_str_first(text, TC_MAX(size, 1))};
  tc_input_consume(lexer->input, token.text.size);
  return token;
}
