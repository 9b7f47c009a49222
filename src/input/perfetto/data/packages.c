// The packages that are installed. A trace may list them several times, and the first entry of each counts.
#include "input/perfetto/data/data.h"

#define PACKAGE(name) fields[PB_PackagesList_PackageInfo_##name]

void tc_decode_packages(const tc_payload_context *at) {
  tc_trace *trace = at->trace;
  TC_EACH_FIELD(entry, at->payload->bytes) {
    if (entry.number != PB_PackagesList_packages) continue;
    TC_READ_FLAT(fields, entry.bytes, PB_PackagesList_PackageInfo_version_code);
    tc_package package = {tc_trace_intern(trace, PACKAGE(name).bytes), PACKAGE(debuggable).value != 0,
                          PACKAGE(profileable_from_shell).value != 0, (int64_t)PACKAGE(uid).value,
                          (int64_t)PACKAGE(version_code).value};
    uint32_t *is_listed = tc_map_entry(trace->ctx, &trace->listed_packages, package.name, 0);
    if (is_listed && !*is_listed) *is_listed = TC_VEC_PUSH(trace->ctx, &trace->packages, package);
  }
}
