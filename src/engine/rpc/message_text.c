#include "engine/rpc/message_text.h"

#include "base/json_text.h"
#include "profile/text.h"

typedef struct {
  const void *items;
  size_t count;
} values;

static values values_of(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
  const void *member = (const char *)message + field->offset;
  const void *quantifier = (const char *)message + field->quantifier_offset;
  if (field->label == PROTOBUF_C_LABEL_REPEATED) return (values){*(void *const *)member, *(const size_t *)quantifier};
  bool is_pointer = field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE;
  return (values){member, is_pointer ? *(void *const *)member != NULL : *(const protobuf_c_boolean *)quantifier != 0};
}

static const ProtobufCMessage *message_at(values found, size_t index) {
  return ((const ProtobufCMessage *const *)found.items)[index];
}

static void put_quoted_text(tc_buf *out, tc_str text) {
  tc_buf_put_byte(out, '"');
  for (size_t at = 0; at < text.size; at++) {
    uint8_t byte = text.data[at];
    if (byte == '"' || byte == '\\') tc_buf_put_byte(out, '\\');
    tc_text_put(out, byte >= ' ' && byte < 0x7f ? "%c" : "\\%03o", byte);
  }
  tc_buf_put_byte(out, '"');
}

static void put_scalar(tc_buf *out, const ProtobufCFieldDescriptor *field, const void *value, bool is_json) {
  if (field->type == PROTOBUF_C_TYPE_STRING) {
    (is_json ? tc_json_put_string : put_quoted_text)(out, tc_str_of(*(char *const *)value));
  } else if (field->type == PROTOBUF_C_TYPE_ENUM) {
    const char *name = protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)value)->name;
    (is_json ? tc_json_put_string : tc_buf_put)(out, tc_str_of(name));
  } else {
    tc_buf_put_int(out, field->type == PROTOBUF_C_TYPE_UINT32 ? *(const uint32_t *)value : *(const int64_t *)value);
  }
}

static void indent(tc_buf *out, int depth) { tc_text_put(out, "%*s", 2 * depth, ""); }

static void start_json_line(tc_buf *out, bool is_first, int depth) {
  tc_text_put(out, "%s\n%*s", is_first ? "" : ",", 2 * depth, "");
}

// These recurse only as deep as the message types nest.
static void put_json(tc_buf *out, const ProtobufCMessage *message, int depth) {
  bool is_empty = true;
  tc_buf_put_byte(out, '{');
  for (unsigned number = 0; number < message->descriptor->n_fields; number++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[number];
    values found = values_of(message, field);
    if (!found.count) continue;
    start_json_line(out, is_empty, depth + 1);
    is_empty = false;
    tc_json_put_string(out, tc_str_of(field->name));
    TC_BUF_PUT(out, ": ");
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
      tc_buf_put_byte(out, '[');
      for (size_t index = 0; index < found.count; index++) {
        start_json_line(out, index == 0, depth + 2);
        put_json(out, message_at(found, index), depth + 2);
      }
      start_json_line(out, true, depth + 1);
      tc_buf_put_byte(out, ']');
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
      put_json(out, message_at(found, 0), depth + 1);
    } else {
      put_scalar(out, field, found.items, true);
    }
  }
  if (!is_empty) start_json_line(out, true, depth);
  tc_buf_put_byte(out, '}');
}

static void put_text(tc_buf *out, const ProtobufCMessage *message, int depth) {
  for (unsigned number = 0; number < message->descriptor->n_fields; number++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[number];
    values found = values_of(message, field);
    for (size_t index = 0; index < found.count; index++) {
      indent(out, depth);
      tc_buf_put(out, tc_str_of(field->name));
      if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        TC_BUF_PUT(out, " {\n");
        put_text(out, message_at(found, index), depth + 1);
        indent(out, depth);
        tc_buf_put_byte(out, '}');
      } else {
        TC_BUF_PUT(out, ": ");
        put_scalar(out, field, found.items, false);
      }
      tc_buf_put_byte(out, '\n');
    }
  }
}

void tc_message_put_json(tc_buf *out, const ProtobufCMessage *message) { put_json(out, message, 0); }
void tc_message_put_text(tc_buf *out, const ProtobufCMessage *message) { put_text(out, message, 0); }
