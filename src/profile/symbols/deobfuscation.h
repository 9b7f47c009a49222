// The real names of Java classes and methods, from deobfuscation_mapping packets or map files. Of two mappings for one
// name the later wins. A mapping without a package applies to all code.
#pragma once

#include "profile/symbols/symbol_lines.h"

// For code that any package's mapping applies to. Otherwise a package is a string, or 0 if the code has none.
#define TC_EVERY_PACKAGE UINT32_MAX

typedef struct tc_deobfuscation tc_deobfuscation;

tc_deobfuscation *tc_deobfuscation_create(tc_catalog *catalog);
void tc_deobfuscation_add_packet(tc_deobfuscation *names, const tc_packet *packet);
// Once the trace has been read: methods that it does not name are then not kept.
void tc_deobfuscation_add_late_class(tc_deobfuscation *names, tc_str package, tc_str obfuscated_class);

// The package of code at `path` in the process `pid`.
uint32_t tc_deobfuscation_package(tc_deobfuscation *names, uint32_t path, uint32_t pid);

// Gives `name` if there is no mapping. Arrays and java.lang.Class<...> of a class count too.
uint32_t tc_deobfuscate_class(tc_deobfuscation *names, uint32_t name, uint32_t package);
// The methods at a line of the method `name`, which is CLASS.METHOD. They last until the next call.
tc_lines tc_deobfuscate_line(tc_deobfuscation *names, uint32_t name, uint32_t package, uint32_t line);
// All that the method may be, joined by " | ", or 0.
uint32_t tc_deobfuscate_method(tc_deobfuscation *names, uint32_t name, uint32_t package);
