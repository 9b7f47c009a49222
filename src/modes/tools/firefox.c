// A profile for the Firefox Profiler: the timeline, and the CPU samples of every kind.
#include "modes/mode.h"
#include "modes/sampling.h"
#include "output/firefox/file.h"
#include "profile/output/functions.h"
#include "profile/output/locations.h"
#include "profile/text.h"

static const tc_anomaly HEAP_PROFILE = {"not_in_firefox_heap",
                                        "heap dumps, which only the mode profile writes, left out", TC_CAVEAT};

enum { WORK_PER_STEP = 1 << 16 };

typedef enum { OPEN, READ_TRACE, NAME_FRAMES, ADD_SAMPLES, WRITE } stage;

typedef struct {
  // Takes the locations, as frames of the file.
  tc_profile_writer writer;
  tc_env *env;
  stage stage;
  tc_profiles *profiles;
  tc_frame_naming naming;
  tc_sampling *sampling;
  tc_firefox *file;
  tc_locations *locations;
  // The frames of all locations, outermost first, and where those of each end.
  TC_VEC(uint32_t) frames, location_ends;
  // By stack and pid: the file's stack, plus 1.
  tc_map known_stacks;
  // Of the sample that is being added.
  tc_profile_kind kind;
  tc_buf name;
} firefox_mode;

static tc_firefox_category category_of(const firefox_mode *self, tc_str path, const tc_location_line *line) {
  // V8's own states, such as "(garbage collector)", have no line.
  if (self->kind == TC_PROFILE_V8) return line->file || line->number ? TC_FIREFOX_JAVASCRIPT : TC_FIREFOX_OTHER;
  return tc_is_among(path, "/kernel /[kernel.kallsyms]") ? TC_FIREFOX_KERNEL : TC_FIREFOX_NATIVE;
}

static void add_location(tc_profile_writer *writer, const tc_frame *source, const tc_location_line *lines,
                         uint32_t count) {
  firefox_mode *self = (firefox_mode *)writer;
  const tc_stacks *stacks = &self->profiles->stacks;
  tc_str path = tc_catalog_string(stacks->catalog, tc_stacks_mapping(stacks, source->mapping)->name);
  for (uint32_t depth = 0; depth < count; depth++) {
    const tc_location_line *line = &lines[count - 1 - depth];
    tc_firefox_frame frame = {tc_function_name(stacks, source, line, &self->name),
                              tc_catalog_string(stacks->catalog, line->file),
                              tc_text_after_last(path, '/'),
                              line->number,
                              depth,
                              category_of(self, path, line)};
    TC_VEC_PUSH(self->env->ctx, &self->frames, tc_firefox_add_frame(tc_firefox_stacks_of(self->file), &frame));
  }
  TC_VEC_PUSH(self->env->ctx, &self->location_ends, self->frames.count);
}

static void *begin_file(const tc_consumer_setup *setup) {
  firefox_mode *self = setup->context;
  tc_sampling_begin(self->sampling, setup);
  self->file = tc_firefox_create(setup);
  return self->file;
}

static void *create(tc_env *env) {
  // Heap dumps are only listed.
  static const tc_profile_filter FILTER = {TC_PROFILE_SAMPLED, .memory_bytes = SIZE_MAX};
  static const tc_consumer CONSUMER = {.wants_events = true, .needs_identities = true, begin_file, tc_firefox_parts};
  firefox_mode *self = TC_NEW(env->ctx, firefox_mode);
  if (!self) return NULL;
  *self = (firefox_mode){{add_location}, env, .name = tc_buf_make(env->ctx)};
  self->profiles = tc_frame_naming_start(&self->naming, env, &FILTER);
  // What it leaves out of these two has warnings of its own.
  if (self->profiles) self->profiles->unconverted.output = TC_OUTPUT_JSON | TC_OUTPUT_PPROF;
  self->sampling = tc_sampling_create(env, self->profiles, &(tc_driver_setup){&CONSUMER, &env->output, self});
  return self;
}

static void start_samples(firefox_mode *self) {
  tc_count_many(self->env->ctx, &HEAP_PROFILE, self->profiles->catalog.profiles.count);
  self->locations = tc_locations_create(self->profiles, &self->naming, &self->writer);
  tc_firefox_start(self->file, tc_sampling_start_ns(self->sampling),
                   tc_sampling_setup(self->sampling)->selection->to_ns);
}

// Adds the frames that it has visited to `work`.
static uint32_t stack_of(firefox_mode *self, const tc_cpu_sample *sample, size_t *work) {
  tc_ctx *ctx = self->env->ctx;
  uint32_t known = tc_map_get(&self->known_stacks, sample->stack, sample->pid), stack = TC_NONE;
  if (known) return known - 1;
  self->kind = sample->kind;
  tc_locations_set_process(self->locations, sample->pid);
  tc_location_list locations = tc_locations_of_stack(self->locations, sample->stack);
  *work += locations.depth;
  while (locations.depth && !tc_failed(ctx)) {
    uint32_t location = locations.ids[--locations.depth];
    uint32_t start = location > 1 ? self->location_ends.items[location - 2] : 0;
    for (uint32_t at = start; at < self->location_ends.items[location - 1]; at++) {
      stack = tc_firefox_add_stack(tc_firefox_stacks_of(self->file), stack, self->frames.items[at]);
    }
  }
  tc_map_set(ctx, &self->known_stacks, sample->stack, sample->pid, stack + 1);
  return stack;
}

static tc_step add_samples(firefox_mode *self) {
  tc_step step;
  if (tc_spool_relieve(tc_sampling_setup(self->sampling)->trace->spool, &step)) return step;
  for (size_t work = 0; work < WORK_PER_STEP; work++) {
    tc_timed_sample timed;
    if (!tc_sampling_next(self->sampling, &timed)) return TC_STEP_DONE;
    if (!timed.is_selected) continue;
    const tc_cpu_sample *sample = &timed.sample;
    uint32_t stack = stack_of(self, sample, &work);
    tc_firefox_add_sample(self->file, &timed.place, tc_profile_kind_name(sample->kind), sample->time.ns, stack);
    tc_driver_count_selected(tc_sampling_driver(self->sampling), 1);
  }
  return TC_STEP_BUSY;
}

static tc_step run_stage(firefox_mode *self) {
  switch (self->stage) {
    case OPEN: return tc_sampling_open(self->env);
    case READ_TRACE: return tc_sampling_load(self->sampling);
    case NAME_FRAMES: return tc_frame_naming_step(&self->naming);
    case ADD_SAMPLES: return add_samples(self);
    default: return tc_driver_step(tc_sampling_driver(self->sampling));
  }
}

static tc_step step(void *state) {
  firefox_mode *self = state;
  tc_step next = run_stage(self);
  if (next != TC_STEP_DONE || self->stage == WRITE || tc_failed(self->env->ctx)) return next;
  if (++self->stage == ADD_SAMPLES) start_samples(self);
  return TC_STEP_BUSY;
}

const tc_mode tc_mode_firefox = {"firefox", create, step};
