// The grammar is in the rustc book, under "v0 Symbol Format".
#include "profile/symbols/demangle_rust.h"

#include "base/words.h"

enum { MAX_DEPTH = 256, MAX_CODE_POINT = 0x10ffff, MAX_UNICODE_NAME = 128 };

// Returns its size. `bytes` needs room for 4.
static size_t encode_utf8(uint8_t *bytes, uint32_t code) {
  static const uint8_t LEADS[] = {0, 0xc0, 0xe0, 0xf0};
  size_t extra = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  for (size_t at = extra; at; at--, code >>= 6) bytes[at] = (uint8_t)(0x80 | (code & 0x3f));
  bytes[0] = (uint8_t)(LEADS[extra] | code);
  return extra + 1;
}

// Compilers mark a copy or a part of a function with a suffix such as .cold.
static void put_suffix(tc_buf *out, tc_str suffix) {
  if (!suffix.size) return;
  TC_BUF_PUT(out, " (");
  tc_buf_put(out, suffix);
  tc_buf_put_byte(out, ')');
}

// ---- Reading and writing

typedef struct {
  tc_buf *out;
  // What follows _R. Back references count from its start.
  tc_str text;
  size_t at;
  // Each byte that is read or written uses one.
  size_t fuel;
  bool has_failed;
  // Some paths only make a name unique, and are not shown.
  bool is_silent;
  int depth;
  uint64_t bound_lifetimes;
} parser;

static bool require(parser *self, bool holds) {
  if (!holds) self->has_failed = true;
  return !self->has_failed;
}

static bool spend(parser *self, size_t fuel) {
  if (require(self, fuel <= self->fuel)) self->fuel -= fuel;
  return !self->has_failed;
}

static uint8_t peek(const parser *self) {
  return self->at < self->text.size && !self->has_failed ? self->text.data[self->at] : 0;
}

static uint8_t next(parser *self) {
  return require(self, peek(self)) && spend(self, 1) ? self->text.data[self->at++] : 0;
}

static bool take(parser *self, uint8_t tag) { return peek(self) == tag && next(self); }

// Whether a list has another item.
static bool goes_on(parser *self) { return !take(self, 'E') && !self->has_failed; }

static void put_text(parser *self, tc_str text) {
  if (!self->is_silent && spend(self, text.size)) tc_buf_put(self->out, text);
}

static void put(parser *self, const char *text) { put_text(self, tc_str_of(text)); }

static void put_number(parser *self, uint64_t number) {
  if (!self->is_silent && spend(self, 1)) tc_buf_put_uint(self->out, number);
}

static void put_code_point(parser *self, uint32_t code) {
  uint8_t bytes[4];
  put_text(self, (tc_str){bytes, encode_utf8(bytes, code)});
}

// Its place among `digits`, which it must have.
static uint64_t digit_value(parser *self, uint8_t digit, tc_str digits) {
  size_t value = tc_str_find(digits, digit);
  return require(self, value < digits.size) ? value : 0;
}

static uint64_t read_base62(parser *self) {
  if (take(self, '_')) return 0;
  uint64_t value = 0;
  while (!take(self, '_') && !self->has_failed) {
    tc_str digits = TC_STR("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    value = value * 62 + digit_value(self, next(self), digits);
  }
  return value + 1;
}

static uint64_t read_tagged_number(parser *self, uint8_t tag) { return take(self, tag) ? read_base62(self) + 1 : 0; }

// ---- Identifiers

typedef struct {
  tc_str text;
  bool is_punycode;
} identifier;

static identifier read_identifier(parser *self) {
  bool is_punycode = take(self, 'u');
  size_t size = 0;
  require(self, tc_is_digit(peek(self)));
  // A 0 is a whole number by itself.
  for (bool is_zero = take(self, '0'); !is_zero && tc_is_digit(peek(self));) {
    size = size * 10 + (size_t)(next(self) - '0');
    require(self, size <= self->text.size);
  }
  take(self, '_');
  tc_str text = tc_str_first(tc_str_skip(self->text, self->at), size);
  require(self, text.size == size);
  self->at += text.size;
  return (identifier){text, is_punycode};
}

// The parameters of RFC 3492.
enum { PUNY_BASE = 36, PUNY_MIN = 1, PUNY_MAX = 26, PUNY_SKEW = 38, PUNY_DAMP = 700, PUNY_BIAS = 72, PUNY_FIRST = 128 };

static uint64_t take_punycode_delta(parser *self, tc_str *digits, int64_t bias) {
  uint64_t delta = 0, weight = 1;
  for (int64_t position = PUNY_BASE; require(self, digits->size && weight < UINT32_MAX); position += PUNY_BASE) {
    uint64_t digit = digit_value(self, digits->data[0], TC_STR("abcdefghijklmnopqrstuvwxyz0123456789"));
    uint64_t threshold = (uint64_t)TC_MIN(TC_MAX(position - bias, PUNY_MIN), PUNY_MAX);
    *digits = tc_str_skip(*digits, 1);
    delta += digit * weight;
    if (digit < threshold) break;
    weight *= PUNY_BASE - threshold;
  }
  return delta;
}

static int64_t next_punycode_bias(uint64_t delta, size_t count, bool is_first) {
  delta /= is_first ? PUNY_DAMP : 2;
  delta += delta / count;
  int64_t bias = 0;
  for (; delta > (PUNY_BASE - PUNY_MIN) * PUNY_MAX / 2; delta /= PUNY_BASE - PUNY_MIN) bias += PUNY_BASE;
  return bias + (int64_t)(PUNY_BASE * delta / (delta + PUNY_SKEW));
}

// The ASCII characters come first, up to the last _. The rest says where to insert the others.
static void put_punycode(parser *self, tc_str text) {
  if (!require(self, text.size <= MAX_UNICODE_NAME)) return;
  uint32_t codes[MAX_UNICODE_NAME];
  size_t split = tc_find_last(text, '_'), count = 0;
  tc_str digits = split < text.size ? tc_str_skip(text, split + 1) : text;
  for (; split < text.size && count < split; count++) codes[count] = text.data[count];
  uint64_t code = PUNY_FIRST, place = 0;
  for (int64_t bias = PUNY_BIAS; digits.size;) {
    uint64_t delta = take_punycode_delta(self, &digits, bias);
    count++;
    bias = next_punycode_bias(delta, count, place == 0);
    code += (place + delta) / count;
    place = (place + delta) % count;
    if (!require(self, code <= MAX_CODE_POINT)) return;
    memmove(codes + place + 1, codes + place, (count - 1 - (size_t)place) * sizeof *codes);
    codes[place++] = (uint32_t)code;
  }
  for (size_t index = 0; index < count; index++) put_code_point(self, codes[index]);
}

static void put_identifier(parser *self, identifier name) {
  (name.is_punycode ? put_punycode : put_text)(self, name.text);
}

// ---- Paths, types and constants

typedef enum {
  // Its generic arguments come after "::".
  VALUE_PATH,
  TYPE_PATH,
  // Its generic arguments are left open, for the associated types.
  TRAIT_PATH,
  TYPE,
  CONSTANT,
} production;

// Returns whether it left generic arguments open.
static bool put_part(parser *self, production kind);

// Puts items up to an E. Returns how many there were.
static size_t put_list(parser *self, const char *separator, void (*put_item)(parser *self)) {
  size_t count = 0;
  for (; goes_on(self); count++) {
    if (count) put(self, separator);
    put_item(self);
  }
  return count;
}

static void put_any_type(parser *self) { put_part(self, TYPE); }

static void skip_path(parser *self) {
  bool was_silent = self->is_silent;
  self->is_silent = true;
  put_part(self, VALUE_PATH);
  self->is_silent = was_silent;
}

// `index` counts outwards from the innermost bound lifetime.
static void put_lifetime(parser *self, uint64_t index) {
  const uint64_t letters = 26, number = self->bound_lifetimes - index;
  put(self, index ? "'" : "'_");
  if (!index || !require(self, index <= self->bound_lifetimes)) return;
  put_code_point(self, (uint32_t)('a' + TC_MIN(number, letters - 1)));
  if (number >= letters) put_number(self, number - letters + 1);
}

static void put_binder(parser *self) {
  uint64_t count = read_tagged_number(self, 'G');
  for (uint64_t index = 0; index < count && spend(self, 1); index++) {
    put(self, index ? ", " : "for<");
    self->bound_lifetimes++;
    put_lifetime(self, 1);
  }
  if (count) put(self, "> ");
}

static void put_generic_argument(parser *self) {
  if (take(self, 'L')) {
    put_lifetime(self, read_base62(self));
  } else {
    put_part(self, take(self, 'K') ? CONSTANT : TYPE);
  }
}

static void put_nested_path(parser *self, production kind) {
  uint8_t space = next(self);
  put_part(self, kind == VALUE_PATH ? VALUE_PATH : TYPE_PATH);
  uint64_t disambiguator = read_tagged_number(self, 's');
  identifier name = read_identifier(self);
  // A capital letter is for what has no name in the source.
  if (space >= 'A' && space <= 'Z') {
    put(self, "::{");
    put(self, space == 'C' ? "closure" : space == 'S' ? "shim" : (const char[]){(char)space, 0});
    if (name.text.size) put(self, ":");
    put_identifier(self, name);
    put(self, "#");
    put_number(self, disambiguator);
    put(self, "}");
  } else if (require(self, space >= 'a' && space <= 'z') && name.text.size) {
    put(self, "::");
    put_identifier(self, name);
  }
}

// M is an inherent impl, X a trait's impl, and Y a trait's own definition.
static void put_impl(parser *self, uint8_t tag) {
  if (tag != 'Y') {
    read_tagged_number(self, 's');
    skip_path(self);
  }
  put(self, "<");
  put_part(self, TYPE);
  if (tag != 'M') {
    put(self, " as ");
    put_part(self, TYPE_PATH);
  }
  put(self, ">");
}

static bool put_path(parser *self, uint8_t tag, production kind) {
  switch (tag) {
    case 'C':
      read_tagged_number(self, 's');
      put_identifier(self, read_identifier(self));
      return false;
    case 'N': put_nested_path(self, kind); return false;
    case 'M':
    case 'X':
    case 'Y': put_impl(self, tag); return false;
    case 'I':
      put_part(self, kind == VALUE_PATH ? VALUE_PATH : TYPE_PATH);
      put(self, kind == VALUE_PATH ? "::<" : "<");
      put_list(self, ", ", put_generic_argument);
      if (kind != TRAIT_PATH) put(self, ">");
      return kind == TRAIT_PATH;
    default: return require(self, false);
  }
}

static void put_function_type(parser *self) {
  uint64_t outer_lifetimes = self->bound_lifetimes;
  put_binder(self);
  if (take(self, 'U')) put(self, "unsafe ");
  if (take(self, 'K')) {
    put(self, "extern \"");
    tc_str abi = take(self, 'C') ? TC_STR("C") : read_identifier(self).text;
    for (size_t at = 0; at < abi.size && spend(self, 1); at++)
      put_code_point(self, abi.data[at] == '_' ? '-' : abi.data[at]);
    put(self, "\" ");
  }
  put(self, "fn(");
  put_list(self, ", ", put_any_type);
  put(self, ")");
  // It returns (), or else a type.
  if (!take(self, 'u')) {
    put(self, " -> ");
    put_part(self, TYPE);
  }
  self->bound_lifetimes = outer_lifetimes;
}

static void put_trait_bound(parser *self) {
  bool is_open = put_part(self, TRAIT_PATH);
  for (; take(self, 'p'); is_open = true) {
    put(self, is_open ? ", " : "<");
    put_identifier(self, read_identifier(self));
    put(self, " = ");
    put_part(self, TYPE);
  }
  if (is_open) put(self, ">");
}

static void put_trait_object(parser *self) {
  uint64_t outer_lifetimes = self->bound_lifetimes;
  put(self, "dyn ");
  put_binder(self);
  put_list(self, " + ", put_trait_bound);
  self->bound_lifetimes = outer_lifetimes;
  uint64_t lifetime = require(self, take(self, 'L')) ? read_base62(self) : 0;
  if (!lifetime) return;
  put(self, " + ");
  put_lifetime(self, lifetime);
}

static void put_reference(parser *self, bool is_mutable) {
  put(self, "&");
  uint64_t lifetime = take(self, 'L') ? read_base62(self) : 0;
  if (lifetime) {
    put_lifetime(self, lifetime);
    put(self, " ");
  }
  if (is_mutable) put(self, "mut ");
  put_part(self, TYPE);
}

static void put_type(parser *self, uint8_t tag) {
  // By their letter, from a.
  static const char *const BASIC[26] = {"i8",    "bool", "char", "f64", "str",  "f32",  NULL,  "u8", "isize",
                                        "usize", NULL,   "i32",  "u32", "i128", "u128", "_",   NULL, NULL,
                                        "i16",   "u16",  "()",   "...", NULL,   "i64",  "u64", "!"};
  if (tag >= 'a' && tag <= 'z' && BASIC[tag - 'a']) {
    put(self, BASIC[tag - 'a']);
    return;
  }
  switch (tag) {
    case 'A':
    case 'S':
      put(self, "[");
      put_part(self, TYPE);
      if (tag == 'A') {
        put(self, "; ");
        put_part(self, CONSTANT);
      }
      put(self, "]");
      break;
    case 'T':
      put(self, "(");
      put(self, put_list(self, ", ", put_any_type) == 1 ? ",)" : ")");
      break;
    case 'R':
    case 'Q': put_reference(self, tag == 'Q'); break;
    case 'P':
    case 'O':
      put(self, tag == 'P' ? "*const " : "*mut ");
      put_part(self, TYPE);
      break;
    case 'F': put_function_type(self); break;
    case 'D': put_trait_object(self); break;
    default: put_path(self, tag, TYPE_PATH);
  }
}

static void put_character(parser *self, uint64_t code, tc_str digits) {
  tc_str escaped = TC_STR("\t\r\n\\'");
  size_t escape = code < 0x80 ? tc_str_find(escaped, (uint8_t)code) : escaped.size;
  put(self, "'");
  if (escape < escaped.size) {
    put(self, (const char[]){'\\', "trn\\'"[escape], 0});
  } else if (code >= ' ' && code <= '~') {
    put_code_point(self, (uint32_t)code);
  } else {
    put(self, "\\u{");
    put_text(self, digits);
    put(self, "}");
  }
  put(self, "'");
}

// `tag` is its type. Stable Rust has only integers, bool and char there.
static void put_constant(parser *self, uint8_t tag) {
  if (tag == 'p') {
    put(self, "_");
    return;
  }
  digit_value(self, tag, TC_STR("abchijlmnostxy"));
  if (take(self, 'n')) put(self, "-");
  tc_str digits = tc_str_first(tc_str_skip(self->text, self->at), 0);
  uint64_t value = 0;
  for (; !take(self, '_') && !self->has_failed; digits.size++) {
    value = value << 4 | digit_value(self, next(self), TC_STR("0123456789abcdef"));
  }
  if (tag == 'b') {
    put(self, value ? "true" : "false");
  } else if (tag == 'c') {
    put_character(self, value, digits);
  } else if (digits.size <= 2 * sizeof value) {
    put_number(self, value);
  } else {
    put(self, "0x");
    put_text(self, digits);
  }
}

static bool put_back_reference(parser *self, production kind) {
  size_t start = self->at - 1;
  uint64_t target = read_base62(self);
  if (!require(self, target < start) || self->is_silent) return false;
  size_t end = self->at;
  self->at = (size_t)target;
  bool is_open = put_part(self, kind);
  self->at = end;
  return is_open;
}

static bool put_part(parser *self, production kind) {
  uint8_t tag = next(self);
  if (!require(self, self->depth < MAX_DEPTH)) return false;
  bool is_open = false;
  self->depth++;
  if (tag == 'B') {
    is_open = put_back_reference(self, kind);
  } else if (kind == TYPE) {
    put_type(self, tag);
  } else if (kind == CONSTANT) {
    put_constant(self, tag);
  } else {
    is_open = put_path(self, tag, kind);
  }
  self->depth--;
  return is_open;
}

bool tc_demangle_rust(tc_buf *out, tc_str name, size_t max_bytes) {
  size_t end = tc_str_find(name, '.'), start = out->size;
  parser self = {out, tc_str_skip(tc_str_first(name, end), 2), .fuel = 2 * max_bytes};
  put_part(&self, VALUE_PATH);
  // The crate that made this instance may follow.
  if (peek(&self)) skip_path(&self);
  put_suffix(out, tc_str_skip(name, end));
  return require(&self, self.at == self.text.size && out->size - start <= max_bytes);
}

// ---- The legacy form

static bool is_hash(tc_str part) {
  const size_t hash_digits = 16;
  bool is_hex = tc_take_prefix(&part, TC_STR("h")) && part.size == hash_digits;
  for (size_t at = 0; is_hex && at < part.size; at++) is_hex = tc_hex_value(part.data[at]) < 16;
  return is_hex;
}

// What stands between two $: a short name, or u and a code point. 0 if it is neither.
static uint32_t unescape(tc_str escape) {
  static const struct {
    char name[3], character;
  } NAMED[] = {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}};
  for (size_t index = 0; index < TC_COUNT_OF(NAMED); index++) {
    if (tc_str_equals(escape, tc_str_of(NAMED[index].name))) return (uint32_t)NAMED[index].character;
  }
  if (!tc_take_prefix(&escape, TC_STR("u"))) return 0;
  uint32_t code = 0;
  for (size_t at = 0; at < escape.size; at++) {
    unsigned digit = tc_hex_value(escape.data[at]);
    code = code << 4 | digit;
    if (digit == 16 || code > MAX_CODE_POINT) return 0;
  }
  return code;
}

static void put_legacy_part(tc_buf *out, tc_str part) {
  // A part cannot start with an escape, so it gets a _ before that.
  if (tc_str_starts_with(part, TC_STR("_$"))) part = tc_str_skip(part, 1);
  while (part.size) {
    tc_str rest = part;
    uint32_t code = tc_take_prefix(&rest, TC_STR("$")) ? unescape(tc_str_split(&rest, '$')) : 0;
    if (code) {
      uint8_t bytes[4];
      tc_buf_put(out, (tc_str){bytes, encode_utf8(bytes, code)});
      part = rest;
    } else if (tc_take_prefix(&part, TC_STR(".."))) {
      TC_BUF_PUT(out, "::");
    } else {
      tc_buf_put_byte(out, part.data[0]);
      part = tc_str_skip(part, 1);
    }
  }
}

// Takes a length and that many bytes. Empty if they are not there.
static tc_str take_counted_part(tc_str *rest) {
  size_t digits = tc_count_digits(*rest);
  int64_t size = 0;
  if (!tc_str_to_int(tc_str_first(*rest, digits), &size) || (uint64_t)size > rest->size - digits) return TC_STR("");
  tc_str part = tc_str_first(tc_str_skip(*rest, digits), (size_t)size);
  *rest = tc_str_skip(*rest, digits + part.size);
  return part;
}

// Takes what comes before the next :: or space.
static tc_str take_printed_part(tc_str *rest) {
  size_t size = 0;
  while (size < rest->size && rest->data[size] != ':' && rest->data[size] != ' ') size++;
  tc_str part = tc_str_first(*rest, size);
  *rest = tc_str_skip(*rest, size);
  tc_take_prefix(rest, TC_STR("::"));
  return part;
}

bool tc_demangle_legacy_rust(tc_buf *out, tc_str name) {
  size_t start = out->size;
  bool is_mangled = tc_take_prefix(&name, TC_STR("_ZN"));
  for (tc_str part; (part = is_mangled ? take_counted_part(&name) : take_printed_part(&name)).size;) {
    tc_str suffix = name;
    if (is_hash(part) && out->size > start && (!is_mangled || tc_take_prefix(&suffix, TC_STR("E")))) {
      if (suffix.size && !tc_str_starts_with(suffix, is_mangled ? TC_STR(".") : TC_STR(" (."))) break;
      (is_mangled ? put_suffix : tc_buf_put)(out, suffix);
      return true;
    }
    if (out->size > start) TC_BUF_PUT(out, "::");
    put_legacy_part(out, part);
  }
  out->size = start;
  return false;
}
