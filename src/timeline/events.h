// What a replay hands to a consumer. An event says what happened, and not how any format spells it.
// Views last only during the call.
#pragma once

#include "timeline/track.h"

// Text, with its id in the trace's pool if it is there (then it lasts as long as the job), and else 0.
typedef struct {
  tc_str str;
  uint32_t id;
} tc_text;

// Where an event happened. Each member may be TC_NONE.
typedef struct {
  uint32_t track, thread, process, cpu;
  // The thread that recorded an event which belongs to no thread.
  uint32_t author;
} tc_place;

// The part of its place that a slice lies on, and nests in.
typedef enum {
  TC_ON_THREAD,
  // Only instants lie on a whole process, or on the whole trace.
  TC_ON_PROCESS,
  TC_ON_TRACE,
  TC_ON_CPU,
  TC_ON_TRACK,
  // It has no track, and belongs with the slices that have the same cookie.
  TC_ON_COOKIE,
} tc_row;

typedef enum {
  TC_PLAIN,
  // An instant that is a milestone, such as a page's first paint.
  TC_MILESTONE,
  // A slice that holds no others, but is divided by steps. A step is an instant that names the phase after or before
  // it.
  TC_STEPPED,
  TC_STEP_INTO,
  TC_STEP_PAST,
  // A slice that is the state of its track, until the next one.
  TC_STATE,
  // An instant that is a line of a log. Its name is the tag, and its args are `prio` and `msg`.
  TC_LOG_ENTRY,
} tc_variety;

// What the recorder paired the begin and the end of a slice by, where its thread or track does not say.
typedef struct {
  enum { TC_NO_COOKIE, TC_COOKIE_OF_TRACE, TC_COOKIE_OF_PROCESS } reach;
  tc_str scope;
  uint64_t value;
} tc_cookie;

// A point in time, with the thread's own clocks where they apply and were read.
typedef struct {
  int64_t ts_ns, thread_ns, instructions;
  bool has_thread_ns, has_instructions;
} tc_moment;

// A slice or an instant.
typedef struct {
  tc_moment start;
  tc_place place;
  tc_row row;
  tc_variety variety;
  tc_text name, category;
  tc_cookie cookie;
  // Self-contained and copyable: timeline/args/args.h walks it, at any time after loading.
  tc_str args;
  // The event in Trace Event JSON, if it came so. A writer of that format copies this, and so loses nothing.
  tc_str verbatim;
  // How many slices enclose it, and the `handle` of the innermost.
  uint32_t depth, parent_handle;
  // A consumer may set it in `begin` or `instant`. It comes back in `end`, in children and in arrows.
  uint32_t handle;
  // These three are for the stages of timeline/cut, and start as 0.
  uint32_t written_bytes;
  bool is_passed, is_left_out;
  // A cut has moved its start to that of the span.
  bool began_earlier;
  // Its `end` follows its `begin` at once.
  bool is_complete;
  // It was derived from kernel events, such as atrace markers.
  bool is_from_kernel;
} tc_slice;

typedef struct {
  tc_moment at;
  tc_str args, verbatim;
  // The slice never ended, and the other members mean nothing.
  bool is_missing;
} tc_slice_end;

// One value of a counter.
typedef struct {
  int64_t ts_ns;
  // Its track says what is counted.
  tc_place place;
  bool is_integer;
  int64_t integer;
  // Always set, and finite.
  double value;
  // As for a kernel event.
  bool is_unsettled;
  // As for a slice. Where one such text gives several values, the first has it and the others have `shares_verbatim`.
  tc_str verbatim;
  bool shares_verbatim;
} tc_sample;

typedef enum { TC_NO_PHASE, TC_RUNNING, TC_RUNNABLE, TC_BLOCKED } tc_thread_phase;

// A time in which a thread does one thing, as the scheduler sees it. Texts are ids in the trace's pool.
typedef struct {
  tc_thread_phase phase;
  // The name is Running, or the kernel's letters.
  uint32_t thread, name;
  // Where it runs, and the thread that woke it. Each may be TC_NONE.
  uint32_t cpu, waker;
  // As for a slice; and that of the state in which the waker was running, or 0.
  uint32_t handle, waker_handle;
  int64_t start_ns;
  // The rest is known only when it closes. An unknown end is given as the latest that it can be.
  int64_t end_ns;
  bool is_end_unknown, has_io_wait, io_wait;
  uint32_t blocked_function;
  // Of its slice, if it has one.
  uint32_t origin;
} tc_thread_state;

// States open in time order. A blocked one closes only when its thread next runs, since the kernel says why it was
// blocked after waking it.
typedef struct {
  void *self;
  void (*open)(void *self, tc_thread_state *state);
  void (*close)(void *self, const tc_thread_state *state);
} tc_state_sink;

// The slice at one end of an arrow.
typedef struct {
  int64_t ts_ns;
  tc_place place;
  tc_row row;
  uint32_t handle;
  bool is_left_out;
} tc_arrow_end;

// One link of a flow.
typedef struct {
  tc_arrow_end from, to;
  tc_str name, category;
  // The verbatim text of other events spells this link already.
  bool is_in_verbatim;
  // How many flow events of such text it is the first link of.
  uint8_t flow_events;
  // Goes on from the trace's `arrow_count`.
  uint64_t number;
} tc_arrow;

typedef enum {
  TC_KERNEL_SWITCH,
  // A waking from compact columns. A normal one has its fields, like any other event.
  TC_KERNEL_COMPACT_WAKING,
  TC_KERNEL_OTHER,
} tc_kernel_kind;

// What a kernel event means for those around it. Events with the same two keys belong together.
typedef struct {
  enum { TC_STANDS_ALONE, TC_OPENS, TC_CLOSES, TC_SETS_VALUE } role;
  bool is_marker;
  uint64_t key, subkey;
  // The process that a marker names, which need not be its emitter's.
  bool has_process;
  uint32_t process;
} tc_kernel_meaning;

// The types of event from this number on are not built in: the trace describes them.
enum { TC_FIRST_DESCRIBED_EVENT = 65536 };

typedef struct {
  tc_kernel_kind kind;
  uint32_t cpu;
  int64_t ts_ns;
  // The emitter. TC_NONE for the first compact switch of a CPU, which has no line and no previous task.
  uint32_t thread;
  // From before all CPUs were being recorded. It is printed, but means nothing more.
  bool is_unsettled;
  // The kernel's `common_flags`: whether interrupts were off, and so on.
  uint8_t flags;
  // The event as a line of ftrace text, without its newline, if it came so.
  tc_str verbatim;
  // Switch and waking. Names are ids in the trace's pool. For a waking, the `next` task is the woken one.
  uint32_t prev_comm, next_comm, next_thread;
  int32_t prev_pid, prev_prio, next_pid, next_prio, target_cpu;
  uint16_t prev_state;
  // Other events: the number of its type in the trace's `ftrace_schema`, and its fields in that type's layout.
  // The number is 0 for a line of text whose fields were not read.
  uint32_t number;
  tc_str name, payload;
  // The kernel symbol that the event's one symbolised field stands for, and that field's number, or 0.
  uint32_t symbol_field;
  tc_str symbol;
  // If it is a marker in a driver's own layout, which no viewer reads: that marker as atrace would write it.
  tc_str driver_marker;
  // NULL unless the consumer wants meanings.
  const tc_kernel_meaning *meaning;
} tc_kernel_event;

typedef enum { TC_ID_NONE, TC_ID_PLAIN, TC_ID_LOCAL, TC_ID_GLOBAL } tc_json_id_kind;

// What only Trace Event JSON can express, such as a memory dump or an object snapshot. Other formats cannot hold it.
typedef struct {
  // Its time, place, texts and args. The time is TC_NO_TIME for an event that every cut keeps, such as metadata.
  tc_slice event;
  // Missing unless it has a duration.
  tc_slice_end end;
  char phase;
  // How the id is spelt. Its value and scope are the event's cookie.
  tc_json_id_kind id_kind;
  // A memory dump names its process by a pid that may have no other trace.
  bool has_own_pid;
  int32_t own_pid;
} tc_json_only_event;

// Takes the events of a replay. Any function may be NULL, but `begin` and `end` only together. Calls come in time
// order, except that an `end` comes at once if the duration is known from the start. Then come the ends that are
// missing, outermost first, and then the arrows.
typedef struct {
  void *self;
  void (*kernel_event)(void *self, const tc_kernel_event *event);
  void (*begin)(void *self, tc_slice *slice);
  void (*end)(void *self, const tc_slice *slice, const tc_slice_end *end);
  void (*instant)(void *self, tc_slice *slice);
  void (*sample)(void *self, const tc_sample *sample);
  void (*arrow)(void *self, const tc_arrow *arrow);
  void (*json_only)(void *self, const tc_json_only_event *event);
} tc_sink;

// For a stage that stands in front of `next`: its own sink, less the functions that `next` has no use for.
static inline tc_sink tc_sink_before(tc_sink stage, const tc_sink *next) {
  if (!next->kernel_event) stage.kernel_event = NULL;
  if (!next->begin) stage.begin = NULL;
  if (!next->end) stage.end = NULL;
  if (!next->instant) stage.instant = NULL;
  if (!next->sample) stage.sample = NULL;
  if (!next->arrow) stage.arrow = NULL;
  if (!next->json_only) stage.json_only = NULL;
  return stage;
}

static inline int64_t tc_json_only_end_ns(const tc_json_only_event *only) {
  return only->end.is_missing ? only->event.start.ts_ns : TC_MAX(only->event.start.ts_ns, only->end.at.ts_ns);
}
