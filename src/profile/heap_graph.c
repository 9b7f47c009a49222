#include "profile/heap_graph.h"

#include "fields.h"

static const tc_anomaly UNPAIRED = {"heap_object_malformed",
                                    "Java objects whose fields and references do not pair up, dropped"};

// A longer chain is a cycle, in practice.
enum { MAX_SUPERCLASSES = 256 };

#define KIND(name) PB_HeapGraphType_Kind_KIND_##name
#define ROOT(name) (PB_HeapGraphRoot_Type_ROOT_##name + 1)

const uint8_t tc_heap_root_of_runtime = ROOT(VM_INTERNAL);

const char *tc_heap_root_name(uint8_t root) {
#define NAMED(name) [ROOT(name)] = #name
  static const char *const NAMES[] = {
      NAMED(UNKNOWN),      NAMED(JNI_GLOBAL),   NAMED(JNI_LOCAL),         NAMED(JAVA_FRAME),    NAMED(NATIVE_STACK),
      NAMED(STICKY_CLASS), NAMED(THREAD_BLOCK), NAMED(MONITOR_USED),      NAMED(THREAD_OBJECT), NAMED(INTERNED_STRING),
      NAMED(FINALIZING),   NAMED(DEBUGGER),     NAMED(REFERENCE_CLEANUP), NAMED(VM_INTERNAL),   NAMED(JNI_MONITOR)};
  return NAMES[root];
}

int tc_heap_root_rank(uint8_t root) {
  switch (root) {
    case ROOT(STICKY_CLASS): return 4;
    case ROOT(JNI_GLOBAL): return 3;
    case ROOT(JNI_LOCAL): return 2;
    default: return root != 0;
  }
}

tc_heap_graph *tc_heap_graph_create(tc_catalog *catalog) {
  tc_heap_graph *graph = TC_NEW(catalog->ctx, tc_heap_graph);
  if (!graph) return NULL;
  graph->catalog = catalog;
  graph->objects.item_size = sizeof(tc_heap_object);
  graph->types.item_size = sizeof(tc_heap_type);
  graph->fields.item_size = graph->locations.item_size = graph->registry_sizes.item_size = sizeof(tc_keyed);
  return graph;
}

void tc_heap_graph_free(tc_heap_graph *graph) {
  tc_ctx *ctx = graph->catalog->ctx;
  tc_table *tables[] = {&graph->objects, &graph->types, &graph->fields, &graph->locations, &graph->registry_sizes};
  for (size_t index = 0; index < TC_COUNT_OF(tables); index++) tc_table_free(ctx, tables[index]);
  void *blocks[] = {graph->roots.items, graph->field_ids.items, graph->target_ids.items, graph->internal_ids.items};
  for (size_t index = 0; index < TC_COUNT_OF(blocks); index++) tc_free(ctx, blocks[index]);
  tc_arena_free(ctx, &graph->lists);
  tc_free(ctx, graph);
}

TC_NOINLINE static void collect(tc_ctx *ctx, tc_id_list *list, const tc_field *field) {
  tc_values values = tc_values_of(field, TC_WIRE_VARINT);
  for (uint64_t value; tc_values_next(&values, &value);) TC_VEC_PUSH(ctx, list, value);
}

static uint32_t *put_fields(tc_heap_graph *graph, uint32_t *at) {
  for (uint32_t index = 0; index < graph->field_ids.count; index++) {
    *at++ = tc_table_add(graph->catalog->ctx, &graph->fields, graph->field_ids.items[index]);
  }
  return at;
}

static uint32_t *put_targets(tc_heap_graph *graph, uint32_t *at, const tc_id_list *ids, uint64_t base) {
  for (uint32_t index = 0; index < ids->count; index++) {
    *at++ = ids->items[index] ? tc_table_add(graph->catalog->ctx, &graph->objects, base + ids->items[index]) : 0;
  }
  return at;
}

static void set_value(tc_heap_graph *graph, tc_table *table, uint64_t key, uint64_t value) {
  tc_keyed *item = tc_table_need(graph->catalog->ctx, table, key);
  if (item) item->value = value;
}

static void read_object(tc_heap_graph *graph, tc_str message) {
  tc_ctx *ctx = graph->catalog->ctx;
  uint64_t numbers[PB_HeapGraphObject_heap_type_delta] = {0};
  graph->field_ids.count = graph->target_ids.count = graph->internal_ids.count = 0;
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_HeapGraphObject_reference_field_id: collect(ctx, &graph->field_ids, &field); break;
      case PB_HeapGraphObject_reference_object_id: collect(ctx, &graph->target_ids, &field); break;
      case PB_HeapGraphObject_runtime_internal_object_id: collect(ctx, &graph->internal_ids, &field); break;
      case PB_HeapGraphObject_heap_type_delta:
        graph->is_in_shared_heap = field.value == PB_HeapGraphObject_HeapType_HEAP_TYPE_ZYGOTE ||
                                   field.value == PB_HeapGraphObject_HeapType_HEAP_TYPE_BOOT_IMAGE;
        break;
      default:
        if (field.number < TC_COUNT_OF(numbers)) numbers[field.number] = field.value;
    }
  }
  uint64_t id_delta = numbers[PB_HeapGraphObject_id_delta];
  graph->last_id = id_delta ? graph->last_id + id_delta : numbers[PB_HeapGraphObject_id];
  if (graph->field_ids.count && graph->field_ids.count != graph->target_ids.count) {
    tc_count(ctx, &UNPAIRED);
    return;
  }
  uint32_t number = tc_table_add(ctx, &graph->objects, graph->last_id);
  uint32_t count = graph->target_ids.count + graph->internal_ids.count;
  uint32_t *references = tc_arena_alloc(ctx, &graph->lists, (count + graph->field_ids.count) * sizeof(uint32_t));
  if (!number || !references) return;
  uint32_t *at =
      put_targets(graph, references, &graph->target_ids, numbers[PB_HeapGraphObject_reference_field_id_base]);
  put_fields(graph, put_targets(graph, at, &graph->internal_ids, 0));
  *(tc_heap_object *)tc_table_item(&graph->objects, number) =
      (tc_heap_object){.id = graph->last_id,
                       .self_size = numbers[PB_HeapGraphObject_self_size],
                       .references = references,
                       .reference_count = count,
                       .field_count = graph->target_ids.count,
                       .type = tc_table_add(ctx, &graph->types, numbers[PB_HeapGraphObject_type_id]),
                       .has_fields = graph->field_ids.count > 0,
                       .is_in_shared_heap = graph->is_in_shared_heap};
  // Bit 0 says how the memory was allocated.
  uint64_t native_size = numbers[PB_HeapGraphObject_native_allocation_registry_size_field] & ~(uint64_t)1;
  if (native_size) set_value(graph, &graph->registry_sizes, number, native_size);
}

static void read_type(tc_heap_graph *graph, tc_str message) {
  tc_ctx *ctx = graph->catalog->ctx;
  tc_heap_type type = {0};
  uint64_t kind = 0;
  graph->field_ids.count = 0;
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_HeapGraphType_id: type.id = field.value; break;
      case PB_HeapGraphType_location_id: type.location_id = field.value; break;
      case PB_HeapGraphType_class_name: type.name = tc_catalog_intern(graph->catalog, field.bytes); break;
      case PB_HeapGraphType_object_size: type.object_size = field.value; break;
      case PB_HeapGraphType_kind: kind = field.value; break;
      case PB_HeapGraphType_reference_field_id: collect(ctx, &graph->field_ids, &field); break;
      case PB_HeapGraphType_superclass_id:
        type.superclass = field.value ? tc_table_add(ctx, &graph->types, field.value) : 0;
        break;
    }
  }
  uint32_t *fields = tc_arena_alloc(ctx, &graph->lists, graph->field_ids.count * sizeof(uint32_t));
  tc_heap_type *known = tc_table_need(ctx, &graph->types, type.id);
  if (!fields || !known) return;
  type.is_weak = kind == KIND(WEAK_REFERENCE) || kind == KIND(FINALIZER_REFERENCE) || kind == KIND(PHANTOM_REFERENCE);
  type.names_no_fields = kind == KIND(NOREFERENCES) || kind == KIND(STRING) || kind == KIND(ARRAY);
  type.fields = fields;
  type.field_count = (uint32_t)(put_fields(graph, fields) - fields);
  *known = type;
}

static void read_roots(tc_heap_graph *graph, tc_str message) {
  tc_ctx *ctx = graph->catalog->ctx;
  uint64_t type = tc_find_field(message, PB_HeapGraphRoot_root_type).value;
  if (type > PB_HeapGraphRoot_Type_ROOT_JNI_MONITOR) type = PB_HeapGraphRoot_Type_ROOT_UNKNOWN;
  TC_EACH_FIELD(field, message) {
    if (field.number != PB_HeapGraphRoot_object_ids) continue;
    tc_values ids = tc_values_of(&field, TC_WIRE_VARINT);
    for (uint64_t id; tc_values_next(&ids, &id);)
      TC_VEC_PUSH(ctx, &graph->roots, (tc_heap_root){id, (uint8_t)(type + 1)});
  }
}

// `declaration` is a field's name, perhaps after its type.
static tc_field_role role_of(tc_str declaration) {
  static const char *const NAMES[] = {
      [TC_FIELD_REFERENT] = "java.lang.ref.Reference.referent",
      [TC_FIELD_NEXT] = "sun.misc.Cleaner.next",
      [TC_FIELD_THUNK] = "sun.misc.Cleaner.thunk",
      [TC_FIELD_REGISTRY] = "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0"};
  size_t blank = tc_str_find(declaration, ' ');
  tc_str name = blank < declaration.size ? tc_str_skip(declaration, blank + 1) : declaration;
  for (tc_field_role role = TC_FIELD_REFERENT; role <= TC_FIELD_REGISTRY; role++) {
    if (tc_str_equals(name, tc_str_of(NAMES[role]))) return role;
  }
  return TC_FIELD_OTHER;
}

static void read_name(tc_heap_graph *graph, const tc_field *entry) {
  uint64_t iid = tc_find_field(entry->bytes, PB_InternedString_iid).value;
  tc_str text = tc_find_field(entry->bytes, PB_InternedString_str).bytes;
  if (entry->number == PB_HeapGraph_field_names) {
    set_value(graph, &graph->fields, iid, role_of(text));
  } else {
    set_value(graph, &graph->locations, iid, tc_catalog_intern(graph->catalog, text));
  }
}

void tc_heap_graph_add(tc_heap_graph *graph, tc_str message) {
  TC_EACH_FIELD(field, message) {
    switch (field.number) {
      case PB_HeapGraph_objects: read_object(graph, field.bytes); break;
      case PB_HeapGraph_types: read_type(graph, field.bytes); break;
      case PB_HeapGraph_roots: read_roots(graph, field.bytes); break;
      case PB_HeapGraph_field_names:
      case PB_HeapGraph_location_names: read_name(graph, &field); break;
    }
  }
}

// The index of the first field of that role, or `count`.
static uint32_t find_role(const tc_heap_graph *graph, const uint32_t *fields, uint32_t count, tc_field_role role) {
  uint32_t index = 0;
  while (index < count && ((tc_keyed *)tc_table_item(&graph->fields, fields[index]))->value != role) index++;
  return index;
}

uint32_t *tc_heap_graph_field(const tc_heap_graph *graph, const tc_heap_object *object, tc_field_role role) {
  if (object->has_fields) {
    uint32_t index = find_role(graph, object->references + object->reference_count, object->field_count, role);
    return index < object->field_count ? &object->references[index] : NULL;
  }
  uint32_t passed = 0;
  for (uint32_t number = object->type, depth = 0; number && depth < MAX_SUPERCLASSES; depth++) {
    const tc_heap_type *type = tc_table_item(&graph->types, number);
    if (!depth && type->names_no_fields) return NULL;
    uint32_t count = TC_MIN(type->field_count, object->field_count - passed);
    uint32_t index = find_role(graph, type->fields, count, role);
    if (index < count) return &object->references[passed + index];
    passed += count;
    number = type->superclass;
  }
  return NULL;
}
