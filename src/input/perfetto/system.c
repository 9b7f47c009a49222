// Compiled for size.
// Decodes the packets that only say which threads and processes exist, and those that describe the system.
#include "cold.pb-c.h"
#include "fields.h"
#include "input/perfetto/kinds.h"
#include "input/perfetto/timed.h"
#include "wire/cold.h"

void tc_need_pid(tc_trace *trace, tc_time time, uint64_t pid) {
  tc_bind_record record = {(int32_t)pid, 0};
  tc_timed_add(trace, TC_LANE_SYSTEM, time, TC_RECORD_NEED_PID, TC_BYTES_OF(record), TC_STR(""));
}

static void bind_tid(tc_trace *trace, tc_time time, uint64_t pid, uint64_t tid) {
  tc_bind_record record = {(int32_t)pid, (int32_t)tid};
  tc_timed_add(trace, TC_LANE_SYSTEM, time, TC_RECORD_BIND_TID, TC_BYTES_OF(record), TC_STR(""));
}

static void need_pid_field(tc_trace *trace, tc_time time, tc_str message, uint32_t number) {
  tc_field pid = tc_find_field(message, number);
  if (pid.number) tc_need_pid(trace, time, pid.value);
}

static void decode_process_stats(tc_trace *trace, tc_time time, tc_str process) {
  uint64_t pid = tc_find_field(process, PB_ProcessStats_Process_pid).value;
  bool has_stats = false;
  TC_EACH_FIELD(field, process) {
    has_stats |= field.number != PB_ProcessStats_Process_pid;
    if (field.number == PB_ProcessStats_Process_threads) {
      bind_tid(trace, time, pid, tc_find_field(field.bytes, PB_ProcessStats_Thread_tid).value);
    }
  }
  if (has_stats) tc_need_pid(trace, time, pid);
}

static void decode_log_event(tc_trace *trace, tc_clocks *clocks, tc_str event) {
  uint32_t realtime = tc_clocks_find(clocks, PB_BuiltinClock_BUILTIN_CLOCK_REALTIME, 0);
  tc_time time =
      tc_clocks_convert(clocks, realtime, (int64_t)tc_find_field(event, PB_AndroidLogPacket_LogEvent_timestamp).value);
  uint64_t tid = tc_find_field(event, PB_AndroidLogPacket_LogEvent_tid).value;
  // The log goes back to before the boot clock began; data/logs.c counts such entries.
  if (tid && (time.state != TC_TIME_KNOWN || time.ns >= 0)) {
    bind_tid(trace, time, tc_find_field(event, PB_AndroidLogPacket_LogEvent_pid).value, tid);
  }
}

static void decode_perf_sample(tc_trace *trace, tc_time time, tc_str sample) {
  if (tc_find_field(sample, PB_PerfSample_kernel_records_lost).value ||
      tc_find_field(sample, PB_PerfSample_producer_event).number) {
    return;
  }
  bind_tid(trace, time, tc_find_field(sample, PB_PerfSample_pid).value, tc_find_field(sample, PB_PerfSample_tid).value);
}

static void decode_frame_timeline(tc_trace *trace, tc_time time, tc_str event) {
  static const uint8_t PID_FIELDS[] = {
      [PB_FrameTimelineEvent_expected_display_frame_start] = PB_FrameTimelineEvent_ExpectedDisplayFrameStart_pid,
      [PB_FrameTimelineEvent_actual_display_frame_start] = PB_FrameTimelineEvent_ActualDisplayFrameStart_pid,
      [PB_FrameTimelineEvent_expected_surface_frame_start] = PB_FrameTimelineEvent_ExpectedSurfaceFrameStart_pid,
      [PB_FrameTimelineEvent_actual_surface_frame_start] = PB_FrameTimelineEvent_ActualSurfaceFrameStart_pid,
  };
  TC_EACH_FIELD(start, event) {
    if (start.number < TC_COUNT_OF(PID_FIELDS)) need_pid_field(trace, time, start.bytes, PID_FIELDS[start.number]);
  }
}

static void decode_system_info(tc_trace *trace, tc_str bytes) {
  uint32_t page_bytes = (uint32_t)tc_find_field(bytes, PB_SystemInfo_page_size).value;
  if (page_bytes) trace->page_bytes = page_bytes;
  tc_origin_name_machine(&trace->origins, trace->origin, tc_find_field(bytes, PB_SystemInfo_machine_name).bytes);
  tc_arena arena = {0};
  const Tc__Cold__SystemInfo *info = tc_cold_unpack(trace->ctx, &arena, &tc__cold__system_info__descriptor, bytes);
  if (info && info->utsname && tc_str_equals(tc_cold_bytes(info->utsname->sysname), TC_STR("Linux"))) {
    tc_str minor_text = tc_cold_bytes(info->utsname->release);
    tc_str major_text = tc_str_split(&minor_text, '.');
    size_t digits = 0;
    while (digits < minor_text.size && minor_text.data[digits] >= '0' && minor_text.data[digits] <= '9') digits++;
    int64_t major, minor;
    if (tc_str_to_int(major_text, &major) && tc_str_to_int(tc_str_first(minor_text, digits), &minor)) {
      trace->kernel_version = (uint32_t)major * 1000 + (uint32_t)TC_MIN(minor, 999);
    }
  }
  tc_arena_free(trace->ctx, &arena);
}

TC_NOINLINE void tc_system_decode(const tc_payload_context *at) {
  tc_trace *trace = at->trace;
  tc_time time = at->time;
  tc_str bytes = at->payload->bytes;
  switch (at->payload->number) {
    case PB_TracePacket_process_stats:
      TC_EACH_FIELD(field, bytes) {
        if (field.number == PB_ProcessStats_processes) decode_process_stats(trace, time, field.bytes);
      }
      break;
    case PB_TracePacket_android_log:
      TC_EACH_FIELD(field, bytes) {
        if (field.number == PB_AndroidLogPacket_events) decode_log_event(trace, at->clocks, field.bytes);
      }
      break;
    case PB_TracePacket_profile_packet:
      TC_EACH_FIELD(field, bytes) {
        if (field.number == PB_ProfilePacket_process_dumps)
          need_pid_field(trace, time, field.bytes, PB_ProfilePacket_ProcessHeapSamples_pid);
      }
      break;
    case PB_TracePacket_gpu_mem_total_event: {
      uint64_t pid = tc_find_field(bytes, PB_GpuMemTotalEvent_pid).value;
      bind_tid(trace, time, pid, pid);
      break;
    }
    case PB_TracePacket_perf_sample: decode_perf_sample(trace, time, bytes); break;
    case PB_TracePacket_frame_timeline_event: decode_frame_timeline(trace, time, bytes); break;
    case PB_TracePacket_heap_graph: need_pid_field(trace, time, bytes, PB_HeapGraph_pid); break;
    case PB_TracePacket_system_info: decode_system_info(trace, bytes); break;
    case PB_TracePacket_service_event:
      if (tc_tracing_started(at->clocks, at->sequence, at->packet, bytes, &time)) {
        // Traces that were joined end to end have several.
        if (!trace->ftrace_start_ns || time.ns < trace->ftrace_start_ns) trace->ftrace_start_ns = time.ns;
      }
      break;
    default: break;
  }
}
