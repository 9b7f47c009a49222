#include "engine/sql/functions.h"

#include <regex.h>
#include <stdlib.h>

#include "base/str.h"

typedef struct {
  double *values;
  size_t count, capacity;
  double percent;
} sample;

static bool is_number(sqlite3_value *value) {
  int type = sqlite3_value_numeric_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void add_to_sample(sqlite3_context *result, int argc, sqlite3_value **argv) {
  (void)argc;
  if (sqlite3_value_type(argv[0]) == SQLITE_NULL) return;
  double percent = sqlite3_value_double(argv[1]);
  if (!is_number(argv[0]) || !is_number(argv[1]) || percent < 0 || percent > 100) {
    sqlite3_result_error(result, "percentile takes numbers, and a percentage from 0 to 100", -1);
    return;
  }
  sample *self = sqlite3_aggregate_context(result, sizeof *self);
  if (self && self->count == self->capacity) {
    size_t capacity = 2 * self->capacity + 16;
    double *values = sqlite3_realloc64(self->values, (uint64_t)capacity * sizeof *values);
    if (values) *self = (sample){values, self->count, capacity};
  }
  if (!self || self->count == self->capacity) {
    sqlite3_result_error_nomem(result);
    return;
  }
  self->values[self->count++] = sqlite3_value_double(argv[0]);
  self->percent = percent;
}

static int compare_reals(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

// Between two values it interpolates.
static void give_percentile(sqlite3_context *result) {
  sample *self = sqlite3_aggregate_context(result, 0);
  if (!self || !self->count) return;
  qsort(self->values, self->count, sizeof *self->values, compare_reals);
  double place = self->percent * (double)(self->count - 1) / 100;
  size_t below = (size_t)place;
  double value = self->values[below];
  if (place > (double)below) value += (self->values[below + 1] - value) * (place - (double)below);
  sqlite3_result_double(result, value);
  sqlite3_free(self->values);
}

static void free_pattern(void *pattern) {
  regfree(pattern);
  sqlite3_free(pattern);
}

// SQLite calls this for `text REGEXP pattern`, and keeps the compiled pattern for as long as it stays the same.
static void match_pattern(sqlite3_context *result, int argc, sqlite3_value **argv) {
  (void)argc;
  const char *source = (const char *)sqlite3_value_text(argv[0]), *text = (const char *)sqlite3_value_text(argv[1]);
  if (!source || !text) return;
  regex_t *kept = sqlite3_get_auxdata(result, 0);
  regex_t *pattern = kept ? kept : sqlite3_malloc(sizeof *pattern);
  if (!pattern) {
    sqlite3_result_error_nomem(result);
    return;
  }
  if (!kept && regcomp(pattern, source, REG_EXTENDED | REG_NOSUB) != 0) {
    sqlite3_result_error(result, "the pattern of REGEXP is not a valid POSIX extended regular expression", -1);
    sqlite3_free(pattern);
    return;
  }
  sqlite3_result_int(result, regexec(pattern, text, 0, NULL, 0) == 0);
  if (!kept) sqlite3_set_auxdata(result, 0, pattern, free_pattern);
}

// FNV-1a of the bytes of all arguments, as in Perfetto, so that stored hashes agree.
static void give_hash(sqlite3_context *result, int argc, sqlite3_value **argv) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (int index = 0; index < argc; index++) {
    int type = sqlite3_value_type(argv[index]);
    if (type != SQLITE_INTEGER && type != SQLITE_TEXT) {
      sqlite3_result_error(result, "hash takes integers and text", -1);
      return;
    }
    int64_t integer = sqlite3_value_int64(argv[index]);
    tc_str bytes = {(const uint8_t *)&integer, sizeof integer};
    if (type == SQLITE_TEXT) {
      bytes.data = sqlite3_value_text(argv[index]);
      bytes.size = (size_t)sqlite3_value_bytes(argv[index]);
    }
    for (size_t at = 0; at < bytes.size; at++) hash = (hash ^ bytes.data[at]) * 0x100000001b3U;
  }
  sqlite3_result_int64(result, (int64_t)hash);
}

int tc_functions_add(sqlite3 *db) {
  const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  int status = sqlite3_create_function(db, "percentile", 2, flags, NULL, NULL, add_to_sample, give_percentile);
  if (status == SQLITE_OK) status = sqlite3_create_function(db, "regexp", 2, flags, NULL, match_pattern, NULL, NULL);
  if (status == SQLITE_OK) status = sqlite3_create_function(db, "hash", -1, flags, NULL, give_hash, NULL, NULL);
  return status;
}
