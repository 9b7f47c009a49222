// What a replay hands to a writer. Nothing here depends on the input's format. Views last only during the call.
#pragma once

#include "timeline/track.h"

// Text, with its id in the trace's pool if it is there (then it lasts as long as the job), and else 0.
typedef struct {
  tc_str str;
  uint32_t id;
} tc_text;

typedef enum { TC_ID_NONE, TC_ID_PLAIN, TC_ID_LOCAL, TC_ID_GLOBAL } tc_id_kind;

// Where an event is shown. `thread` and `process` may be TC_NONE, and so may `track` if the thread alone says it all.
typedef struct {
  uint32_t track, thread, process;
  // As JSON has them.
  int32_t pid;
  int64_t tid;
} tc_place;

// The made-up process whose threads are the CPUs. No kernel gives such a pid.
enum { TC_CPUS_PID = INT32_MAX };

// A slice, an instant, or an event that is neither.
typedef struct {
  int64_t ts_ns;
  // As in Trace Event JSON. Slices: 'X' on a thread's stack, 'B' on a CPU's, else 'b' or 'S'. Instants: 'I', 'R', 'n',
  // 'T' or 'p'.
  char phase;
  // Of an 'I': 't', 'p' or 'g'.
  char instant_scope;
  bool is_state;
  // It comes from kernel events, such as atrace markers.
  bool is_marker;
  // Whether the thread's clocks apply, and which of them were read.
  bool has_thread_ns, has_instructions;
  tc_id_kind id_kind;
  tc_place place;
  tc_text name, category;
  uint64_t id;
  tc_str id_scope;
  int64_t thread_ns, instructions;
  // Opaque, self-contained and copyable: output/json/args.h prints it, at any time after loading.
  tc_str args;
  // The event as a JSON input had it. The JSON writer copies this, and looks at nothing else.
  tc_str verbatim;
  // How many slices enclose it, and the `handle` of the innermost.
  uint32_t depth, parent_handle;
  // These start as 0. A writer may set them in `begin` or `instant`; they come back in `end`, children and arrows.
  uint32_t handle;
  // For the stages between the replay and the writer.
  bool is_passed;
  uint32_t written_bytes;
} tc_slice;

typedef struct {
  // The slice never ended, and the other members mean nothing.
  bool is_missing;
  bool has_thread_ns, has_instructions;
  int64_t ts_ns, thread_ns, instructions;
  tc_str args;
  tc_str verbatim;
} tc_slice_end;

typedef struct {
  int64_t ts_ns;
  // Its track has the name. Samples of one series share a track.
  tc_place place;
  bool is_integer;
  int64_t integer;
  // Always set, and finite.
  double value;
  // As for a slice. A JSON event with several series gives a sample for each, and the text with the first alone.
  bool is_from_json;
  tc_str verbatim;
} tc_sample;

typedef struct {
  int64_t ts_ns;
  tc_place place;
  uint32_t handle;
} tc_arrow_end;

// One link of a flow.
typedef struct {
  tc_arrow_end from, to;
  tc_str name, category;
  // Both ends are on tracks of threads, as JSON needs, and the input does not spell the arrow out itself.
  bool is_drawn;
  // Counts from 1.
  uint64_t number;
} tc_arrow;

typedef enum {
  TC_KERNEL_SWITCH,
  // A waking from compact columns. A normal one has its fields, like any other event.
  TC_KERNEL_COMPACT_WAKING,
  TC_KERNEL_OTHER,
} tc_kernel_kind;

typedef struct {
  tc_kernel_kind kind;
  int64_t ts_ns;
  uint32_t cpu;
  // The emitter. TC_NONE for the first compact switch of a CPU, which has no line and no previous task.
  uint32_t thread;
  // From before all CPUs were being recorded. It is printed, but means nothing more.
  bool is_unsettled;
  // The line as a text input had it, without its newline. The systrace writer copies this.
  tc_str verbatim;
  // Switch and waking. Names are ids in the trace's pool. For a waking, the `next` task is the woken one.
  uint32_t prev_comm, next_comm, next_thread;
  int32_t prev_pid, prev_prio, next_pid, next_prio, target_cpu;
  uint16_t prev_state;
  // Other events: a field number of FtraceEvent, whose type is in the trace's `ftrace_schema`, and its message.
  // The number is 0 for a text line of an event that we do not parse.
  uint32_t number;
  tc_str name, payload;
  // The kernel symbol that the event's one symbolised field stands for, and that field's number, or 0.
  uint32_t symbol_field;
  tc_str symbol;
} tc_kernel_event;

// A writer. Any function may be NULL. Calls come in time order, except that an `end` comes at once if the duration is
// known from the start; then come the ends that are missing, outermost first, and then the arrows.
typedef struct {
  void *self;
  void (*kernel_event)(void *self, const tc_kernel_event *event);
  void (*begin)(void *self, tc_slice *slice);
  void (*end)(void *self, const tc_slice *slice, const tc_slice_end *end);
  void (*instant)(void *self, tc_slice *slice);
  void (*sample)(void *self, const tc_sample *sample);
  void (*arrow)(void *self, const tc_arrow *arrow);
  // Memory dumps, and phases that only pass through. `end` gives the durations, unless it is missing. A `ts_ns` of
  // TC_NO_TIME marks an event outside time, such as JSON's metadata, which every cut keeps.
  void (*other)(void *self, const tc_slice *event, const tc_slice_end *end);
} tc_sink;
