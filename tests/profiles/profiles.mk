build/sanitized/lender: build/sanitized/tests/profiles/lender.o build/sanitized/tests/native/host.o \
  build/sanitized/build/generated/modes_native.o $(call objects_of,sanitized)
	@$(NATIVE_CC) $(SANITIZERS) $^ $(NATIVE_LIBS) -o $@
native: build/sanitized/lender
