// Tags that say how ART, Android's Java runtime, ran a frame: interpreted, compiled, or as part of the runtime itself.
#pragma once

#include "base/str.h"

// What a frame is, wherever it stands in a stack.
typedef enum {
  TC_ART_UNEXAMINED,
  TC_ART_NATIVE,
  TC_ART_RUNTIME,
  TC_ART_INTERPRETER,
  TC_ART_TRAMPOLINE,
  TC_ART_JIT,
  TC_ART_BYTECODE,
  TC_ART_COMPILED,
} tc_art_role;

tc_art_role tc_art_role_of(tc_str function_name, tc_str mapping_name);
// Such as " [jit]".
const char *tc_art_tag(tc_art_role role);

// The state of a walk from a stack's root to its leaf. It starts zeroed.
typedef struct {
  bool has_tagged;
  bool is_below_trampoline;
} tc_art_walk;

// Whether the next frame gets its role's tag.
TC_INLINE bool tc_art_walk_tags(tc_art_walk *walk, tc_art_role role) {
  // A trampoline calls the native method that the program asked for, even where that is in the runtime.
  bool is_tagged = !walk->is_below_trampoline && role >= (walk->has_tagged ? TC_ART_RUNTIME : TC_ART_TRAMPOLINE);
  walk->is_below_trampoline = is_tagged && role == TC_ART_TRAMPOLINE;
  walk->has_tagged |= is_tagged;
  return is_tagged;
}
