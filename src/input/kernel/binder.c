#include "input/kernel/binder.h"

#include "fields.h"
#include "timeline/args/args.h"
#include "wire/flat.h"

// Past this many that have been sent and not received, the oldest are forgotten: their receivers are dead or frozen.
enum { MAX_ON_THEIR_WAY = 1 << 16 };
enum { ONE_WAY = 1 };
// The driver's returns that say that a call has failed.
enum { DEAD_REPLY = 0x7205, FAILED_REPLY = 0x7211, FROZEN_REPLY = 0x7212 };

#define CATEGORY TC_STR("binder")
#define CALL TC_STR("binder transaction")
#define SERVICE TC_STR("binder reply")

typedef struct {
  int32_t id, node, to_pid, to_tid;
  uint32_t code, flags, sender;
  bool is_reply;
} transaction;

// What becomes known of a slice while it is open, and goes into the args of its end.
typedef struct {
  // The client's call, or the server's reply once that has been sent.
  transaction sent;
  // The thread that got it, or TC_NONE.
  uint32_t receiver;
  bool has_sizes;
  uint64_t data_size, offsets_size;
  // It is over, but ends only with the markers that are open inside it.
  bool is_overdue;
} open_call;

typedef struct {
  transaction sent;
  // Of the sender's slice.
  uint32_t depth;
} delivery;

struct tc_binder {
  // These two hold indexes plus 1: by thread and depth on its stack, and by the transaction's id.
  tc_map call_by_place, delivery_by_id;
  TC_VEC(open_call) calls;
  // A ring, once it is full.
  TC_VEC(delivery) deliveries;
  uint32_t sent_count, overdue_count;
};

static tc_stack *stack_of(tc_trackers *trackers, uint32_t thread) {
  return tc_slices_stack(&trackers->slices, TC_STACK_MARKERS, thread);
}

// NULL when out of memory.
static open_call *call_at(tc_trackers *trackers, uint32_t thread, uint32_t depth) {
  tc_ctx *ctx = trackers->trace->ctx;
  struct tc_binder *binder = trackers->binder;
  uint32_t *number = tc_map_entry(ctx, &binder->call_by_place, thread, depth);
  if (number && !*number && TC_VEC_PUSH(ctx, &binder->calls, (open_call){0})) *number = binder->calls.count;
  return number && *number ? &binder->calls.items[*number - 1] : NULL;
}

// The thread's innermost binder slice that is not over, if it has that name.
static open_call *innermost(tc_trackers *trackers, uint32_t thread, tc_str name) {
  const tc_stack *stack = stack_of(trackers, thread);
  for (uint32_t depth = stack ? stack->depth : 0; depth--;) {
    const tc_slice *slice = &stack->slots.items[depth].slice;
    open_call *call = tc_str_equals(slice->category.str, CATEGORY) ? call_at(trackers, thread, depth) : NULL;
    if (call && !call->is_overdue) return tc_str_equals(slice->name.str, name) ? call : NULL;
  }
  return NULL;
}

static void start_hex(tc_buf *text, uint32_t number) {
  text->size = 0;
  tc_buf_put(text, number < 0x10 ? TC_STR("0x0") : TC_STR("0x"));
  tc_buf_put_hex(text, number);
  tc_buf_put_byte(text, ' ');
}

// The keys and texts are those that queries written for Perfetto look for.
static void describe(tc_trackers *trackers, const transaction *sent) {
  static const char *const FLAGS[] = {"this is a one-way call: async, no return; ", "",
                                      "contents are the components root object; ",
                                      "contents are a 32-bit status code; ", "allow replies with file descriptors; "};
  tc_buf *args = &trackers->args, *text = &trackers->scratch;
  tc_args_add_int(args, TC_STR("transaction id"), sent->id);
  tc_args_add_int(args, TC_STR("destination node"), sent->node);
  tc_args_add_int(args, TC_STR("destination process"), sent->to_pid);
  tc_args_add_bool(args, TC_STR("reply transaction?"), sent->is_reply);
  start_hex(text, sent->flags);
  if (!sent->flags) TC_BUF_PUT(text, "No Flags Set");
  for (size_t bit = 0; bit < TC_COUNT_OF(FLAGS); bit++) {
    if (sent->flags >> bit & 1) tc_buf_put(text, tc_str_of(FLAGS[bit]));
  }
  tc_args_add_text(args, TC_STR("flags"), tc_buf_view(text));
  start_hex(text, sent->code);
  TC_BUF_PUT(text, "Java Layer Dependent");
  tc_args_add_text(args, TC_STR("code"), tc_buf_view(text));
  tc_args_add_int(args, TC_STR("calling tid"), tc_tracker_thread(&trackers->threads, sent->sender)->tid);
}

static void describe_end(tc_trackers *trackers, const open_call *call) {
  tc_buf *args = &trackers->args;
  args->size = 0;
  if (call->sent.is_reply) describe(trackers, &call->sent);
  if (call->has_sizes) {
    tc_args_add_uint(args, TC_STR("data size"), call->data_size);
    tc_args_add_uint(args, TC_STR("offsets size"), call->offsets_size);
  }
  if (call->receiver == TC_NONE) return;
  const tc_thread *receiver = tc_tracker_thread(&trackers->threads, call->receiver);
  tc_args_add_int(args, TC_STR("destination thread"), receiver->tid);
  if (receiver->name)
    tc_args_add_text(args, TC_STR("destination name"), tc_trace_string(trackers->trace, receiver->name));
}

static void end_overdue(tc_trackers *trackers, const tc_kernel_event *event) {
  tc_stack *stack = stack_of(trackers, event->thread);
  while (stack && stack->depth && !stack->excess &&
         tc_str_equals(stack->slots.items[stack->depth - 1].slice.category.str, CATEGORY)) {
    open_call *call = call_at(trackers, event->thread, stack->depth - 1);
    if (!call || !call->is_overdue) return;
    call->is_overdue = false;
    trackers->binder->overdue_count--;
    describe_end(trackers, call);
    tc_slices_end(&trackers->slices, stack, TC_STR(""), TC_STR(""),
                  &(tc_slice_end){{event->ts_ns}, tc_buf_view(&trackers->args)});
  }
}

// `call` may be NULL. Returns whether it was not.
static bool finish(tc_trackers *trackers, const tc_kernel_event *event, open_call *call) {
  if (!call) return false;
  call->is_overdue = true;
  trackers->binder->overdue_count++;
  end_overdue(trackers, event);
  return true;
}

// Starts a slice on the event's thread, with the trackers' `args`, as one end of the transaction's flow.
// Returns its depth.
static uint32_t start(tc_trackers *trackers, const tc_kernel_event *event, tc_str name, const transaction *sent,
                      tc_flow_action action) {
  tc_stack *stack = stack_of(trackers, event->thread);
  if (!stack) return 0;
  tc_slice slice = {.start.ts_ns = event->ts_ns,
                    .place = tc_place_of(trackers->trace, TC_NONE, event->thread, TC_NONE),
                    .row = TC_ON_THREAD,
                    .name = {name, 0},
                    .category = {CATEGORY, 0},
                    .args = tc_buf_view(&trackers->args),
                    .is_from_kernel = true};
  uint32_t depth = stack->depth;
  // On a full stack it is an instant, since the stack would take a marker's end for its own.
  bool is_instant = sent->flags & ONE_WAY || depth == TC_MAX_SLICE_DEPTH;
  open_call *call = is_instant ? NULL : call_at(trackers, event->thread, depth);
  if (call) *call = (open_call){*sent, TC_NONE};
  const tc_slice *started =
      call ? tc_slices_begin(&trackers->slices, stack, &slice) : tc_slices_instant(&trackers->slices, stack, &slice);
  tc_flows_add(trackers->flows, &(tc_flow_point){action, (uint32_t)sent->id}, started);
  return depth;
}

static void dispatch(tc_ctx *ctx, struct tc_binder *binder, delivery next) {
  uint32_t index = binder->sent_count++ % MAX_ON_THEIR_WAY;
  if (index == binder->deliveries.count && !TC_VEC_PUSH(ctx, &binder->deliveries, next)) return;
  uint32_t oldest_id = (uint32_t)binder->deliveries.items[index].sent.id;
  if (tc_map_get(&binder->delivery_by_id, oldest_id, 0) == index + 1)
    tc_map_remove(&binder->delivery_by_id, oldest_id, 0);
  binder->deliveries.items[index] = next;
  tc_map_set(ctx, &binder->delivery_by_id, (uint32_t)next.sent.id, 0, index + 1);
}

#define SENT(name) fields[PB_BinderTransactionFtraceEvent_##name].value

static bool send_transaction(tc_trackers *trackers, const tc_kernel_event *event) {
  TC_READ_FLAT(fields, event->payload, PB_BinderTransactionFtraceEvent_flags);
  transaction sent = {
      (int32_t)SENT(debug_id), (int32_t)SENT(target_node), (int32_t)SENT(to_proc), (int32_t)SENT(to_thread),
      (uint32_t)SENT(code),    (uint32_t)SENT(flags),      event->thread,          SENT(reply) != 0};
  if (sent.is_reply) {
    dispatch(trackers->trace->ctx, trackers->binder, (delivery){sent});
    open_call *served = innermost(trackers, event->thread, SERVICE);
    if (served) *served = (open_call){sent, tc_tracker_find(&trackers->threads, sent.to_tid)};
    return finish(trackers, event, served);
  }
  trackers->args.size = 0;
  describe(trackers, &sent);
  tc_str name = sent.flags & ONE_WAY ? TC_STR("binder transaction async") : CALL;
  dispatch(trackers->trace->ctx, trackers->binder, (delivery){sent, start(trackers, event, name, &sent, TC_FLOW_OUT)});
  return true;
}

static bool receive_transaction(tc_trackers *trackers, const tc_kernel_event *event) {
  struct tc_binder *binder = trackers->binder;
  uint32_t id = (uint32_t)tc_find_field(event->payload, PB_BinderTransactionReceivedFtraceEvent_debug_id).value;
  uint32_t number = tc_map_get(&binder->delivery_by_id, id, 0);
  if (!number) return false;
  tc_map_remove(&binder->delivery_by_id, id, 0);
  const delivery *arrived = &binder->deliveries.items[number - 1];
  const transaction *sent = &arrived->sent;
  if (sent->is_reply) return finish(trackers, event, innermost(trackers, event->thread, CALL));
  trackers->args.size = 0;
  if (sent->flags & ONE_WAY) {
    describe(trackers, sent);
  } else {
    open_call *call = call_at(trackers, sent->sender, arrived->depth);
    if (call && call->sent.id == sent->id) call->receiver = event->thread;
  }
  start(trackers, event, sent->flags & ONE_WAY ? TC_STR("binder async rcv") : SERVICE, sent, TC_FLOW_TERMINATE);
  return true;
}

#define BUFFER(name) fields[PB_BinderTransactionAllocBufFtraceEvent_##name].value

static void note_sizes(tc_trackers *trackers, const tc_kernel_event *event) {
  TC_READ_FLAT(fields, event->payload, PB_BinderTransactionAllocBufFtraceEvent_offsets_size);
  open_call *call = innermost(trackers, event->thread, CALL);
  if (!call || call->sent.id != (int32_t)BUFFER(debug_id)) return;
  call->has_sizes = true;
  call->data_size = BUFFER(data_size);
  call->offsets_size = BUFFER(offsets_size);
}

static bool end_if_failed(tc_trackers *trackers, const tc_kernel_event *event) {
  uint64_t result = tc_find_field(event->payload, PB_BinderReturnFtraceEvent_cmd).value;
  bool has_failed = result == DEAD_REPLY || result == FAILED_REPLY || result == FROZEN_REPLY;
  return has_failed && finish(trackers, event, innermost(trackers, event->thread, CALL));
}

bool tc_derive_binder(tc_trackers *trackers, const tc_kernel_event *event) {
  if (!trackers->binder && event->number == PB_FtraceEvent_binder_transaction)
    trackers->binder = TC_NEW(trackers->trace->ctx, struct tc_binder);
  if (!trackers->binder) return false;
  switch (event->number) {
    case PB_FtraceEvent_binder_transaction: return send_transaction(trackers, event);
    case PB_FtraceEvent_binder_transaction_received: return receive_transaction(trackers, event);
    case PB_FtraceEvent_binder_transaction_alloc_buf: note_sizes(trackers, event); return true;
    case PB_FtraceEvent_binder_return: return end_if_failed(trackers, event);
    default: return false;
  }
}

void tc_binder_follow_marker(tc_trackers *trackers, const tc_kernel_event *event) {
  if (trackers->binder->overdue_count) end_overdue(trackers, event);
}

void tc_binder_free(tc_trackers *trackers) {
  tc_ctx *ctx = trackers->trace->ctx;
  struct tc_binder *binder = trackers->binder;
  if (!binder) return;
  tc_map_free(ctx, &binder->call_by_place);
  tc_map_free(ctx, &binder->delivery_by_id);
  TC_VEC_FREE(ctx, &binder->calls);
  TC_VEC_FREE(ctx, &binder->deliveries);
  tc_free(ctx, binder);
  trackers->binder = NULL;
}
