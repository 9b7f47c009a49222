# make coverage   line coverage of src/, from the tests that run the native programs

COVERAGE_CC ?= clang
COVERAGE_FLAGS := -O1 -fprofile-instr-generate -fcoverage-mapping
build/coverage/cache/%.o: private COVERAGE_FLAGS := -O1
$(eval $(call variant,coverage,COVERAGE_CC,$$(COVERAGE_FLAGS)))
$(eval $(call engine_variant,coverage,o))
$(eval $(call native_programs,coverage,$$(COVERAGE_CC) $$(COVERAGE_FLAGS)))

.PHONY: coverage
coverage: all sample demo-site $(NATIVE_PROGRAMS:%=build/coverage/%)
	node tools/coverage.js $(filter-out tests/fuzz/%,$(TESTS))
