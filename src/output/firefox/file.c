#include "output/firefox/file.h"

#include <inttypes.h>
#include <math.h>

#include "base/json_text.h"
#include "base/words.h"
#include "output/firefox/rows.h"
#include "output/json/args.h"

static const tc_anomaly NO_KERNEL_FORM = {"not_in_firefox_kernel",
                                          "kernel events that a Firefox profile has no form for, left out", TC_CAVEAT};
static const tc_anomaly NO_FORM = {
    "not_in_firefox", "flows, memory dumps and other events that a Firefox profile has no form for, left out",
    TC_CAVEAT};

// The profiler upgrades what is older than its own version, and refuses what is newer.
enum { PROCESSED_VERSION = 63, GECKO_VERSION = 34 };
enum { INSTANT, INTERVAL, INTERVAL_START };
enum { GAP_SIZES = 64 };

// In the order of tc_firefox_category. The grey one is the default.
static const char *const CATEGORIES[][2] = {{"Other", "grey"},        {"Native", "blue"},       {"Kernel", "orange"},
                                            {"JavaScript", "yellow"}, {"Trace event", "green"}, {"System", "purple"}};

static const char MARKER_SCHEMA[] =
    "{\"name\":\"%s\",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],\"isStackBased\":%s,"
    "\"chartLabel\":\"{marker.name}\",\"tableLabel\":\"{marker.data.args}\",\"fields\":["
    "{\"key\":\"cat\",\"label\":\"Trace category\",\"format\":\"unique-string\"},"
    "{\"key\":\"args\",\"label\":\"Arguments\",\"format\":\"string\"}]}";

typedef struct {
  tc_column_table samples;
  double value;
} counter;

struct tc_firefox {
  tc_firefox_document document;
  tc_buf *out;
  int64_t limit_ns;
  tc_firefox_stacks stacks;
  tc_firefox_rows rows;
  TC_VEC(counter) counters;
  tc_map counter_by_track;
  tc_args_printer *printer;
  tc_buf args;
  // The gaps between the samples of a thread, by their highest bit.
  struct {
    double count, sum_ns;
  } gaps[GAP_SIZES];
};

tc_firefox *tc_firefox_create(const tc_consumer_setup *setup) {
  tc_ctx *ctx = setup->trace->ctx;
  tc_firefox *self = TC_NEW(ctx, tc_firefox);
  if (!self) return NULL;
  tc_firefox_document_init(&self->document, setup->trace);
  if (tc_failed(ctx)) return NULL;
  self->out = setup->out;
  self->rows = (tc_firefox_rows){&self->document, .name = tc_buf_make(ctx)};
  self->printer = tc_args_printer_create(setup->trace);
  self->args = tc_buf_make(ctx);
  tc_firefox_stacks_open(&self->stacks, &self->document);
  tc_columns_make(&self->document.columns, TC_FIREFOX_THREADS, TC_STR(",\n\"threads\":["));
  tc_columns_make(&self->document.columns, TC_FIREFOX_COUNTERS, TC_STR("],\n\"counters\":["));
  return self;
}

void tc_firefox_start(tc_firefox *self, int64_t start_ns, int64_t end_ns) {
  self->document.start_ns = self->document.end_ns = start_ns;
  self->limit_ns = end_ns;
}

tc_firefox_stacks *tc_firefox_stacks_of(tc_firefox *self) { return &self->stacks; }

void tc_firefox_add_sample(tc_firefox *self, const tc_place *place, const char *sampler, int64_t ts_ns,
                           uint32_t stack) {
  tc_firefox_document *document = &self->document;
  tc_firefox_row *row = tc_firefox_row_of_samples(&self->rows, place, sampler);
  if (!row) return;
  uint64_t gap_ns = (uint64_t)ts_ns - (uint64_t)row->last_sample_ns;
  if (row->samples.length && gap_ns) {
    self->gaps[__builtin_clzll(gap_ns)].count++;
    self->gaps[__builtin_clzll(gap_ns)].sum_ns += (double)gap_ns;
  }
  row->last_sample_ns = ts_ns;
  tc_buf_put_uint(&document->text, stack);
  tc_buf_put_byte(&document->text, '\t');
  tc_firefox_put_time(document, ts_ns);
  tc_columns_add_row(&document->columns, &row->samples, tc_firefox_take_text(document));
}

// The args are one text: the profiler shows only the members that its schema names, and gives some a meaning.
static void put_marker_data(tc_firefox *self, const tc_slice *slice, tc_str end_args) {
  tc_buf *text = &self->document.text;
  tc_buf_put(text, slice->row == TC_ON_COOKIE ? TC_STR("{\"type\":\"Async\"") : TC_STR("{\"type\":\"Slice\""));
  if (slice->category.str.size) {
    TC_BUF_PUT(text, ",\"cat\":");
    tc_buf_put_uint(text, tc_firefox_string(&self->document, slice->category.str));
  }
  self->args.size = 0;
  if (slice->args.size || end_args.size) tc_args_print(self->printer, &self->args, slice->args, end_args, TC_STR(""));
  if (self->args.size > sizeof "{}") {
    TC_BUF_PUT(text, ",\"args\":");
    tc_json_put_string(text, tc_buf_view(&self->args));
  }
  tc_buf_put_byte(text, '}');
}

// `end` is NULL for an instant.
static void add_marker(tc_firefox *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_firefox_document *document = &self->document;
  tc_buf *text = &document->text;
  tc_firefox_row *row = tc_firefox_row_of(&self->rows, &slice->place, slice->row);
  if (!row) return;
  int phase = !end ? INSTANT : end->is_missing ? INTERVAL_START : INTERVAL;
  tc_buf_put_uint(text, tc_firefox_string(document, slice->name.str));
  tc_buf_put_byte(text, '\t');
  tc_firefox_put_time(document, slice->start.ts_ns);
  tc_buf_put_byte(text, '\t');
  if (phase == INTERVAL) {
    tc_firefox_put_time(document, TC_MAX(end->at.ts_ns, slice->start.ts_ns));
  } else {
    TC_BUF_PUT(text, "null");
  }
  tc_buf_put_byte(text, '\t');
  tc_buf_put_int(text, phase);
  tc_buf_put_byte(text, '\t');
  tc_buf_put_uint(text, slice->is_from_kernel ? TC_FIREFOX_SYSTEM : TC_FIREFOX_EVENT);
  tc_buf_put_byte(text, '\t');
  put_marker_data(self, slice, phase == INTERVAL ? end->args : TC_STR(""));
  tc_columns_add_row(&document->columns, &row->markers, tc_firefox_take_text(document));
}

// A marker is written when it ends. The profiler sorts them.
static void skip_begin(void *self, tc_slice *slice) {
  (void)self;
  (void)slice;
}

static void add_slice(void *self, const tc_slice *slice, const tc_slice_end *end) { add_marker(self, slice, end); }

// Chrome's stack samples reach the timeline as instants too, but they are in the file as samples.
static void add_instant(void *self, tc_slice *slice) {
  if (slice->verbatim.size || !tc_str_equals(slice->name.str, TC_STR("StackCpuSampling")))
    add_marker(self, slice, NULL);
}

static void put_counter_name(tc_firefox *self, const tc_track *track) {
  tc_json_put_string(&self->document.text,
                     tc_trace_string(self->document.trace, track->title ? track->title : track->name));
}

static counter *add_counter(tc_firefox *self, const tc_place *place) {
  tc_firefox_document *document = &self->document;
  const tc_track *track = &document->trace->tracks.items[place->track];
  const tc_firefox_row *row = tc_firefox_row_in_process(&self->rows, place);
  if (!row) return NULL;
  tc_firefox_put(document, "%s\n{\"mainThreadIndex\":%" PRIu32 ",", self->counters.count ? "," : "", row->index);
  tc_firefox_put_pid(&self->rows, row);
  tc_firefox_put(document, ",\"category\":\"Counter\",\"name\":");
  put_counter_name(self, track);
  tc_firefox_put(document, ",\"description\":");
  tc_json_put_string(&document->text, tc_trace_string(document->trace, track->description));
  tc_firefox_put(document,
                 ",\"display\":{\"graphType\":\"line-accumulated\",\"color\":\"teal\",\"sortWeight\":50,"
                 "\"markerSchemaLocation\":null,\"unit\":");
  tc_json_put_string(&document->text, tc_trace_string(document->trace, track->unit));
  tc_firefox_put(document, ",\"label\":");
  put_counter_name(self, track);
  tc_firefox_put(document,
                 ",\"tooltipRows\":[{\"type\":\"value\",\"source\":\"accumulated\",\"label\":\"value\","
                 "\"format\":{\"unit\":\"number\"}}]},\n\"samples\":");
  counter added = {
      tc_columns_open_table(&document->columns, TC_FIREFOX_COUNTERS, tc_firefox_take_text(document), "time count")};
  if (!TC_VEC_PUSH(document->ctx, &self->counters, added)) return NULL;
  tc_map_set(document->ctx, &self->counter_by_track, place->track, 0, self->counters.count);
  return &TC_VEC_LAST(&self->counters);
}

// The format has only changes, which the profiler adds up.
static void add_value(void *state, const tc_sample *sample) {
  const double max_value = 1e300;
  tc_firefox *self = state;
  tc_firefox_document *document = &self->document;
  uint32_t number = tc_map_get(&self->counter_by_track, sample->place.track, 0);
  counter *of = number ? &self->counters.items[number - 1] : add_counter(self, &sample->place);
  if (!of) return;
  double value = fmax(-max_value, fmin(sample->value, max_value));
  tc_firefox_put_time(document, sample->ts_ns);
  tc_buf_put_byte(&document->text, '\t');
  tc_json_put_double(&document->text, value - of->value);
  of->value = value;
  tc_columns_add_row(&document->columns, &of->samples, tc_firefox_take_text(document));
}

static void leave_out_arrow(void *self, const tc_arrow *arrow) {
  (void)arrow;
  tc_count(((tc_firefox *)self)->document.ctx, &NO_FORM);
}

// Metadata is in the names, and V8's profiles are in the samples.
static void leave_out_event(void *self, const tc_json_only_event *only) {
  if (only->event.start.ts_ns == TC_NO_TIME || tc_is_among(only->event.name.str, "Profile ProfileChunk")) return;
  tc_count(((tc_firefox *)self)->document.ctx, &NO_FORM);
}

static bool plan_events(void *self, tc_replay_plan *plan) {
  plan->lane = TC_LANE_EVENTS;
  plan->sink = (tc_sink){self,
                         .begin = skip_begin,
                         .end = add_slice,
                         .instant = add_instant,
                         .sample = add_value,
                         .arrow = leave_out_arrow,
                         .json_only = leave_out_event};
  plan->is_last_of_lane = true;
  return true;
}

static bool plan_kernel(void *self, tc_replay_plan *plan) {
  plan_events(self, plan);
  plan->lane = TC_LANE_SYSTEM;
  plan->wants =
      (tc_wants){.markers = true, .derived = TC_DERIVE_COUNTERS | TC_DERIVE_SLICES, .underived = &NO_KERNEL_FORM};
  return true;
}

static bool close_row(void *state, uint32_t index) {
  tc_firefox *self = state;
  // The profiler refuses a profile without a thread.
  if (!self->rows.all.count) tc_firefox_row_of(&self->rows, &(tc_place){.process = TC_NONE}, TC_ON_TRACE);
  if (index >= self->rows.all.count) return false;
  tc_firefox_close_row(&self->rows, &self->rows.all.items[index]);
  return true;
}

static bool close_counter(void *state, uint32_t index) {
  tc_firefox *self = state;
  if (index == self->counters.count) return false;
  tc_columns_close_table(&self->document.columns, &self->counters.items[index].samples, "", TC_STR("}"));
  return true;
}

// The mean of the most common size of gap, since a thread that sleeps has longer ones.
static double interval_ms(const tc_firefox *self) {
  size_t common = 0;
  for (size_t size = 1; size < GAP_SIZES; size++) {
    if (self->gaps[size].count > self->gaps[common].count) common = size;
  }
  return self->gaps[common].count > 0 ? round(self->gaps[common].sum_ns / self->gaps[common].count) / 1e6 : 1;
}

static void put_meta(tc_firefox *self) {
  tc_firefox_document *document = &self->document;
  tc_firefox_put(document,
                 "{\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,\"product\":\"Trace\","
                 "\"importedFrom\":\"traceconv-wasm\",\"processType\":0,\"stackwalk\":0,\"symbolicated\":true,"
                 "\"symbolicationNotSupported\":true,\"sourceCodeIsNotOnSearchfox\":true,\"startTime\":0,\"interval\":",
                 PROCESSED_VERSION, GECKO_VERSION);
  tc_json_put_double(&document->text, interval_ms(self));
  // The profiler's range leaves out its own end.
  tc_firefox_put(document, ",\"profilingStartTime\":0,\"profilingEndTime\":");
  tc_firefox_put_time(
      document, TC_MIN(TC_MAX(TC_MIN(document->end_ns, self->limit_ns), document->start_ns), INT64_MAX - 1000) + 1000);
  tc_firefox_put(document,
                 ",\"extra\":[{\"label\":\"Trace\",\"entries\":[{\"label\":\"Timestamp of time 0 (ns)\","
                 "\"format\":\"string\",\"value\":\"%" PRId64 "\"}]}],\n\"categories\":[",
                 document->start_ns);
  for (size_t index = 0; index < TC_COUNT_OF(CATEGORIES); index++) {
    tc_firefox_put(document, "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}", index ? "," : "",
                   CATEGORIES[index][0], CATEGORIES[index][1]);
  }
  tc_firefox_put(document, "],\n\"markerSchema\":[");
  tc_firefox_put(document, MARKER_SCHEMA, "Slice", "true");
  tc_firefox_put(document, ",");
  tc_firefox_put(document, MARKER_SCHEMA, "Async", "false");
  tc_firefox_put(document, "]},\n\"libs\":[]");
}

static bool close_file(void *state, uint32_t index) {
  (void)index;
  tc_firefox *self = state;
  tc_firefox_stacks_close(&self->stacks);
  put_meta(self);
  tc_columns_make(&self->document.columns, TC_FIREFOX_META, tc_firefox_take_text(&self->document));
  tc_columns_make(&self->document.columns, TC_FIREFOX_COUNTERS, TC_STR("]}\n"));
  return false;
}

static bool copy_text(void *state, uint32_t index) {
  tc_firefox *self = state;
  return tc_columns_copy(&self->document.columns, index, self->out);
}

const tc_part tc_firefox_parts[] = {
    {.plan = plan_events}, {.plan = plan_kernel}, {close_row}, {close_counter}, {close_file}, {copy_text}, {0},
};
