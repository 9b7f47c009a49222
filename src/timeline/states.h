// Follows what each thread is doing: running, waiting for a CPU, or blocked. It keeps two states for each thread.
// A consumer takes them through its tc_state_sink. One that has none gets slices, on a track of each thread.
#pragma once

#include "timeline/trackers.h"

// Ends the thread's state, and starts the next one unless that is TC_NO_PHASE. Of `next`, set the phase, the thread,
// the start, the name, the CPU and the waker. The idle thread has no states.
void tc_states_enter(tc_trackers *trackers, const tc_thread_state *next);
// The thread's present state, to read or to mark as `is_end_unknown`. NULL only when out of memory.
tc_thread_state *tc_states_present(tc_trackers *trackers, uint32_t thread);
// The state that the thread is blocked in, or that it was woken from and has not run since; or NULL.
tc_thread_state *tc_states_last_blocked(tc_trackers *trackers, uint32_t thread);
// Closes all states, and frees them.
void tc_states_finish(tc_trackers *trackers);
