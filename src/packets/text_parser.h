// Turns the tokens of a trace in protobuf's text format into packets. It keeps one top-level packet.
#pragma once

#include "packets/text_lexer.h"
#include "wire/schema.h"

typedef struct tc_text_parser tc_text_parser;

// Finished packets go to `out`. Errors are reported through `lexer`.
tc_text_parser *tc_text_parser_create(tc_schema *schema, tc_text_lexer *lexer, tc_buf *out);

// Returns whether the token closed compressed packets: then call tc_text_parser_compress until it returns true.
TC_MUST_CHECK bool tc_text_parser_take(tc_text_parser *parser, tc_token token);
TC_MUST_CHECK bool tc_text_parser_compress(tc_text_parser *parser);
