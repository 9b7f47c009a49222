#include "timeline/cut/filter.h"

static bool overlaps(const tc_filter *filter, int64_t start_ns, int64_t end_ns) {
  return start_ns <= filter->selection->to_ns && end_ns >= filter->selection->from_ns;
}

static tc_str category_of(const tc_slice *slice) {
  return slice->is_from_kernel && !slice->category.str.size ? TC_STR("atrace") : slice->category.str;
}

static bool selects(const tc_filter *filter, const tc_slice *slice) {
  return !slice->is_left_out && tc_selects_place(filter->selection, &slice->place) &&
         tc_selects_category(filter->selection, category_of(slice));
}

static void pass_begin(void *self, tc_slice *slice) {
  tc_filter *filter = self;
  if (slice->is_passed || !selects(filter, slice)) return;
  slice->is_passed = true;
  // A slice that never ends reaches even a span after the whole trace, but that is no sign of a useful cut.
  int64_t from_ns = filter->selection->from_ns;
  if (slice->start.ts_ns >= from_ns || from_ns <= filter->trace->last_ns) filter->passed_count++;
  filter->next.begin(filter->next.self, slice);
}

static void filter_begin(void *self, tc_slice *slice) {
  tc_filter *filter = self;
  slice->is_left_out =
      tc_foresight_leaves_out_next(&filter->foresight) || tc_excludes_category(filter->selection, category_of(slice));
  // With foresight, what is not left out is known to reach the span. It passes at once, and so parents come first.
  if (overlaps(filter, slice->start.ts_ns, filter->has_foresight ? INT64_MAX : slice->start.ts_ns))
    pass_begin(filter, slice);
}

static void filter_end(void *self, const tc_slice *slice, const tc_slice_end *end) {
  tc_filter *filter = self;
  tc_slice late_begin;
  // A slice whose end was known from its start is not open when the replay reaches the span.
  if (!slice->is_passed && !end->is_missing && overlaps(filter, slice->start.ts_ns, end->at.ts_ns)) {
    late_begin = *slice;
    pass_begin(filter, &late_begin);
    filter->passed_count += late_begin.is_passed;
    slice = &late_begin;
  }
  if (slice->is_passed) filter->next.end(filter->next.self, slice, end);
}

static void filter_instant(void *self, tc_slice *slice) {
  tc_filter *filter = self;
  slice->is_left_out = tc_excludes_category(filter->selection, category_of(slice));
  if (!overlaps(filter, slice->start.ts_ns, slice->start.ts_ns) || !selects(filter, slice)) return;
  filter->passed_count++;
  filter->next.instant(filter->next.self, slice);
}

static void filter_json_only(void *self, const tc_json_only_event *only) {
  tc_filter *filter = self;
  const tc_slice *event = &only->event;
  if (event->start.ts_ns == TC_NO_TIME) {
    if (event->place.process != TC_NONE && !tc_selects_place(filter->selection, &event->place)) return;
  } else {
    if (!overlaps(filter, event->start.ts_ns, tc_json_only_end_ns(only)) || !selects(filter, event)) return;
    filter->passed_count++;
  }
  filter->next.json_only(filter->next.self, only);
}

static void filter_arrow(void *self, const tc_arrow *arrow) {
  tc_filter *filter = self;
  const tc_selection *selection = filter->selection;
  if (arrow->from.is_left_out || arrow->to.is_left_out) return;
  if (arrow->from.ts_ns >= selection->from_ns && arrow->to.ts_ns <= selection->to_ns &&
      tc_selects_place(selection, &arrow->from.place) && tc_selects_place(selection, &arrow->to.place) &&
      tc_selects_category(selection, arrow->category)) {
    filter->next.arrow(filter->next.self, arrow);
  }
}

static void hold_sample(tc_filter *filter, const tc_sample *sample) {
  tc_held_pop(&filter->samples, sample->place.track, 0);
  tc_sample *copy = tc_held_push(&filter->samples, sample->place.track, 0, sizeof *copy + sample->verbatim.size);
  if (!copy) return;
  *copy = *sample;
  uint8_t *text = (uint8_t *)(copy + 1);
  copy->verbatim = tc_str_between(text, tc_copy(text, sample->verbatim.data, sample->verbatim.size));
}

static void filter_sample(void *self, const tc_sample *sample) {
  tc_filter *filter = self;
  const tc_selection *selection = filter->selection;
  tc_str categories = tc_trace_string(filter->trace, filter->trace->tracks.items[sample->place.track].categories);
  if (sample->ts_ns > selection->to_ns || !tc_selects_place(selection, &sample->place) ||
      !tc_selects_category(selection, categories)) {
    return;
  }
  if (sample->ts_ns < selection->from_ns) {
    hold_sample(filter, sample);
    return;
  }
  filter->passed_count++;
  filter->next.sample(filter->next.self, sample);
}

static void pass_held_sample(void *self, const void *sample) {
  tc_filter *filter = self;
  filter->next.sample(filter->next.self, sample);
}

static void reach_start(void *self, tc_slices *open) {
  tc_filter *filter = self;
  if (filter->next.begin) tc_slices_each_open(open, pass_begin, filter);
  tc_held_release(&filter->samples, pass_held_sample, filter);
  tc_filter_release_lines(filter);
}

// The span is the user's own, which no truncation narrows: that must measure the very events that it will keep.
static void attach_clip(tc_filter *filter, tc_replay_plan *plan) {
  tc_clip *clip = &filter->clip;
  clip->from_ns = tc_bound_ns(filter->selection->from, filter->trace, INT64_MIN);
  clip->to_ns = tc_bound_ns(filter->selection->to, filter->trace, INT64_MAX);
  clip->text.ctx = clip->end_text.ctx = filter->trace->ctx;
  tc_clip_attach(clip, plan);
}

void tc_filter_attach(tc_filter *filter, tc_replay_plan *plan) {
  tc_ctx *ctx = filter->trace->ctx;
  const tc_selection *selection = filter->selection;
  bool clips = (selection->clips || plan->wants.clipping) && tc_selection_has_span(selection);
  bool needs_meanings =
      filter->follows_markers || selection->categories || selection->excluded_categories || selection->min_duration_ns;
  plan->wants.meanings = plan->sink.kernel_event && needs_meanings;
  plan->wants.only_verbatim = plan->wants.only_shapes = false;
  filter->has_foresight = (selection->min_duration_ns && (plan->sink.begin || plan->sink.kernel_event)) ||
                          (clips && selection->from.kind && plan->sink.begin);
  filter->is_rehearsing = filter->has_foresight && !filter->is_rehearsing;
  if (filter->is_rehearsing) {
    tc_foresight_rehearse(&filter->foresight, ctx, selection, plan);
    return;
  }
  tc_foresight_rewind(&filter->foresight);
  if (!filter->has_foresight) filter->foresight.is_left_out.count = 0;
  if (clips) attach_clip(filter, plan);
  filter->next = plan->sink;
  filter->samples.ctx = filter->lines.ctx = ctx;
  tc_map_free(ctx, &filter->open_markers);
  tc_map_free(ctx, &filter->late_markers);
  tc_sink own = {filter,         tc_filter_kernel_event, filter_begin, filter_end,
                 filter_instant, filter_sample,          filter_arrow, filter_json_only};
  plan->sink = tc_sink_before(own, &filter->next);
  plan->on_reaching = reach_start;
  plan->reach_ns = selection->from_ns;
}
