// Writes args as the debug annotations of the track event that is open.
#pragma once

#include "output/pftrace/packets.h"
#include "timeline/args/args.h"

typedef struct {
  tc_arg_visitor visitor;
  tc_trace *trace;
  tc_packet_writer *packets;
  // The objects and arrays that are being visited, outermost first.
  TC_VEC(struct tc_open_annotation) open;
  tc_buf key, text;
} tc_annotation_writer;

tc_annotation_writer tc_annotation_writer_make(tc_trace *trace, tc_packet_writer *packets);
void tc_annotations_write(tc_annotation_writer *writer, tc_str args);
