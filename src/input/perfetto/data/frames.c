// SurfaceFlinger's frame timeline: when each frame of an app or of the display was expected, and when it was really
// made. A frame is named as its track is, since viewers of JSON give each name a row. Its tokens are in its args,
// whose keys and texts are those that queries written for Perfetto look for.
#include "input/perfetto/data/frames.h"

#include "base/numbers.h"
#include "input/perfetto/data/data.h"

static const tc_anomaly BAD_FRAME = {"bad_frame", "frames without a cookie, a process or a sound time, dropped"};

#define EVENT(name) PB_FrameTimelineEvent_##name
#define DISPLAY(name) EVENT(ActualDisplayFrameStart_##name)
#define SURFACE(name) EVENT(ActualSurfaceFrameStart_##name)

// Where the two kinds of actual frame have their fields. An expected frame has the first few of them, in the same
// places. The cookie is in the same place in all.
typedef struct {
  uint8_t surface_token, display_token, pid, layer, present, on_time, on_gpu, jank, prediction, severity, is_buffer;
} layout;
enum { COOKIE = EVENT(FrameEnd_cookie), LAST_FIELD = SURFACE(jank_severity_type) };

static const layout OF_DISPLAY = {.display_token = DISPLAY(token),
                                  .pid = DISPLAY(pid),
                                  .present = DISPLAY(present_type),
                                  .on_time = DISPLAY(on_time_finish),
                                  .on_gpu = DISPLAY(gpu_composition),
                                  .jank = DISPLAY(jank_type),
                                  .prediction = DISPLAY(prediction_type),
                                  .severity = DISPLAY(jank_severity_type)};
static const layout OF_SURFACE = {.surface_token = SURFACE(token),
                                  .display_token = SURFACE(display_frame_token),
                                  .pid = SURFACE(pid),
                                  .layer = SURFACE(layer_name),
                                  .present = SURFACE(present_type),
                                  .on_time = SURFACE(on_time_finish),
                                  .on_gpu = SURFACE(gpu_composition),
                                  .jank = SURFACE(jank_type),
                                  .prediction = SURFACE(prediction_type),
                                  .severity = SURFACE(jank_severity_type),
                                  .is_buffer = SURFACE(is_buffer)};

tc_field tc_frame_pid(const tc_field *part) {
  bool is_of_surface =
      part->number == EVENT(expected_surface_frame_start) || part->number == EVENT(actual_surface_frame_start);
  return tc_find_field(part->bytes, is_of_surface ? OF_SURFACE.pid : OF_DISPLAY.pid);
}

// By the bits of a jank type.
static const char *const JANKS[] = {"None",
                                    "SurfaceFlinger Scheduling",
                                    "Prediction Error",
                                    "Display HAL",
                                    "SurfaceFlinger CPU Deadline Missed",
                                    "SurfaceFlinger GPU Deadline Missed",
                                    "App Deadline Missed",
                                    "Buffer Stuffing",
                                    "Unknown Jank",
                                    "SurfaceFlinger Stuffing",
                                    "Dropped Frame",
                                    "Non Animating",
                                    "App Resynced Jitter",
                                    "Display not ON",
                                    "ModeChange in progress",
                                    "PowerModeChange in progress"};
enum {
  NO_JANK = 1,
  JANKS_OF_DISPLAY = 0x3e,
  JANKS_OF_APP = 0x140,
  BUFFER_STUFFING = 0x80,
  DISPLAY_STUFFING = 0x200,
  DROPPED = 0x400,
};

// SurfaceFlinger gives a time near the greatest there is when it has none.
static const int64_t LATEST_SOUND_NS = INT64_MAX - 10000000000;

void tc_decode_frame(const tc_payload_context *at) {
  if (at->time.ns < LATEST_SOUND_NS) {
    tc_keep_payload_for_events(at);
  } else {
    tc_count(at->trace->ctx, &BAD_FRAME);
  }
}

static void put_janks(tc_buf *text, uint32_t janks) {
  if (!janks) TC_BUF_PUT(text, "Unspecified");
  if (janks != NO_JANK) janks &= ~(uint32_t)NO_JANK;
  for (uint32_t bit = 0; bit < 32; bit++) {
    if (!(janks >> bit & 1)) continue;
    uint8_t room[TC_NUMBER_ROOM];
    if (text->size) TC_BUF_PUT(text, ", ");
    tc_buf_put(text, TC_NAME_OR_NUMBER(JANKS, bit, room));
  }
}

// Whose fault it was.
static const char *jank_tag(bool is_of_app, uint32_t janks, uint64_t present) {
  if (janks & (is_of_app ? JANKS_OF_APP : JANKS_OF_DISPLAY)) return "Self Jank";
  if (janks & JANKS_OF_DISPLAY) return "Other Jank";
  if (is_of_app && janks == BUFFER_STUFFING) return "Buffer Stuffing";
  if (!is_of_app && janks == DISPLAY_STUFFING) return "SurfaceFlinger Stuffing";
  bool is_dropped = is_of_app ? present == EVENT(PresentType_PRESENT_DROPPED) : janks == DROPPED;
  return is_dropped ? "Dropped Frame" : "No Jank";
}

static void add_outcome(tc_trackers *trackers, const layout *in, const tc_field *fields) {
  static const char *const PRESENTS[] = {"Unspecified Present", "On-time Present", "Late Present",
                                         "Early Present",       "Dropped Frame",   "Unknown Present"};
  static const char *const PREDICTIONS[] = {"Unspecified Prediction", "Valid Prediction", "Expired Prediction",
                                            "Unknown Prediction"};
  static const char *const SEVERITIES[] = {"Unknown", "None", "Partial", "Full"};
  tc_buf *args = &trackers->args, *text = &trackers->scratch;
  uint8_t room[TC_NUMBER_ROOM];
  uint32_t janks = (uint32_t)fields[in->jank].value;
  uint64_t present = fields[in->present].value, prediction = fields[in->prediction].value;
  uint64_t severity = fields[in->severity].value;
  // Android gives the severity only since version 15.
  if (!fields[in->severity].number && janks == NO_JANK) severity = EVENT(JankSeverityType_SEVERITY_NONE);
  text->size = 0;
  put_janks(text, janks);
  tc_args_add_text(args, TC_STR("Jank type"), tc_buf_view(text));
  tc_args_add_text(args, TC_STR("Jank severity type"), TC_NAME_OR_NUMBER(SEVERITIES, severity, room));
  tc_args_add_text(args, TC_STR("Jank tag"), tc_str_of(jank_tag(in == &OF_SURFACE, janks, present)));
  tc_args_add_text(args, TC_STR("Present type"), TC_NAME_OR_NUMBER(PRESENTS, present, room));
  tc_args_add_text(args, TC_STR("Prediction type"), TC_NAME_OR_NUMBER(PREDICTIONS, prediction, room));
  tc_args_add_int(args, TC_STR("On time finish"), fields[in->on_time].value != 0);
  tc_args_add_int(args, TC_STR("GPU composition"), fields[in->on_gpu].value != 0);
  if (fields[in->is_buffer].number)
    tc_args_add_text(args, TC_STR("Is Buffer?"), tc_str_of(fields[in->is_buffer].value ? "Yes" : "No"));
}

// An app's expected frame comes once for each of its layers, all at one time. Only the first is a slice.
static bool is_repeated(tc_trackers *trackers, uint32_t process, uint64_t token, uint64_t cookie) {
  tc_ctx *ctx = trackers->trace->ctx;
  uint32_t *latest = tc_map_entry(ctx, &trackers->memos, process, TC_MEMO_LATEST_FRAME);
  if (!latest) return true;
  if (*latest == (uint32_t)token + 1) return tc_map_set(ctx, &trackers->memos, cookie, TC_MEMO_REPEATED_FRAME, true);
  *latest = (uint32_t)token + 1;
  return false;
}

// An end gives nothing but its cookie, so that alone finds the stack.
static tc_stack *stack_of(tc_trackers *trackers, uint64_t cookie) {
  return tc_slices_stack(&trackers->slices, tc_stack_hash(TC_STR("frame_timeline"), 0), cookie);
}

static void begin_frame(tc_trackers *trackers, int64_t ts_ns, const tc_field *fields, const layout *in,
                        bool is_actual) {
  static const tc_track_pattern TRACKS[] = {
      {"Expected Timeline", TC_EXPECTED_FRAMES_TYPE, NULL, TC_OF_PROCESS, TC_TRACK_CHILD},
      {"Actual Timeline", TC_ACTUAL_FRAMES_TYPE, NULL, TC_OF_PROCESS, TC_TRACK_CHILD}};
  tc_trace *trace = trackers->trace;
  uint32_t process = tc_process_at(trace, (int32_t)fields[in->pid].value, ts_ns);
  uint64_t cookie = fields[COOKIE].value;
  if (!fields[COOKIE].number || !fields[in->pid].number || process == TC_NONE) {
    tc_count(trace->ctx, &BAD_FRAME);
    return;
  }
  if (!is_actual && in == &OF_SURFACE && is_repeated(trackers, process, fields[in->surface_token].value, cookie))
    return;
  uint32_t track = tc_pattern_track(trace, &TRACKS[is_actual], TC_STR(""), process);
  tc_stack *stack = track == TC_NONE ? NULL : stack_of(trackers, cookie);
  if (!stack) return;
  tc_buf *args = &trackers->args;
  args->size = 0;
  if (in == &OF_SURFACE) tc_args_add_int(args, TC_STR("Surface frame token"), (int64_t)fields[in->surface_token].value);
  tc_args_add_int(args, TC_STR("Display frame token"), (int64_t)fields[in->display_token].value);
  if (fields[in->layer].number) tc_args_add_text(args, TC_STR("Layer name"), fields[in->layer].bytes);
  if (is_actual) add_outcome(trackers, in, fields);
  tc_slice slice = {.start.ts_ns = ts_ns,
                    .place = tc_track_place(trace, track),
                    .row = TC_ON_TRACK,
                    .name = tc_trace_pooled(trace, trace->tracks.items[track].name),
                    .category = {TC_STR("frame_timeline"), 0},
                    .cookie = {TC_COOKIE_OF_PROCESS, .value = cookie},
                    .args = tc_buf_view(args)};
  tc_slices_begin(&trackers->slices, stack, &slice);
}

static void end_frame(tc_trackers *trackers, int64_t ts_ns, uint64_t cookie) {
  if (tc_map_get(&trackers->memos, cookie, TC_MEMO_REPEATED_FRAME)) {
    tc_map_remove(&trackers->memos, cookie, TC_MEMO_REPEATED_FRAME);
    return;
  }
  tc_stack *stack = stack_of(trackers, cookie);
  if (stack) tc_slices_end_at(&trackers->slices, stack, ts_ns);
}

void tc_interpret_frame(tc_trackers *trackers, int64_t ts_ns, tc_str message) {
  TC_EACH_FIELD(event, message) {
    TC_READ_FLAT(fields, event.bytes, LAST_FIELD);
    switch (event.number) {
      case EVENT(expected_display_frame_start): begin_frame(trackers, ts_ns, fields, &OF_DISPLAY, false); break;
      case EVENT(actual_display_frame_start): begin_frame(trackers, ts_ns, fields, &OF_DISPLAY, true); break;
      case EVENT(expected_surface_frame_start): begin_frame(trackers, ts_ns, fields, &OF_SURFACE, false); break;
      case EVENT(actual_surface_frame_start): begin_frame(trackers, ts_ns, fields, &OF_SURFACE, true); break;
      case EVENT(frame_end): end_frame(trackers, ts_ns, fields[COOKIE].value); break;
      default: break;
    }
  }
}
