#include "engine/import/packets.h"

#include <inttypes.h>
#include <stdio.h>

#include "engine/import/profiles.h"
#include "fields.h"

static const struct {
  uint32_t field;
  const char *name;
} SERVICE_EVENTS[] = {
    {PB_TracingServiceEvent_tracing_started, "tracing_started_ns"},
    {PB_TracingServiceEvent_all_data_sources_started, "all_data_source_started_ns"},
    {PB_TracingServiceEvent_tracing_disabled, "tracing_disabled_ns"},
};

struct tc_packet_rows {
  tc_table_writer *writer;
  tc_stat_rows *stats;
  // NULL before the first packet.
  tc_profile_rows *profiles;
};

tc_packet_rows *tc_packet_rows_create(tc_table_writer *writer, tc_stat_rows *stats) {
  tc_packet_rows *self = TC_NEW(writer->trace->ctx, tc_packet_rows);
  if (self) *self = (tc_packet_rows){writer, stats};
  return self;
}

// The last value wins.
static void set_metadata(tc_tables *tables, const char *name, int64_t int_cell, int64_t text_cell) {
  if (int_cell == TC_NULL && text_cell == TC_NULL) return;
  int64_t name_cell = tc_text_cell(tables, tc_str_of(name));
  uint32_t row = 0;
  while (row < TC_ROW_COUNT(tables, metadata) && TC_GET_CELL(tables, metadata, name, row) != name_cell) row++;
  if (row == TC_ROW_COUNT(tables, metadata)) TC_ADD_ROW(tables, metadata, name_cell, TC_NULL, TC_NULL);
  TC_SET_CELL(tables, metadata, int_value, row, int_cell);
  TC_SET_CELL(tables, metadata, str_value, row, text_cell);
}

static void copy_text(tc_tables *tables, const char *name, tc_str message, uint32_t field) {
  set_metadata(tables, name, TC_NULL, tc_name_cell(tables, tc_find_field(message, field).bytes));
}

static void read_uuid(tc_tables *tables, tc_str message, uint32_t high_field, uint32_t low_field) {
  uint64_t high = tc_find_field(message, high_field).value, low = tc_find_field(message, low_field).value;
  if (!high && !low) return;
  char text[40];
  snprintf(text, sizeof text, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
           high >> 16 & 0xffff, high & 0xffff, low >> 48, low & 0xffffffffffff);
  set_metadata(tables, "trace_uuid", TC_NULL, tc_text_cell(tables, tc_str_of(text)));
}

static void read_system_info(tc_tables *tables, tc_str info) {
  tc_str utsname = tc_find_field(info, PB_SystemInfo_utsname).bytes;
  copy_text(tables, "system_name", utsname, PB_Utsname_sysname);
  copy_text(tables, "system_release", utsname, PB_Utsname_release);
  copy_text(tables, "system_version", utsname, PB_Utsname_version);
  copy_text(tables, "system_machine", utsname, PB_Utsname_machine);
  copy_text(tables, "android_build_fingerprint", info, PB_SystemInfo_android_build_fingerprint);
  tc_field sdk = tc_find_field(info, PB_SystemInfo_android_sdk_version);
  if (sdk.number) set_metadata(tables, "android_sdk_version", (int64_t)sdk.value, TC_NULL);
}

// As with the reference, these times are as the service wrote them, on its own clock.
static void read_service_event(tc_tables *tables, tc_str event, const tc_packet *packet) {
  for (size_t index = 0; index < TC_COUNT_OF(SERVICE_EVENTS) && packet->has_timestamp; index++) {
    if (!tc_find_field(event, SERVICE_EVENTS[index].field).value) continue;
    set_metadata(tables, SERVICE_EVENTS[index].name, (int64_t)packet->timestamp, TC_NULL);
  }
}

static void read_payload(tc_packet_rows *self, const tc_packet *packet, const tc_payload *payload, tc_time time) {
  tc_tables *tables = self->writer->tables;
  tc_str bytes = payload->bytes;
  switch (payload->number) {
    case PB_TracePacket_service_event: read_service_event(tables, bytes, packet); break;
    case PB_TracePacket_system_info: read_system_info(tables, bytes); break;
    case PB_TracePacket_trace_uuid: read_uuid(tables, bytes, PB_TraceUuid_msb, PB_TraceUuid_lsb); break;
    case PB_TracePacket_trace_config:
      read_uuid(tables, bytes, PB_TraceConfig_trace_uuid_msb, PB_TraceConfig_trace_uuid_lsb);
      copy_text(tables, "unique_session_name", bytes, PB_TraceConfig_unique_session_name);
      break;
    case PB_TracePacket_trace_stats: tc_stat_rows_read_trace_stats(self->stats, bytes); break;
    case PB_TracePacket_ftrace_stats: tc_stat_rows_read_ftrace_stats(self->stats, bytes); break;
    case PB_TracePacket_heap_graph:
    case PB_TracePacket_smaps_packet:
      if (time.state == TC_TIME_KNOWN && time.ns >= 0) tc_writer_note_time(self->writer, time.ns);
      break;
    default: break;
  }
}

static void on_packet(void *state, tc_clocks *clocks, const tc_packet *packet, tc_time time) {
  tc_packet_rows *self = state;
  if (!self->profiles) self->profiles = tc_profile_rows_create(self->writer, clocks);
  if (self->profiles) tc_profile_rows_read(self->profiles, packet, time);
  for (uint32_t index = 0; index < packet->payload_count; index++)
    read_payload(self, packet, &packet->payloads[index], time);
}

tc_packet_watcher tc_packet_rows_watcher(tc_packet_rows *self) { return (tc_packet_watcher){self, on_packet}; }

bool tc_packet_rows_write_some(tc_packet_rows *self) {
  return self->profiles && tc_profile_rows_write_some(self->profiles);
}
