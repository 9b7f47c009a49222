#include "inspect/info/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_text.h"
#include "base/numbers.h"
#include "input/perfetto/kinds.h"

static const tc_anomaly UNLISTED_PROCESS = {"unlisted_process", "mentions of processes past the limit, not listed",
                                            TC_CAVEAT};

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

void tc_summary_add_text(tc_ctx *ctx, cJSON *object, const char *key, tc_str value) {
  tc_buf json = tc_buf_make(ctx);
  tc_json_put_string(&json, value);
  cJSON_AddRawToObject(object, key, tc_buf_c_string(&json));
  tc_buf_free(&json);
}

static cJSON *append_object(cJSON *array) {
  cJSON *object = array ? cJSON_CreateObject() : NULL;
  cJSON_AddItemToArray(array, object);
  return object;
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

static void add_packet_kind(tc_ctx *ctx, const tc_tally *tally, cJSON *item) {
  // By the bits of tc_output.
  static const char *const OUTPUTS[] = {"json", "systrace", "sql", "profile"};
  const tc_packet_kind *kind = tally->packet_kind;
  tc_summary_add_text(ctx, item, "kind", tally->name);
  cJSON_AddNumberToObject(item, "count", (double)tally->count);
  if (kind->reason) {
    cJSON_AddStringToObject(item, "noEvents", kind->reason);
    return;
  }
  cJSON *list = cJSON_AddArrayToObject(item, "convertedTo");
  for (size_t bit = 0; list && bit < TC_COUNT_OF(OUTPUTS); bit++) {
    if (kind->outputs >> bit & 1) cJSON_AddItemToArray(list, cJSON_CreateString(OUTPUTS[bit]));
  }
}

static void add_tallies(const tc_summary *summary, cJSON *info) {
  static const char *const SOURCES[] = {
      [TC_TALLY_FTRACE] = "ftrace", [TC_TALLY_TRACK_EVENT] = "track_event", [TC_TALLY_JSON] = "json"};
  double event_count = 0;
  cJSON *total = cJSON_AddNumberToObject(info, "eventCount", 0), *events = cJSON_AddArrayToObject(info, "events");
  cJSON *categories = cJSON_AddArrayToObject(info, "categories"), *sizes = cJSON_AddArrayToObject(info, "sizes");
  cJSON *packets = cJSON_AddArrayToObject(info, "packets");
  for (uint32_t index = 1; index < summary->tallies.count; index++) {
    const tc_tally *tally = &summary->tallies.items[index];
    if (!tally->count && !tally->bytes) continue;
    if (tally->group == TC_TALLY_PACKET) {
      add_packet_kind(summary->ctx, tally, append_object(packets));
      continue;
    }
    bool is_event = tally->group < TC_COUNT_OF(SOURCES), is_category = tally->group == TC_TALLY_CATEGORY;
    cJSON *item = append_object(is_event ? events : is_category ? categories : sizes);
    if (is_event) cJSON_AddStringToObject(item, "source", SOURCES[tally->group]);
    if (is_event) event_count += (double)tally->count;
    tc_summary_add_text(summary->ctx, item, is_category ? "name" : "kind", tally->name);
    cJSON_AddNumberToObject(item, "count", (double)tally->count);
    cJSON_AddNumberToObject(item, "bytes", (double)tally->bytes);
  }
  cJSON_SetNumberValue(total, event_count);
}

static void add_processes(tc_summary *summary, cJSON *list) {
  tc_summary_process *processes = summary->processes.items;
  if (!processes) return;
  qsort(processes, summary->processes.count, sizeof *processes, compare_processes);
  for (uint32_t index = 0; index < summary->processes.count; index++) {
    cJSON *item = append_object(list);
    cJSON_AddNumberToObject(item, "pid", (double)processes[index].pid);
    tc_summary_add_text(summary->ctx, item, "name", processes[index].name);
  }
}

static void add_activity(const tc_activity *activity, cJSON *object) {
  uint64_t counts[TC_ACTIVITY_BUCKETS], bucket_ns;
  size_t used = tc_activity_sum(activity, counts, &bucket_ns);
  cJSON_AddNumberToObject(object, "bucketNs", (double)bucket_ns);
  cJSON *list = cJSON_AddArrayToObject(object, "counts");
  for (size_t index = 0; list && index < used; index++) {
    cJSON_AddItemToArray(list, cJSON_CreateNumber((double)counts[index]));
  }
}

void tc_summary_write(tc_summary *summary, cJSON *info) {
  const tc_activity *activity = &summary->activity;
  char start[TC_NUMBER_ROOM];
  snprintf(start, sizeof start, "\"%" PRId64 "\"", tc_activity_first_ns(activity));
  cJSON_AddNumberToObject(info, "contentBytes", (double)summary->content_bytes);
  cJSON_AddRawToObject(info, "startNs", activity->counts ? start : "null");
  cJSON_AddNumberToObject(info, "durationNs", (double)(activity->last - activity->first));
  cJSON *device = cJSON_AddObjectToObject(info, "device");
  for (size_t index = 0; index < TC_DEVICE_KEYS; index++) {
    if (summary->device[index].size)
      tc_summary_add_text(summary->ctx, device, DEVICE_KEYS[index][0], summary->device[index]);
  }
  add_processes(summary, cJSON_AddArrayToObject(info, "processes"));
  qsort(summary->tallies.items + 1, summary->tallies.count - 1, sizeof(tc_tally), compare_tallies);
  add_tallies(summary, info);
  add_activity(activity, cJSON_AddObjectToObject(info, "activity"));
}
