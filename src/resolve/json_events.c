#include "resolve/text_input.h"

tc_json_resolver *tc_json_resolver_create(tc_slices *slices, tc_flows *flows) {
  (void)slices;
  (void)flows;
  return NULL;
}

void tc_json_resolver_destroy(tc_json_resolver *resolver) { (void)resolver; }

void tc_resolve_json_event(tc_json_resolver *resolver, const tc_record *record) {
  (void)resolver;
  (void)record;
}
