#include "profile/catalog.h"

#include <stdlib.h>

#include "fields.h"

static const tc_anomaly UNKNOWN_CLOCK = {"profile_time_unconverted",
                                         "profiles whose clock has no snapshot, kept with their own time", TC_CAVEAT};

// The subkeys of process_facts. A uid is stored plus 1.
enum { NAME_OF_PID, UID_OF_PID, PACKAGE_OF_UID };
// Android gives each user such a range of uids, with the same app at the same place in each.
enum { UIDS_PER_USER = 100000 };

bool tc_catalog_concerns_kind(const tc_catalog *catalog, tc_profile_kind kind) {
  tc_profile_kind wanted = catalog->filter ? catalog->filter->kind : TC_PROFILE_ANY;
  return wanted == TC_PROFILE_ANY || wanted == kind || (wanted == TC_PROFILE_SAMPLED && tc_profile_is_sampled(kind));
}

bool tc_catalog_concerns(const tc_catalog *catalog, tc_profile_kind kind, uint32_t pid) {
  const tc_profile_filter *filter = catalog->filter;
  return tc_catalog_concerns_kind(catalog, kind) && (!filter || !filter->pid || filter->pid == pid);
}

bool tc_catalog_keeps(const tc_catalog *catalog, tc_profile_kind kind, uint32_t pid) {
  return catalog->filter && tc_catalog_concerns(catalog, kind, pid);
}

uint32_t tc_catalog_intern(tc_catalog *catalog, tc_str text) {
  return tc_pool_add(catalog->ctx, &catalog->strings, text);
}

tc_str tc_catalog_string(const tc_catalog *catalog, uint32_t id) { return tc_pool_get(&catalog->strings, id); }

tc_profile *tc_catalog_add(tc_catalog *catalog, const tc_profile *profile) {
  tc_profile *copy = tc_arena_alloc(catalog->ctx, &catalog->arena, sizeof *copy);
  if (!copy || !TC_VEC_PUSH(catalog->ctx, &catalog->profiles, copy)) return NULL;
  *copy = *profile;
  copy->arrival = catalog->profiles.count;
  return copy;
}

void tc_catalog_name_process(tc_catalog *catalog, uint32_t pid, tc_str name) {
  tc_map_set(catalog->ctx, &catalog->process_facts, pid, NAME_OF_PID, tc_catalog_intern(catalog, name));
}

// The field numbers of one kind of message about a process; 0 where it has none.
typedef struct {
  uint32_t pid, name, uid;
} process_fields;

static void read_process(tc_catalog *catalog, tc_str message, process_fields numbers) {
  uint32_t pid = (uint32_t)tc_find_field(message, numbers.pid).value;
  bool has_name = false;
  TC_EACH_FIELD(field, message) {
    // Of a command line, only the first word.
    if (field.number == numbers.name && field.bytes.size && !has_name) {
      tc_catalog_name_process(catalog, pid, field.bytes);
      has_name = true;
    } else if (field.number == numbers.uid) {
      tc_map_set(catalog->ctx, &catalog->process_facts, pid, UID_OF_PID, (uint32_t)field.value % UIDS_PER_USER + 1);
    }
  }
}

static void read_package(tc_catalog *catalog, tc_str package) {
  uint32_t name = tc_catalog_intern(catalog, tc_find_field(package, PB_PackagesList_PackageInfo_name).bytes);
  uint64_t uid = tc_find_field(package, PB_PackagesList_PackageInfo_uid).value;
  uint32_t *known = tc_map_entry(catalog->ctx, &catalog->process_facts, uid + 1, PACKAGE_OF_UID);
  if (known && !*known) *known = name;
}

void tc_catalog_read_processes(tc_catalog *catalog, const tc_payload *payload) {
  static const process_fields IN_TREE = {PB_ProcessTree_Process_pid, PB_ProcessTree_Process_cmdline,
                                         PB_ProcessTree_Process_uid};
  static const process_fields FROM_ART = {PB_ArtProcessMetadata_pid, PB_ArtProcessMetadata_process_name,
                                          PB_ArtProcessMetadata_uid};
  static const process_fields IN_DESCRIPTOR = {PB_ProcessDescriptor_pid, PB_ProcessDescriptor_process_name, 0};
  switch (payload->number) {
    case PB_TracePacket_process_tree:
      TC_EACH_FIELD(field, payload->bytes) {
        if (field.number == PB_ProcessTree_processes) read_process(catalog, field.bytes, IN_TREE);
      }
      break;
    case PB_TracePacket_art_process_metadata: read_process(catalog, payload->bytes, FROM_ART); break;
    case PB_TracePacket_track_descriptor:
      read_process(catalog, tc_find_field(payload->bytes, PB_TrackDescriptor_process).bytes, IN_DESCRIPTOR);
      break;
    case PB_TracePacket_packages_list:
      TC_EACH_FIELD(field, payload->bytes) {
        if (field.number == PB_PackagesList_packages) read_package(catalog, field.bytes);
      }
      break;
  }
}

uint32_t tc_catalog_process_name(const tc_catalog *catalog, uint32_t pid) {
  return tc_map_get(&catalog->process_facts, pid, NAME_OF_PID);
}

uint32_t tc_catalog_process_package(const tc_catalog *catalog, uint32_t pid) {
  uint32_t uid = tc_map_get(&catalog->process_facts, pid, UID_OF_PID);
  return uid ? tc_map_get(&catalog->process_facts, uid, PACKAGE_OF_UID) : 0;
}

static int compare_profiles(const void *left, const void *right) {
  const tc_profile *a = *(tc_profile *const *)left, *b = *(tc_profile *const *)right;
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  if (a->pid != b->pid) return a->pid < b->pid ? -1 : 1;
  if (a->heap != b->heap) return a->heap < b->heap ? -1 : 1;
  if (a->time.ns != b->time.ns) return a->time.ns < b->time.ns ? -1 : 1;
  return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

void tc_catalog_finish(tc_catalog *catalog, tc_clocks *clocks) {
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    tc_profile *profile = catalog->profiles.items[index];
    profile->time = tc_clocks_retry(clocks, profile->time);
    profile->start = tc_clocks_retry(clocks, profile->start);
    if (profile->time.state != TC_TIME_KNOWN && tc_catalog_concerns(catalog, profile->kind, profile->pid)) {
      tc_count(catalog->ctx, &UNKNOWN_CLOCK);
    }
  }
  if (catalog->profiles.count) {
    qsort(catalog->profiles.items, catalog->profiles.count, sizeof(tc_profile *), compare_profiles);
  }
}

const char *tc_profile_kind_name(tc_profile_kind kind) {
  static const char *const NAMES[] = {
      [TC_PROFILE_ALLOC] = "alloc", [TC_PROFILE_JAVA_HEAP] = "java-heap", [TC_PROFILE_PERF] = "perf",
      [TC_PROFILE_V8] = "v8",       [TC_PROFILE_CHROME] = "chrome",       [TC_PROFILE_TRACK_EVENT] = "track-event"};
  return NAMES[kind];
}

static void describe_string(const tc_catalog *catalog, cJSON *object, const char *key, uint32_t id, tc_buf *scratch) {
  if (!id) return;
  scratch->size = 0;
  tc_buf_put(scratch, tc_catalog_string(catalog, id));
  cJSON_AddStringToObject(object, key, tc_buf_c_string(scratch));
}

cJSON *tc_catalog_describe(const tc_catalog *catalog, const tc_profile *profile) {
  tc_buf text = tc_buf_make(catalog->ctx);
  cJSON *object = cJSON_CreateObject();
  cJSON_AddStringToObject(object, "kind", tc_profile_kind_name(profile->kind));
  cJSON_AddNumberToObject(object, "pid", profile->pid);
  tc_buf_put_int(&text, profile->time.ns);
  cJSON_AddStringToObject(object, "time", tc_buf_c_string(&text));
  uint32_t process_name = profile->is_combined ? 0 : tc_catalog_process_name(catalog, profile->pid);
  describe_string(catalog, object, "processName", process_name, &text);
  describe_string(catalog, object, "heap", profile->heap, &text);
  tc_buf_free(&text);
  return object;
}
