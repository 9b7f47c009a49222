#include "output/json/events.h"

#include "base/json_text.h"
#include "base/numbers.h"
#include "output/json/args.h"

// For all of an event but its texts and args.
enum { EVENT_ROOM = 20 * TC_NUMBER_ROOM };

// Most events repeat the name and category of an earlier one, so the text of each pair is made once.
enum { CACHED_NAME_BITS = 11, CACHED_NAMES = 1 << CACHED_NAME_BITS, CACHED_NAME_BYTES = 112 };
typedef struct {
  uint8_t text[CACHED_NAME_BYTES];
  uint32_t size;
} ready_names;

struct tc_json_writer {
  tc_trace *trace;
  tc_buf *out;
  tc_args_printer *args;
  bool is_portable, needs_comma;
  // From a pid and a counter's name to the first track that had them.
  tc_map counter_tracks;
  const tc_json_id_table *ids;
  // By track: the pool id of its path, plus 1.
  tc_map paths;
  // Not zeroed, but for the keys, so that a small trace touches few of its pages.
  uint64_t name_keys[CACHED_NAMES];
  ready_names *names;
};

tc_json_writer *tc_json_writer_create(tc_trace *trace, const tc_json_id_table *ids, tc_buf *out, bool is_portable) {
  tc_json_writer *writer = TC_NEW(trace->ctx, tc_json_writer);
  if (!writer) return NULL;
  *writer = (tc_json_writer){trace, out, tc_args_printer_create(trace), is_portable, .ids = ids};
  writer->names = tc_resize(trace->ctx, NULL, CACHED_NAMES, sizeof(ready_names));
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

// From the end of the phase up to the pid.
static uint8_t *print_names(uint8_t *at, tc_str name, tc_str category) {
  at = tc_json_print_escaped(TC_PRINT(at, "\",\"name\":\""), name);
  return TC_PRINT(tc_json_print_escaped(TC_PRINT(at, "\",\"cat\":\""), category), "\",\"pid\":");
}

TC_INLINE uint8_t *print_cached_names(tc_json_writer *writer, uint8_t *at, tc_text name, tc_text category) {
  if (!name.id || (!category.id && category.str.size)) return print_names(at, name.str, category.str);
  uint64_t key = (uint64_t)category.id << 32 | name.id;
  uint32_t place = (name.id * 0x9e3779b1U + category.id * 0x85ebca6bU) >> (32 - CACHED_NAME_BITS);
  ready_names *ready = &writer->names[place];
  if (TC_LIKELY(writer->name_keys[place] == key)) {
    tc_copy_fixed(at, ready->text, CACHED_NAME_BYTES);
    return at + ready->size;
  }
  uint8_t *end = print_names(at, name.str, category.str);
  if (end - at > CACHED_NAME_BYTES) return end;
  writer->name_keys[place] = key;
  ready->size = (uint32_t)(end - at);
  tc_copy_fixed(ready->text, at, CACHED_NAME_BYTES);
  return end;
}

// What every event starts with. It leaves room for the rest but the args, and `more_room` for further text.
// NULL when out of memory.
TC_INLINE uint8_t *print_head_inline(tc_json_writer *writer, char phase, tc_text name, tc_text category,
                                     tc_json_ids ids, int64_t ts_ns, size_t more_room) {
  uint8_t *at =
      tc_buf_reserve(writer->out, tc_json_room(name.str) + tc_json_room(category.str) + more_room + EVENT_ROOM);
  if (!at) return NULL;
  at = TC_PRINT(print_separator(writer, at), "{\"ph\":\"");
  if (TC_LIKELY(phase >= '(' && phase != '\\')) {
    *at++ = (uint8_t)phase;
  } else {
    at = tc_json_print_escaped(at, (tc_str){(const uint8_t *)&phase, 1});
  }
  at = tc_print_int(print_cached_names(writer, at, name, category), ids.pid);
  at = tc_print_int(TC_PRINT(at, ",\"tid\":"), ids.tid);
  return tc_print_microseconds(TC_PRINT(at, ",\"ts\":"), ts_ns);
}

// The same, for the rarer kinds of event.
static uint8_t *print_head(tc_json_writer *writer, char phase, tc_str name, tc_str category, tc_json_ids ids,
                           int64_t ts_ns) {
  return print_head_inline(writer, phase, (tc_text){name, 0}, (tc_text){category, 0}, ids, ts_ns, 0);
}

static uint8_t *print_id(uint8_t *at, tc_json_id_kind kind, uint64_t id) {
  if (kind == TC_ID_PLAIN) return TC_PRINT(tc_print_hex(TC_PRINT(at, ",\"id\":\"0x"), id, 1), "\"");
  at = kind == TC_ID_LOCAL ? TC_PRINT(at, ",\"id2\":{\"local\":\"0x") : TC_PRINT(at, ",\"id2\":{\"global\":\"0x");
  return TC_PRINT(tc_print_hex(at, id, 1), "\"}");
}

// How JSON spells one event.
typedef struct {
  char phase;
  // The member `s` of an instant, or 0.
  char scope;
  bool is_async;
  tc_json_id_kind id_kind;
  uint64_t id;
  tc_json_ids ids;
} spelling;

// The phases of a slice's begin and end, and of an instant.
typedef enum { BEGIN, END, INSTANT } edge;

static char async_phase(tc_variety variety, edge which) {
  if (variety == TC_STEP_INTO) return 'T';
  if (variety == TC_STEP_PAST) return 'p';
  return (variety == TC_STEPPED ? "SF" : "ben")[which];
}

TC_INLINE spelling spell(const tc_json_writer *writer, const tc_slice *slice, edge which) {
  spelling spelt = {.ids = tc_json_ids_of(writer->ids, &slice->place)};
  if (slice->row == TC_ON_TRACK || slice->row == TC_ON_COOKIE) {
    bool has_cookie = slice->cookie.reach != TC_NO_COOKIE;
    bool is_local = has_cookie ? slice->cookie.reach == TC_COOKIE_OF_PROCESS : slice->place.process != TC_NONE;
    spelt.phase = async_phase(slice->variety, which);
    spelt.is_async = true;
    spelt.id_kind = is_local ? TC_ID_LOCAL : TC_ID_PLAIN;
    spelt.id = has_cookie ? slice->cookie.value : slice->place.track;
  } else if (which == INSTANT) {
    spelt.phase = slice->variety == TC_MILESTONE ? 'R' : 'I';
    spelt.scope = (char)(slice->row == TC_ON_TRACE ? 'g' : slice->row == TC_ON_PROCESS ? 'p' : 't');
  } else {
    spelt.phase = which == BEGIN ? 'B' : 'E';
  }
  return spelt;
}

// Writes all of an event but its args. `end`, unless NULL, gives it durations.
TC_INLINE bool put_event(tc_json_writer *writer, const spelling *spelt, const tc_slice *slice, const tc_moment *moment,
                         const tc_moment *end) {
  tc_str scope = slice->cookie.scope;
  uint8_t *at = print_head_inline(writer, spelt->phase, slice->name, slice->category, spelt->ids, moment->ts_ns,
                                  tc_json_room(scope));
  if (!at) return false;
  if (end) at = tc_print_microseconds(TC_PRINT(at, ",\"dur\":"), tc_wrapping_sub(end->ts_ns, moment->ts_ns));
  if (moment->has_thread_ns) {
    at = tc_print_microseconds(TC_PRINT(at, ",\"tts\":"), moment->thread_ns);
    if (end && end->has_thread_ns)
      at = tc_print_microseconds(TC_PRINT(at, ",\"tdur\":"), tc_wrapping_sub(end->thread_ns, moment->thread_ns));
    if (spelt->is_async) at = TC_PRINT(at, ",\"use_async_tts\":1");
  }
  if (moment->has_instructions) {
    at = tc_print_int(TC_PRINT(at, ",\"ticount\":"), moment->instructions);
    if (end && end->has_instructions)
      at = tc_print_int(TC_PRINT(at, ",\"tidelta\":"), tc_wrapping_sub(end->instructions, moment->instructions));
  }
  if (spelt->scope) {
    at = TC_PRINT(at, ",\"s\":\"");
    *at++ = (uint8_t)spelt->scope;
    *at++ = '"';
  }
  if (spelt->id_kind) at = print_id(at, spelt->id_kind, spelt->id);
  if (scope.size) at = TC_PRINT(tc_json_print_escaped(TC_PRINT(at, ",\"scope\":\""), scope), "\"");
  tc_buf_commit(writer->out, TC_PRINT(at, ",\"args\":"));
  return true;
}

static void put_path(const tc_trace *trace, const tc_track *track, tc_buf *path) {
  if (track->kind <= TC_TRACK_PROCESS) return;
  if (track->parent != TC_NONE) put_path(trace, &trace->tracks.items[track->parent], path);
  if (track->name && path->size) tc_buf_put_byte(path, '/');
  tc_buf_put(path, tc_trace_string(trace, track->name));
}

// JSON has no tracks, so an event says which it is on: the names from the outermost child track down.
static tc_str path_of(tc_json_writer *writer, uint32_t track) {
  tc_trace *trace = writer->trace;
  uint32_t *known = tc_map_entry(trace->ctx, &writer->paths, track, 0);
  if (known && !*known) {
    tc_buf path = tc_buf_make(trace->ctx);
    put_path(trace, &trace->tracks.items[track], &path);
    *known = tc_trace_intern(trace, tc_buf_view(&path)) + 1;
    tc_buf_free(&path);
  }
  return tc_trace_string(trace, known ? *known - 1 : 0);
}

// Writes an event at the slice's start.
static void write_slice(tc_json_writer *writer, const spelling *spelt, const tc_slice *slice, const tc_moment *end,
                        tc_str end_args) {
  if (!put_event(writer, spelt, slice, &slice->start, end)) return;
  tc_str track_name = slice->row == TC_ON_TRACK ? path_of(writer, slice->place.track) : TC_STR("");
  if (tc_str_equals(track_name, slice->name.str)) track_name.size = 0;
  if (spelt->phase == 'O') {
    tc_args_print_snapshot(writer->args, writer->out, slice->args);
  } else if (!slice->args.size && !end_args.size && !track_name.size) {
    TC_BUF_PUT(writer->out, "{}");
  } else {
    tc_args_print(writer->args, writer->out, slice->args, end_args, track_name);
  }
  tc_buf_put_byte(writer->out, '}');
}

static void write_start(tc_json_writer *writer, const tc_slice *slice, edge which) {
  if (slice->verbatim.size) {
    write_verbatim(writer, slice->verbatim);
    return;
  }
  spelling spelt = spell(writer, slice, which);
  write_slice(writer, &spelt, slice, NULL, TC_STR(""));
}

static void write_instant(void *self, tc_slice *slice) { write_start(self, slice, INSTANT); }

// A slice on a thread is written as one X when it ends. A run on a CPU is not: a reader that adds ts and dur as doubles
// would find it overlapping the next, and speedscope would then nest them. Nor is a slice whose start was clipped:
// it may share both its times with its parent, and only the order of two Bs shows which is which.
static bool is_written_whole(const tc_slice *slice) { return slice->row == TC_ON_THREAD && !slice->began_earlier; }

static void write_begin(void *self, tc_slice *slice) {
  if (!is_written_whole(slice) || slice->verbatim.size) write_start(self, slice, BEGIN);
}

static void write_whole(tc_json_writer *writer, const tc_slice *slice, const tc_slice_end *end) {
  bool is_instant = end->at.ts_ns == slice->start.ts_ns && !slice->is_from_kernel;
  spelling spelt = spell(writer, slice, is_instant ? INSTANT : BEGIN);
  if (!is_instant) spelt.phase = 'X';
  write_slice(writer, &spelt, slice, is_instant ? NULL : &end->at, end->args);
}

// The legacy viewer reports an async slice that never ends as an error. One that the trace's author wrote stays so. One
// that stands for other data, such as a frame, gets an end without a duration, which says that it is not the real one.
static void write_unknown_end(tc_json_writer *writer, const tc_slice *slice) {
  if (slice->row != TC_ON_TRACK || !writer->trace->tracks.items[slice->place.track].type) return;
  spelling spelt = spell(writer, slice, END);
  if (put_event(writer, &spelt, slice, &slice->start, NULL)) TC_BUF_PUT(writer->out, "{\"end_unknown\":true}}");
}

static void write_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_json_writer *writer = self;
  if (slice->verbatim.size) {
    write_verbatim(writer, end->verbatim);
  } else if (end->is_missing) {
    if (is_written_whole(slice)) write_start(writer, slice, BEGIN);
    write_unknown_end(writer, slice);
  } else if (is_written_whole(slice)) {
    write_whole(writer, slice, end);
  } else {
    spelling spelt = spell(writer, slice, END);
    if (!put_event(writer, &spelt, slice, &end->at, NULL)) return;
    if (writer->is_portable && spelt.phase == 'E') {
      // speedscope pairs an E with its B by name and args.
      tc_args_print(writer->args, writer->out, slice->args, end->args, TC_STR(""));
    } else {
      tc_args_print_changes(writer->args, writer->out, slice->args, end->args);
    }
    tc_buf_put_byte(writer->out, '}');
  }
}

static void write_json_only(void *self, const tc_json_only_event *only) {
  tc_json_writer *writer = self;
  const tc_slice *event = &only->event;
  if (event->verbatim.size) {
    write_verbatim(writer, event->verbatim);
    return;
  }
  spelling spelt = {only->phase, .id_kind = only->id_kind, .id = event->cookie.value};
  spelt.ids = only->has_own_pid ? (tc_json_ids){only->own_pid, -1} : tc_json_ids_of(writer->ids, &event->place);
  write_slice(writer, &spelt, event, only->end.is_missing ? NULL : &only->end.at, TC_STR(""));
}

static uint32_t title_of(const tc_track *track) { return track->title ? track->title : track->name; }

// Viewers merge the counters of a process that have one name, unless they have ids.
static bool needs_id(tc_json_writer *writer, int32_t pid, uint32_t index) {
  const tc_track *track = &writer->trace->tracks.items[index];
  uint32_t *first = tc_map_entry(writer->trace->ctx, &writer->counter_tracks, (uint32_t)pid, title_of(track));
  if (first && !*first) *first = index;
  return first && *first != index;
}

static void write_sample(void *self, const tc_sample *sample) {
  tc_json_writer *writer = self;
  tc_trace *trace = writer->trace;
  if (sample->verbatim.size || sample->shares_verbatim) {
    write_verbatim(writer, sample->verbatim);
    return;
  }
  const tc_track *track = &trace->tracks.items[sample->place.track];
  tc_json_ids ids = tc_json_ids_of(writer->ids, &sample->place);
  tc_str name = title_of(track) ? tc_trace_string(trace, title_of(track)) : TC_STR("counter");
  uint8_t *at = print_head(writer, 'C', name, tc_trace_string(trace, track->categories), ids, sample->ts_ns);
  if (!at) return;
  if (needs_id(writer, ids.pid, sample->place.track)) at = print_id(at, TC_ID_PLAIN, sample->place.track);
  at = TC_PRINT(at, ",\"args\":{\"value\":");
  at = sample->is_integer ? tc_print_int(at, sample->integer) : tc_print_double(at, sample->value);
  tc_buf_commit(writer->out, TC_PRINT(at, "}}"));
}

// A viewer ties each end of a flow to the slice that is open on its thread.
static bool can_be_tied(const tc_arrow_end *end) { return end->place.thread != TC_NONE && end->row != TC_ON_COOKIE; }

static void write_arrow(void *self, const tc_arrow *arrow) {
  tc_json_writer *writer = self;
  if (arrow->is_in_verbatim || !can_be_tied(&arrow->from) || !can_be_tied(&arrow->to)) return;
  for (int is_head = 0; is_head < 2; is_head++) {
    const tc_arrow_end *end = is_head ? &arrow->to : &arrow->from;
    tc_json_ids ids = tc_json_ids_of(writer->ids, &end->place);
    uint8_t *at = print_head(writer, is_head ? 'f' : 's', arrow->name, arrow->category, ids, end->ts_ns);
    if (!at) return;
    at = tc_print_uint(TC_PRINT(at, ",\"id\":"), arrow->number);
    tc_buf_commit(writer->out, is_head ? TC_PRINT(at, ",\"bp\":\"e\",\"args\":{}}") : TC_PRINT(at, ",\"args\":{}}"));
  }
}

tc_sink tc_json_sink(tc_json_writer *writer) {
  return (tc_sink){writer, NULL, write_begin, write_end, write_instant, write_sample, write_arrow, write_json_only};
}

void tc_json_start_metadata(tc_json_writer *writer, int32_t pid, int64_t tid, const char *name, const char *key) {
  uint8_t *at = print_head(writer, 'M', tc_str_of(name), TC_STR("__metadata"), (tc_json_ids){pid, tid}, 0);
  if (!at) return;
  tc_buf_commit(writer->out, TC_PRINT(at, ",\"args\":{"));
  tc_json_put_string(writer->out, tc_str_of(key));
  tc_buf_put_byte(writer->out, ':');
}
