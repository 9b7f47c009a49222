// A job's options, which arrive as one JSON object. A mode takes those that it knows; any that is left is refused.
// A bad value fails the job, and gives the fallback. A zeroed set has no options.
#pragma once

#include <cJSON.h>

#include "base/context.h"

typedef struct {
  tc_ctx *ctx;
  cJSON *left;
  cJSON *taken;
} tc_options;

// NULL if absent or null. It lasts as long as the job.
const cJSON *tc_option_take(tc_options *options, const char *name);
// Fails the job, saying what the option should be. Returns false.
bool tc_option_refuse(tc_options *options, const char *name, const char *expected);

bool tc_option_flag(tc_options *options, const char *name, bool fallback);
// NULL if absent.
const char *tc_option_text(tc_options *options, const char *name);
// The index of the value among `choices`, which are separated by '|'.
int tc_option_choice(tc_options *options, const char *name, const char *choices, int fallback);
// A whole number, or the same as a string, which is how 64-bit values stay exact.
TC_MUST_CHECK bool tc_option_item_int(const cJSON *item, int64_t *value);
int64_t tc_option_int(tc_options *options, const char *name, int64_t fallback);
// Bytes, or a string such as "64M", "1.5GB" or "140MiB". All units are powers of 1024.
int64_t tc_option_size(tc_options *options, const char *name, int64_t fallback);
// A string such as "2s", "150ms", "20us" or "5ns", in nanoseconds.
TC_MUST_CHECK bool tc_parse_duration(const char *text, int64_t *ns);
int64_t tc_option_duration(tc_options *options, const char *name, int64_t fallback);

enum { TC_NUMBERS = 1, TC_STRINGS = 2 };
// One value of those types, or an array of them. NULL if there is none.
const cJSON *tc_option_list(tc_options *options, const char *name, unsigned types);
static inline const cJSON *tc_list_first(const cJSON *list) { return list && cJSON_IsArray(list) ? list->child : list; }
static inline const cJSON *tc_list_next(const cJSON *list, const cJSON *item) {
  return item == list ? NULL : item->next;
}
