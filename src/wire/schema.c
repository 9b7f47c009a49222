// Compiled for size.
#include "wire/schema.h"

#include "base/buffer.h"
#include "base/inflate.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "fields.h"

static const tc_anomaly DEEP_DESCRIPTOR = {"descriptor_over_limit",
                                           "type descriptors past the nesting or name limit, skipped"};

static tc_str joined(tc_buf *name, tc_str scope, tc_str last) {
  name->size = 0;
  tc_buf_put(name, scope);
  if (scope.size) tc_buf_put_byte(name, '.');
  tc_buf_put(name, last);
  return tc_buf_view(name);
}

static tc_schema_type *need_type(tc_schema *schema, tc_str scope, tc_str last) {
  tc_ctx *ctx = schema->ctx;
  if (scope.size + last.size >= TC_MAX_TYPE_NAME_BYTES) {
    tc_count(ctx, &DEEP_DESCRIPTOR);
    return NULL;
  }
  uint32_t id = tc_pool_add(ctx, &schema->type_names, joined(&schema->scratch, scope, last));
  if (tc_failed(ctx)) return NULL;
  if (id < schema->types.count) return schema->types.items[id];
  tc_schema_type *type = tc_arena_alloc(ctx, &schema->arena, sizeof *type);
  if (!type || !TC_VEC_PUSH(ctx, &schema->types, type)) return NULL;
  *type = (tc_schema_type){.name = tc_pool_get(&schema->type_names, id), .id = id};
  return type;
}

// The lists live in the arena, which saves an allocation or more for each of a schema's many types.
static bool list_field(tc_schema *schema, tc_schema_type *type, tc_schema_field *field) {
  if (type->fields.count == type->fields.capacity) {
    uint32_t capacity = 2 * type->fields.capacity + 4;
    tc_schema_field **items = tc_arena_alloc(schema->ctx, &schema->arena, capacity * sizeof(tc_schema_field *));
    if (!items) return false;
    for (uint32_t index = 0; index < type->fields.count; index++) items[index] = type->fields.items[index];
    type->fields.items = items;
    type->fields.capacity = capacity;
  }
  type->fields.items[type->fields.count++] = field;
  return true;
}

static void attach(tc_schema *schema, tc_schema_type *type, tc_schema_field *field) {
  tc_schema_field *known = tc_schema_find_field(schema, type, field->number);
  if (known) {
    if (type->is_enum) *known = *field;
    return;
  }
  if (!list_field(schema, type, field) || !TC_VEC_PUSH(schema->ctx, &schema->fields, field)) return;
  if (field->number < TC_SCHEMA_DIRECT_NUMBERS) {
    type->by_number[field->number] = field;
  } else {
    tc_map_set(schema->ctx, &schema->by_number, type->id, field->number, schema->fields.count);
  }
}

static tc_schema_field *new_field(tc_schema *schema, const tc_schema_type *scope, tc_str name, uint64_t number) {
  tc_schema_field *field = tc_arena_alloc(schema->ctx, &schema->arena, sizeof *field);
  if (!field) return NULL;
  uint32_t name_id = tc_pool_add(schema->ctx, &schema->names, name);
  *field = (tc_schema_field){
      .name = tc_pool_get(&schema->names, name_id), .name_id = name_id, .number = (uint32_t)number, .scope = scope};
  return field;
}

static tc_wire_type wire_type_of(tc_field_type type) {
  switch (type) {
    case TC_TYPE_DOUBLE:
    case TC_TYPE_FIXED64:
    case TC_TYPE_SFIXED64: return TC_WIRE_FIXED64;
    case TC_TYPE_FLOAT:
    case TC_TYPE_FIXED32:
    case TC_TYPE_SFIXED32: return TC_WIRE_FIXED32;
    case TC_TYPE_STRING:
    case TC_TYPE_MESSAGE:
    case TC_TYPE_BYTES: return TC_WIRE_BYTES;
    default: return TC_WIRE_VARINT;
  }
}

static void add_field(tc_schema *schema, tc_schema_type *scope, tc_str descriptor, bool is_extension) {
  tc_field parts[PB_FieldDescriptorProto_options + 1] = {0};
  TC_EACH_FIELD(part, descriptor) {
    if (part.number < TC_COUNT_OF(parts)) parts[part.number] = part;
  }
  tc_str target_name = parts[PB_FieldDescriptorProto_type_name].bytes;
  tc_str extendee = parts[PB_FieldDescriptorProto_extendee].bytes;
  uint64_t type = parts[PB_FieldDescriptorProto_type].value;
  if (!type && target_name.size) type = TC_TYPE_MESSAGE;
  if (!type || type > TC_TYPE_SINT64 || type == PB_FieldDescriptorProto_Type_TYPE_GROUP) return;
  tc_schema_field *field =
      new_field(schema, scope, parts[PB_FieldDescriptorProto_name].bytes, parts[PB_FieldDescriptorProto_number].value);
  if (!field) return;
  field->type = (tc_field_type)type;
  field->wire_type = wire_type_of(field->type);
  field->is_repeated = parts[PB_FieldDescriptorProto_label].value == PB_FieldDescriptorProto_Label_LABEL_REPEATED;
  field->is_packed = tc_find_field(parts[PB_FieldDescriptorProto_options].bytes, PB_FieldOptions_packed).value;
  field->is_extension = is_extension;
  field->target_name = tc_arena_copy(schema->ctx, &schema->arena, target_name);
  field->extendee = tc_arena_copy(schema->ctx, &schema->arena, extendee);
  if (!is_extension) attach(schema, scope, field);
  if (is_extension || target_name.size) TC_VEC_PUSH(schema->ctx, &schema->unlinked, field);
}

// NULL if the name is taken by the other kind of type.
static tc_schema_type *declare(tc_schema *schema, tc_str scope, tc_str descriptor, bool is_enum) {
  tc_schema_type *type = need_type(schema, scope, tc_find_field(descriptor, PB_DescriptorProto_name).bytes);
  if (!type || (type->is_declared && type->is_enum != is_enum)) return NULL;
  type->is_declared = true;
  type->is_enum = is_enum;
  return type;
}

static void add_enum(tc_schema *schema, tc_str scope, tc_str descriptor) {
  tc_schema_type *type = declare(schema, scope, descriptor, true);
  if (!type) return;
  TC_EACH_FIELD(part, descriptor) {
    if (part.number != PB_EnumDescriptorProto_value) continue;
    tc_schema_field *value = new_field(schema, type, tc_find_field(part.bytes, PB_EnumValueDescriptorProto_name).bytes,
                                       tc_find_field(part.bytes, PB_EnumValueDescriptorProto_number).value);
    if (value) attach(schema, type, value);
  }
}

static tc_schema_type *add_message(tc_schema *schema, tc_str scope, tc_str descriptor, unsigned depth) {
  if (depth > TC_MAX_NESTING) {
    tc_count(schema->ctx, &DEEP_DESCRIPTOR);
    return NULL;
  }
  tc_schema_type *type = declare(schema, scope, descriptor, false);
  if (!type) return NULL;
  TC_EACH_FIELD(part, descriptor) {
    switch (part.number) {
      case PB_DescriptorProto_field: add_field(schema, type, part.bytes, false); break;
      case PB_DescriptorProto_extension: add_field(schema, type, part.bytes, true); break;
      case PB_DescriptorProto_nested_type: add_message(schema, type->name, part.bytes, depth + 1); break;
      case PB_DescriptorProto_enum_type: add_enum(schema, type->name, part.bytes); break;
      default: break;
    }
  }
  return type;
}

void tc_schema_add_event(tc_schema *schema, const tc_schema_type *owner, uint32_t number, tc_str descriptor) {
  // The number is the scope, since two events may have one name.
  uint8_t scope[TC_NUMBER_ROOM];
  tc_schema_type *type = add_message(schema, tc_str_between(scope, tc_print_uint(scope, number)), descriptor, 1);
  tc_schema_field *field = new_field(schema, owner, tc_find_field(descriptor, PB_DescriptorProto_name).bytes, number);
  if (!type || !field) return;
  field->type = TC_TYPE_MESSAGE;
  field->wire_type = TC_WIRE_BYTES;
  field->target = type;
  attach(schema, schema->types.items[owner->id], field);
}

void tc_schema_add_files(tc_schema *schema, tc_str descriptor_set) {
  TC_EACH_FIELD(file, descriptor_set) {
    if (file.number != PB_FileDescriptorSet_file) continue;
    tc_schema_type *package =
        need_type(schema, TC_STR(""), tc_find_field(file.bytes, PB_FileDescriptorProto_package).bytes);
    if (!package) continue;
    TC_EACH_FIELD(part, file.bytes) {
      switch (part.number) {
        case PB_FileDescriptorProto_message_type: add_message(schema, package->name, part.bytes, 1); break;
        case PB_FileDescriptorProto_enum_type: add_enum(schema, package->name, part.bytes); break;
        case PB_FileDescriptorProto_extension: add_field(schema, package, part.bytes, true); break;
        default: break;
      }
    }
  }
}

tc_schema_type *tc_schema_find_type(const tc_schema *schema, tc_str name) {
  if (tc_str_starts_with(name, TC_STR("."))) name = tc_str_skip(name, 1);
  uint32_t id = tc_pool_find(schema->ctx, &schema->type_names, name);
  return id && id < schema->types.count && schema->types.items[id]->is_declared ? schema->types.items[id] : NULL;
}

// A name without a leading dot is looked up from the innermost scope outwards.
static tc_schema_type *resolve_name(tc_schema *schema, tc_str scope, tc_str name) {
  if (tc_str_starts_with(name, TC_STR("."))) return tc_schema_find_type(schema, name);
  while (name.size && name.size < TC_MAX_TYPE_NAME_BYTES) {
    tc_schema_type *type = tc_schema_find_type(schema, joined(&schema->scratch, scope, name));
    if (type || !scope.size) return type;
    while (scope.size && scope.data[--scope.size] != '.') continue;
  }
  return NULL;
}

void tc_schema_link(tc_schema *schema) {
  for (uint32_t index = 0; index < schema->unlinked.count; index++) {
    tc_schema_field *field = schema->unlinked.items[index];
    if (field->type == TC_TYPE_MESSAGE || field->type == TC_TYPE_ENUM) {
      field->target = resolve_name(schema, field->scope->name, field->target_name);
      if (field->target) field->type = field->target->is_enum ? TC_TYPE_ENUM : TC_TYPE_MESSAGE;
      field->wire_type = wire_type_of(field->type);
    }
    tc_schema_type *extendee = field->is_extension ? resolve_name(schema, field->scope->name, field->extendee) : NULL;
    if (extendee && !extendee->is_enum) attach(schema, extendee, field);
  }
  schema->unlinked.count = 0;
}

tc_schema *tc_schema_create(tc_ctx *ctx, const tc_builtin_schema *builtin) {
  tc_schema *schema = TC_NEW(ctx, tc_schema);
  if (!schema) return NULL;
  schema->ctx = schema->scratch.ctx = ctx;
  tc_buf plain = tc_buf_make(ctx);
  // The nameless package is type 0, as the empty string is in the pool.
  if (need_type(schema, TC_STR(""), TC_STR("")) && tc_buf_reserve(&plain, builtin->size) &&
      tc_inflate(builtin->compressed, &plain)) {
    tc_schema_add_files(schema, tc_buf_view(&plain));
    tc_schema_link(schema);
  }
  tc_buf_free(&plain);
  for (uint32_t id = 0; id < schema->types.count; id++) schema->types.items[id]->is_builtin = true;
  return tc_failed(ctx) ? NULL : schema;
}
