// Gathers the packets of each Java heap graph, and makes its class tree as soon as it ends, so that only open graphs
// take memory. A profile's content is its tree.
#pragma once

#include "input/perfetto/sequences.h"
#include "profile/class_tree.h"

typedef struct tc_java_heaps tc_java_heaps;

tc_java_heaps *tc_java_heaps_create(tc_catalog *catalog, tc_pool *class_frames);
// After each of these two, call tc_java_heaps_work until it returns false.
void tc_java_heaps_add(tc_java_heaps *heaps, const tc_sequence *sequence, tc_str heap_graph, tc_time time);
void tc_java_heaps_end(tc_java_heaps *heaps);
// Returns whether there is more to do.
bool tc_java_heaps_work(tc_java_heaps *heaps);
// For progress: how much of the graphs that have been read is still to be searched.
double tc_java_heaps_unsearched_bytes(const tc_java_heaps *heaps);
