#include "input/kernel/spans.h"

#include "fields.h"
#include "timeline/args/args.h"
#include "timeline/patterns.h"
#include "timeline/softirq.h"

static const tc_track_pattern IRQS = {"Irq Cpu #", "cpu_irq", NULL, TC_OF_CPU, TC_TRACK_CHILD};
static const tc_track_pattern SOFTIRQS = {"SoftIrq Cpu #", "cpu_softirq", NULL, TC_OF_CPU, TC_TRACK_CHILD};
// All CPUs' idle tasks have the tid 0.
static const tc_track_pattern IDLE_CALLS = {"swapper#-funcgraph", "cpu_funcgraph", NULL, TC_OF_CPU, TC_TRACK_CHILD};
// A marker's begin and end are written by different calls, so the two kinds of slice cannot share a stack.
static const tc_track_pattern CALLS = {"Funcgraph", "thread_funcgraph", NULL, TC_OF_THREAD, TC_TRACK_CHILD};

// Its name is in the trackers' `scratch`, and its args in their `args`. Without a pattern it nests among the markers.
static bool add_edge(tc_trackers *trackers, const tc_kernel_event *event, const tc_track_pattern *pattern,
                     tc_str category, bool is_begin) {
  tc_trace *trace = trackers->trace;
  bool is_on_cpu = pattern && pattern->scope == TC_OF_CPU;
  uint32_t track = TC_NONE;
  if (pattern) track = tc_pattern_track(trace, pattern, TC_STR(""), is_on_cpu ? event->cpu : event->thread);
  tc_stack *stack = track == TC_NONE ? tc_slices_stack(&trackers->slices, TC_STACK_MARKERS, event->thread)
                                     : tc_slices_stack(&trackers->slices, TC_STACK_TRACK, track);
  if (!stack) return true;
  tc_str args = tc_buf_view(&trackers->args);
  if (!is_begin) {
    tc_slices_end(&trackers->slices, stack, TC_STR(""), category, &(tc_slice_end){{event->ts_ns}, args});
    return true;
  }
  tc_slice slice = {
      .start.ts_ns = event->ts_ns,
      .place = track == TC_NONE ? tc_place_of(trace, track, event->thread, TC_NONE) : tc_track_place(trace, track),
      .row = is_on_cpu ? TC_ON_TRACK : TC_ON_THREAD,
      .name = {tc_buf_view(&trackers->scratch), 0},
      .category = {category, 0},
      .args = args,
      .is_from_kernel = true};
  tc_slices_begin(&trackers->slices, stack, &slice);
  return true;
}

static uint64_t number_in(const tc_kernel_event *event, uint32_t field) {
  return tc_find_field(event->payload, field).value;
}

static void put_function(tc_buf *name, const tc_kernel_event *event, uint32_t field) {
  tc_buf_put(name, event->symbol_field ? event->symbol : TC_STR("0x"));
  if (!event->symbol_field) tc_buf_put_hex(name, number_in(event, field));
}

bool tc_derive_span(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_buf *name = &trackers->scratch, *args = &trackers->args;
  name->size = args->size = 0;
  switch (event->number) {
    case PB_FtraceEvent_irq_handler_entry:
      TC_BUF_PUT(name, "IRQ (");
      tc_buf_put(name, tc_find_field(event->payload, PB_IrqHandlerEntryFtraceEvent_name).bytes);
      tc_buf_put_byte(name, ')');
      tc_args_add_int(args, TC_STR("irq"), (int32_t)number_in(event, PB_IrqHandlerEntryFtraceEvent_irq));
      return add_edge(trackers, event, &IRQS, TC_STR("irq"), true);
    case PB_FtraceEvent_irq_handler_exit:
      tc_args_add_text(args, TC_STR("ret"),
                       tc_str_of(number_in(event, PB_IrqHandlerExitFtraceEvent_ret) == 1 ? "handled" : "unhandled"));
      return add_edge(trackers, event, &IRQS, TC_STR("irq"), false);
    case PB_FtraceEvent_softirq_entry: {
      uint64_t vector = number_in(event, PB_SoftirqEntryFtraceEvent_vec);
      tc_buf_put(name, vector < TC_COUNT_OF(TC_SOFTIRQ_NAMES) ? TC_SOFTIRQ_NAMES[vector] : TC_STR("UNKNOWN"));
      tc_args_add_int(args, TC_STR("vec"), (int64_t)vector);
      return add_edge(trackers, event, &SOFTIRQS, TC_STR("irq"), true);
    }
    case PB_FtraceEvent_softirq_exit: return add_edge(trackers, event, &SOFTIRQS, TC_STR("irq"), false);
    case PB_FtraceEvent_workqueue_execute_start:
      put_function(name, event, PB_WorkqueueExecuteStartFtraceEvent_function);
      tc_args_add_int(args, TC_STR("cpu"), event->cpu);
      return add_edge(trackers, event, NULL, TC_STR("workqueue"), true);
    case PB_FtraceEvent_workqueue_execute_end: return add_edge(trackers, event, NULL, TC_STR("workqueue"), false);
    case PB_FtraceEvent_funcgraph_entry:
      put_function(name, event, PB_FuncgraphEntryFtraceEvent_func);
      return add_edge(trackers, event, event->thread ? &CALLS : &IDLE_CALLS, TC_STR("funcgraph"), true);
    case PB_FtraceEvent_funcgraph_exit:
      return add_edge(trackers, event, event->thread ? &CALLS : &IDLE_CALLS, TC_STR("funcgraph"), false);
    default: return false;
  }
}
