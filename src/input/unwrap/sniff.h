// Tells the format of a file from its first bytes.
#pragma once

#include "base/str.h"

typedef enum {
  TC_FORMAT_UNKNOWN,
  TC_FORMAT_PERFETTO,
  // It may start with a BOM, white space and a banner.
  TC_FORMAT_JSON,
  // Ftrace text below any banner, or an HTML page, whose trace may lie megabytes in. It may start with a BOM.
  TC_FORMAT_SYSTRACE,
  TC_FORMAT_GZIP,
  TC_FORMAT_ZSTD,
  TC_FORMAT_ZIP,
  TC_FORMAT_TAR,
  // A banner, a "TRACE:" line, and systrace text as one zlib stream.
  TC_FORMAT_CTRACE,
  // Text whose lines end in CR alone.
  TC_FORMAT_CR_TEXT,
} tc_format;

enum { TC_SNIFF_BYTES = 64 << 10 };

// In all of these, `start` is the first TC_SNIFF_BYTES of the file, or all of a shorter one.
tc_format tc_sniff(tc_str start);

// tc_sniff gives a lone file the benefit of the doubt. This asks for more, to pick a trace from among other files.
bool tc_sniff_is_convincing(tc_str start, tc_format format);

// Whether it is a perfetto_manifest, which says how the traces of an archive belong together.
bool tc_sniff_is_manifest(tc_str start);

// For a file of unknown format: what it is and what to do about it, to follow "the file is". NULL if that is unclear.
const char *tc_sniff_obstacle(tc_str start);

// The size of the text above a JSON trace, such as the messages of the program that printed it. 0 if there is none.
size_t tc_sniff_json_banner(tc_str start);

// The size of the marker that starts a zip archive which was written so that it could be split. 0 if there is none.
size_t tc_sniff_split_marker(tc_str start);

// Where the zlib stream of a ctrace file starts. The size of `start` if there is none.
size_t tc_sniff_ctrace_stream(tc_str start);

const char *tc_format_name(tc_format format);
