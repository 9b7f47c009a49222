// Tells the format of a file from its first bytes.
#pragma once

#include "base/str.h"

typedef enum {
  TC_FORMAT_UNKNOWN,
  TC_FORMAT_PERFETTO,
  TC_FORMAT_JSON,
  TC_FORMAT_SYSTRACE,
  TC_FORMAT_GZIP,
  TC_FORMAT_ZSTD,
  TC_FORMAT_ZIP,
  // A banner, a "TRACE:" line, and systrace text as one zlib stream.
  TC_FORMAT_CTRACE,
} tc_format;

enum { TC_SNIFF_BYTES = 64 << 10 };

// `start` is the first TC_SNIFF_BYTES of the file, or all of a shorter one.
tc_format tc_sniff(tc_str start);

const char *tc_format_name(tc_format format);
