# Programs: those on PATH where they will do, else pinned downloads in the cache.

NATIVE_CC ?= $(CC)
FUZZ_CC ?= clang

ifeq ($(shell emcc --version 2>/dev/null | sed -n '1s/.* \([0-9][0-9]*\)\.[0-9][0-9]*\.[0-9].*/\1/p' | grep -v '^[0-3]$$'),)
EMCC := PATH="$(CACHE)/emscripten-4.0.9/bin:$$PATH" EM_CACHE="$(CACHE)/emscripten-cache" \
  EM_BINARYEN_ROOT="$(CACHE)/binaryen-121" emcc -Wno-version-check
EMCC_READY := $(CACHE)/binaryen-121/.complete
EMSCRIPTEN := $(CACHE)/emscripten-4.0.9/lib/emscripten-4.0.9
else
EMCC := emcc
EMSCRIPTEN := $(shell em-config EMSCRIPTEN_ROOT)
endif

ifeq ($(and $(shell command -v protoc),$(shell command -v protoc-gen-c)),)
PROTOC := PATH="$(CACHE)/protobuf-c-1.5.2/bin:$$PATH" protoc
PROTOC_READY := $(CACHE)/protobuf-c-1.5.2/.complete
else
PROTOC := protoc
endif

$(CACHE)/binaryen-121/.complete: | $(PROTOC_READY)
	@tools/fetch-toolchain.sh $(CACHE) emscripten
$(CACHE)/protobuf-c-1.5.2/.complete:
	@tools/fetch-toolchain.sh $(CACHE) protoc

PACKAGES := node_modules/.package-lock.json
$(PACKAGES): package-lock.json
	npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error
	@touch $@
