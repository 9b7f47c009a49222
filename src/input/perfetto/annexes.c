// Compiled for size.
// Decodes the annexes of track events: extension types, translations, symbols, metadata and memory dumps.
#include "base/inflate.h"
#include "base/json_copy.h"
#include "base/json_text.h"
#include "fields.h"
#include "input/perfetto/kinds.h"
#include "input/perfetto/lookups.h"
#include "input/perfetto/timed.h"
#include "wire/cold.h"

static const tc_anomaly OLD_CHROME_EVENTS = {"chrome_trace_events", "events in Chrome's format of before 2019, dropped",
                                             TC_CAVEAT};

// The two fields of every map entry.
enum { KEY_FIELD = 1, VALUE_FIELD = 2 };

static void decode_extensions(tc_trace *trace, tc_str descriptor) {
  if (!tc_trace_need_event_schema(trace)) return;
  tc_buf inflated = tc_buf_make(trace->ctx);
  TC_EACH_FIELD(field, descriptor) {
    if (field.number == PB_ExtensionDescriptor_extension_set) tc_schema_add_files(trace->event_schema, field.bytes);
    if (field.number != PB_ExtensionDescriptor_extension_set_gzip) continue;
    if (!tc_inflate(field.bytes, &inflated)) tc_count(trace->ctx, &tc_malformed_message);
    tc_schema_add_files(trace->event_schema, tc_buf_view(&inflated));
  }
  tc_buf_free(&inflated);
}

static void decode_translations(tc_trace *trace, tc_str translation_table) {
  // By field of TranslationTable, and then by field of that table.
  static const tc_lookup_table TABLES[][3] = {
      [PB_TranslationTable_chrome_histogram] = {[1] = TC_LOOKUP_HISTOGRAM},
      [PB_TranslationTable_chrome_user_event] = {[1] = TC_LOOKUP_USER_EVENT},
      [PB_TranslationTable_chrome_performance_mark] = {[1] = TC_LOOKUP_MARK_SITE, [2] = TC_LOOKUP_MARK},
      [PB_TranslationTable_slice_name] = {[1] = TC_LOOKUP_SLICE_NAME},
      [PB_TranslationTable_process_track_name] = {[1] = TC_LOOKUP_TRACK_NAME},
      [PB_TranslationTable_chrome_study] = {[1] = TC_LOOKUP_STUDY},
  };
  TC_EACH_FIELD(table, translation_table) {
    TC_EACH_FIELD(entry, table.bytes) {
      if (table.number >= TC_COUNT_OF(TABLES) || entry.number >= TC_COUNT_OF(TABLES[0]) ||
          !TABLES[table.number][entry.number])
        continue;
      tc_field key = tc_find_field(entry.bytes, KEY_FIELD);
      tc_lookup_set(trace, TABLES[table.number][entry.number], 0,
                    key.bytes.size ? tc_trace_intern(trace, key.bytes) : key.value,
                    tc_find_field(entry.bytes, VALUE_FIELD).bytes);
    }
  }
}

static void decode_symbols(tc_trace *trace, tc_str symbols) {
  uint32_t module = tc_module_of(trace, tc_find_field(symbols, PB_ModuleSymbols_path).bytes,
                                 tc_find_field(symbols, PB_ModuleSymbols_build_id).bytes);
  TC_EACH_FIELD(field, symbols) {
    if (field.number != PB_ModuleSymbols_address_symbols) continue;
    tc_str outermost = tc_find_field(field.bytes, PB_AddressSymbols_lines).bytes;
    tc_str function = tc_find_field(outermost, PB_Line_function_name).bytes;
    if (function.size) {
      tc_lookup_set(trace, TC_LOOKUP_FUNCTION, module, tc_find_field(field.bytes, PB_AddressSymbols_address).value,
                    function);
    }
  }
}

static void decode_classes(tc_trace *trace, tc_str mapping) {
  TC_EACH_FIELD(field, mapping) {
    if (field.number != PB_DeobfuscationMapping_obfuscated_classes) continue;
    uint32_t obfuscated = tc_trace_intern(trace, tc_find_field(field.bytes, PB_ObfuscatedClass_obfuscated_name).bytes);
    tc_lookup_set(trace, TC_LOOKUP_CLASS, 0, obfuscated,
                  tc_find_field(field.bytes, PB_ObfuscatedClass_deobfuscated_name).bytes);
  }
}

static void decode_metadata_item(tc_trace *trace, tc_str item, int64_t ts_ns) {
  TC_EACH_FIELD(field, item) {
    if (field.number < PB_ChromeMetadata_string_value || field.number > PB_ChromeMetadata_json_value) continue;
    tc_buf *json = tc_trace_metadata(trace, tc_find_field(item, PB_ChromeMetadata_name).bytes, ts_ns);
    if (!json) return;
    if (field.type != TC_WIRE_BYTES) {
      tc_buf_put_int(json, (int64_t)field.value);
    } else if (field.number != PB_ChromeMetadata_json_value || !tc_json_copy(json, field.bytes)) {
      tc_json_put_string(json, field.bytes);
    }
    return;
  }
}

static void put_benchmark_value(tc_buf *json, const tc_field *field) {
  if (field->type == TC_WIRE_BYTES) {
    tc_json_put_string(json, field->bytes);
  } else if (field->number == PB_ChromeBenchmarkMetadata_had_failures) {
    tc_buf_put(json, field->value ? TC_STR("true") : TC_STR("false"));
  } else {
    tc_buf_put_int(json, (int64_t)field->value);
  }
}

static void decode_benchmark(tc_trace *trace, tc_str benchmark) {
  static const char *const KEYS[] = {
      [PB_ChromeBenchmarkMetadata_benchmark_start_time_us] = "benchmarkStart",
      [PB_ChromeBenchmarkMetadata_story_run_time_us] = "traceStart",
      [PB_ChromeBenchmarkMetadata_benchmark_name] = "benchmarks",
      [PB_ChromeBenchmarkMetadata_benchmark_description] = "benchmarkDescriptions",
      [PB_ChromeBenchmarkMetadata_label] = "labels",
      [PB_ChromeBenchmarkMetadata_story_name] = "stories",
      [PB_ChromeBenchmarkMetadata_story_tags] = "storyTags",
      [PB_ChromeBenchmarkMetadata_story_run_index] = "storysetRepeats",
      [PB_ChromeBenchmarkMetadata_had_failures] = "hadFailures",
  };
  tc_buf *json = tc_trace_metadata(trace, TC_STR("telemetry"), 0);
  if (!json) return;
  tc_buf_put_byte(json, '{');
  for (uint32_t number = 1; number < TC_COUNT_OF(KEYS); number++) {
    tc_field last = tc_find_field(benchmark, number);
    if (!last.number) continue;
    if (json->size > 1) tc_buf_put_byte(json, ',');
    tc_json_put_string(json, tc_str_of(KEYS[number]));
    tc_buf_put_byte(json, ':');
    if (number <= PB_ChromeBenchmarkMetadata_story_run_time_us) {
      tc_json_put_double(json, (double)(int64_t)last.value / 1000);
      continue;
    }
    uint8_t separator = '[';
    TC_EACH_FIELD(field, benchmark) {
      if (field.number != number) continue;
      tc_buf_put_byte(json, separator);
      put_benchmark_value(json, &field);
      separator = ',';
    }
    tc_buf_put_byte(json, ']');
  }
  tc_buf_put_byte(json, '}');
}

static void decode_memory_totals(tc_trace *trace, tc_time time, tc_str process_stats) {
  TC_EACH_FIELD(process, process_stats) {
    if (process.number != PB_ProcessStats_processes) continue;
    if (tc_find_field(process.bytes, PB_ProcessStats_Process_chrome_private_footprint_kb).number ||
        tc_find_field(process.bytes, PB_ProcessStats_Process_chrome_peak_resident_set_kb).number) {
      tc_timed_add(trace, TC_LANE_EVENTS, time, TC_RECORD_MEMORY_TOTALS, process.bytes, TC_STR(""));
    }
  }
}

static void decode_memory_snapshot(tc_trace *trace, tc_time time, tc_str snapshot) {
  if (time.state == TC_TIME_KNOWN && time.ns >= 0) tc_trace_note_time(trace, time.ns);
  tc_timed_add(trace, TC_LANE_EVENTS, time, TC_RECORD_MEMORY_SNAPSHOT, snapshot, TC_STR(""));
}

TC_NOINLINE void tc_annex_decode(const tc_payload_context *at) {
  tc_trace *trace = at->trace;
  tc_time time = at->time;
  tc_str bytes = at->payload->bytes;
  switch (at->payload->number) {
    case PB_TracePacket_extension_descriptor: decode_extensions(trace, bytes); break;
    case PB_TracePacket_translation_table: decode_translations(trace, bytes); break;
    case PB_TracePacket_module_symbols: decode_symbols(trace, bytes); break;
    case PB_TracePacket_deobfuscation_mapping: decode_classes(trace, bytes); break;
    case PB_TracePacket_chrome_benchmark_metadata: decode_benchmark(trace, bytes); break;
    case PB_TracePacket_memory_tracker_snapshot: decode_memory_snapshot(trace, time, bytes); break;
    case PB_TracePacket_process_stats: decode_memory_totals(trace, time, bytes); break;
    case PB_TracePacket_smaps_packet:
      tc_timed_add(trace, TC_LANE_EVENTS, time, TC_RECORD_MEMORY_MAPS, bytes, TC_STR(""));
      break;
    case PB_TracePacket_chrome_events:
      TC_EACH_FIELD(field, bytes) {
        if (field.number == PB_ChromeEventBundle_metadata) decode_metadata_item(trace, field.bytes, time.ns);
        if (field.number == PB_ChromeEventBundle_trace_events) tc_count(trace->ctx, &OLD_CHROME_EVENTS);
      }
      break;
    default: break;
  }
}
