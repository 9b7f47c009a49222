FAULTS_SOURCES := tests/faults/main.c tests/native/host.c build/generated/modes_native.c
build/sanitized/faults: $(FAULTS_SOURCES:%.c=build/sanitized/%.o) $(call objects_of,sanitized)
	@$(NATIVE_CC) $(SANITIZERS) $^ $(NATIVE_LIBS) -o $@
native: build/sanitized/faults
