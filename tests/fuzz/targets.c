// The fuzz targets. $FUZZ_TARGET picks one; run.js knows their seeds.
// An input's size picks one of the target's jobs and the size of the chunks, so inputs are plain files.
// $FUZZ_ALL_JOBS runs every job instead. $FUZZ_TRACE is the trace to which maps and binaries are lent.
#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#include <stdlib.h>

#include "../engine/stream.h"
#include "../native/host.h"
#include "mutator.h"
#include "profile/symbols/demangle.h"
#include "wire/encode.h"

enum { MAX_JOBS = 8, MAX_QUERY_WORK = 50 };

typedef struct {
  const char *name;
  void (*run)(const char *job, tc_str input);
  bool takes_protobuf;
  const char *jobs[MAX_JOBS];
} fuzz_target;

static void require(bool holds, const char *what, const char *job) {
  if (holds) return;
  fprintf(stderr, "ERROR: it is not true that %s, in %s\n", what, job);
  abort();
}

static size_t chunk_bytes_for(tc_str input) { return input.size % 11 ? 1 << 16 : 61; }

static test_run run_of(const char *job, tc_str input) {
  return (test_run){.options_json = job, .input = input, .chunk_bytes = chunk_bytes_for(input)};
}

static void finish(test_run *run) {
  test_run_job(run);
  require(!strstr(run->message, "\"code\":\"BAD_OPTION\""), "the options are good", run->options_json);
}

static void convert(const char *job, tc_str input) {
  test_run run = run_of(job, input);
  finish(&run);
}

static void convert_to_json(const char *job, tc_str input) {
  char *text;
  size_t size;
  test_run run = run_of(job, input);
  run.output = open_memstream(&text, &size);
  bool is_done = test_run_job(&run) == TC_STEP_DONE;
  fclose(run.output);
  cJSON *parsed = cJSON_ParseWithOpts(text, NULL, true);
  require(parsed || !is_done, "the output is JSON", job);
  cJSON_Delete(parsed);
  free(text);
}

static void export_profile(const char *job, tc_str input) {
  (strstr(job, "firefox") ? convert_to_json : convert)(job, input);
}

static void convert_with_spills(const char *job, tc_str input) {
  char tight_job[256];
  snprintf(tight_job, sizeof tight_job, "{\"memory\":256,%s", job + 1);
  test_run roomy = run_of(job, input), tight = run_of(tight_job, input);
  tight.chunk_bytes = 97;
  tc_step step = test_run_job(&roomy);
  require(test_run_job(&tight) == step && (step == TC_STEP_FAILED || roomy.output_hash == tight.output_hash),
          "the output is the same for any budget and chunks", job);
}

// Puts the input, as a manifest, before the members of the TAR file $FUZZ_ARCHIVE.
static void place_by_manifest(const char *job, tc_str input) {
  enum { BLOCK_BYTES = 512, SIZE_AT = 124, CHECKSUM_AT = 148, MAGIC_AT = 257 };
  static tc_str members;
  if (!members.data) members = test_read_file(getenv("FUZZ_ARCHIVE"));
  size_t manifest_bytes = BLOCK_BYTES + (input.size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
  char *archive = calloc(manifest_bytes + members.size, 1);
  archive[0] = 'm';
  snprintf(archive + SIZE_AT, CHECKSUM_AT - SIZE_AT, "%011zo", input.size);
  memcpy(archive + MAGIC_AT, "ustar", sizeof "ustar");
  unsigned checksum = 8 * ' ';
  for (size_t at = 0; at < BLOCK_BYTES; at++) checksum += (uint8_t)archive[at];
  snprintf(archive + CHECKSUM_AT, 8, "%06o", checksum & 0777777);
  tc_copy((uint8_t *)archive + BLOCK_BYTES, input.data, input.size);
  memcpy(archive + manifest_bytes, members.data, members.size);
  convert(job, (tc_str){(const uint8_t *)archive, manifest_bytes + members.size});
  free(archive);
}

static void lend(const char *job, tc_str input) {
  static tc_str trace;
  if (!trace.data) trace = test_read_file(getenv("FUZZ_TRACE"));
  test_run run = run_of(job, trace);
  run.lent_files = &input;
  run.lent_count = 1;
  finish(&run);
}

// Asks about addresses all over a small file. `job` is the rest of the options.
static void read_debug_info(const char *job, tc_str input) {
  char options[2048];
  int size = snprintf(options, sizeof options, "{\"mode\":\"debug_info\",\"size\":%zu,\"addresses\":\"", input.size);
  for (int address = 0; address < 1024; address += 5) {
    size += snprintf(options + size, sizeof options - (size_t)size, "0x%x\\n", address);
  }
  snprintf(options + size, sizeof options - (size_t)size, "\"%s}", job);
  test_run run = {options, .lent_files = &input, .lent_count = 1};
  finish(&run);
}

static void demangle(const char *job, tc_str input) {
  tc_ctx *ctx = tc_ctx_create(&fuzz_host);
  tc_buf scratch = tc_buf_make(ctx);
  require(tc_demangle(&scratch, input).size <= input.size * TC_MAX_DEMANGLED_GROWTH, "the name is within its limit",
          job);
  tc_ctx_destroy(ctx);
}

static void serve(const char *job, tc_str input) {
  (void)job;
  test_run_stream(&(test_stream){input, chunk_bytes_for(input), .max_work = MAX_QUERY_WORK});
}

// Sends the input to the engine as a trace, and then the job as a query.
static void import(const char *job, tc_str input) {
  enum { MESSAGE = 1, METHOD = 2, APPEND = 1, FINALIZE = 2, QUERY = 3, TRACE_DATA = 101, QUERY_ARGS = 103, SQL = 1 };
  tc_ctx *ctx = tc_ctx_create(&fuzz_host);
  tc_buf requests = tc_buf_make(ctx), message = tc_buf_make(ctx), query = tc_buf_make(ctx);
  tc_put_bytes_field(&query, SQL, tc_str_of(job));
  for (uint64_t method = APPEND; method <= QUERY; method++) {
    message.size = 0;
    tc_put_varint_field(&message, METHOD, method);
    if (method == APPEND) tc_put_bytes_field(&message, TRACE_DATA, input);
    if (method == QUERY) tc_put_bytes_field(&message, QUERY_ARGS, tc_buf_view(&query));
    tc_put_bytes_field(&requests, MESSAGE, tc_buf_view(&message));
  }
  serve(job, tc_buf_view(&requests));
  tc_ctx_destroy(ctx);
}

#define JOB(mode, ...) "{\"mode\":\"" #mode "\"" __VA_ARGS__ "}"
#define PLAIN(mode) JOB(mode, "")
#define PORTABLE JOB(json, ",\"flavor\":\"portable\"")
#define KEEP(end) ",\"truncate\":\"" #end "\",\"maxSize\":1500"
#define WINDOW ",\"from\":\"2ns\",\"to\":\"2us\""
#define EXPORT(format, more) JOB(export_profiles, ",\"allKinds\":true,\"format\":\"" #format "\"" more)
#define MAP ",\"proguardMaps\":[{\"name\":\"map\"}]"

static const fuzz_target TARGETS[] = {
    {"json", convert_to_json, true, {PLAIN(json), PORTABLE}},
    {"systrace", convert, true, {PLAIN(systrace), PLAIN(systrace), PLAIN(ctrace)}},
    {"spill", convert_with_spills, true, {PLAIN(json), PORTABLE, PLAIN(systrace)}},
    {"cut",
     convert,
     true,
     {JOB(json, KEEP(start)), JOB(json, KEEP(end)), JOB(systrace, KEEP(end)), JOB(json, WINDOW), JOB(systrace, WINDOW),
      JOB(json, ",\"pid\":[1],\"category\":[\"cat\"]"), JOB(systrace, ",\"process\":[\"a\"]")}},
    {"pftrace",
     convert_with_spills,
     true,
     {JOB(pftrace, WINDOW), JOB(pftrace, ",\"from\":\"50ns\",\"compress\":true"),
      JOB(split, ",\"every\":\"1ms\",\"to\":\"20ms\""), JOB(split, ",\"maxSize\":2000"),
      JOB(pftrace, ",\"excludeProcess\":[1],\"excludeCategory\":\"cat\""),
      JOB(split, ",\"every\":\"20ns\",\"to\":\"400ns\",\"minDuration\":\"10ns\"")}},
    {"profile", convert, true, {PLAIN(profile), PLAIN(list_profiles), JOB(profile, ",\"symbolize\":true")}},
    {"samples",
     export_profile,
     true,
     {PLAIN(firefox), EXPORT(speedscope, ""), EXPORT(folded, WINDOW), EXPORT(pprof, ",\"combined\":true"),
      EXPORT(pprof, ",\"diff\":[1100,1300]"), EXPORT(folded, ",\"diff\":[1500,1600]"), JOB(firefox, WINDOW)}},
    {"v8", export_profile, false, {PLAIN(firefox), EXPORT(speedscope, "")}},
    {"perf_script",
     export_profile,
     false,
     {PLAIN(firefox), PLAIN(export_profiles), EXPORT(folded, ",\"combined\":true")}},
    {"info", convert, true, {PLAIN(info)}},
    {"packets", convert, true, {PLAIN(compact_reencode), PLAIN(text), PLAIN(decompress_packets)}},
    {"import", import, true, {"select * from slice left join args using (arg_set_id)", "select * from thread_state"}},
    {"json_input",
     convert,
     false,
     {PLAIN(check), PLAIN(json), PLAIN(check), PORTABLE, PLAIN(info), JOB(json, WINDOW), JOB(json, KEEP(end)),
      PLAIN(pftrace)}},
    {"systrace_input",
     convert,
     false,
     {PLAIN(check), PLAIN(json), PORTABLE, PLAIN(systrace), PLAIN(info), JOB(systrace, WINDOW), PLAIN(pftrace)}},
    {"archive", convert, false, {PLAIN(decompress_packets), PLAIN(info)}},
    {"tar", convert_to_json, false, {PLAIN(json), PORTABLE, JOB(json, ",\"align\":\"start\""), JOB(json, WINDOW)}},
    {"manifest", place_by_manifest, false, {PLAIN(json), PLAIN(info), PLAIN(pftrace)}},
    {"text_proto", convert, false, {PLAIN(binary)}},
    {"proguard", lend, false, {JOB(profile, MAP), JOB(deobfuscate, MAP)}},
    {"elf", lend, false, {JOB(profile, ",\"symbolize\":true"), PLAIN(symbolize)}},
    {"dwarf", read_debug_info, false, {""}},
    {"breakpad", read_debug_info, false, {",\"isBreakpad\":true"}},
    {"demangle", demangle, false, {""}},
    {"rpc", serve, false, {""}},
};

static const fuzz_target *chosen_target(void) {
  const char *name = getenv("FUZZ_TARGET");
  for (size_t index = 0; name && index < TC_COUNT_OF(TARGETS); index++) {
    if (strcmp(TARGETS[index].name, name) == 0) return &TARGETS[index];
  }
  fputs("FUZZ_TARGET must name a target of tests/fuzz/targets.c\n", stderr);
  exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const fuzz_target *target = chosen_target();
  size_t count = 1;
  while (count < MAX_JOBS && target->jobs[count]) count++;
  for (size_t index = 0; index < count; index++) {
    if (index == size % count || getenv("FUZZ_ALL_JOBS")) target->run(target->jobs[index], (tc_str){data, size});
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  return chosen_target()->takes_protobuf ? fuzz_mutate_trace(data, size, max_size, seed)
                                         : LLVMFuzzerMutate(data, size, max_size);
}
