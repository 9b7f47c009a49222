// Compiled for size.
#include "timeline/cut/clip.h"

#include "timeline/verbatim.h"

static int64_t clamp(const tc_clip *clip, int64_t ts_ns) { return TC_MAX(clip->from_ns, TC_MIN(ts_ns, clip->to_ns)); }

// What the thread's own clocks read at an edge of the span is not known.
static tc_moment clip_moment(const tc_clip *clip, tc_moment moment) {
  int64_t ts_ns = clamp(clip, moment.ts_ns);
  return ts_ns == moment.ts_ns ? moment : (tc_moment){.ts_ns = ts_ns};
}

static tc_slice clip_slice(tc_clip *clip, const tc_slice *slice) {
  tc_slice clipped = *slice;
  clipped.start = clip_moment(clip, slice->start);
  clipped.began_earlier = clipped.start.ts_ns != slice->start.ts_ns;
  clipped.verbatim = tc_verbatim_clip_json(&clip->text, slice->verbatim, clip->from_ns, clip->to_ns);
  return clipped;
}

static void clip_begin(void *self, tc_slice *slice) {
  tc_clip *clip = self;
  tc_slice clipped = clip_slice(clip, slice);
  clip->next.begin(clip->next.self, &clipped);
  slice->handle = clipped.handle;
  slice->written_bytes = clipped.written_bytes;
}

static void clip_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_clip *clip = self;
  tc_slice clipped = clip_slice(clip, slice);
  tc_slice_end clipped_end = *end;
  if (!end->is_missing) clipped_end.at = clip_moment(clip, end->at);
  clipped_end.verbatim = tc_verbatim_clip_json(&clip->end_text, end->verbatim, clip->from_ns, clip->to_ns);
  clip->next.end(clip->next.self, &clipped, &clipped_end);
}

static void clip_sample(void *self, const tc_sample *sample) {
  tc_clip *clip = self;
  tc_sample clipped = *sample;
  clipped.ts_ns = clamp(clip, sample->ts_ns);
  if (clipped.ts_ns != sample->ts_ns)
    clipped.verbatim = tc_verbatim_clip_json(&clip->text, sample->verbatim, clip->from_ns, clip->to_ns);
  clip->next.sample(clip->next.self, &clipped);
}

static void clip_json_only(void *self, const tc_json_only_event *only) {
  tc_clip *clip = self;
  tc_json_only_event clipped = *only;
  if (only->event.start.ts_ns != TC_NO_TIME) {
    clipped.event = clip_slice(clip, &only->event);
    clipped.end.at = clip_moment(clip, only->end.at);
  }
  clip->next.json_only(clip->next.self, &clipped);
}

static void clip_kernel_event(void *self, const tc_kernel_event *event) {
  tc_clip *clip = self;
  tc_kernel_event clipped = *event;
  clipped.ts_ns = clamp(clip, event->ts_ns);
  if (clipped.ts_ns != event->ts_ns)
    clipped.verbatim = tc_verbatim_move_line(&clip->text, event->verbatim, clipped.ts_ns);
  clip->next.kernel_event(clip->next.self, &clipped);
}

// The filter passes only the instants and arrows that lie inside the span.
static void pass_instant(void *self, tc_slice *slice) {
  tc_clip *clip = self;
  clip->next.instant(clip->next.self, slice);
}

static void pass_arrow(void *self, const tc_arrow *arrow) {
  tc_clip *clip = self;
  clip->next.arrow(clip->next.self, arrow);
}

void tc_clip_attach(tc_clip *clip, tc_replay_plan *plan) {
  clip->next = plan->sink;
  tc_sink own = {clip, clip_kernel_event, clip_begin, clip_end, pass_instant, clip_sample, pass_arrow, clip_json_only};
  plan->sink = tc_sink_before(own, &clip->next);
}
