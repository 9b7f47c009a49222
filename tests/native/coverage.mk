# Line coverage of src/, from the tests that run the native builds.
COVERAGE_CC ?= clang
COVERAGE_FLAGS := -O1 -fprofile-instr-generate -fcoverage-mapping
build/coverage/cache/%.o: private COVERAGE_FLAGS := -O1
$(eval $(call variant,coverage,COVERAGE_CC,$$(COVERAGE_FLAGS)))

COVERAGE_PROGRAMS := $(addprefix build/coverage/,traceconv-native lender faults engine-native)
covered = $(patsubst %.c,build/coverage/%.o,$(1))
COVERED_CORE := $(call covered,tests/native/host.c build/generated/modes_native.c) $(call objects_of,coverage)
build/coverage/traceconv-native: $(call covered,tests/native/main.c) $(COVERED_CORE)
build/coverage/lender: $(call covered,tests/profiles/lender.c) $(COVERED_CORE)
build/coverage/faults: $(call covered,tests/faults/main.c) $(COVERED_CORE)
build/coverage/engine-native: $(call covered,$(ENGINE_NATIVE_SOURCES)) $(call engine_objects_of,coverage) $(SQLITE_NATIVE)
$(eval $(call engine_variant,coverage,o))
$(COVERAGE_PROGRAMS):
	@$(COVERAGE_CC) $(COVERAGE_FLAGS) $^ $(NATIVE_LIBS) -o $@

coverage: all sample package demo-site $(COVERAGE_PROGRAMS)
	node tools/coverage.js $(filter-out tests/fuzz/%,$(TESTS))
.PHONY: coverage
