#include "inspect/info/summary.h"

#include <stdlib.h>

#include "base/json_text.h"

static const tc_anomaly UNLISTED_PROCESS = {"unlisted_process", "mentions of processes past the limit, not listed"};

enum { MAX_NAME_BYTES = 256, MAX_TALLIES = 1 << 14, MAX_PROCESSES = 1 << 16, MAX_NAMES = 4 * MAX_PROCESSES };

// Our key, and those that Chrome's metadata has for the same.
static const char *const DEVICE_KEYS[TC_DEVICE_KEYS][3] = {
    {"manufacturer"},
    {"model", "hardware-class", "cpu-brand"},
    {"fingerprint", "os-build-fingerprint"},
    {"sdk"},
    {"system", "os-name"},
    {"release", "os-version"},
    {"architecture", "os-arch"},
    {"cpus", "cpu-num-cores", "num-cpus"},
    {"recorder", "product-version"},
};

tc_summary *tc_summary_create(tc_ctx *ctx) {
  tc_summary *summary = TC_NEW(ctx, tc_summary);
  if (!summary) return NULL;
  summary->ctx = ctx;
  return TC_VEC_PUSH(ctx, &summary->tallies, (tc_tally){0}) ? summary : NULL;
}

static tc_str keep(tc_summary *summary, tc_str name) {
  return tc_pool_get(&summary->names, tc_pool_add(summary->ctx, &summary->names, tc_str_first(name, MAX_NAME_BYTES)));
}

uint32_t tc_summary_tally(tc_summary *summary, tc_tally_group group, tc_str name) {
  tc_ctx *ctx = summary->ctx;
  name = tc_str_first(name, MAX_NAME_BYTES);
  uint32_t name_id = tc_pool_find(ctx, &summary->names, name);
  uint32_t tally = name_id || !name.size ? tc_map_get(&summary->tally_index, name_id, group) : 0;
  if (tally) return tally;
  name_id = tc_pool_add(ctx, &summary->names, summary->tallies.count < MAX_TALLIES ? name : TC_STR("(others)"));
  uint32_t *entry = tc_map_entry(ctx, &summary->tally_index, name_id, group);
  if (!entry) return 0;
  if (!*entry && TC_VEC_PUSH(ctx, &summary->tallies, (tc_tally){group, tc_pool_get(&summary->names, name_id)})) {
    *entry = summary->tallies.count - 1;
  }
  return *entry;
}

void tc_summary_process_seen(tc_summary *summary, int64_t pid, tc_str name, tc_name_source source) {
  uint32_t index = tc_map_get(&summary->process_index, (uint64_t)pid, 0);
  if (!index) {
    if (summary->processes.count == MAX_PROCESSES) {
      tc_count(summary->ctx, &UNLISTED_PROCESS);
      return;
    }
    if (!TC_VEC_PUSH(summary->ctx, &summary->processes, (tc_summary_process){pid})) return;
    index = summary->processes.count;
    tc_map_set(summary->ctx, &summary->process_index, (uint64_t)pid, 0, index);
  }
  tc_summary_process *process = &summary->processes.items[index - 1];
  bool may_keep = !process->name.size || summary->names.strings.count < MAX_NAMES;
  if (!name.size || source < process->source || !may_keep) return;
  if (!tc_str_equals(name, process->name)) process->name = keep(summary, name);
  process->source = source;
}

void tc_summary_marker_seen(tc_summary *summary, tc_str marker) {
  if (marker.size < 3 || marker.data[1] != '|' || marker.data[0] == 'E') return;
  marker = tc_str_skip(marker, 2);
  int64_t pid;
  if (tc_str_to_int(tc_str_split(&marker, '|'), &pid) && pid > 0) {
    tc_summary_process_seen(summary, pid, TC_STR(""), TC_NAME_FROM_THREAD);
  }
}

void tc_summary_describe_device(tc_summary *summary, tc_str key, tc_str value) {
  for (size_t index = 0; index < TC_DEVICE_KEYS; index++) {
    for (size_t alias = 0; alias < TC_COUNT_OF(*DEVICE_KEYS) && DEVICE_KEYS[index][alias]; alias++) {
      if (summary->device[index].size || !tc_str_equals(key, tc_str_of(DEVICE_KEYS[index][alias]))) continue;
      summary->device[index] = keep(summary, value);
    }
  }
}

// ---- The result

static void put_key(tc_buf *json, const char *key) {
  uint8_t last = json->size ? json->data[json->size - 1] : '{';
  if (last != '{' && last != '[') tc_buf_put_byte(json, ',');
  if (!key) return;
  tc_json_put_string(json, tc_str_of(key));
  tc_buf_put_byte(json, ':');
}

static void put_text(tc_buf *json, const char *key, tc_str value) {
  put_key(json, key);
  tc_json_put_string(json, value);
}

static void put_number(tc_buf *json, const char *key, uint64_t value) {
  put_key(json, key);
  tc_buf_put_uint(json, value);
}

// `key` is NULL inside an array, here and above.
static void put_opening(tc_buf *json, const char *key, uint8_t bracket) {
  put_key(json, key);
  tc_buf_put_byte(json, bracket);
}

static int compare_tallies(const void *left, const void *right) {
  const tc_tally *a = left, *b = right;
  uint64_t a_amount = a->group == TC_TALLY_SIZE ? a->bytes : a->count;
  uint64_t b_amount = b->group == TC_TALLY_SIZE ? b->bytes : b->count;
  if (a_amount != b_amount) return a_amount > b_amount ? -1 : 1;
  if (a->group != b->group) return a->group < b->group ? -1 : 1;
  int order = memcmp(a->name.data, b->name.data, TC_MIN(a->name.size, b->name.size));
  return order ? order : (a->name.size > b->name.size) - (a->name.size < b->name.size);
}

static int compare_processes(const void *left, const void *right) {
  const tc_summary_process *a = left, *b = right;
  return (a->pid > b->pid) - (a->pid < b->pid);
}

// Returns the sum of their counts.
static uint64_t put_tallies(const tc_summary *summary, tc_buf *json, const char *key, tc_tally_group from,
                            tc_tally_group to) {
  static const char *const SOURCES[] = {
      [TC_TALLY_FTRACE] = "ftrace", [TC_TALLY_TRACK_EVENT] = "track_event", [TC_TALLY_JSON] = "json"};
  uint64_t sum = 0;
  put_opening(json, key, '[');
  for (uint32_t index = 1; index < summary->tallies.count; index++) {
    const tc_tally *tally = &summary->tallies.items[index];
    if (tally->group < from || tally->group > to || (!tally->count && !tally->bytes)) continue;
    put_opening(json, NULL, '{');
    if (tally->group < TC_COUNT_OF(SOURCES)) put_text(json, "source", tc_str_of(SOURCES[tally->group]));
    put_text(json, tally->group == TC_TALLY_CATEGORY ? "name" : "kind", tally->name);
    put_number(json, "count", tally->count);
    put_number(json, "bytes", tally->bytes);
    tc_buf_put_byte(json, '}');
    sum += tally->count;
  }
  tc_buf_put_byte(json, ']');
  return sum;
}

static void put_processes(tc_summary *summary, tc_buf *json) {
  tc_summary_process *processes = summary->processes.items;
  if (processes) qsort(processes, summary->processes.count, sizeof *processes, compare_processes);
  put_opening(json, "processes", '[');
  for (uint32_t index = 0; processes && index < summary->processes.count; index++) {
    put_opening(json, NULL, '{');
    put_key(json, "pid");
    tc_buf_put_int(json, processes[index].pid);
    put_text(json, "name", processes[index].name);
    tc_buf_put_byte(json, '}');
  }
  tc_buf_put_byte(json, ']');
}

static void put_time(const tc_activity *activity, tc_buf *json) {
  put_key(json, "startNs");
  if (activity->counts) {
    tc_buf_put_byte(json, '"');
    tc_buf_put_int(json, tc_activity_first_ns(activity));
    tc_buf_put_byte(json, '"');
  } else {
    TC_BUF_PUT(json, "null");
  }
  put_number(json, "durationNs", activity->last - activity->first);
}

static void put_activity(const tc_activity *activity, tc_buf *json) {
  uint64_t counts[TC_ACTIVITY_BUCKETS], bucket_ns;
  size_t used = tc_activity_sum(activity, counts, &bucket_ns);
  put_opening(json, "activity", '{');
  put_number(json, "bucketNs", bucket_ns);
  put_opening(json, "counts", '[');
  for (size_t index = 0; index < used; index++) put_number(json, NULL, counts[index]);
  TC_BUF_PUT(json, "]}");
}

void tc_summary_write(tc_summary *summary, tc_buf *json) {
  put_number(json, "contentBytes", summary->content_bytes);
  put_time(&summary->activity, json);
  put_opening(json, "device", '{');
  for (size_t index = 0; index < TC_DEVICE_KEYS; index++) {
    if (summary->device[index].size) put_text(json, DEVICE_KEYS[index][0], summary->device[index]);
  }
  tc_buf_put_byte(json, '}');
  put_processes(summary, json);
  qsort(summary->tallies.items + 1, summary->tallies.count - 1, sizeof(tc_tally), compare_tallies);
  put_number(json, "eventCount", put_tallies(summary, json, "events", TC_TALLY_FTRACE, TC_TALLY_JSON));
  put_tallies(summary, json, "categories", TC_TALLY_CATEGORY, TC_TALLY_CATEGORY);
  put_tallies(summary, json, "sizes", TC_TALLY_SIZE, TC_TALLY_SIZE);
  put_activity(&summary->activity, json);
}
