#include "input/perf_script/layer.h"

#include "base/map.h"
#include "base/pool.h"
#include "fields.h"
#include "input/perf_script/line.h"
#include "input/text/item.h"
#include "input/unwrap/layer.h"
#include "wire/encode.h"

static const tc_anomaly UNKNOWN_LINE = {"perf_script_line_skipped",
                                        "lines of perf script that are neither a sample nor a frame, skipped"};
static const tc_anomaly NO_FRAMES = {"perf_script_sample_empty", "samples of perf script without a frame, dropped"};
static const tc_anomaly OTHER_EVENT = {"perf_script_other_event",
                                       "samples of another event than perf script's first, left out", TC_CAVEAT};

// The reader of stacks drops one that has more, and says so.
enum { MAX_FRAMES = 1 << 16, SEQUENCE_ID = 1 };

typedef struct {
  tc_ctx *ctx;
  // Packets that have not been taken yet, from `given` on; and the entries that the next sample needs.
  tc_buf packets, interned;
  size_t given;
  // How much of the input is known to have no newline.
  size_t searched;
  bool has_ended;
  // Each number of a pool is an iid. The last two hold messages without that.
  tc_pool symbols, paths, frames, stacks;
  tc_pool names;
  tc_map name_by_ids;
  // Numbers in `names`, plus 1.
  uint32_t first_event;
  // The open sample. The views of its heading have lapsed.
  enum { NO_SAMPLE, KEPT_SAMPLE, SKIPPED_SAMPLE } sample;
  tc_perf_heading heading;
  TC_VEC(uint32_t) leaf_first;
  tc_buf heading_rest, message;
} perf_script;

static tc_nested open_packet(perf_script *self) {
  tc_nested packet = tc_put_open(&self->packets, PB_Trace_packet);
  tc_put_varint_field(&self->packets, PB_TracePacket_trusted_packet_sequence_id, SEQUENCE_ID);
  return packet;
}

static void *create(tc_ctx *ctx, size_t depth) {
  (void)depth;
  perf_script *self = TC_NEW(ctx, perf_script);
  if (!self) return NULL;
  self->ctx = ctx;
  self->packets = self->interned = self->heading_rest = self->message = tc_buf_make(ctx);
  tc_nested packet = open_packet(self);
  tc_put_varint_field(&self->packets, PB_TracePacket_incremental_state_cleared, true);
  tc_put_close(&self->packets, packet);
  return self;
}

// Its context frees the rest.
static void destroy(void *self) { (void)self; }

// Every kind of entry has its iid in the same field.
static void put_entry(perf_script *self, uint32_t table, uint32_t iid, tc_str content) {
  tc_nested entry = tc_put_open(&self->interned, table);
  tc_put_varint_field(&self->interned, PB_InternedString_iid, iid);
  tc_buf_put(&self->interned, content);
  tc_put_close(&self->interned, entry);
}

// Gives the iid of what is in `message`, and empties that.
static uint32_t intern_message(perf_script *self, tc_pool *pool, uint32_t table) {
  uint32_t count = pool->strings.count, iid = tc_pool_add(self->ctx, pool, tc_buf_view(&self->message));
  if (iid > count) put_entry(self, table, iid, tc_buf_view(&self->message));
  self->message.size = 0;
  return iid;
}

static uint32_t intern_text(perf_script *self, tc_pool *pool, uint32_t table, tc_str text) {
  if (text.size) tc_put_bytes_field(&self->message, PB_InternedString_str, text);
  return intern_message(self, pool, table);
}

// A mapping has the iid of its path.
static uint32_t intern_mapping(perf_script *self, tc_str path) {
  uint32_t count = self->paths.strings.count,
           iid = intern_text(self, &self->paths, PB_InternedData_mapping_paths, path);
  if (iid <= count) return iid;
  tc_put_varint_field(&self->message, PB_Mapping_path_string_ids, iid);
  put_entry(self, PB_InternedData_mappings, iid, tc_buf_view(&self->message));
  self->message.size = 0;
  return iid;
}

static void add_frame(perf_script *self, const tc_perf_frame *frame) {
  if (self->leaf_first.count > MAX_FRAMES) return;
  uint32_t mapping = intern_mapping(self, frame->path);
  uint32_t name = intern_text(self, &self->symbols, PB_InternedData_function_names, frame->symbol);
  tc_put_varint_field(&self->message, PB_Frame_mapping_id, mapping);
  tc_put_varint_field(&self->message, PB_Frame_function_name_id, name);
  // Only a frame that has no name needs its address.
  if (!name) tc_put_varint_field(&self->message, PB_Frame_rel_pc, frame->address);
  TC_VEC_PUSH(self->ctx, &self->leaf_first, intern_message(self, &self->frames, PB_InternedData_frames));
}

static void put_sample(perf_script *self) {
  while (self->leaf_first.count) {
    tc_put_varint_field(&self->message, PB_Callstack_frame_ids, self->leaf_first.items[--self->leaf_first.count]);
  }
  uint32_t stack = intern_message(self, &self->stacks, PB_InternedData_callstacks);
  tc_buf *out = &self->packets;
  tc_nested packet = open_packet(self);
  tc_put_varint_field(out, PB_TracePacket_timestamp, (uint64_t)self->heading.ts_ns);
  if (self->interned.size) tc_put_bytes_field(out, PB_TracePacket_interned_data, tc_buf_view(&self->interned));
  self->interned.size = 0;
  tc_nested sample = tc_put_open(out, PB_TracePacket_perf_sample);
  tc_put_varint_field(out, PB_PerfSample_pid, self->heading.pid);
  tc_put_varint_field(out, PB_PerfSample_tid, self->heading.tid);
  tc_put_varint_field(out, PB_PerfSample_callstack_iid, stack);
  tc_put_close(out, sample);
  tc_put_close(out, packet);
}

static void end_sample(perf_script *self) {
  bool is_kept = self->sample == KEPT_SAMPLE;
  self->sample = NO_SAMPLE;
  if (!is_kept) return;
  tc_perf_frame only;
  if (!self->leaf_first.count && tc_perf_frame_parse(tc_buf_view(&self->heading_rest), &only)) add_frame(self, &only);
  if (self->leaf_first.count) {
    put_sample(self);
  } else {
    tc_count(self->ctx, &NO_FRAMES);
  }
}

// A process goes by its main thread's name, and by that of its first thread until that is known.
static void put_names(perf_script *self, const tc_perf_heading *heading) {
  const uint64_t whole_process = UINT64_MAX;
  uint32_t name = tc_pool_add(self->ctx, &self->names, heading->comm);
  if (name == tc_map_get(&self->name_by_ids, heading->pid, heading->tid)) return;
  tc_map_set(self->ctx, &self->name_by_ids, heading->pid, heading->tid, name);
  tc_buf *out = &self->packets;
  tc_nested packet = open_packet(self);
  tc_put_varint_field(out, PB_TracePacket_timestamp, (uint64_t)heading->ts_ns);
  tc_nested tree = tc_put_open(out, PB_TracePacket_process_tree);
  if (heading->pid == heading->tid || !tc_map_get(&self->name_by_ids, heading->pid, whole_process)) {
    tc_map_set(self->ctx, &self->name_by_ids, heading->pid, whole_process, name);
    tc_nested process = tc_put_open(out, PB_ProcessTree_processes);
    tc_put_varint_field(out, PB_ProcessTree_Process_pid, heading->pid);
    tc_put_varint_field(out, PB_ProcessTree_Process_ppid, 0);
    tc_put_bytes_field(out, PB_ProcessTree_Process_cmdline, heading->comm);
    tc_put_close(out, process);
  }
  tc_nested thread = tc_put_open(out, PB_ProcessTree_threads);
  tc_put_varint_field(out, PB_ProcessTree_Thread_tid, heading->tid);
  tc_put_varint_field(out, PB_ProcessTree_Thread_tgid, heading->pid);
  tc_put_bytes_field(out, PB_ProcessTree_Thread_name, heading->comm);
  tc_put_close(out, thread);
  tc_put_close(out, tree);
  tc_put_close(out, packet);
}

static void start_sample(perf_script *self, const tc_perf_heading *heading) {
  end_sample(self);
  // Such as PERF_RECORD_MMAP2, which --show-mmap-events adds.
  if (tc_str_starts_with(heading->event.size ? heading->event : heading->rest, TC_STR("PERF_RECORD_"))) return;
  // Counts of cycles and of cache misses, say, make no sum.
  uint32_t event = tc_pool_add(self->ctx, &self->names, heading->event) + 1;
  if (!self->first_event) self->first_event = event;
  self->sample = event == self->first_event ? KEPT_SAMPLE : SKIPPED_SAMPLE;
  if (self->sample == SKIPPED_SAMPLE) {
    tc_count(self->ctx, &OTHER_EVENT);
    return;
  }
  self->heading = *heading;
  self->heading_rest.size = 0;
  tc_buf_put(&self->heading_rest, heading->rest);
  put_names(self, heading);
}

static void read_line(perf_script *self, tc_str line) {
  tc_take_prefix(&line, TC_STR("\xef\xbb\xbf"));
  line = tc_trim(line);
  tc_perf_heading heading;
  tc_perf_frame frame;
  if (!line.size || line.data[0] == '#') {
    end_sample(self);
  } else if (tc_perf_heading_parse(line, &heading)) {
    start_sample(self, &heading);
  } else if (!self->sample || !tc_perf_frame_parse(line, &frame)) {
    tc_count(self->ctx, &UNKNOWN_LINE);
  } else if (self->sample == KEPT_SAMPLE) {
    add_frame(self, &frame);
  }
}

// Returns false if it needs more input.
static bool take_line(perf_script *self, tc_layer_io *io) {
  size_t size = self->searched + tc_find_newline(tc_str_skip(io->input, self->searched));
  if (size > TC_MAX_LINE_BYTES) {
    return tc_fail(self->ctx, TC_OVER_LIMIT, "a line of perf script is longer than the limit of %d bytes",
                   TC_MAX_LINE_BYTES);
  }
  bool is_whole = size < io->input.size;
  self->searched = is_whole ? 0 : size;
  if (!is_whole && !io->is_last) return false;
  if (!is_whole && size)
    tc_tell(self->ctx, &TC_CUT_SHORT, "the last line has no line end, so the file may be cut short");
  read_line(self, tc_str_first(io->input, size));
  tc_layer_advance(io, size + is_whole, 0);
  self->has_ended = !is_whole;
  if (self->has_ended) end_sample(self);
  return true;
}

static tc_layer_state run(void *state, tc_layer_io *io) {
  perf_script *self = state;
  while (!tc_failed(self->ctx)) {
    tc_str ready = tc_str_first(tc_str_skip(tc_buf_view(&self->packets), self->given), io->room);
    tc_copy(io->output, ready.data, ready.size);
    tc_layer_advance(io, 0, ready.size);
    self->given += ready.size;
    if (self->given < self->packets.size) return TC_LAYER_GOING;
    self->packets.size = self->given = 0;
    if (self->has_ended) break;
    if (!take_line(self, io) && !tc_failed(self->ctx)) return TC_LAYER_GOING;
  }
  return TC_LAYER_FINISHED;
}

static bool has_heading(tc_str text) {
  for (tc_perf_heading heading; text.size;) {
    tc_str line = tc_str_split(&text, '\n');
    if (tc_str_find(line, 0) < line.size) return false;
    if (tc_perf_heading_parse(line, &heading)) return true;
  }
  return false;
}

tc_input_state tc_input_open_perf_script(tc_input *input) {
  static const tc_layer_type LAYER = {create, run, destroy};
  tc_input_state state = tc_input_open(input);
  if (state != TC_INPUT_READY) return state;
  // A heading whose id is -1 also passes for a line of ftrace text.
  tc_str start = tc_str_first(tc_input_window(input), TC_SNIFF_BYTES);
  bool may_be = tc_input_format(input) == TC_FORMAT_UNKNOWN ||
                (tc_input_format(input) == TC_FORMAT_SYSTRACE && !tc_contains(start, TC_STR("# tracer:")));
  if (!may_be || !has_heading(start)) return state;
  tc_input_add_layer(input, &LAYER);
  return tc_input_open(input);
}
