#include "output/json/events.h"

#include "base/json_text.h"
#include "base/numbers.h"
#include "output/json/args.h"
#include "output/plain_strings.h"

// For all of an event but its texts and args.
enum { EVENT_ROOM = 20 * TC_NUMBER_ROOM };

struct tc_json_writer {
  tc_trace *trace;
  tc_buf *out;
  tc_args_printer *args;
  bool needs_comma;
  // From a pid and a counter's name to the first track that had them.
  tc_map counter_tracks;
  tc_plain_strings plain;
};

tc_json_writer *tc_json_writer_create(tc_trace *trace, tc_buf *out) {
  tc_json_writer *writer = TC_NEW(trace->ctx, tc_json_writer);
  if (writer) *writer = (tc_json_writer){trace, out, tc_args_printer_create(trace, TC_ARGS_JSON)};
  return tc_failed(trace->ctx) ? NULL : writer;
}

void tc_json_writer_start(tc_json_writer *writer, bool is_measuring) { writer->needs_comma = is_measuring; }

TC_INLINE uint8_t *print_separator(tc_json_writer *writer, uint8_t *at) {
  *at = ',';
  at += writer->needs_comma;
  writer->needs_comma = true;
  return TC_PRINT(at, "\n");
}

static void write_verbatim(tc_json_writer *writer, tc_str text) {
  uint8_t *at = text.size ? tc_buf_reserve(writer->out, text.size + 2) : NULL;
  if (at) tc_buf_commit(writer->out, tc_copy(print_separator(writer, at), text.data, text.size));
}

TC_INLINE uint8_t *print_text(tc_json_writer *writer, uint8_t *at, tc_text text) {
  return tc_is_plain_string(&writer->plain, writer->trace, text.id) ? tc_copy(at, text.str.data, text.str.size)
                                                                    : tc_json_print_escaped(at, text.str);
}

// What every event starts with. It leaves room for the rest but the args, and for `more_text` bytes of it to be
// escaped. NULL when out of memory.
TC_INLINE uint8_t *print_head_inline(tc_json_writer *writer, char phase, tc_text name, tc_text category,
                                     const tc_place *place, int64_t ts_ns, size_t more_text) {
  uint8_t *at =
      tc_buf_reserve(writer->out, (name.str.size + category.str.size + more_text) * TC_JSON_MAX_EXPANSION + EVENT_ROOM);
  if (!at) return NULL;
  at = TC_PRINT(print_separator(writer, at), "{\"ph\":\"");
  if (TC_LIKELY(phase >= '(' && phase != '\\')) {
    *at++ = (uint8_t)phase;
  } else {
    at = tc_json_print_escaped(at, (tc_str){(const uint8_t *)&phase, 1});
  }
  at = print_text(writer, TC_PRINT(at, "\",\"name\":\""), name);
  at = print_text(writer, TC_PRINT(at, "\",\"cat\":\""), category);
  at = tc_print_int(TC_PRINT(at, "\",\"pid\":"), place->pid);
  at = tc_print_int(TC_PRINT(at, ",\"tid\":"), place->tid);
  return tc_print_microseconds(TC_PRINT(at, ",\"ts\":"), ts_ns);
}

// The same, for the rarer kinds of event.
static uint8_t *print_head(tc_json_writer *writer, char phase, tc_str name, tc_str category, const tc_place *place,
                           int64_t ts_ns) {
  return print_head_inline(writer, phase, (tc_text){name, 0}, (tc_text){category, 0}, place, ts_ns, 0);
}

static uint8_t *print_id(uint8_t *at, tc_id_kind kind, uint64_t id) {
  if (kind == TC_ID_PLAIN) return TC_PRINT(tc_print_hex(TC_PRINT(at, ",\"id\":\"0x"), id, 1), "\"");
  at = kind == TC_ID_LOCAL ? TC_PRINT(at, ",\"id2\":{\"local\":\"0x") : TC_PRINT(at, ",\"id2\":{\"global\":\"0x");
  return TC_PRINT(tc_print_hex(at, id, 1), "\"}");
}

static bool is_async(char phase) {
  return phase == 'b' || phase == 'e' || phase == 'n' || phase == 'S' || phase == 'T' || phase == 'p' || phase == 'F';
}

// Writes all of an event but its args. `moment` has its times; `end`, unless NULL, gives it durations.
TC_INLINE bool put_event(tc_json_writer *writer, char phase, const tc_slice *slice, const tc_slice_end *moment,
                         const tc_slice_end *end) {
  uint8_t *at = print_head_inline(writer, phase, slice->name, slice->category, &slice->place, moment->ts_ns,
                                  slice->id_scope.size);
  if (!at) return false;
  if (end && !end->is_missing)
    at = tc_print_microseconds(TC_PRINT(at, ",\"dur\":"), tc_wrapping_sub(end->ts_ns, slice->ts_ns));
  if (moment->has_thread_ns) {
    at = tc_print_microseconds(TC_PRINT(at, ",\"tts\":"), moment->thread_ns);
    if (end && end->has_thread_ns)
      at = tc_print_microseconds(TC_PRINT(at, ",\"tdur\":"), tc_wrapping_sub(end->thread_ns, slice->thread_ns));
    if (is_async(phase)) at = TC_PRINT(at, ",\"use_async_tts\":1");
  }
  if (moment->has_instructions) {
    at = tc_print_int(TC_PRINT(at, ",\"ticount\":"), moment->instructions);
    if (end && end->has_instructions)
      at = tc_print_int(TC_PRINT(at, ",\"tidelta\":"), tc_wrapping_sub(end->instructions, slice->instructions));
  }
  if (phase == 'I' || phase == 'R') {
    at = TC_PRINT(at, ",\"s\":\"t\"");
    if (slice->instant_scope) at[-2] = (uint8_t)slice->instant_scope;
  }
  if (slice->id_kind) at = print_id(at, slice->id_kind, slice->id);
  if (slice->id_scope.size) at = TC_PRINT(tc_json_print_escaped(TC_PRINT(at, ",\"scope\":\""), slice->id_scope), "\"");
  tc_buf_commit(writer->out, TC_PRINT(at, ",\"args\":"));
  return true;
}

// Writes an event at the slice's start.
static void write_slice(tc_json_writer *writer, char phase, const tc_slice *slice, const tc_slice_end *end,
                        tc_str end_args) {
  tc_slice_end start = {false,        slice->has_thread_ns, slice->has_instructions,
                        slice->ts_ns, slice->thread_ns,     slice->instructions};
  if (!put_event(writer, phase, slice, &start, end)) return;
  tc_str track_name = {0};
  if ((phase == 'b' || phase == 'n') && slice->place.track != TC_NONE) {
    track_name = tc_trace_string(writer->trace, writer->trace->tracks.items[slice->place.track].path);
    if (tc_str_equals(track_name, slice->name.str)) track_name.size = 0;
  }
  if (phase == 'O') {
    tc_args_print_snapshot(writer->args, writer->out, slice->args);
  } else if (!slice->args.size && !end_args.size && !track_name.size) {
    TC_BUF_PUT(writer->out, "{}");
  } else {
    tc_args_print(writer->args, writer->out, slice->args, end_args, track_name);
  }
  tc_buf_put_byte(writer->out, '}');
}

static void write_instant(void *self, tc_slice *slice) {
  if (slice->verbatim.size) {
    write_verbatim(self, slice->verbatim);
  } else {
    write_slice(self, slice->phase, slice, NULL, TC_STR(""));
  }
}

// A slice on a thread's stack is written when it ends.
static void write_begin(void *self, tc_slice *slice) {
  if (slice->phase != 'X' || slice->verbatim.size) write_instant(self, slice);
}

static char closing_phase(char phase) { return (char)(phase == 'S' ? 'F' : phase == 'B' ? 'E' : 'e'); }

static void write_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_json_writer *writer = self;
  if (slice->verbatim.size) {
    write_verbatim(writer, end->verbatim);
  } else if (slice->phase == 'X' && end->is_missing) {
    write_slice(writer, 'B', slice, NULL, TC_STR(""));
  } else if (slice->phase == 'X') {
    bool is_instant = end->ts_ns == slice->ts_ns && !slice->is_marker;
    write_slice(writer, is_instant ? 'I' : 'X', slice, is_instant ? NULL : end, end->args);
  } else if (!end->is_missing && put_event(writer, closing_phase(slice->phase), slice, end, NULL)) {
    tc_args_print_changes(writer->args, writer->out, slice->args, end->args);
    tc_buf_put_byte(writer->out, '}');
  }
}

static void write_other(void *self, const tc_slice *event, const tc_slice_end *end) {
  if (event->verbatim.size) {
    write_verbatim(self, event->verbatim);
  } else {
    write_slice(self, event->phase, event, end, TC_STR(""));
  }
}

static void write_sample(void *self, const tc_sample *sample) {
  tc_json_writer *writer = self;
  tc_trace *trace = writer->trace;
  if (sample->is_from_json) {
    write_verbatim(writer, sample->verbatim);
    return;
  }
  const tc_track *track = &trace->tracks.items[sample->place.track];
  uint32_t *first = tc_map_entry(trace->ctx, &writer->counter_tracks, (uint32_t)sample->place.pid, track->name);
  uint8_t *at = print_head(writer, 'C', track->name ? tc_trace_string(trace, track->name) : TC_STR("counter"),
                           tc_trace_string(trace, track->categories), &sample->place, sample->ts_ns);
  if (!first || !at) return;
  if (!*first) *first = sample->place.track;
  if (*first != sample->place.track) at = print_id(at, TC_ID_PLAIN, sample->place.track);
  at = TC_PRINT(at, ",\"args\":{\"value\":");
  at = sample->is_integer ? tc_print_int(at, sample->integer) : tc_print_double(at, sample->value);
  tc_buf_commit(writer->out, TC_PRINT(at, "}}"));
}

static void write_arrow(void *self, const tc_arrow *arrow) {
  tc_json_writer *writer = self;
  for (int is_head = 0; is_head < 2 && arrow->is_drawn; is_head++) {
    const tc_arrow_end *end = is_head ? &arrow->to : &arrow->from;
    uint8_t *at = print_head(writer, is_head ? 'f' : 's', arrow->name, arrow->category, &end->place, end->ts_ns);
    if (!at) return;
    at = tc_print_uint(TC_PRINT(at, ",\"id\":"), arrow->number);
    tc_buf_commit(writer->out, is_head ? TC_PRINT(at, ",\"bp\":\"e\",\"args\":{}}") : TC_PRINT(at, ",\"args\":{}}"));
  }
}

tc_sink tc_json_sink(tc_json_writer *writer) {
  return (tc_sink){writer, NULL, write_begin, write_end, write_instant, write_sample, write_arrow, write_other};
}

void tc_json_start_metadata(tc_json_writer *writer, int32_t pid, int64_t tid, const char *name, const char *key) {
  uint8_t *at = print_head(writer, 'M', tc_str_of(name), TC_STR("__metadata"), &(tc_place){.pid = pid, .tid = tid}, 0);
  if (!at) return;
  tc_buf_commit(writer->out, TC_PRINT(at, ",\"args\":{"));
  tc_json_put_string(writer->out, tc_str_of(key));
  tc_buf_put_byte(writer->out, ':');
}
