// Message and enum types at run time, for what is printed by reflection. The built-in schemas and the descriptors
// inside a trace go through the same loader. Add descriptors, call tc_schema_link, then look types up; that may be
// repeated. Types and fields never move.
#pragma once

#include "base/buffer.h"
#include "base/map.h"
#include "base/pool.h"
#include "wire/cursor.h"

// The numbers of FieldDescriptorProto.Type.
typedef enum {
  TC_TYPE_DOUBLE = 1,
  TC_TYPE_FLOAT = 2,
  TC_TYPE_INT64 = 3,
  TC_TYPE_UINT64 = 4,
  TC_TYPE_INT32 = 5,
  TC_TYPE_FIXED64 = 6,
  TC_TYPE_FIXED32 = 7,
  TC_TYPE_BOOL = 8,
  TC_TYPE_STRING = 9,
  TC_TYPE_MESSAGE = 11,
  TC_TYPE_BYTES = 12,
  TC_TYPE_UINT32 = 13,
  TC_TYPE_ENUM = 14,
  TC_TYPE_SFIXED32 = 15,
  TC_TYPE_SFIXED64 = 16,
  TC_TYPE_SINT32 = 17,
  TC_TYPE_SINT64 = 18,
} tc_field_type;

typedef struct tc_schema_type tc_schema_type;

// A field of a message, or a value of an enum.
typedef struct {
  tc_str name;
  uint32_t number;
  uint32_t name_id;  // The same for the same name, throughout the schema
  tc_field_type type;
  tc_wire_type wire_type;  // Of one value
  bool is_repeated;
  bool is_packed;
  bool is_extension;
  uint8_t mark;                  // Free for the schema's owner
  tc_schema_type *target;        // The message or enum that it holds, if that is known
  const tc_schema_type *scope;   // Where it is declared; for an extension at the top of a file, its package
  tc_str target_name, extendee;  // As the descriptor spells them
} tc_schema_field;

enum { TC_SCHEMA_DIRECT_NUMBERS = 32 };

struct tc_schema_type {
  tc_str name;  // With its package, without a leading dot
  uint32_t id;
  bool is_enum;
  bool is_declared;
  bool is_builtin;
  uint8_t mark;  // Free for the schema's owner
  TC_VEC(tc_schema_field *) fields;
  tc_schema_field *by_number[TC_SCHEMA_DIRECT_NUMBERS];
};

typedef struct {
  tc_ctx *ctx;
  tc_arena arena;
  tc_pool type_names;  // A type's id is that of its name
  tc_pool names;
  TC_VEC(tc_schema_type *) types;
  TC_VEC(tc_schema_field *) fields;
  tc_map by_number;
  TC_VEC(tc_schema_field *) unlinked;
  tc_buf scratch;
} tc_schema;

typedef struct {
  tc_str compressed;
  size_t size;
} tc_builtin_schema;

// All that FtraceEvent, TrackEvent and Trace can hold. The linker leaves out those that a module does not use.
extern const tc_builtin_schema tc_schema_ftrace, tc_schema_track_event, tc_schema_full;

// Linked and ready. NULL when out of memory.
tc_schema *tc_schema_create(tc_ctx *ctx, const tc_builtin_schema *builtin);

// Adds a FileDescriptorSet. A field number that is known keeps its definition; an enum value takes the newer name.
void tc_schema_add_files(tc_schema *schema, tc_str descriptor_set);
// Gives `owner` a field that holds the message of one DescriptorProto, and is named after it.
void tc_schema_add_event(tc_schema *schema, const tc_schema_type *owner, uint32_t number, tc_str descriptor);
void tc_schema_link(tc_schema *schema);

// By full name, with or without a leading dot. NULL if unknown.
tc_schema_type *tc_schema_find_type(const tc_schema *schema, tc_str name);

// NULL if unknown. For an enum, `number` is the low 32 bits of the value.
TC_INLINE tc_schema_field *tc_schema_find_field(const tc_schema *schema, const tc_schema_type *type, uint32_t number) {
  if (number < TC_SCHEMA_DIRECT_NUMBERS) return type->by_number[number];
  uint32_t index = tc_map_get(&schema->by_number, type->id, number);
  return index ? schema->fields.items[index - 1] : NULL;
}
