# The C that is generated into build/generated/.

PROTOBUF_C := $(patsubst protos/%.proto,build/generated/%.pb-c.c,$(wildcard protos/*.proto))
GENERATED := build/generated/schemas.c $(PROTOBUF_C)

# It writes fields.h too.
build/generated/schemas.c: tools/generate-tables.js tools/trace-schema.js $(wildcard protos/trace/*.proto) | $(PACKAGES)
	node tools/generate-tables.js $(@D)

# Counters are named without the full schema, which is too big for the worker.
build/generated/enum_names.h: tools/generate-enum-names.js $(wildcard protos/trace/*.proto) | $(PACKAGES)
	@mkdir -p $(@D)
	@node $< >$@
build/generated/schemas.c: build/generated/enum_names.h

build/generated/%.pb-c.c: protos/%.proto | $(PROTOC_READY)
	@mkdir -p $(@D)
	@$(PROTOC) --proto_path=protos --c_out=$(@D) $<

# Each module's table of modes. The converter is what a viewer loads, so what only the command line needs stays out.
MODES_traceconv := $(basename $(notdir $(wildcard src/modes/converter/*.c)))
MODES_traceconv_tools := $(basename $(notdir $(wildcard src/modes/tools/*.c)))
MODES_traceconv_symbols := $(basename $(notdir $(wildcard src/modes/symbols/*.c)))
MODES_native := $(MODES_traceconv) $(MODES_traceconv_tools) $(MODES_traceconv_symbols)
MODE_TABLE = \#include "modes/mode.h"\n$(MODES_$*:%=extern const tc_mode tc_mode_%;)\n \
  const tc_mode *const tc_modes[] = {$(MODES_$*:%=&tc_mode_%,) NULL};
build/generated/modes_%.c: FORCE
	@$(call write_if_changed,$(MODE_TABLE))
