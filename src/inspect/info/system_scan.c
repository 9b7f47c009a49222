#include "inspect/info/system_scan.h"

#include "base/numbers.h"
#include "fields.h"
#include "input/perfetto/chrome_types.h"
#include "input/perfetto/data/frames.h"

static const tc_anomaly OVERWRITTEN = {"chunks_overwritten", "chunks of the trace that its ring buffer overwrote",
                                       TC_CAVEAT};
static const tc_anomaly DISCARDED = {"chunks_discarded", "chunks of the trace that a full buffer discarded"};
static const tc_anomaly WRITER_LOSS = {"writer_packet_loss", "times that a data source had to drop packets"};

typedef struct {
  uint32_t field;
  const char *key;
} device_field;

static void describe(tc_summary *summary, tc_str key, const tc_field *value) {
  uint8_t digits[TC_NUMBER_ROOM];
  bool is_text = value->type == TC_WIRE_BYTES;
  tc_summary_describe_device(
      summary, key, is_text ? value->bytes : tc_str_between(digits, tc_print_int(digits, (int64_t)value->value)));
}

// `fields` ends with a zeroed one.
static void describe_all(tc_summary *summary, tc_str message, const device_field *fields) {
  for (; fields->key; fields++) {
    tc_field value = tc_find_field(message, fields->field);
    if (value.number) describe(summary, tc_str_of(fields->key), &value);
  }
}

static void scan_system_info(tc_summary *summary, tc_str info) {
  static const device_field UTSNAME[] = {
      {PB_Utsname_sysname, "system"}, {PB_Utsname_release, "release"}, {PB_Utsname_machine, "architecture"}, {0}};
  static const device_field OTHERS[] = {{PB_SystemInfo_android_device_manufacturer, "manufacturer"},
                                        {PB_SystemInfo_android_soc_model, "model"},
                                        {PB_SystemInfo_android_build_fingerprint, "fingerprint"},
                                        {PB_SystemInfo_android_sdk_version, "sdk"},
                                        {PB_SystemInfo_num_cpus, "cpus"},
                                        {PB_SystemInfo_tracing_service_version, "recorder"},
                                        {0}};
  describe_all(summary, tc_find_field(info, PB_SystemInfo_utsname).bytes, UTSNAME);
  describe_all(summary, info, OTHERS);
}

static void scan_chrome_events(tc_summary *summary, tc_str events) {
  TC_EACH_FIELD(entry, events) {
    if (entry.number != PB_ChromeEventBundle_metadata) continue;
    tc_field value = tc_find_field(entry.bytes, PB_ChromeMetadata_string_value);
    if (!value.number) value = tc_find_field(entry.bytes, PB_ChromeMetadata_int_value);
    if (value.number) describe(summary, tc_find_field(entry.bytes, PB_ChromeMetadata_name).bytes, &value);
  }
}

static void note_process(tc_summary *summary, tc_str message, uint32_t pid_field, tc_str name, tc_name_source source) {
  tc_field pid = tc_find_field(message, pid_field);
  if (pid.number) tc_summary_process_seen(summary, (int32_t)pid.value, name, source);
}

// The first of its parts, or the first word if there is only one.
static tc_str name_in_cmdline(tc_str process) {
  tc_str first = {0};
  size_t parts = 0;
  TC_EACH_FIELD(part, process) {
    if (part.number == PB_ProcessTree_Process_cmdline && !parts++) first = part.bytes;
  }
  return parts == 1 ? tc_str_split(&first, ' ') : first;
}

static void scan_process_tree(tc_summary *summary, tc_str tree) {
  TC_EACH_FIELD(entry, tree) {
    if (entry.number == PB_ProcessTree_processes) {
      note_process(summary, entry.bytes, PB_ProcessTree_Process_pid, name_in_cmdline(entry.bytes),
                   TC_NAME_FROM_PROCESS);
    } else if (entry.number == PB_ProcessTree_threads) {
      note_process(summary, entry.bytes, PB_ProcessTree_Thread_tgid, TC_STR(""), TC_NAME_FROM_THREAD);
    }
  }
}

static void scan_process(tc_summary *summary, tc_str process, tc_str chrome_process) {
  uint64_t type = tc_find_field(chrome_process, PB_ChromeProcessDescriptor_process_type).value;
  if (!type) type = tc_find_field(process, PB_ProcessDescriptor_chrome_process_type).value;
  note_process(summary, process, PB_ProcessDescriptor_pid, tc_chrome_process_name(type), TC_NAME_FROM_TYPE);
  tc_str name = tc_find_field(process, PB_ProcessDescriptor_process_name).bytes;
  note_process(summary, process, PB_ProcessDescriptor_pid, name, TC_NAME_FROM_PROCESS);
}

static void scan_thread(tc_summary *summary, tc_str thread) {
  note_process(summary, thread, PB_ThreadDescriptor_pid, TC_STR(""), TC_NAME_FROM_THREAD);
}

static void scan_frame(tc_summary *summary, tc_str event) {
  TC_EACH_FIELD(part, event) {
    tc_field pid = tc_frame_pid(&part);
    if (pid.number) tc_summary_process_seen(summary, (int32_t)pid.value, TC_STR(""), TC_NAME_FROM_THREAD);
  }
}

void tc_system_scan(tc_summary *summary, const tc_payload *payload) {
  static const device_field CHROME[] = {{PB_ChromeMetadataPacket_os_name, "system"}, {0}};
  tc_str bytes = payload->bytes;
  switch (payload->number) {
    case PB_TracePacket_system_info: scan_system_info(summary, bytes); break;
    case PB_TracePacket_chrome_events: scan_chrome_events(summary, bytes); break;
    case PB_TracePacket_chrome_metadata: describe_all(summary, bytes, CHROME); break;
    case PB_TracePacket_process_tree: scan_process_tree(summary, bytes); break;
    case PB_TracePacket_process_descriptor: scan_process(summary, bytes, TC_STR("")); break;
    case PB_TracePacket_frame_timeline_event: scan_frame(summary, bytes); break;
    case PB_TracePacket_thread_descriptor: scan_thread(summary, bytes); break;
    case PB_TracePacket_track_descriptor:
      scan_process(summary, tc_find_field(bytes, PB_TrackDescriptor_process).bytes,
                   tc_find_field(bytes, PB_TrackDescriptor_chrome_process).bytes);
      scan_thread(summary, tc_find_field(bytes, PB_TrackDescriptor_thread).bytes);
      break;
    default: break;
  }
}

void tc_system_scan_losses(tc_ctx *ctx, tc_str trace_stats) {
  TC_EACH_FIELD(buffer, trace_stats) {
    if (buffer.number != PB_TraceStats_buffer_stats) continue;
    tc_count_many(ctx, &OVERWRITTEN, tc_find_field(buffer.bytes, PB_TraceStats_BufferStats_chunks_overwritten).value);
    tc_count_many(ctx, &DISCARDED, tc_find_field(buffer.bytes, PB_TraceStats_BufferStats_chunks_discarded).value);
    tc_count_many(ctx, &WRITER_LOSS,
                  tc_find_field(buffer.bytes, PB_TraceStats_BufferStats_trace_writer_packet_loss).value);
  }
}
