// A borrowed run of bytes. It owns nothing, and need be neither text nor NUL-terminated.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const uint8_t *data;
  size_t size;
} tc_str;

#define TC_STR(literal) ((tc_str){(const uint8_t *)"" literal, sizeof(literal) - 1})
// The same, for static tables.
#define TC_STR_INIT(literal) \
  { (const uint8_t *)"" literal, sizeof(literal) - 1 }
// The two arguments of "%.*s".
#define TC_STR_ARG(text) (int)(text).size, (text).size ? (const char *)(text).data : ""

#define TC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TC_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TC_MUST_CHECK __attribute__((warn_unused_result))
#ifdef TC_COMPILED_FOR_SIZE
#define TC_INLINE static inline
#else
#define TC_INLINE static inline __attribute__((always_inline))
#endif
// Keeps hot functions apart. An engine runs a function unoptimised until it has compiled all of it, and one huge
// decoder cost an Android trace a tenth of its CPU time.
#define TC_NOINLINE __attribute__((noinline))
#define TC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static inline tc_str tc_str_of(const char *text) { return (tc_str){(const uint8_t *)text, strlen(text)}; }

static inline tc_str tc_str_between(const uint8_t *start, const uint8_t *end) {
  return (tc_str){start, (size_t)(end - start)};
}

// All but the first `count` bytes.
static inline tc_str tc_str_skip(tc_str text, size_t count) {
  count = TC_MIN(count, text.size);
  return count ? (tc_str){text.data + count, text.size - count} : text;
}

static inline tc_str tc_str_first(tc_str text, size_t count) { return (tc_str){text.data, TC_MIN(count, text.size)}; }

// Emscripten's memcmp goes byte by byte unless both are aligned.
bool tc_bytes_equal(const uint8_t *a, const uint8_t *b, size_t size);

static inline bool tc_str_equals(tc_str a, tc_str b) {
  return a.size == b.size && (a.data == b.data || tc_bytes_equal(a.data, b.data, a.size));
}

static inline bool tc_str_starts_with(tc_str text, tc_str prefix) {
  return tc_str_equals(tc_str_first(text, prefix.size), prefix);
}

static inline bool tc_str_ends_with(tc_str text, tc_str suffix) {
  return text.size >= suffix.size && tc_str_equals(tc_str_skip(text, text.size - suffix.size), suffix);
}

// The index of the first `byte`, or the size if there is none.
static inline size_t tc_str_find(tc_str text, uint8_t byte) {
  size_t index = 0;
  while (index < text.size && text.data[index] != byte) index++;
  return index;
}

// Returns what precedes the first `separator`, and leaves what follows it in `rest`.
static inline tc_str tc_str_split(tc_str *rest, uint8_t separator) {
  tc_str part = tc_str_first(*rest, tc_str_find(*rest, separator));
  *rest = tc_str_skip(*rest, part.size + 1);
  return part;
}

// The index of the first `needle`, or the size if there is none.
size_t tc_str_search(tc_str text, tc_str needle);

// Reads a decimal integer, with an optional sign, that fills all of `text`.
TC_MUST_CHECK bool tc_str_to_int(tc_str text, int64_t *value);

uint64_t tc_str_hash(tc_str text, uint64_t seed);

TC_INLINE uint64_t tc_load_u64(const uint8_t *at) {
  uint64_t value;
  memcpy(&value, at, sizeof value);
  return value;
}

TC_INLINE uint32_t tc_load_u32(const uint8_t *at) {
  uint32_t value;
  memcpy(&value, at, sizeof value);
  return value;
}

// memcpy for short runs, returning the end of the copy. In wasm a memcpy of unknown size leaves the compiled code,
// which costs more than copying a name does.
TC_INLINE uint8_t *tc_copy(uint8_t *to, const uint8_t *from, size_t size) {
  if (size >= 16) {
    if (size > 256) {
      memcpy(to, from, size);
      return to + size;
    }
    for (size_t at = 0; at < size - 16; at += 16) memcpy(to + at, from + at, 16);
    memcpy(to + size - 16, from + size - 16, 16);
  } else if (size >= 8) {
    memcpy(to, from, 8);
    memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    memcpy(to, from, 4);
    memcpy(to + size - 4, from + size - 4, 4);
  } else if (size) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
  return to + size;
}

// Copies a view's bytes to `to`, and points the view there. Returns the end of the copy.
TC_INLINE uint8_t *tc_move_view(uint8_t *to, tc_str *view) {
  const uint8_t *original = view->data;
  view->data = to;
  return view->size ? tc_copy(to, original, view->size) : to;
}

// Copies a size that the compiler knows, and that is a multiple of 16. A plain memcpy would become memory.copy.
TC_INLINE void tc_copy_fixed(void *to, const void *from, size_t size) {
  typedef uint8_t lanes __attribute__((vector_size(16), aligned(1), may_alias));
  for (size_t index = 0; index < size / 16; index++) ((volatile lanes *)to)[index] = ((const lanes *)from)[index];
}

// Zeroes a struct of 16 bytes or more that each event needs. An initialiser would become memory.fill, which also leaves
// the compiled code, and took 2% of a Chrome trace's time. Only volatile stores are not merged into that again.
TC_INLINE void tc_zero(void *value, size_t size) {
  typedef uint8_t lanes __attribute__((vector_size(16), aligned(1), may_alias));
  for (size_t at = 0; at < size; at += 16) *(volatile lanes *)((uint8_t *)value + TC_MIN(at, size - 16)) = (lanes){0};
}

// Sums of times from a trace may overflow; these wrap where plain arithmetic would be undefined.
TC_INLINE int64_t tc_wrapping_add(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }
TC_INLINE int64_t tc_wrapping_sub(int64_t a, int64_t b) { return (int64_t)((uint64_t)a - (uint64_t)b); }
TC_INLINE int64_t tc_wrapping_mul(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }
