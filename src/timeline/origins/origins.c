#include "timeline/origins/origins.h"

#include "base/limits.h"
#include "base/words.h"

const char *const tc_clock_names[TC_CLOCK_COUNT] = {
    "", "REALTIME", "REALTIME_COARSE", "MONOTONIC", "MONOTONIC_COARSE", "MONOTONIC_RAW", "BOOTTIME"};

const char *tc_placing_text(tc_placing placement) {
#define TEXT(name, text) [name] = (text),
  static const char *const TEXTS[] = {TC_PLACEMENTS(TEXT)};
  return TEXTS[placement];
}

const char *tc_origins_keep(tc_origins *origins, tc_str text) {
  uint8_t *copy = tc_alloc(origins->ctx, text.size + 1, 1);
  if (copy) tc_copy(copy, text.data, text.size);
  return copy ? (const char *)copy : "";
}

bool tc_origins_add_source(tc_origins *origins, const char *name) {
  tc_source source = {tc_origins_keep(origins, tc_str_of(name)), .rank = -1, origins->all.count};
  return TC_VEC_PUSH(origins->ctx, &origins->sources, source);
}

bool tc_origins_add(tc_origins *origins, uint32_t machine_id) {
  if (origins->all.count == TC_MAX_ORIGINS) {
    return tc_fail(origins->ctx, TC_OVER_LIMIT, "the input has more than the limit of %d traces and machines",
                   TC_MAX_ORIGINS);
  }
  tc_origin origin = {origins->sources.count - 1, machine_id, .first_ns = INT64_MAX, .last_ns = INT64_MIN};
  if (!TC_VEC_PUSH(origins->ctx, &origins->all, origin)) return false;
  TC_VEC_LAST(&origins->sources).origin_count++;
  return true;
}

void tc_origin_name_machine(tc_origins *origins, uint32_t origin, tc_str name) {
  if (name.size && !origins->all.items[origin].machine_name)
    origins->all.items[origin].machine_name = tc_origins_keep(origins, name);
}

bool tc_source_is_called(const tc_source *source, tc_str wanted) {
  tc_str name = tc_str_of(source->name);
  return tc_drop_suffix(&name, wanted) && (!name.size || tc_str_ends_with(name, TC_STR("/")));
}

bool tc_machine_is_called(const tc_origins *origins, uint32_t machine, tc_str wanted) {
  const tc_machine *known = &origins->machines.items[machine];
  int64_t id;
  if (tc_str_equals(wanted, tc_str_of(tc_machine_label(known)))) return true;
  if (tc_str_to_int(wanted, &id)) return (uint64_t)id == known->raw_id;
  return !machine && tc_str_equals(wanted, TC_STR("host"));
}
