#include "job/options.h"

#include <math.h>

typedef struct {
  const char *suffix;
  int64_t scale;
} unit;

const cJSON *tc_option_take(tc_options *options, const char *name) {
  cJSON *item = cJSON_DetachItemFromObjectCaseSensitive(options->left, name);
  cJSON_AddItemToArray(options->taken, item);
  return cJSON_IsNull(item) ? NULL : item;
}

bool tc_option_refuse(tc_options *options, const char *name, const char *expected) {
  return tc_fail(options->ctx, TC_BAD_OPTION, "the option %s must be %s", name, expected);
}

bool tc_option_flag(tc_options *options, const char *name, bool fallback) {
  const cJSON *item = tc_option_take(options, name);
  if (item && !cJSON_IsBool(item)) tc_option_refuse(options, name, "true or false");
  return cJSON_IsBool(item) ? cJSON_IsTrue(item) : fallback;
}

const char *tc_option_text(tc_options *options, const char *name) {
  const cJSON *item = tc_option_take(options, name);
  if (item && !cJSON_IsString(item)) tc_option_refuse(options, name, "a string");
  return cJSON_GetStringValue(item);
}

int tc_option_choice(tc_options *options, const char *name, const char *choices, int fallback) {
  const cJSON *item = tc_option_take(options, name);
  if (!item) return fallback;
  tc_str rest = tc_str_of(choices);
  for (int index = 0; rest.size && cJSON_IsString(item); index++) {
    if (tc_str_equals(tc_str_split(&rest, '|'), tc_str_of(item->valuestring))) return index;
  }
  tc_option_refuse(options, name, choices);
  return fallback;
}

bool tc_option_item_int(const cJSON *item, int64_t *value) {
  if (cJSON_IsString(item)) return tc_str_to_int(tc_str_of(item->valuestring), value);
  if (!cJSON_IsNumber(item) || fabs(item->valuedouble) >= 0x1p63 || item->valuedouble != floor(item->valuedouble))
    return false;
  *value = (int64_t)item->valuedouble;
  return true;
}

int64_t tc_option_int(tc_options *options, const char *name, int64_t fallback) {
  const cJSON *item = tc_option_take(options, name);
  int64_t value = fallback;
  if (item && !tc_option_item_int(item, &value)) tc_option_refuse(options, name, "a whole number");
  return value;
}

// Digits, perhaps with a point among them, times `scale`, rounded down. Negative if malformed or too big.
static int64_t scaled(tc_str number, int64_t scale) {
  const size_t max_decimals = 9;
  tc_str whole = tc_str_split(&number, '.');
  tc_str decimals = tc_str_first(number, max_decimals);
  for (size_t at = 0; at < number.size; at++) {
    if (number.data[at] < '0' || number.data[at] > '9') return -1;
  }
  int64_t units = 0, fraction = 0, divisor = 1;
  if (whole.size ? whole.data[0] == '-' || !tc_str_to_int(whole, &units) : !decimals.size) return -1;
  if (units >= INT64_MAX / scale || (decimals.size && !tc_str_to_int(decimals, &fraction))) return -1;
  for (size_t at = 0; at < decimals.size; at++) divisor *= 10;
  return units * scale + fraction * scale / divisor;
}

static int64_t with_unit(const char *text, const unit *units, size_t unit_count) {
  size_t digits = strspn(text, "0123456789.");
  for (size_t index = 0; index < unit_count; index++) {
    const char *suffix = text + digits + (text[digits] == ' '), *wanted = units[index].suffix;
    for (; *wanted && (*suffix | 0x20) == *wanted; wanted++) suffix++;
    if (!*wanted && !*suffix) return scaled(tc_str_first(tc_str_of(text), digits), units[index].scale);
  }
  return -1;
}

int64_t tc_option_size(tc_options *options, const char *name, int64_t fallback) {
  static const unit UNITS[] = {{"", 1},          {"b", 1},        {"k", 1 << 10},  {"kb", 1 << 10},
                               {"kib", 1 << 10}, {"m", 1 << 20},  {"mb", 1 << 20}, {"mib", 1 << 20},
                               {"g", 1 << 30},   {"gb", 1 << 30}, {"gib", 1 << 30}};
  const cJSON *item = tc_option_take(options, name);
  if (!item) return fallback;
  int64_t bytes = cJSON_IsString(item) ? with_unit(item->valuestring, UNITS, TC_COUNT_OF(UNITS)) : 0;
  if ((cJSON_IsString(item) || tc_option_item_int(item, &bytes)) && bytes > 0) return bytes;
  tc_option_refuse(options, name, "a size above 0, such as 4096, 64K, 200M or 1G");
  return fallback;
}

bool tc_parse_duration(const char *text, int64_t *ns) {
  static const unit UNITS[] = {{"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", 1000000000}};
  *ns = strcmp(text, "0") == 0 ? 0 : with_unit(text, UNITS, TC_COUNT_OF(UNITS));
  return *ns >= 0;
}

int64_t tc_option_duration(tc_options *options, const char *name, int64_t fallback) {
  const cJSON *item = tc_option_take(options, name);
  if (!item) return fallback;
  int64_t ns;
  if (cJSON_IsString(item) && tc_parse_duration(item->valuestring, &ns)) return ns;
  tc_option_refuse(options, name, "a time with its unit, such as 2s, 150ms, 20us or 5ns");
  return fallback;
}

const cJSON *tc_option_list(tc_options *options, const char *name, unsigned types) {
  const cJSON *list = tc_option_take(options, name);
  int64_t number;
  for (const cJSON *item = tc_list_first(list); item; item = tc_list_next(list, item)) {
    if ((types & TC_NUMBERS && tc_option_item_int(item, &number)) || (types & TC_STRINGS && cJSON_IsString(item)))
      continue;
    tc_option_refuse(options, name, types == TC_NUMBERS ? "a whole number" : "a string");
  }
  return tc_list_first(list) ? list : NULL;
}
