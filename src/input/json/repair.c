#include "input/json/repair.h"

#include "base/json_copy.h"
#include "base/json_scanner.h"
#include "base/limits.h"

typedef struct {
  tc_buf *out;
  tc_str rest;
} mender;

// The first byte that is not white space, or 0.
static uint8_t next_token(tc_str *text) {
  *text = tc_trim_start(*text);
  return text->size ? text->data[0] : 0;
}

static bool take_token(tc_str *text, uint8_t token) {
  return next_token(text) == token && tc_take_prefix(text, (tc_str){&token, 1});
}

static bool copy_token(mender *self, uint8_t token) {
  if (!take_token(&self->rest, token)) return false;
  tc_buf_put_byte(self->out, token);
  return true;
}

// Whether `text` is what follows the end of a string. `closer` is ':' for a key.
static bool follows_string(tc_str text, uint8_t closer) {
  if (take_token(&text, closer)) return true;
  if (closer == ':' || !take_token(&text, ',')) return false;
  if (closer == ']' || take_token(&text, closer)) return true;
  if (!take_token(&text, '"')) return false;
  tc_str_split(&text, '"');
  return take_token(&text, ':');
}

// Takes a string, from after its opening quote. A writer that left one backslash as it was has left them all, as in
// C:\temp\site, so then `is_raw` is set. Python's \' shows no such thing.
static bool take_string(mender *self, uint8_t closer, tc_str *inside, bool *is_raw) {
  const uint8_t *start = self->rest.data;
  while (self->rest.size) {
    const uint8_t *at = self->rest.data;
    size_t escape = *at == '\\' && !*is_raw ? tc_json_escape_length(self->rest) : 0;
    self->rest = tc_str_skip(self->rest, TC_MAX(escape, 1));
    if (*at == '\\' && !escape) *is_raw |= !tc_str_starts_with(self->rest, TC_STR("'"));
    if (*at != '"') continue;
    *inside = tc_str_between(start, at);
    if (follows_string(self->rest, closer)) return true;
    // The string has run into a later key, so a quote is missing, and nothing says where.
    if (closer == ':' || tc_str_starts_with(tc_trim_start(self->rest), TC_STR(":"))) return false;
  }
  return false;
}

static void put_string(tc_buf *out, tc_str inside, bool is_raw) {
  tc_buf_put_byte(out, '"');
  while (inside.size) {
    uint8_t byte = inside.data[0];
    size_t escape = byte == '\\' && !is_raw ? tc_json_escape_length(inside) : 0;
    if (!escape && (byte == '\\' || byte == '"')) tc_buf_put_byte(out, '\\');
    tc_buf_put(out, tc_str_first(inside, TC_MAX(escape, 1)));
    inside = tc_str_skip(inside, TC_MAX(escape, 1));
  }
  tc_buf_put_byte(out, '"');
}

static bool mend_string(mender *self, uint8_t closer) {
  tc_str inside;
  bool is_raw = false;
  if (!take_token(&self->rest, '"') || !take_string(self, closer, &inside, &is_raw)) return false;
  put_string(self->out, inside, is_raw);
  return true;
}

// A number or a word of JSON stays what it is. Anything else becomes a string, and nothing at all becomes null.
static bool mend_word(mender *self, uint8_t closer) {
  size_t size = 0;
  // The search also stops at a zero byte.
  while (size < self->rest.size && !strchr(",{}[]\"\n", self->rest.data[size])) size++;
  tc_str word = tc_trim_end(tc_str_first(self->rest, size));
  self->rest = tc_str_skip(self->rest, size);
  uint8_t next = next_token(&self->rest);
  if ((next != ',' && next != closer) || word.size > TC_MAX_JSON_NUMBER_BYTES) return false;
  if (!word.size) {
    TC_BUF_PUT(self->out, "null");
  } else if (tc_is_among(word, "NaN nan -nan Infinity inf -Infinity -inf")) {
    tc_buf_put(self->out, word);
  } else if (!tc_json_copy(self->out, word)) {
    put_string(self->out, word, true);
  }
  return word.size || closer == '}';
}

static bool mend_value(mender *self, uint8_t closer, unsigned depth) {
  uint8_t first = next_token(&self->rest);
  if (first == '"') return mend_string(self, closer);
  if (first != '{' && first != '[') return mend_word(self, closer);
  if (depth == TC_MAX_NESTING) return false;
  uint8_t own_closer = first == '{' ? '}' : ']';
  copy_token(self, first);
  while (!copy_token(self, own_closer)) {
    if (first == '{' && !(mend_string(self, ':') && copy_token(self, ':'))) return false;
    if (!mend_value(self, own_closer, depth + 1)) return false;
    bool has_comma = take_token(&self->rest, ',');
    if (next_token(&self->rest) == own_closer) continue;
    if (!has_comma) return false;
    tc_buf_put_byte(self->out, ',');
  }
  return true;
}

bool tc_json_repair(tc_buf *out, tc_str text, uint8_t closer, size_t *size) {
  mender self = {out, text};
  out->size = 0;
  bool is_mended = mend_value(&self, closer, 0);
  *size = text.size - self.rest.size;
  // The scanner knows the end of a number only by what follows it.
  tc_buf_put_byte(out, ' ');
  return is_mended && !tc_failed(out->ctx);
}
