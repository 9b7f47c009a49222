// The args of an event: opaque, self-contained bytes that can be copied and read at any time after loading. No bytes at
// all mean no args. They keep the form that the input gave them, and become keys and values only when they are walked,
// since the types, translations and symbols that they need may come last in a trace.
#pragma once

#include "timeline/trace.h"

// The first byte of args.
typedef enum { TC_ARGS_PLAIN, TC_ARGS_JSON_TEXT, TC_ARGS_TRACK_EVENT } tc_args_form;

// Members of different groups may have the same key. A set of groups is their sum.
enum { TC_ARGS_FIELDS = 1, TC_ARGS_ANNOTATIONS = 2, TC_ARGS_OF_JSON_EVENT = 4, TC_ARGS_ALL_GROUPS = 7 };

typedef enum {
  TC_ARG_INT,
  TC_ARG_UINT,
  TC_ARG_BOOL,
  TC_ARG_POINTER,
  TC_ARG_REAL,
  TC_ARG_STRING,
  // A whole value as strict JSON without white space. timeline/args/tree.h takes it apart.
  TC_ARG_JSON,
  TC_ARG_NULL,
  TC_ARG_OBJECT,
  TC_ARG_ARRAY,
} tc_arg_type;

typedef struct {
  tc_arg_type type;
  // The text lasts as long as the args and the trace, so a visitor that keeps it needs no copy.
  bool is_lasting;
  union {
    // Also the bits of an unsigned number or a pointer, and 0 or 1 for a bool.
    int64_t integer;
    double real;
    // An array continues an earlier one of the same key and series, and else replaces it. Series 0 always replaces.
    uint64_t series;
  };
  // A string or JSON text. A number that was read from JSON has its digits here.
  tc_str text;
} tc_arg_value;

TC_INLINE tc_arg_value tc_arg_int(int64_t value) { return (tc_arg_value){TC_ARG_INT, .integer = value}; }
TC_INLINE tc_arg_value tc_arg_uint(uint64_t value) { return (tc_arg_value){TC_ARG_UINT, .integer = (int64_t)value}; }
TC_INLINE tc_arg_value tc_arg_bool(bool value) { return (tc_arg_value){TC_ARG_BOOL, .integer = value}; }
TC_INLINE tc_arg_value tc_arg_real(double value) { return (tc_arg_value){TC_ARG_REAL, .real = value}; }
TC_INLINE tc_arg_value tc_arg_string(tc_str value) { return (tc_arg_value){TC_ARG_STRING, .text = value}; }

// The series of the arrays in annotations, which all continue each other.
enum { TC_ANNOTATION_SERIES = 1 };

// The first member of the struct that holds a visitor's state. Keys and most texts last only during the call.
typedef struct tc_arg_visitor tc_arg_visitor;
struct tc_arg_visitor {
  // `key` is NULL for an item of an array. After an object or an array come its contents, and then `close`.
  void (*visit)(tc_arg_visitor *self, const tc_str *key, const tc_arg_value *value);
  void (*close)(tc_arg_visitor *self, tc_arg_type type);
};

TC_INLINE void tc_arg_visit(tc_arg_visitor *visitor, const tc_str *key, tc_arg_value value) {
  visitor->visit(visitor, key, &value);
}

// Walks a form that only its input knows. The decoder leaves it in the trace.
typedef struct tc_args_reader tc_args_reader;
struct tc_args_reader {
  void (*walk)(tc_args_reader *self, tc_str content, unsigned groups, tc_arg_visitor *visitor);
};

// Visits the members of those groups as they are stored, so a key may repeat. What cannot be read is counted.
void tc_args_walk(tc_trace *trace, tc_str args, unsigned groups, tc_arg_visitor *visitor);
// Visits the children of a JSON object or array, each as JSON text whose arrays belong to `series`.
void tc_args_walk_json(tc_ctx *ctx, tc_str json, uint64_t series, tc_arg_visitor *visitor);

// Each of these appends a member, in the group of fields, to a buffer that started empty.
void tc_args_add_int(tc_buf *args, tc_str key, int64_t value);
void tc_args_add_uint(tc_buf *args, tc_str key, uint64_t value);
void tc_args_add_bool(tc_buf *args, tc_str key, bool value);
void tc_args_add_real(tc_buf *args, tc_str key, double value);
void tc_args_add_text(tc_buf *args, tc_str key, tc_str value);

// Fills an empty buffer with args that stand for an object, which must be strict JSON without white space.
void tc_args_from_json(tc_buf *args, tc_str json_object);
