#include "profile/java_heaps.h"

#include "fields.h"

static const tc_anomaly INCOMPLETE = {"heap_graph_incomplete",
                                      "Java heap graphs that lack packets, written as far as they go"};

// Objects cost far more to read than most bytes of a trace, so they end a step sooner.
enum { PAUSE_AFTER_BYTES = 128 << 10 };

typedef struct {
  bool is_open;
  bool has_objects;
  bool has_gaps;
  uint32_t pid;
  tc_time time;
  uint64_t next_index;
  uint64_t graph_bytes;
  // NULL if it is only listed.
  tc_heap_graph *graph;
} stream;

typedef struct {
  tc_profile *profile;
  tc_tree_search *search;
  uint64_t graph_bytes;
} ended_graph;

struct tc_java_heaps {
  tc_catalog *catalog;
  tc_pool *class_frames;
  tc_map stream_by_sequence;
  TC_VEC(stream) streams;
  TC_VEC(ended_graph) ended;
  size_t bytes_since_pause;
  uint64_t unsearched_bytes;
};

tc_java_heaps *tc_java_heaps_create(tc_catalog *catalog, tc_pool *class_frames) {
  tc_java_heaps *heaps = TC_NEW(catalog->ctx, tc_java_heaps);
  if (heaps) *heaps = (tc_java_heaps){catalog, class_frames};
  return heaps;
}

static void end_graph(tc_java_heaps *heaps, stream *of, bool is_cut_short) {
  tc_catalog *catalog = heaps->catalog;
  bool is_incomplete = is_cut_short || of->has_gaps;
  if (is_incomplete && tc_catalog_concerns(catalog, TC_PROFILE_JAVA_HEAP, of->pid)) tc_count(catalog->ctx, &INCOMPLETE);
  tc_profile found = {.kind = TC_PROFILE_JAVA_HEAP, .pid = of->pid, .time = of->time};
  tc_profile *profile = of->has_objects ? tc_catalog_add(catalog, &found) : NULL;
  if (of->graph && profile) {
    tc_tree_search *search = tc_tree_search_create(of->graph, heaps->class_frames, of->has_gaps);
    if (search) TC_VEC_PUSH(catalog->ctx, &heaps->ended, (ended_graph){profile, search, of->graph_bytes});
  } else if (of->graph) {
    tc_heap_graph_free(of->graph);
    heaps->unsearched_bytes -= of->graph_bytes;
  }
  *of = (stream){0};
}

void tc_java_heaps_add(tc_java_heaps *heaps, const tc_sequence *sequence, tc_str heap_graph, tc_time time) {
  tc_catalog *catalog = heaps->catalog;
  uint32_t *number = tc_map_entry(catalog->ctx, &heaps->stream_by_sequence, sequence->index, 0);
  if (number && !*number && TC_VEC_PUSH(catalog->ctx, &heaps->streams, (stream){0})) *number = heaps->streams.count;
  if (!number || !*number) return;
  stream *of = &heaps->streams.items[*number - 1];

  uint64_t index = of->next_index;
  uint32_t pid = of->pid;
  bool is_continued = false, has_objects = false;
  TC_EACH_FIELD(field, heap_graph) {
    switch (field.number) {
      case PB_HeapGraph_pid: pid = (uint32_t)field.value; break;
      case PB_HeapGraph_index: index = field.value; break;
      case PB_HeapGraph_continued: is_continued = field.value; break;
      case PB_HeapGraph_objects: has_objects = true; break;
    }
  }
  // When a graph's last packet is lost, the next graph must not be taken for the rest of it.
  if (of->is_open && (pid != of->pid || (index == 0 && time.ns != of->time.ns))) end_graph(heaps, of, true);
  if (!of->is_open) {
    *of = (stream){.is_open = true, .pid = pid, .time = time};
    if (tc_catalog_keeps(catalog, TC_PROFILE_JAVA_HEAP, pid)) of->graph = tc_heap_graph_create(catalog);
  }
  of->has_objects |= has_objects;
  of->has_gaps |= index != of->next_index;
  of->next_index = index + 1;
  if (of->graph) {
    tc_heap_graph_add(of->graph, heap_graph);
    heaps->bytes_since_pause += heap_graph.size;
    heaps->unsearched_bytes += heap_graph.size;
    of->graph_bytes += heap_graph.size;
  }
  if (!is_continued) end_graph(heaps, of, false);
}

void tc_java_heaps_end(tc_java_heaps *heaps) {
  for (uint32_t index = 0; index < heaps->streams.count; index++) {
    if (heaps->streams.items[index].is_open) end_graph(heaps, &heaps->streams.items[index], true);
  }
}

bool tc_java_heaps_work(tc_java_heaps *heaps) {
  if (heaps->bytes_since_pause > PAUSE_AFTER_BYTES) {
    heaps->bytes_since_pause = 0;
    return true;
  }
  if (!heaps->ended.count) return false;
  ended_graph *next = &TC_VEC_LAST(&heaps->ended);
  next->profile->content = tc_tree_search_step(next->search);
  if (!next->profile->content) return true;
  heaps->unsearched_bytes -= next->graph_bytes;
  return --heaps->ended.count > 0;
}

double tc_java_heaps_unsearched_bytes(const tc_java_heaps *heaps) {
  if (!heaps->ended.count) return (double)heaps->unsearched_bytes;
  const ended_graph *next = &TC_VEC_LAST(&heaps->ended);
  return (double)heaps->unsearched_bytes - (double)next->graph_bytes * tc_tree_search_progress(next->search);
}
