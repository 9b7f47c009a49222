// Answers another job's question "debugInfo", whose members are its options. It reads no input.
#include "modes/mode.h"
#include "profile/symbols/binary.h"
#include "profile/symbols/debug_info/breakpad.h"
#include "profile/symbols/debug_info/dwarf.h"

typedef struct {
  tc_env *env;
  tc_host_file file;
  tc_source_map map;
  // NULL for a Breakpad file.
  tc_dwarf *dwarf;
  tc_breakpad breakpad;
  bool has_read;
} debug_reader;

static void *create(tc_env *env) {
  debug_reader *self = TC_NEW(env->ctx, debug_reader);
  if (!self) return NULL;
  *self = (debug_reader){env, .map.ctx = env->ctx, .breakpad = {&self->map, &self->file}};
  tc_host_file_open(&self->file, env, "binaries", (uint32_t)tc_option_int(&env->options, "index", 0));
  const char *addresses = tc_option_text(&env->options, "addresses");
  tc_source_map_set_addresses(&self->map, tc_str_of(addresses ? addresses : ""));
  if (!self->map.places.count) tc_option_refuse(&env->options, "addresses", "at least one address");
  uint64_t size = (uint64_t)tc_option_int(&env->options, "size", 0);
  if (!tc_option_flag(&env->options, "isBreakpad", false)) self->dwarf = tc_dwarf_create(&self->map, &self->file, size);
  return self;
}

static tc_step step(void *state) {
  debug_reader *self = state;
  if (self->has_read) return tc_source_map_write(&self->map, self->env);
  tc_host_file_resume(&self->file);
  tc_step next = self->dwarf ? tc_dwarf_step(self->dwarf) : tc_breakpad_step(&self->breakpad);
  self->has_read = next == TC_STEP_DONE;
  return self->has_read ? TC_STEP_BUSY : next;
}

const tc_mode tc_mode_debug_info = {"debug_info", create, step};
