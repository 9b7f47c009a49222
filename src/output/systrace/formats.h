// How the kernel prints those events whose fields are not just " name=value".
#pragma once

#include "base/buffer.h"

// In a layout, {field} is a field's value, and <...> vanishes if the field in it is absent. {field:m} has a modifier:
//   x hex   3 hex, three digits   4 hex, four digits   0 three digits   u the low 32 bits   c a character
//   M, m a device's major and minor number   p a page's offset   h handled or not   a a softirq's action
//   b bytes in hex   B begin or end   l less one final newline
typedef struct {
  const char *event;
  // NULL if it keeps its name.
  const char *name;
  const char *layout;
} tc_ftrace_format;

// NULL for an event that prints in the default way.
const tc_ftrace_format *tc_ftrace_format_of(tc_str event);

// Writes a number with a modifier.
void tc_put_modified(tc_buf *out, char modifier, uint64_t value);
void tc_put_hex_bytes(tc_buf *out, tc_str bytes);
void tc_put_gfp_flags(tc_buf *out, uint64_t flags);
