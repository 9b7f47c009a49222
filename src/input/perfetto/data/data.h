// The kinds of packet that hold polled readings, frames, logs and the like. Each has a file in this folder. All of it
// goes to the events lane, so that JSON needs no further replay of the kernel's events for it. By then the threads are
// final: ../system.c has told the system lane of each pid and tid that is looked up here.
#pragma once

#include "fields.h"
#include "input/perfetto/kinds.h"
#include "input/readings.h"
#include "timeline/args/args.h"
#include "timeline/owners.h"
#include "wire/flat.h"

// The interned tables that the decoders read.
#define TC_DATA_TABLES (TC_TABLE(gpu_counter_descriptors) | TC_TABLE(gpu_specifications) | TC_TABLE(graphics_contexts))

tc_payload_decoder tc_decode_process_stats, tc_decode_power_rails, tc_decode_gpu_counters, tc_decode_gpu_stage,
    tc_decode_frame, tc_decode_logs, tc_decode_packages;

tc_payload_interpreter tc_interpret_process_stats, tc_interpret_sys_stats, tc_interpret_battery,
    tc_interpret_gpu_memory, tc_interpret_gpu_stage, tc_interpret_frame, tc_interpret_log, tc_interpret_trigger,
    tc_interpret_chrome_trigger, tc_interpret_task_state, tc_interpret_cpu_frequency, tc_interpret_gpu_frequency;

// For the system lane.
tc_payload_interpreter tc_identify_task, tc_rename_task, tc_identify_tasks;

// For values whose track only the decoder can tell. The kind's interpreter is then tc_interpret_sample.
void tc_keep_sample(const tc_payload_context *at, tc_time time, uint32_t track, double value);
tc_payload_interpreter tc_interpret_sample;

// A number as a track's label. `room` has TC_NUMBER_ROOM bytes.
tc_str tc_number_label(uint8_t *room, int64_t number);
// The name with that index, or else the number as a label.
#define TC_NAME_OR_NUMBER(names, index, room) \
  ((index) < TC_COUNT_OF(names) && (names)[index] ? tc_str_of((names)[index]) : tc_number_label(room, (int64_t)(index)))
