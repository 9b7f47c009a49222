// The stages of a GPU's work, each a slice on the track of its hardware queue.
#include "base/numbers.h"
#include "input/perfetto/data/data.h"
#include "input/perfetto/lookups.h"

#define STAGE(name) PB_GpuRenderStageEvent_##name
#define SPECS(name) PB_GpuRenderStageEvent_Specifications_##name

// What the decoder has looked up. The event itself follows.
typedef struct {
  // Ids in the trace's pool.
  uint32_t queue, name;
  int32_t pid;
  uint32_t serial;
} stage_head;

// Old drivers list their queues and stages once, and then go by the places in those lists.
static void read_lists(tc_trace *trace, tc_str specifications) {
  uint64_t queues = 0, stages = 0;
  TC_EACH_FIELD(field, specifications) {
    tc_str name = tc_find_field(field.bytes, SPECS(Description_name)).bytes;
    if (field.number == SPECS(hw_queue)) tc_lookup_set(trace, TC_LOOKUP_GPU_QUEUE, 0, queues++, name);
    if (field.number == SPECS(stage)) tc_lookup_set(trace, TC_LOOKUP_GPU_STAGE, 0, stages++, name);
  }
}

static uint32_t name_of(const tc_payload_context *at, const tc_field *iid, tc_lookup_table list, uint64_t place,
                        tc_str fallback) {
  tc_trace *trace = at->trace;
  const tc_interned *interned = tc_sequence_find(at->sequence, PB_InternedData_gpu_specifications, iid->value);
  uint32_t name = interned ? tc_trace_intern(trace, interned->text) : 0;
  if (!iid->number) name = tc_lookup(trace, list, 0, place);
  if (name) return name;
  tc_buf made_up = tc_buf_make(trace->ctx);
  tc_buf_put(&made_up, fallback);
  tc_buf_put_uint(&made_up, iid->number ? iid->value : place);
  name = tc_trace_intern(trace, tc_buf_view(&made_up));
  tc_buf_free(&made_up);
  return name;
}

static int32_t pid_of(const tc_payload_context *at, const tc_field *fields) {
  const tc_interned *context =
      tc_sequence_find(at->sequence, PB_InternedData_graphics_contexts, fields[STAGE(context)].value);
  if (context) return (int32_t)tc_find_field(context->content, PB_InternedGraphicsContext_pid).value;
  tc_str own_context = tc_find_field(fields[STAGE(specifications)].bytes, SPECS(context_spec)).bytes;
  return (int32_t)tc_find_field(own_context, SPECS(ContextSpec_pid)).value;
}

void tc_decode_gpu_stage(const tc_payload_context *at) {
  tc_trace *trace = at->trace;
  TC_READ_FLAT(fields, at->payload->bytes, STAGE(name));
  read_lists(trace, fields[STAGE(specifications)].bytes);
  if (!fields[STAGE(event_id)].number && !fields[STAGE(duration)].number) return;
  stage_head head = {name_of(at, &fields[STAGE(hw_queue_iid)], TC_LOOKUP_GPU_QUEUE, fields[STAGE(hw_queue_id)].value,
                             TC_STR("Unknown GPU Queue ")),
                     name_of(at, &fields[STAGE(stage_iid)], TC_LOOKUP_GPU_STAGE, fields[STAGE(stage_id)].value,
                             TC_STR("render stage ")),
                     pid_of(at, fields), trace->packet_serial};
  if (head.pid) tc_need_pid(trace, at->time, (uint32_t)head.pid);
  tc_buf record = tc_buf_make(trace->ctx);
  tc_buf_put_fixed(&record, &head, sizeof head);
  tc_buf_put(&record, at->payload->bytes);
  tc_keep_for_events(at, at->time, tc_buf_view(&record));
  tc_buf_free(&record);
}

static void add_args(tc_buf *args, tc_str event) {
  static const char *const KEYS[] = {
      [STAGE(context)] = "context_id",
      [STAGE(render_target_handle)] = "render_target",
      [STAGE(render_pass_handle)] = "render_pass",
      [STAGE(submission_id)] = "submission_id",
      [STAGE(command_buffer_handle)] = "command_buffer",
  };
  TC_EACH_FIELD(field, event) {
    if (field.number == STAGE(extra_data)) {
      tc_args_add_text(args, tc_find_field(field.bytes, STAGE(ExtraData_name)).bytes,
                       tc_find_field(field.bytes, STAGE(ExtraData_value)).bytes);
    } else if (field.number < TC_COUNT_OF(KEYS) && KEYS[field.number]) {
      tc_args_add_uint(args, tc_str_of(KEYS[field.number]), field.value);
    }
  }
}

void tc_interpret_gpu_stage(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  static const tc_track_pattern QUEUE = {"%", "gpu_render_stage", NULL, TC_OF_GPU, TC_TRACK_CHILD};
  tc_trace *trace = trackers->trace;
  stage_head head;
  memcpy(&head, message.data, sizeof head);
  tc_str event = tc_str_skip(message, sizeof head);
  TC_READ_FLAT(fields, event, STAGE(name));
  uint32_t track =
      tc_pattern_track(trace, &QUEUE, tc_trace_string(trace, head.queue), (uint32_t)fields[STAGE(gpu_id)].value);
  tc_stack *stack = track == TC_NONE ? NULL : tc_slices_stack(&trackers->slices, TC_STACK_TRACK, track);
  if (!stack) return;
  trackers->args.size = 0;
  add_args(&trackers->args, event);
  tc_str own_name = fields[STAGE(name)].bytes;
  // Stages of one queue may overlap in part, so each has a cookie of its own.
  tc_slice slice = {
      .start.ts_ns = ts_ns,
      .place = tc_place_of(trace, track, TC_NONE, head.pid ? tc_process_at(trace, head.pid, ts_ns) : TC_NONE),
      .row = TC_ON_TRACK,
      .name = own_name.size ? (tc_text){own_name, 0} : tc_trace_pooled(trace, head.name),
      .category = {TC_STR("gpu_render_stage"), 0},
      .cookie = {TC_COOKIE_OF_TRACE, .value = head.serial},
      .args = tc_buf_view(&trackers->args)};
  int64_t duration_ns = (int64_t)TC_MIN(fields[STAGE(duration)].value, (uint64_t)(INT64_MAX - ts_ns));
  tc_slices_complete(&trackers->slices, stack, &slice, &(tc_slice_end){.at.ts_ns = ts_ns + duration_ns});
}
