# Native programs, which the tests run under sanitizers and which profilers can read when optimised.

NATIVE_LIBS := -lm -lstdc++
NATIVE_PROGRAMS := traceconv-native faults lender engine-native

# What a program that runs jobs is made of, besides its main. $(1): the variant
job_objects_of = build/$(1)/tests/native/host.o build/$(1)/build/generated/modes_native.o $(call objects_of,$(1))

# $(1): the variant; $(2): the command that links
define native_programs
build/$(1)/traceconv-native: build/$(1)/tests/native/main.o $(call job_objects_of,$(1))
build/$(1)/faults: build/$(1)/tests/faults/main.o $(call job_objects_of,$(1))
build/$(1)/lender: build/$(1)/tests/profiles/lender.o $(call job_objects_of,$(1))
build/$(1)/engine-native: build/$(1)/tests/engine/main.o build/$(1)/tests/engine/stream.o \
  $(call engine_objects_of,$(1)) $(SQLITE_NATIVE)
$(NATIVE_PROGRAMS:%=build/$(1)/%):
	@$(2) $$^ $$(NATIVE_LIBS) -o $$@
endef
$(eval $(call native_programs,sanitized,$$(NATIVE_CC) $$(SANITIZERS)))
$(eval $(call native_programs,optimised,$$(NATIVE_CC)))

.PHONY: native
native: $(NATIVE_PROGRAMS:%=build/sanitized/%)
