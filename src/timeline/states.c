#include "timeline/states.h"

#include "timeline/args/args.h"
#include "timeline/origins/switching.h"
#include "timeline/patterns.h"

static const tc_track_pattern STATE_TRACK = {"Thread state", "thread_state", NULL, TC_OF_THREAD, TC_TRACK_STATE};

// A blocked state ends late, after the next has begun, so those have a stack of their own.
static tc_stack *stack_of(tc_trackers *trackers, const tc_thread_state *state, uint32_t *track) {
  *track = tc_pattern_track(trackers->trace, &STATE_TRACK, TC_STR(""), state->thread);
  if (*track == TC_NONE) return NULL;
  return tc_slices_stack(&trackers->slices, (uint64_t)TC_STACK_HASHED + *track, state->phase == TC_BLOCKED);
}

static void begin_slice(tc_trackers *trackers, tc_thread_state *state) {
  state->origin = trackers->trace->origin;
  tc_trace *trace = trackers->trace;
  uint32_t track;
  tc_stack *stack = stack_of(trackers, state, &track);
  if (!stack) return;
  tc_buf *args = &trackers->args;
  args->size = 0;
  if (state->cpu != TC_NONE) tc_args_add_int(args, TC_STR("cpu"), state->cpu);
  if (state->waker != TC_NONE)
    tc_args_add_int(args, TC_STR("waker_tid"), trace->identities.threads.items[state->waker].tid);
  // Each has a cookie of its own, so that a late end cannot be taken for that of the next state.
  tc_slice slice = {.start.ts_ns = state->start_ns,
                    .place = tc_track_place(trace, track),
                    .row = TC_ON_TRACK,
                    .variety = TC_STATE,
                    .name = tc_trace_pooled(trace, state->name),
                    .category = {TC_STR("thread_state"), 0},
                    .cookie = {TC_COOKIE_OF_PROCESS, .value = (uint64_t)track * 2 + (state->phase == TC_BLOCKED)},
                    .args = tc_buf_view(args),
                    .is_from_kernel = true};
  tc_slices_begin(&trackers->slices, stack, &slice);
}

static void end_slice(tc_trackers *trackers, const tc_thread_state *state) {
  // At the end of the replay, the current origin may be any.
  uint32_t track, current_origin = trackers->trace->origin;
  tc_trace_enter_origin(trackers->trace, state->origin);
  tc_stack *stack = stack_of(trackers, state, &track);
  tc_trace_enter_origin(trackers->trace, current_origin);
  if (!stack) return;
  tc_buf *args = &trackers->args;
  args->size = 0;
  if (state->has_io_wait) tc_args_add_bool(args, TC_STR("io_wait"), state->io_wait);
  if (state->blocked_function)
    tc_args_add_text(args, TC_STR("blocked_function"), tc_trace_string(trackers->trace, state->blocked_function));
  if (state->is_end_unknown) tc_args_add_bool(args, TC_STR("end_unknown"), true);
  tc_slices_end(&trackers->slices, stack, TC_STR(""), TC_STR(""),
                &(tc_slice_end){.at.ts_ns = state->end_ns, .args = tc_buf_view(args)});
}

TC_INLINE void close_state(tc_trackers *trackers, tc_thread_state *state) {
  if (!state->phase) return;
  const tc_state_sink *sink = &trackers->wants.states;
  if (sink->close) {
    sink->close(sink->self, state);
  } else {
    end_slice(trackers, state);
  }
  state->phase = TC_NO_PHASE;
}

TC_INLINE tc_thread_states *states_of(tc_trackers *trackers, uint32_t thread) {
  while (TC_UNLIKELY(trackers->states.count <= thread)) {
    if (!TC_VEC_PUSH(trackers->trace->ctx, &trackers->states, (tc_thread_states){0})) return NULL;
  }
  return &trackers->states.items[thread];
}

void tc_states_enter(tc_trackers *trackers, const tc_thread_state *next) {
  tc_thread_states *states = next->thread ? states_of(trackers, next->thread) : NULL;
  if (!states) return;
  tc_thread_state *present = &states->present;
  present->end_ns = next->start_ns;
  if (next->phase != TC_RUNNABLE) close_state(trackers, &states->woken_from);
  if (next->phase == TC_RUNNABLE && present->phase == TC_BLOCKED) {
    states->woken_from = *present;
  } else {
    close_state(trackers, present);
  }
  *present = *next;
  if (!next->phase) return;
  if (next->waker < trackers->states.count && trackers->states.items[next->waker].present.phase == TC_RUNNING)
    present->waker_handle = trackers->states.items[next->waker].present.handle;
  const tc_state_sink *sink = &trackers->wants.states;
  if (sink->open) {
    sink->open(sink->self, present);
  } else {
    begin_slice(trackers, present);
  }
}

tc_thread_state *tc_states_present(tc_trackers *trackers, uint32_t thread) {
  tc_thread_states *states = states_of(trackers, thread);
  return states ? &states->present : NULL;
}

tc_thread_state *tc_states_last_blocked(tc_trackers *trackers, uint32_t thread) {
  if (thread >= trackers->states.count) return NULL;
  tc_thread_states *states = &trackers->states.items[thread];
  if (states->present.phase == TC_BLOCKED) return &states->present;
  return states->woken_from.phase ? &states->woken_from : NULL;
}

void tc_states_finish(tc_trackers *trackers) {
  for (uint32_t thread = 0; thread < trackers->states.count; thread++) {
    tc_thread_states *states = &trackers->states.items[thread];
    states->present.end_ns = TC_MAX(states->present.start_ns, trackers->trace->last_ns);
    states->present.is_end_unknown = true;
    close_state(trackers, &states->woken_from);
    close_state(trackers, &states->present);
  }
  TC_VEC_FREE(trackers->trace->ctx, &trackers->states);
}
