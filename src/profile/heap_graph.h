// One Java heap graph, as read from its packets. An object costs about 60 bytes, and a reference 4 (8 with its field).
#pragma once

#include "profile/catalog.h"
#include "profile/table.h"

// The few fields whose meaning matters.
typedef enum { TC_FIELD_OTHER, TC_FIELD_REFERENT, TC_FIELD_NEXT, TC_FIELD_THUNK, TC_FIELD_REGISTRY } tc_field_role;

// An item of the tables that hold one number for each key.
typedef struct {
  uint64_t key;
  uint64_t value;
} tc_keyed;

typedef struct {
  uint64_t id;
  uint64_t object_size;
  uint64_t location_id;
  // A string.
  uint32_t name;
  uint32_t superclass;
  // A weak reference does not keep its referent alive. Strings and arrays name no fields.
  bool is_weak, names_no_fields;
  uint32_t field_count;
  const uint32_t *fields;
  // For the search: the place of its name in sorted order, and the frame of an object that is no root.
  uint32_t name_order;
  uint32_t frame;
} tc_heap_type;

typedef struct {
  uint64_t id;
  uint64_t self_size;
  // Objects, or 0: `field_count` that fields hold, then the runtime's own. With `has_fields`, their fields follow.
  uint32_t *references;
  uint32_t reference_count;
  uint32_t field_count;
  // 0 if the object is only mentioned.
  uint32_t type;
  // For the search: where it stands in the tree, once it has been reached.
  uint32_t node;
  // For tc_heap_root_name; 0 if it is no root.
  uint8_t root;
  bool has_fields;
  bool is_in_shared_heap;
  bool has_native_size;
} tc_heap_object;

typedef struct {
  uint64_t id;
  uint8_t root;
} tc_heap_root;

typedef TC_VEC(uint64_t) tc_id_list;

// Objects, types and fields go by their numbers in these tables. An object's number is the order of its first mention.
typedef struct {
  tc_catalog *catalog;
  tc_table objects, types;
  // Of tc_keyed: a role by field id, a string by location id, and a size by the number of a native registry.
  tc_table fields, locations, registry_sizes;
  TC_VEC(tc_heap_root) roots;
  tc_arena lists;
  uint64_t last_id;
  bool is_in_shared_heap;
  tc_id_list field_ids, target_ids, internal_ids;
} tc_heap_graph;

tc_heap_graph *tc_heap_graph_create(tc_catalog *catalog);
void tc_heap_graph_add(tc_heap_graph *graph, tc_str message);
void tc_heap_graph_free(tc_heap_graph *graph);

// Such as "JNI_GLOBAL".
const char *tc_heap_root_name(uint8_t root);
// An object that is a root of several types counts as the one that ranks highest here.
int tc_heap_root_rank(uint8_t root);
// For objects of the zygote and the boot image.
extern const uint8_t tc_heap_root_of_runtime;

// The place of the object's reference in a field of that role, or NULL.
uint32_t *tc_heap_graph_field(const tc_heap_graph *graph, const tc_heap_object *object, tc_field_role role);
