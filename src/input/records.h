// The records that decoders write and interpreters read, and their layouts.
#pragma once

#include "timeline/trace.h"

typedef enum {
  // System lane.
  TC_RECORD_COMPACT_SWITCH,  // tc_switch_record, up to prev_pid
  TC_RECORD_SWITCH,          // tc_switch_record
  TC_RECORD_COMPACT_WAKING,  // tc_waking_record
  TC_RECORD_FTRACE,          // tc_ftrace_record, a text if it has a symbol field, and the payload
  TC_RECORD_TEXT_LINE,       // Systrace input: see input/text/records.h
  TC_RECORD_NEED_PID,        // tc_bind_record
  TC_RECORD_BIND_TID,        // tc_bind_record
  TC_RECORD_PAYLOAD,         // In either lane. A varint with its kind of packet, and bytes: see input/perfetto/kinds.h
  TC_RECORD_DESCRIPTOR,      // tc_descriptor_record and a TrackDescriptor
  TC_RECORD_TRACK_USE,       // tc_descriptor_record
  TC_RECORD_NAME,            // tc_name_record
  // Events lane.
  TC_RECORD_TRACK_EVENT,      // See TC_HAS_LEGACY
  TC_RECORD_MEMORY_SNAPSHOT,  // A MemoryTrackerSnapshot
  TC_RECORD_MEMORY_TOTALS,    // A ProcessStats.Process
  TC_RECORD_MEMORY_MAPS,      // A SmapsPacket
  TC_RECORD_JSON_EVENT,       // JSON input: see input/text/records.h
  // Document lane.
  TC_RECORD_DOCUMENT_TEXT,
  // In the first two lanes of a trace that has been joined from several origins: a tc_origin_record and the bytes.
  TC_RECORD_OF_ORIGIN,
} tc_record_kind;

typedef struct {
  uint16_t origin, kind;
} tc_origin_record;

// The lines of a text that lack a time are no events.
static inline bool tc_is_kernel_record(const tc_record *record) {
  return record->kind <= TC_RECORD_TEXT_LINE && record->ts_ns != TC_NO_TIME;
}

// Records lie at any alignment, so they are copied in and out. Names are ids in the trace's pool, or TC_NONE.
typedef struct {
  uint16_t cpu, prev_state;
  int32_t next_pid, next_prio;
  uint32_t next_comm;
  int32_t prev_pid, prev_prio;
  uint32_t prev_comm, flags;
} tc_switch_record;

typedef struct {
  uint16_t cpu;
  int16_t target_cpu;
  int32_t pid, prio;
  uint32_t comm;
} tc_waking_record;

typedef struct {
  uint16_t cpu;
  uint8_t flags, symbol_field : 6;
  // A tc_marker_effect, and the pid that it is about.
  uint8_t marker_effect : 2;
  int32_t marker_pid;
  uint32_t pid, number;
} tc_ftrace_record;

typedef struct {
  int64_t pid, tid;
} tc_bind_record;

typedef struct {
  // TC_NONE for the old process and thread descriptor packets, which are wrapped as a TrackDescriptor.
  uint32_t track;
} tc_descriptor_record;

typedef struct {
  enum { TC_NAMES_THREAD, TC_NAMES_PROCESS, TC_NAMES_STARTED_PROCESS } what;
  // A track of the thread, or for a started process its pid.
  uint32_t subject;
  uint32_t name;
} tc_name_record;

// A track event is a byte of these flags and a byte with its type; varints for its track and for its sequence
// thread's track (0 for none); texts for its name and category; the flagged parts in this order; and its args.
enum {
  TC_HAS_LEGACY = 1,        // A length and a LegacyEvent
  TC_HAS_THREAD_NS = 2,     // 8 bytes
  TC_HAS_INSTRUCTIONS = 4,  // 8 bytes
  TC_HAS_VALUES = 8,        // A length and counter values
  TC_HAS_FLOWS = 16,        // A length and flow ids: each 8 bytes, and a byte that says whether it terminates
  TC_HAS_EMPTY_NAME = 32,   // Nothing: it tells an empty name from none
};

enum { TC_FLOW_ID_BYTES = 9 };

// A counter value is a varint of its track, shifted left past these flags, and then the value: a varint, or the 8
// bytes of a double. With TC_VALUE_HAS_SUM the running sum follows in the same form, for a descriptor still to come.
enum { TC_VALUE_IS_DOUBLE = 1, TC_VALUE_HAS_SUM = 2, TC_VALUE_IS_EXTRA = 4, TC_VALUE_FLAG_BITS = 3 };
