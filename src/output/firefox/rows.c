#include "output/firefox/rows.h"

#include <inttypes.h>

#include "base/json_text.h"

// A subkey of `row_by_key`, which is otherwise 0 or a sampler.
enum { FIRST_OF_PROCESS = 1 };
enum { USES_OF_PID, USES_OF_TID };

// What belongs to no process goes with the idle one.
static uint32_t process_of(const tc_place *place) { return place->process == TC_NONE ? 0 : place->process; }

static uint32_t count_use(tc_firefox_rows *self, int64_t id, uint64_t kind) {
  uint32_t *uses = tc_map_entry(self->document->ctx, &self->uses_of_id, (uint64_t)id, kind);
  return uses ? ++*uses : 0;
}

void tc_firefox_put_pid(tc_firefox_rows *self, const tc_firefox_row *row) {
  int32_t pid = self->document->trace->identities.processes.items[row->process].pid;
  uint32_t use = tc_map_get(&self->use_by_process, row->process, 0);
  if (!use) {
    use = count_use(self, pid, USES_OF_PID);
    tc_map_set(self->document->ctx, &self->use_by_process, row->process, 0, use);
  }
  tc_firefox_put(self->document, "\"pid\":\"%" PRId32, pid);
  if (use > 1) tc_firefox_put(self->document, ".%" PRIu32, use);
  tc_firefox_put(self->document, "\"");
}

// `thread` is NULL for a row that is not a thread's own.
static void put_ids(tc_firefox_rows *self, const tc_firefox_row *row, const tc_thread *thread) {
  tc_firefox_document *document = self->document;
  const tc_process *process = &document->trace->identities.processes.items[row->process];
  tc_firefox_put_pid(self, row);
  uint32_t use = thread ? count_use(self, thread->tid, USES_OF_TID) : 0;
  if (!thread) {
    tc_firefox_put(document, ",\"tid\":\"row %" PRIu32 "\"", row->index);
  } else if (use > 1) {
    tc_firefox_put(document, ",\"tid\":\"%" PRId64 ".%" PRIu32 "\"", thread->tid, use);
  } else {
    tc_firefox_put(document, ",\"tid\":%" PRId64, thread->tid);
  }
  bool is_main = use == 1 && thread->tid == process->pid;
  tc_firefox_put(document, ",\"isMainThread\":%s,\"processName\":", is_main ? "true" : "false");
  if (process->name) {
    tc_json_put_string(&document->text, tc_trace_string(document->trace, process->name));
  } else if (row->process) {
    tc_firefox_put(document, "\"Process %" PRId32 "\"", process->pid);
  } else {
    tc_firefox_put(document, "\"System\"");
  }
}

// Its name is in `name`.
static tc_firefox_row *add_row(tc_firefox_rows *self, uint32_t process, const tc_thread *thread) {
  tc_firefox_document *document = self->document;
  tc_firefox_row row = {self->all.count, process};
  tc_firefox_put(document, "%s\n{\"name\":", row.index ? "," : "");
  tc_json_put_string(&document->text, tc_buf_view(&self->name));
  tc_buf_put_byte(&document->text, ',');
  put_ids(self, &row, thread);
  tc_firefox_put(document,
                 ",\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
                 "\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],\n\"samples\":");
  row.samples =
      tc_columns_open_table(&document->columns, TC_FIREFOX_THREADS, tc_firefox_take_text(document), "stack time");
  row.markers = tc_columns_open_table(&document->columns, TC_FIREFOX_THREADS, TC_STR(",\n\"markers\":"),
                                      "name startTime endTime phase category data");
  if (!TC_VEC_PUSH(document->ctx, &self->all, row)) return NULL;
  uint32_t *first = tc_map_entry(document->ctx, &self->row_by_key, process, FIRST_OF_PROCESS);
  if (first && !*first) *first = self->all.count;
  return &TC_VEC_LAST(&self->all);
}

static void put_name(tc_firefox_rows *self, uint32_t name, const char *fallback, int64_t number) {
  tc_buf_put(&self->name, name ? tc_trace_string(self->document->trace, name) : tc_str_of(fallback));
  if (!name) tc_buf_put_int(&self->name, number);
}

static void make_name(tc_firefox_rows *self, tc_row part, uint32_t index) {
  const tc_trace *trace = self->document->trace;
  self->name.size = 0;
  switch (part) {
    case TC_ON_THREAD:
      put_name(self, trace->identities.threads.items[index].name, "Thread ",
               trace->identities.threads.items[index].tid);
      break;
    case TC_ON_TRACK: {
      const tc_track *track = &trace->tracks.items[index];
      put_name(self, track->title ? track->title : track->name, "Track ", index);
      break;
    }
    case TC_ON_CPU: put_name(self, 0, "CPU ", index); break;
    case TC_ON_COOKIE: TC_BUF_PUT(&self->name, "Async"); break;
    default: TC_BUF_PUT(&self->name, "Events");
  }
}

static uint32_t index_of(const tc_place *place, tc_row part) {
  switch (part) {
    case TC_ON_THREAD: return place->thread;
    case TC_ON_TRACK: return place->track;
    case TC_ON_CPU: return place->cpu;
    default: return TC_NONE;
  }
}

static tc_firefox_row *need_row(tc_firefox_rows *self, const tc_place *place, tc_row part, const char *second_sampler) {
  uint32_t process = process_of(place);
  uint32_t index = index_of(place, part);
  if (index == TC_NONE) {
    index = process;
    if (part != TC_ON_COOKIE) part = TC_ON_PROCESS;
  }
  uint64_t key = (uint64_t)part << 32 | index, subkey = (uintptr_t)second_sampler;
  uint32_t number = tc_map_get(&self->row_by_key, key, subkey);
  if (number) return &self->all.items[number - 1];
  make_name(self, part, index);
  if (second_sampler) {
    TC_BUF_PUT(&self->name, " (");
    tc_buf_put(&self->name, tc_str_of(second_sampler));
    TC_BUF_PUT(&self->name, ")");
  }
  bool is_thread = part == TC_ON_THREAD && !second_sampler;
  tc_firefox_row *row = add_row(self, part == TC_ON_CPU ? 0 : process,
                                is_thread ? &self->document->trace->identities.threads.items[index] : NULL);
  if (row) tc_map_set(self->document->ctx, &self->row_by_key, key, subkey, self->all.count);
  return row;
}

tc_firefox_row *tc_firefox_row_of(tc_firefox_rows *self, const tc_place *place, tc_row part) {
  return need_row(self, place, part, NULL);
}

tc_firefox_row *tc_firefox_row_of_samples(tc_firefox_rows *self, const tc_place *place, const char *sampler) {
  tc_firefox_row *row = need_row(self, place, TC_ON_THREAD, NULL);
  if (row && row->sampler && row->sampler != sampler) row = need_row(self, place, TC_ON_THREAD, sampler);
  if (row) row->sampler = sampler;
  return row;
}

tc_firefox_row *tc_firefox_row_in_process(tc_firefox_rows *self, const tc_place *place) {
  uint32_t number = tc_map_get(&self->row_by_key, process_of(place), FIRST_OF_PROCESS);
  return number ? &self->all.items[number - 1] : need_row(self, place, TC_ON_PROCESS, NULL);
}

void tc_firefox_close_row(tc_firefox_rows *self, const tc_firefox_row *row) {
  tc_columns *columns = &self->document->columns;
  tc_columns_close_table(columns, &row->samples, ",\"weight\":null,\"weightType\":\"samples\"", TC_STR(""));
  tc_columns_close_table(columns, &row->markers, "", TC_STR(",\"showMarkersInTimeline\":true}"));
}
