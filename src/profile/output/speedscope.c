#include "profile/output/speedscope.h"

#include "base/json_text.h"
#include "profile/output/functions.h"

typedef struct {
  tc_functions functions;
  // The value that is being written, and the sample types after it.
  uint32_t value;
  tc_str later_types;
  tc_buf weights;
  uint64_t total;
} speedscope_file;

static void open_profile(speedscope_file *self) {
  tc_buf *out = self->functions.out;
  TC_BUF_PUT(out, "\n{\"type\":\"sampled\",\"name\":");
  tc_json_put_string(out, tc_str_split(&self->later_types, '/'));
  bool is_size = tc_str_equals(tc_str_split(&self->later_types, ','), TC_STR("bytes"));
  tc_buf_put(out, is_size ? TC_STR(",\"unit\":\"bytes\"") : TC_STR(",\"unit\":\"none\""));
  TC_BUF_PUT(out, ",\"samples\":[");
  self->weights.size = 0;
  self->total = 0;
}

static void start(tc_profile_writer *writer, tc_str title, const char *sample_types) {
  speedscope_file *self = (speedscope_file *)writer;
  tc_buf *out = self->functions.out;
  tc_functions_start_file(&self->functions);
  TC_BUF_PUT(out,
             "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\"exporter\":\"traceconv-wasm\"");
  TC_BUF_PUT(out, ",\"name\":");
  tc_json_put_string(out, title);
  TC_BUF_PUT(out, ",\"profiles\":[");
  self->value = 0;
  self->later_types = tc_str_of(sample_types);
  open_profile(self);
}

static void add_sample(tc_profile_writer *writer, const tc_profile_sample *sample) {
  speedscope_file *self = (speedscope_file *)writer;
  tc_buf *out = self->functions.out;
  uint64_t weight = sample->values[self->value];
  // speedscope refuses a file that has a negative weight.
  if ((int64_t)weight <= 0) return;
  if (self->weights.size) {
    tc_buf_put_byte(out, ',');
    tc_buf_put_byte(&self->weights, ',');
  }
  tc_buf_put_uint(&self->weights, weight);
  self->total += weight;
  const tc_function_list *stack = tc_functions_of(&self->functions, sample);
  TC_BUF_PUT(out, "\n[");
  for (uint32_t index = 0; index < stack->count; index++) {
    if (index) tc_buf_put_byte(out, ',');
    tc_buf_put_uint(out, stack->items[index] - 1);
  }
  tc_buf_put_byte(out, ']');
}

static void put_frames(const tc_functions *functions) {
  const tc_catalog *catalog = functions->stacks->catalog;
  tc_buf *out = functions->out;
  for (uint32_t number = 1; number <= functions->all.strings.count; number++) {
    const tc_function *function = tc_functions_get(functions, number);
    if (number > 1) tc_buf_put_byte(out, ',');
    TC_BUF_PUT(out, "\n{\"name\":");
    tc_json_put_string(out, tc_catalog_string(catalog, function->name));
    if (function->file) {
      TC_BUF_PUT(out, ",\"file\":");
      tc_json_put_string(out, tc_catalog_string(catalog, function->file));
    }
    tc_buf_put_byte(out, '}');
  }
}

static bool end_samples(tc_profile_writer *writer) {
  speedscope_file *self = (speedscope_file *)writer;
  tc_buf *out = self->functions.out;
  TC_BUF_PUT(out, "],\n\"weights\":[");
  tc_buf_put(out, tc_buf_view(&self->weights));
  TC_BUF_PUT(out, "],\"startValue\":0,\"endValue\":");
  tc_buf_put_uint(out, self->total);
  tc_buf_put_byte(out, '}');
  if (self->later_types.size) {
    tc_buf_put_byte(out, ',');
    self->value++;
    open_profile(self);
    return true;
  }
  // As in pprof, the last value is the one that opens.
  TC_BUF_PUT(out, "],\n\"activeProfileIndex\":");
  tc_buf_put_uint(out, self->value);
  TC_BUF_PUT(out, ",\"shared\":{\"frames\":[");
  put_frames(&self->functions);
  TC_BUF_PUT(out, "]}}\n");
  return false;
}

tc_profile_writer *tc_speedscope_create(const tc_stacks *stacks, tc_buf *out) {
  speedscope_file *self = TC_NEW(out->ctx, speedscope_file);
  if (!self) return NULL;
  tc_profile_writer writer = {NULL, start, add_sample, end_samples, ".speedscope.json"};
  *self = (speedscope_file){tc_functions_make(writer, stacks, out), .weights = tc_buf_make(out->ctx)};
  return &self->functions.writer;
}
