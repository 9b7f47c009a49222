#include "packets/text_parser.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/words.h"
#include "fields.h"
#include "packets/compressor.h"
#include "packets/text_values.h"
#include "wire/encode.h"

enum { MAX_DEPTH = 1 + TC_MAX_COMPRESSION_LAYERS + TC_MAX_NESTING, SHOWN_WORD_BYTES = 60 };

typedef enum {
  BEFORE_FIELD,
  AFTER_FIELD,
  IN_EXTENSION_NAME,
  AFTER_EXTENSION_NAME,
  AFTER_NAME,
  BEFORE_VALUE,
  BEFORE_FIRST_ITEM,
  AFTER_ITEM,
  IN_STRING,
} parser_place;

// The file, a series of compressed packets, or a message.
typedef struct {
  // NULL inside a field that is given by number.
  tc_schema_type *type;
  uint8_t closer;
  uint64_t line;
  tc_nested content;
  // For compressed packets: the TracePacket field that will hold them.
  uint32_t compression;
  // The field being read. It is NULL if that is given by number.
  const tc_schema_field *field;
  uint32_t number;
  bool is_in_list;
} scope;

struct tc_text_parser {
  tc_ctx *ctx;
  tc_schema *schema;
  tc_text_lexer *lexer;
  tc_buf *out;
  tc_compressor *compressor;
  tc_schema_type *trace_type, *packet_type;
  // From a type, and a name with its scope if that is given, to the index of a field or enum value in the type.
  tc_map by_name;
  tc_buf bytes;
  parser_place place;
  // The packed field whose list is open, and that list or an open string.
  const tc_schema_field *packed;
  tc_nested value;
  uint32_t compressed_depth;
  uint32_t depth;
  scope scopes[MAX_DEPTH];
};

tc_text_parser *tc_text_parser_create(tc_schema *schema, tc_text_lexer *lexer, tc_buf *out) {
  tc_ctx *ctx = out->ctx;
  tc_text_parser *self = TC_NEW(ctx, tc_text_parser);
  if (!self) return NULL;
  *self = (tc_text_parser){ctx, schema, lexer, out, tc_compressor_create(ctx), .bytes = tc_buf_make(ctx)};
  self->trace_type = self->scopes[0].type = tc_schema_find_type(schema, TC_STR("perfetto.protos.Trace"));
  self->packet_type = tc_schema_find_type(schema, TC_STR("perfetto.protos.TracePacket"));
  return self;
}

static scope *innermost(tc_text_parser *self) { return &self->scopes[self->depth]; }

static bool is_symbol(tc_token token, uint8_t symbol) {
  return token.kind == TC_TOKEN_SYMBOL && token.text.data[0] == symbol;
}

static void refuse(tc_text_parser *self, tc_token token, const char *expected) {
  const scope *here = innermost(self);
  if (token.kind == TC_TOKEN_END && self->depth) {
    tc_text_lexer_fail(self->lexer, "the text ends inside the message that starts on line %" PRIu64, here->line);
    return;
  }
  char found[SHOWN_WORD_BYTES + 3];
  if (token.kind == TC_TOKEN_END || token.kind == TC_TOKEN_STRING) {
    snprintf(found, sizeof found, "%s", token.kind == TC_TOKEN_END ? "the end of the text" : "a string");
  } else if (token.text.data[0] < ' ' || token.text.data[0] > '~') {
    snprintf(found, sizeof found, "the byte 0x%02x", token.text.data[0]);
  } else {
    snprintf(found, sizeof found, "'%.*s'", TC_STR_ARG(tc_str_first(token.text, SHOWN_WORD_BYTES)));
  }
  tc_str name = here->field && self->place >= AFTER_NAME ? here->field->name : TC_STR("");
  tc_text_lexer_fail(self->lexer, "expected %s%s%.*s, but found %s", expected, name.size ? " for " : "",
                     TC_STR_ARG(name), found);
}

// ---- Names

static void index_names(tc_text_parser *self, tc_schema_type *type) {
  type->mark = true;
  for (uint32_t index = 0; index < type->fields.count; index++) {
    const tc_schema_field *field = type->fields.items[index];
    if (!tc_map_get(&self->by_name, type->id, field->name_id)) {
      tc_map_set(self->ctx, &self->by_name, type->id, field->name_id, index + 1);
    }
    if (field->is_extension) {
      tc_map_set(self->ctx, &self->by_name, type->id, (uint64_t)field->scope->id << 32 | field->name_id, index + 1);
    }
  }
}

static const tc_schema_field *find_name(tc_text_parser *self, tc_schema_type *type, uint32_t scope_id, tc_str name) {
  if (!type) return NULL;
  if (!type->mark) index_names(self, type);
  uint64_t name_id = tc_pool_find(self->ctx, &self->schema->names, name);
  uint32_t index = tc_map_get(&self->by_name, type->id, (uint64_t)scope_id << 32 | name_id);
  return index ? type->fields.items[index - 1] : NULL;
}

static const tc_schema_field *find_extension(tc_text_parser *self, tc_schema_type *type, tc_str full_name) {
  size_t dot = tc_find_last(full_name, '.');
  uint32_t scope_id = tc_pool_find(self->ctx, &self->schema->type_names, tc_str_first(full_name, dot));
  return scope_id ? find_name(self, type, scope_id, tc_str_skip(full_name, dot + 1)) : NULL;
}

static bool is_compression(uint32_t number) {
  return number == PB_TracePacket_compressed_packets || number == PB_TracePacket_zstd_compressed_packets;
}

// ---- Bytes

static void end_packed_list(tc_text_parser *self) {
  if (self->packed) tc_put_close(&self->bytes, self->value);
  self->packed = NULL;
}

// The lines of one packed field go back into one list.
static void put_scalar(tc_text_parser *self, tc_wire_type type, uint64_t bits) {
  const scope *here = innermost(self);
  if (!here->field || !here->field->is_packed) {
    tc_put_tag(&self->bytes, here->number, type);
  } else if (!self->packed) {
    self->packed = here->field;
    self->value = tc_put_open(&self->bytes, here->number);
  }
  tc_put_scalar(&self->bytes, type, bits);
}

// ---- Grammar

static void end_value(tc_text_parser *self) {
  self->place = innermost(self)->is_in_list ? AFTER_ITEM : AFTER_FIELD;
  if (self->depth) return;
  tc_buf_put(self->out, tc_buf_view(&self->bytes));
  self->bytes.size = 0;
}

static void open_scope(tc_text_parser *self, uint8_t closer) {
  const scope *outer = innermost(self);
  bool is_compressed = outer->type == self->trace_type && is_compression(outer->number);
  if (is_compressed && self->compressed_depth == TC_MAX_COMPRESSION_LAYERS) {
    tc_text_lexer_fail(self->lexer, "compressed packets nest past the limit of %d", TC_MAX_COMPRESSION_LAYERS);
    return;
  }
  if (self->depth - self->compressed_depth == TC_MAX_NESTING) {
    tc_text_lexer_fail(self->lexer, "messages nest past the limit of %d", TC_MAX_NESTING);
    return;
  }
  self->compressed_depth += is_compressed;
  tc_schema_type *target = outer->field ? outer->field->target : NULL;
  self->scopes[++self->depth] = (scope){
      .type = is_compressed ? self->trace_type : target,
      .closer = closer,
      .line = self->lexer->line,
      .content = tc_put_open(&self->bytes, is_compressed ? PB_Trace_packet : outer->number),
      .compression = is_compressed ? outer->number : 0,
  };
  self->place = BEFORE_FIELD;
}

static void close_scope(tc_text_parser *self) {
  tc_put_close(&self->bytes, self->scopes[self->depth--].content);
  end_value(self);
}

bool tc_text_parser_compress(tc_text_parser *self) {
  if (!tc_compressor_work(self->compressor)) return false;
  const scope *here = innermost(self);
  self->bytes.size = here->content.start;
  tc_put_bytes_field(&self->bytes, here->compression, tc_compressor_result(self->compressor));
  self->compressed_depth--;
  close_scope(self);
  return true;
}

// Returns whether there is something to compress.
static bool take_closer(tc_text_parser *self) {
  const scope *here = innermost(self);
  end_packed_list(self);
  if (!here->compression) {
    close_scope(self);
    return false;
  }
  tc_compressor_start(self->compressor, here->compression, tc_str_skip(tc_buf_view(&self->bytes), here->content.start));
  return true;
}

static void take_name(tc_text_parser *self, tc_token token, bool is_extension) {
  scope *here = innermost(self);
  bool holds_packets = here->type == self->trace_type;
  const tc_schema_field *field = NULL;
  uint64_t number = 0;
  if (token.kind == TC_TOKEN_WORD && is_extension) {
    field = find_extension(self, here->type, token.text);
  } else if (token.kind == TC_TOKEN_WORD) {
    field = find_name(self, here->type, 0, token.text);
    const tc_schema_field *holder = holds_packets ? find_name(self, self->packet_type, 0, token.text) : NULL;
    if (holder && is_compression(holder->number)) field = holder;
    if (!field && !tc_text_read_scalar(token.text, TC_TYPE_UINT32, &number)) number = 0;
  }
  if (field || (!holds_packets && number && number <= TC_MAX_FIELD_NUMBER)) {
    if (field != self->packed) end_packed_list(self);
    here->field = field;
    here->number = field ? field->number : (uint32_t)number;
    self->place = is_extension ? AFTER_EXTENSION_NAME : AFTER_NAME;
  } else if (holds_packets || token.kind != TC_TOKEN_WORD || !here->type) {
    refuse(self, token, holds_packets ? "'packet'" : here->type ? "a field's name" : "a field's number");
  } else {
    tc_text_lexer_fail(self->lexer, "%.*s has no field '%.*s'", TC_STR_ARG(here->type->name), TC_STR_ARG(token.text));
  }
}

static bool read_scalar(tc_text_parser *self, tc_str word, tc_wire_type *type, uint64_t *bits) {
  const tc_schema_field *field = innermost(self)->field;
  if (!field) return tc_text_read_untyped(word, type, bits);
  *type = field->wire_type;
  const tc_schema_field *value = field->type == TC_TYPE_ENUM ? find_name(self, field->target, 0, word) : NULL;
  if (value) *bits = (uint64_t)(int64_t)(int32_t)value->number;
  return value || (field->wire_type != TC_WIRE_BYTES && tc_text_read_scalar(word, field->type, bits));
}

static void take_value(tc_text_parser *self, tc_token token) {
  const scope *here = innermost(self);
  const tc_schema_field *field = here->field;
  tc_field_type field_type = here->type == self->trace_type ? TC_TYPE_MESSAGE : field ? field->type : TC_TYPE_BYTES;
  tc_wire_type type;
  uint64_t bits;
  if ((is_symbol(token, '{') || is_symbol(token, '<')) && (!field || field_type == TC_TYPE_MESSAGE)) {
    open_scope(self, is_symbol(token, '{') ? '}' : '>');
  } else if (token.kind == TC_TOKEN_STRING && (field_type == TC_TYPE_STRING || field_type == TC_TYPE_BYTES)) {
    self->value = tc_put_open(&self->bytes, here->number);
    tc_buf_put(&self->bytes, token.text);
    self->place = IN_STRING;
  } else if (token.kind == TC_TOKEN_WORD && read_scalar(self, token.text, &type, &bits)) {
    put_scalar(self, type, bits);
    end_value(self);
  } else {
    refuse(self, token, field ? tc_text_expected_scalar(field_type) : "an integer, a string or '{'");
  }
}

static void take_value_or_list(tc_text_parser *self, tc_token token) {
  scope *here = innermost(self);
  if (is_symbol(token, '[') && (!here->field || here->field->is_repeated) && !here->is_in_list) {
    here->is_in_list = true;
    self->place = BEFORE_FIRST_ITEM;
  } else {
    take_value(self, token);
  }
}

static void end_list(tc_text_parser *self) {
  innermost(self)->is_in_list = false;
  self->place = AFTER_FIELD;
}

static bool take_field(tc_text_parser *self, tc_token token) {
  if (self->depth && is_symbol(token, innermost(self)->closer)) return take_closer(self);
  if (self->place == AFTER_FIELD && (is_symbol(token, ',') || is_symbol(token, ';'))) {
    self->place = BEFORE_FIELD;
  } else if (is_symbol(token, '[')) {
    self->place = IN_EXTENSION_NAME;
  } else if (token.kind != TC_TOKEN_END || self->depth) {
    take_name(self, token, false);
  }
  return false;
}

bool tc_text_parser_take(tc_text_parser *self, tc_token token) {
  if (self->bytes.size > TC_MAX_PACKET_BYTES) {
    tc_text_lexer_fail(self->lexer, "this packet is past the limit of %d MiB", TC_MAX_PACKET_BYTES >> 20);
    return false;
  }
  if (self->place == IN_STRING && token.kind != TC_TOKEN_STRING) {
    tc_put_close(&self->bytes, self->value);
    end_value(self);
  }
  switch (self->place) {
    case BEFORE_FIELD:
    case AFTER_FIELD: return take_field(self, token);
    // Strings that follow each other are one.
    case IN_STRING: tc_buf_put(&self->bytes, token.text); break;
    case IN_EXTENSION_NAME: take_name(self, token, true); break;
    case AFTER_EXTENSION_NAME:
      if (!is_symbol(token, ']')) refuse(self, token, "']'");
      self->place = AFTER_NAME;
      break;
    case AFTER_NAME:
      self->place = BEFORE_VALUE;
      if (!is_symbol(token, ':')) take_value_or_list(self, token);
      break;
    case BEFORE_VALUE: take_value_or_list(self, token); break;
    case BEFORE_FIRST_ITEM:
    case AFTER_ITEM:
      if (is_symbol(token, ']')) {
        end_list(self);
      } else if (self->place == BEFORE_FIRST_ITEM) {
        take_value(self, token);
      } else {
        if (!is_symbol(token, ',')) refuse(self, token, "',' or ']'");
        self->place = BEFORE_FIRST_ITEM;
      }
      break;
  }
  return false;
}
