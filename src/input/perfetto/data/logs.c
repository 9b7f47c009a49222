// Android's log. Each entry is an instant on its thread.
#include <stdio.h>

#include "input/perfetto/data/data.h"

static const tc_anomaly BEFORE_BOOT = {"log_before_boot", "log entries from before the trace's clock began, dropped",
                                       TC_NOTE};

#define ENTRY(name) PB_AndroidLogPacket_LogEvent_##name
#define ARG(name) fields[ENTRY(Arg_##name)]

void tc_decode_logs(const tc_payload_context *at) {
  uint32_t realtime = tc_clocks_find(at->clocks, PB_BuiltinClock_BUILTIN_CLOCK_REALTIME, 0);
  TC_EACH_FIELD(entry, at->payload->bytes) {
    if (entry.number != PB_AndroidLogPacket_events || !realtime) continue;
    tc_time time = tc_clocks_convert(at->clocks, realtime, (int64_t)tc_find_field(entry.bytes, ENTRY(timestamp)).value);
    if (time.state == TC_TIME_KNOWN && time.ns < 0) {
      tc_count(at->trace->ctx, &BEFORE_BOOT);
    } else {
      tc_keep_for_events(at, time, entry.bytes);
    }
  }
}

static void put_value(tc_buf *message, tc_str arg) {
  TC_READ_FLAT(fields, arg, ENTRY(Arg_string_value));
  if (message->size) tc_buf_put_byte(message, ' ');
  tc_buf_put(message, ARG(name).bytes);
  tc_buf_put_byte(message, '=');
  if (ARG(string_value).number) {
    tc_buf_put_byte(message, '"');
    tc_buf_put(message, ARG(string_value).bytes);
    tc_buf_put_byte(message, '"');
  } else if (ARG(int_value).number) {
    tc_buf_put_int(message, (int64_t)ARG(int_value).value);
  } else if (ARG(float_value).number) {
    // The greatest float has 39 digits before the point.
    char digits[64];
    snprintf(digits, sizeof digits, "%f", tc_float_from_bits((uint32_t)ARG(float_value).value));
    tc_buf_put(message, tc_str_of(digits));
  }
}

void tc_interpret_log(tc_trackers *trackers, int64_t ts_ns, tc_str entry) {
  tc_trace *trace = trackers->trace;
  TC_READ_FLAT(fields, entry, ENTRY(message));
  // An entry of the event log has named values in place of a message.
  tc_buf *message = &trackers->scratch, *args = &trackers->args;
  message->size = args->size = 0;
  tc_buf_put(message, fields[ENTRY(message)].bytes);
  TC_EACH_FIELD(field, entry) {
    if (field.number == ENTRY(args)) put_value(message, field.bytes);
  }
  uint64_t priority = fields[ENTRY(prio)].value;
  tc_args_add_int(args, TC_STR("prio"), priority ? (int32_t)priority : PB_AndroidLogPriority_PRIO_INFO);
  tc_args_add_text(args, TC_STR("msg"), tc_buf_view(message));
  uint32_t thread = tc_thread_at(trace, (int32_t)fields[ENTRY(tid)].value, ts_ns);
  tc_slice slice = {.start.ts_ns = ts_ns,
                    .place = tc_place_of(trace, TC_NONE, thread == TC_NONE ? 0 : thread, TC_NONE),
                    .row = TC_ON_THREAD,
                    .variety = TC_LOG_ENTRY,
                    .name = {fields[ENTRY(tag)].bytes, 0},
                    .category = {TC_STR("android_log"), 0},
                    .args = tc_buf_view(args)};
  tc_slices_instant(&trackers->slices, NULL, &slice);
}
