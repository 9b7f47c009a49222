#include "profile/selection.h"

#include "job/findings.h"
#include "profile/text.h"

static const tc_anomaly UNUSED_TIME = {"timestamp_without_dump", "timestamps that match no dump", TC_CAVEAT};

enum { DEFAULT_MEMORY_BYTES = 32 << 20, MAX_MEMORY_BYTES = 1 << 30 };
// These keep the list of profiles within an error message.
enum { MAX_LISTED_TIMES = 10, MAX_LISTED_NAME_BYTES = 100, MAX_LIST_BYTES = 1400 };

tc_profile_selection tc_profile_selection_take(tc_options *options) {
  tc_profile_selection selection = {0};
  selection.filter.kind = (tc_profile_kind)tc_option_choice(options, "kind", TC_PROFILE_KIND_NAMES, TC_PROFILE_ANY);
  int64_t pid = tc_option_int(options, "pid", 0);
  if (pid < 0 || pid > UINT32_MAX) tc_option_refuse(options, "pid", "a process id, or 0 for all");
  selection.filter.pid = (uint32_t)pid;
  int64_t memory_bytes = tc_option_size(options, "memory", DEFAULT_MEMORY_BYTES);
  selection.filter.memory_bytes = (size_t)TC_MIN(memory_bytes, MAX_MEMORY_BYTES);
  selection.heap = tc_option_text(options, "heap");

  const cJSON *timestamps = tc_option_take(options, "timestamps");
  bool is_list = !timestamps || cJSON_IsArray(timestamps);
  selection.timestamps = timestamps ? timestamps->child : NULL;
  int64_t ns;
  for (const cJSON *item = selection.timestamps; item; item = item->next) is_list &= tc_option_item_int(item, &ns);
  if (!is_list) tc_option_refuse(options, "timestamps", "a list of whole numbers of nanoseconds");

  selection.viewer_ns = tc_option_int(options, "viewerTime", INT64_MIN);
  selection.has_viewer_time = selection.viewer_ns != INT64_MIN;
  selection.may_be_start = tc_option_flag(options, "viewerTimeIsStart", false);
  return selection;
}

static bool is_time(const cJSON *item, int64_t ns) {
  int64_t listed;
  return tc_option_item_int(item, &listed) && listed == ns;
}

bool tc_profile_selection_matches(const tc_profile_selection *selection, const tc_catalog *catalog,
                                  const tc_profile *profile) {
  if (profile->is_excluded || !tc_catalog_keeps(catalog, profile->kind, profile->pid)) return false;
  if (selection->heap && !tc_str_equals(tc_catalog_string(catalog, profile->heap), tc_str_of(selection->heap))) {
    return false;
  }
  if (!selection->timestamps || tc_profile_is_sampled(profile->kind)) return true;
  const cJSON *item = selection->timestamps;
  while (item && !is_time(item, profile->time.ns)) item = item->next;
  return item != NULL;
}

static bool is_selected_dump(const tc_profile *profile) {
  return profile->is_selected && !tc_profile_is_sampled(profile->kind);
}

static void narrow_to_viewer_time(const tc_profile_selection *selection, tc_catalog *catalog) {
  int64_t wanted = selection->viewer_ns, first_after = INT64_MAX;
  bool is_start = false;
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    const tc_profile *profile = catalog->profiles.items[index];
    if (!is_selected_dump(profile)) continue;
    is_start |= selection->may_be_start && profile->has_start && profile->start.ns == wanted;
    if (profile->time.ns >= wanted) first_after = TC_MIN(first_after, profile->time.ns);
  }
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    tc_profile *profile = catalog->profiles.items[index];
    if (!is_selected_dump(profile)) continue;
    profile->is_selected =
        is_start ? profile->has_start && profile->start.ns == wanted : profile->time.ns == first_after;
  }
}

static void put_name(tc_buf *out, const tc_catalog *catalog, const char *before, uint32_t name) {
  tc_str text = tc_str_first(tc_catalog_string(catalog, name), MAX_LISTED_NAME_BYTES);
  if (name) tc_text_put(out, "%s%.*s", before, TC_STR_ARG(text));
}

static bool are_of_one_heap(const tc_profile *a, const tc_profile *b) {
  return a->kind == b->kind && a->pid == b->pid && a->heap == b->heap;
}

// Lists the profiles of one kind, process and heap. Returns the index after them.
static uint32_t put_group(tc_buf *out, const tc_catalog *catalog, uint32_t first) {
  tc_profile *const *profiles = catalog->profiles.items;
  uint32_t end = first + 1;
  while (end < catalog->profiles.count && are_of_one_heap(profiles[first], profiles[end])) end++;
  tc_text_put(out, "%s of pid %" PRIu32, tc_profile_kind_name(profiles[first]->kind), profiles[first]->pid);
  put_name(out, catalog, " ", tc_catalog_process_name(catalog, profiles[first]->pid));
  put_name(out, catalog, ", heap ", profiles[first]->heap);
  for (uint32_t index = first; index < end && !tc_profile_is_sampled(profiles[first]->kind); index++) {
    bool is_left_out = index - first >= MAX_LISTED_TIMES - 1 && index + 1 < end;
    if (is_left_out && index - first == MAX_LISTED_TIMES - 1) tc_text_put(out, ", ...");
    if (!is_left_out) tc_text_put(out, "%s%" PRId64, index == first ? ", at " : ", ", profiles[index]->time.ns);
  }
  return end;
}

static void fail_with_contents(const tc_catalog *catalog) {
  tc_ctx *ctx = catalog->ctx;
  tc_buf text = tc_buf_make(ctx);
  tc_text_put(&text, catalog->profiles.count
                         ? "no profile matches. The trace holds: "
                         : "the trace holds no profile: no heap dump, CPU samples with callstacks, or Java heap graph");
  for (uint32_t index = 0; index < catalog->profiles.count;) {
    if (index) tc_text_put(&text, "; ");
    if (text.size > MAX_LIST_BYTES) {
      tc_text_put(&text, "%" PRIu32 " more", catalog->profiles.count - index);
      break;
    }
    index = put_group(&text, catalog, index);
  }
  // A failed job has no report, and these may be the reason.
  for (tc_finding finding = {0}; tc_next_finding(ctx, &finding);) {
    if (finding.anomaly->severity != TC_NOTE) tc_text_put(&text, ". Warning: %s", finding.text);
  }
  tc_fail(ctx, TC_NOTHING_SELECTED, "%s", tc_buf_c_string(&text));
}

static void warn_of_unused_times(const tc_profile_selection *selection, const tc_catalog *catalog) {
  if (selection->filter.kind != TC_PROFILE_ANY && tc_profile_is_sampled(selection->filter.kind)) return;
  for (const cJSON *item = selection->timestamps; item; item = item->next) {
    int64_t ns;
    if (!tc_option_item_int(item, &ns)) continue;
    bool is_used = false;
    for (uint32_t index = 0; index < catalog->profiles.count && !is_used; index++) {
      is_used = is_selected_dump(catalog->profiles.items[index]) && catalog->profiles.items[index]->time.ns == ns;
    }
    if (!is_used) tc_tell(catalog->ctx, &UNUSED_TIME, "there is no dump at %" PRId64, ns);
  }
}

void tc_profile_selection_apply(const tc_profile_selection *selection, tc_catalog *catalog) {
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    catalog->profiles.items[index]->is_selected =
        tc_profile_selection_matches(selection, catalog, catalog->profiles.items[index]);
  }
  if (selection->has_viewer_time) narrow_to_viewer_time(selection, catalog);
  for (uint32_t index = 0; index < catalog->profiles.count; index++) {
    if (!catalog->profiles.items[index]->is_selected) continue;
    warn_of_unused_times(selection, catalog);
    return;
  }
  fail_with_contents(catalog);
}
