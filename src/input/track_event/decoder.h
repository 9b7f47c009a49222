// Decodes track events, their descriptors and Chrome's stack samples: all of them that needs file order.
#pragma once

#include "input/decoder.h"

#define TC_TRACK_EVENT_TABLES                                                                                     \
  (TC_TABLE(event_categories) | TC_TABLE(event_names) | TC_TABLE(debug_annotation_names) |                        \
   TC_TABLE(debug_annotation_string_values) | TC_TABLE(debug_annotation_value_type_names) |                       \
   TC_TABLE(source_locations) | TC_TABLE(unsymbolized_source_locations) | TC_TABLE(log_message_body) |            \
   TC_TABLE(histogram_names) | TC_TABLE(correlation_id_str) | TC_TABLE(android_job_name) | TC_TABLE(callstacks) | \
   TC_TABLE(frames) | TC_TABLE(mappings) | TC_TABLE(function_names) | TC_TABLE(mapping_paths) | TC_TABLE(build_ids))

typedef struct tc_event_decoder tc_event_decoder;

// Unless it `stores_events`, it keeps only what they say about threads and processes.
tc_event_decoder *tc_event_decoder_create(tc_trace *trace, tc_clocks *clocks, bool stores_events);
// `watcher` must outlive the decoder.
void tc_event_decoder_watch(tc_event_decoder *decoder, const tc_packet_watcher *watcher);
// Takes the payloads track_event, track_descriptor, thread_descriptor, process_descriptor and streaming_profile_packet.
void tc_event_decode(tc_event_decoder *decoder, tc_sequence *sequence, const tc_packet *packet,
                     const tc_payload *payload, tc_time time);
void tc_event_decoder_finish(tc_event_decoder *decoder);
