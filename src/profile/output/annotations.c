#include "profile/output/annotations.h"

#include "profile/text.h"

// `prefixes` are separated by '|'.
static bool starts_with_any(tc_str text, const char *prefixes) {
  for (tc_str rest = tc_str_of(prefixes); rest.size;) {
    if (tc_str_starts_with(text, tc_str_split(&rest, '|'))) return true;
  }
  return false;
}

tc_art_role tc_art_role_of(tc_str function_name, tc_str mapping_name) {
  if (tc_str_equals(function_name, TC_STR("art_jni_trampoline"))) return TC_ART_TRAMPOLINE;
  if (starts_with_any(mapping_name, "/memfd:jit-cache|/memfd:jit-zygote-cache")) return TC_ART_JIT;
  if (starts_with_any(tc_text_after_last(mapping_name, '/'), "libart.so|libartd.so")) {
    bool interprets =
        starts_with_any(function_name, "nterp_|Nterp|ExecuteNterp|ExecuteSwitchImpl|_ZN3art11interpreter");
    return interprets ? TC_ART_INTERPRETER : TC_ART_RUNTIME;
  }
  tc_str extension = tc_text_after_last(mapping_name, '.');
  if (extension.size == mapping_name.size) return TC_ART_NATIVE;
  if (starts_with_any(extension, "dex|vdex|jar|apk")) return TC_ART_BYTECODE;
  return starts_with_any(extension, "oat|odex") ? TC_ART_COMPILED : TC_ART_NATIVE;
}

const char *tc_art_tag(tc_art_role role) {
  switch (role) {
    case TC_ART_RUNTIME:
    case TC_ART_TRAMPOLINE: return " [common-frame]";
    case TC_ART_INTERPRETER: return " [common-frame-interp]";
    case TC_ART_JIT: return " [jit]";
    case TC_ART_BYTECODE: return " [interp]";
    case TC_ART_COMPILED: return " [aot]";
    default: return "";
  }
}
