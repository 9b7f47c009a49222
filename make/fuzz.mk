# One libFuzzer program for all targets. The libraries are not ours to fuzz, so they only get their accesses checked.
FUZZ_FLAGS := $(SANITIZERS) -gline-tables-only -fsanitize=fuzzer-no-link
build/fuzz/cache/%.o: private FUZZ_FLAGS := -O1 -fsanitize=address
# Tracing the comparisons made in loading a schema would take a third of each run.
build/fuzz/src/base/%.o build/fuzz/src/wire/%.o: private FUZZ_FLAGS += -fno-sanitize-coverage=trace-cmp
$(eval $(call variant,fuzz,FUZZ_CC,$$(FUZZ_FLAGS)))
$(eval $(call engine_variant,fuzz,o))

FUZZ_SOURCES := $(wildcard tests/fuzz/*.c) tests/native/host.c tests/engine/stream.c build/generated/modes_native.c
build/fuzz/fuzzer: $(sort $(FUZZ_SOURCES:%.c=build/fuzz/%.o) $(call objects_of,fuzz) $(call engine_objects_of,fuzz)) \
  $(SQLITE_SANITIZED)
	@$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(NATIVE_LIBS) -o $@

FUZZ_SECONDS ?= 600
fuzz: all native build/fuzz/fuzzer
	@mkdir -p build/fuzz/corpus/trace
	TRACECONV_SEEDS=build/fuzz/corpus/trace node --test tests/convert/*.test.js >/dev/null
	node tests/fuzz/run.js $(FUZZ_SECONDS) $(FUZZ_TARGETS)
.PHONY: fuzz
