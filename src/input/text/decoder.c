// The decoder of JSON and of systrace, which one reader serves since each can hold the other.
#include "input/decoder.h"
#include "base/json_value.h"
#include "input/text/decoding.h"
#include "input/text/reader.h"
#include "input/text/source_facts.h"

static const tc_anomaly REPEATED_MEMBER = {
    "json_member_repeated", "top-level members of joined JSON traces that an earlier one has the key of, left out"};
static const tc_anomaly NO_EVENTS = {"no_events", "inputs that hold no events", TC_CAVEAT};

typedef struct {
  tc_text_input input;
  tc_text_reader *reader;
  enum { COPIED, PROCESS_DUMP, PAGE_METADATA, SKIPPED } member;
  tc_source_fact fact;
  bool has_item;
  tc_map keys;
  tc_buf process_dump, clock_domain;
} text_decoder;

static void *create(const tc_decoder_setup *setup) {
  tc_trace *trace = setup->trace;
  text_decoder *self = TC_NEW(trace->ctx, text_decoder);
  if (!self) return NULL;
  *self =
      (text_decoder){tc_text_input_make(trace, setup->wants_events), tc_text_reader_create(trace->ctx, setup->input),
                     .process_dump = tc_buf_make(trace->ctx), .clock_domain = tc_buf_make(trace->ctx)};
  return self;
}

// Only at the first item, since a page may turn out to be no more than a packed JSON file.
static void settle_format(text_decoder *self) {
  self->has_item = true;
  self->input.is_json_file = tc_text_reader_format(self->reader) == TC_FORMAT_JSON;
  // All of a JSON file is kept as it is, so nothing need be added to it.
  tc_kept_text *kept = &self->input.trace->kept_text;
  kept->settles_names = kept->settles_metadata = kept->settles_process_list = self->input.is_json_file;
  kept->settles_header = kept->settles_clock_sync = self->input.is_json_file;
  self->input.rewrites_lines = self->input.wants_events && !self->input.is_json_file;
}

static void add_to_document(text_decoder *self, tc_str text) {
  if (self->input.wants_events)
    tc_store_add(self->input.trace->lanes[TC_LANE_DOCUMENT], 0, TC_RECORD_DOCUMENT_TEXT, text);
}

// Also notes the key, unless there are more of them than any real trace has.
static bool is_known_key(text_decoder *self, tc_str key) {
  const uint32_t max_keys = 1 << 16;
  uint64_t hash = tc_str_hash(key, 0);
  if (tc_map_get(&self->keys, hash, 0)) return true;
  if (self->keys.count < max_keys) tc_map_set(self->input.trace->ctx, &self->keys, hash, 0, true);
  return false;
}

static void start_member(text_decoder *self, const tc_text_item *item) {
  self->fact = tc_source_fact_of(item->key);
  // A page may hold several JSON traces, and the writer adds members of its own to them.
  bool is_in_page = !self->input.is_json_file;
  self->member = is_in_page && tc_str_equals(item->key, TC_STR("metadata")) ? PAGE_METADATA : SKIPPED;
  if (is_in_page && tc_is_among(item->key, "metadata displayTimeUnit")) return;
  bool is_repeated = is_known_key(self, item->key) && (is_in_page || item->may_repeat);
  if (is_repeated || (is_in_page && tc_is_among(item->key, "systemTraceEvents androidProcessDump"))) {
    tc_count(self->input.trace->ctx, &REPEATED_MEMBER);
    return;
  }
  self->member =
      item->text.data[0] == '"' && tc_str_equals(item->key, TC_STR("androidProcessDump")) ? PROCESS_DUMP : COPIED;
  add_to_document(self, TC_STR(",\n\""));
  add_to_document(self, item->key);
  add_to_document(self, TC_STR("\":"));
}

static void read_process_dump(text_decoder *self, const tc_text_item *part) {
  tc_buf *text = &self->process_dump;
  tc_json_unescape(text, part->text);
  tc_str rest = tc_buf_view(text);
  for (size_t size; (size = tc_find_newline(rest)) < rest.size; rest = tc_str_skip(rest, size + 1)) {
    tc_text_input_add_process_row(&self->input, tc_str_first(rest, size));
  }
  // Less the closing quote.
  if (part->is_last && rest.size) tc_text_input_add_process_row(&self->input, tc_str_first(rest, rest.size - 1));
  tc_buf_drop_first(text, part->is_last || rest.size > TC_MAX_LINE_BYTES ? text->size : text->size - rest.size);
}

static void add_part(text_decoder *self, const tc_text_item *part) {
  tc_source_fact_add(&self->input.trace->origins, self->fact, part);
  if (self->member == PROCESS_DUMP) read_process_dump(self, part);
  if (self->member <= PROCESS_DUMP) add_to_document(self, part->text);
  if (self->member != PAGE_METADATA || !part->key.size) return;
  tc_str key = tc_json_text(tc_json_quoted_key(part->key), &self->input.scratch);
  tc_buf *value =
      tc_str_equals(key, TC_STR("clock-domain")) ? &self->clock_domain : tc_trace_metadata(self->input.trace, key, 0);
  if (!value) return;
  value->size = 0;
  tc_buf_put(value, part->child);
}

static void finish(text_decoder *self) {
  tc_trace *trace = self->input.trace;
  tc_text_input_finish(&self->input);
  // The legacy viewer refuses a clock that no marker links to the kernel's.
  tc_buf *domain = self->clock_domain.size && self->input.has_shared_sync
                       ? tc_trace_metadata(trace, TC_STR("clock-domain"), 0)
                       : NULL;
  if (domain) tc_buf_put(domain, tc_buf_view(&self->clock_domain));
  if (!self->input.is_json_file && !self->input.has_line_event && !trace->lanes[TC_LANE_EVENTS]->count)
    tc_tell(trace->ctx, &NO_EVENTS, "the systrace has no events");
}

// An archive may hold thousands of traces.
static void destroy(text_decoder *self) {
  tc_ctx *ctx = self->input.trace->ctx;
  tc_buf *buffers[] = {&self->input.long_line, &self->input.scratch, &self->process_dump};
  for (size_t index = 0; index < TC_COUNT_OF(buffers); index++) tc_buf_free(buffers[index]);
  tc_text_reader_destroy(self->reader);
  tc_map_free(ctx, &self->keys);
  tc_free(ctx, self);
}

static tc_step step(void *state) {
  text_decoder *self = state;
  for (tc_text_item item;;) {
    tc_text_state found = tc_text_reader_next(self->reader, &item);
    if (!self->has_item && found != TC_TEXT_PAUSE && found != TC_TEXT_STARVED) settle_format(self);
    switch (found) {
      case TC_TEXT_EVENT: tc_text_input_add_event(&self->input, &item.event); break;
      case TC_TEXT_LINE: tc_text_input_add_line(&self->input, &item); break;
      case TC_TEXT_MEMBER: start_member(self, &item); break;
      case TC_TEXT_PART: add_part(self, &item); break;
      case TC_TEXT_PAUSE: return TC_STEP_BUSY;
      case TC_TEXT_STARVED: return TC_STEP_NEED_INPUT;
      case TC_TEXT_ENDED:
        finish(self);
        destroy(self);
        return TC_STEP_DONE;
    }
  }
}

const tc_decoder tc_decoder_text = {create, step};
