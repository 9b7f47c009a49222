# make            dist/: the wasm modules, the worker and the browser module
# make test       all tests          make lint     linters and the type checker
# make format     applies the formatters
# QUICK=1 builds without link-time optimisation, for fast turnaround.

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/traceconv-wasm
SHARED ?= ../shared
NATIVE_CC ?= $(CC)
WERROR ?=
TESTS ?= $(wildcard tests/*.test.js tests/*/*.test.js)

.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all test lint lint-c lint-js format native conform clean FORCE
MAKEFLAGS += --jobs=$(shell getconf _NPROCESSORS_ONLN) --no-builtin-rules
all:

# ---- Programs and libraries: those on PATH where they will do, else pinned downloads in the cache

ifeq ($(shell emcc --version 2>/dev/null | sed -n '1s/.* \([0-9][0-9]*\)\.[0-9][0-9]*\.[0-9].*/\1/p' | grep -v '^[0-3]$$'),)
EMCC := PATH="$(CACHE)/emscripten-4.0.9/bin:$$PATH" EM_CACHE="$(CACHE)/emscripten-cache" \
  EM_BINARYEN_ROOT="$(CACHE)/binaryen-121" emcc -Wno-version-check
EMCC_READY := $(CACHE)/binaryen-121/.complete
else
EMCC := emcc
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
$(CACHE)/%/.complete:
	@tools/fetch-library.sh $(CACHE) $*

PACKAGES := node_modules/.package-lock.json
$(PACKAGES): package-lock.json
	npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error
	@touch $@

LIBRARIES := protobuf-c-1.5.1 cjson-1.7.18 zlib-1.3.1 libdeflate-1.23 zstd-1.5.7
LIBRARIES_READY := $(LIBRARIES:%=$(CACHE)/%/.complete)
LIBRARY_SOURCES := protobuf-c-1.5.1/protobuf-c/protobuf-c.c cjson-1.7.18/cJSON.c \
  $(addprefix zlib-1.3.1/,adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c) \
  $(addprefix libdeflate-1.23/lib/,adler32.c crc32.c deflate_decompress.c gzip_decompress.c utils.c zlib_decompress.c \
    x86/cpu_features.c arm/cpu_features.c) \
  $(addprefix zstd-1.5.7/lib/common/,entropy_common.c error_private.c fse_decompress.c xxhash.c zstd_common.c) \
  $(addprefix zstd-1.5.7/lib/decompress/,huf_decompress.c zstd_ddict.c zstd_decompress.c zstd_decompress_block.c)
LIBRARY_FLAGS := $(addprefix -isystem $(CACHE)/,$(LIBRARIES) zstd-1.5.7/lib) \
  -DZLIB_CONST -DZSTD_DISABLE_ASM -DZSTD_NO_INLINE -DZSTD_STRIP_ERROR_STRINGS -DZSTD_TRACE=0 -DDYNAMIC_BMI2=0 \
  -DHUF_FORCE_DECOMPRESS_X1 -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT

# ---- Generated C

PROTOBUF_C := $(patsubst protos/%.proto,build/generated/%.pb-c.c,$(wildcard protos/*.proto))
GENERATED := build/generated/schemas.c $(PROTOBUF_C)

# It writes fields.h too.
build/generated/schemas.c: tools/generate-tables.js tools/trace-schema.js $(wildcard protos/trace/*.proto) | $(PACKAGES)
	node tools/generate-tables.js $(@D)

build/generated/%.pb-c.c: protos/%.proto | $(PROTOC_READY)
	@mkdir -p $(@D)
	@$(PROTOC) --proto_path=protos --c_out=$(@D) $<

# Replaces the target with $(1) only if that differs, so that an unchanged list rebuilds nothing.
write_if_changed = mkdir -p $(@D) && printf '%b\n' '$(1)' >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

# Each module's table of modes. The converter is what a viewer loads, so what only the command line needs stays out.
MODES_traceconv := $(basename $(notdir $(wildcard src/modes/converter/*.c)))
MODES_traceconv_tools := $(basename $(notdir $(wildcard src/modes/tools/*.c)))
MODES_native := $(MODES_traceconv) $(MODES_traceconv_tools)
MODE_TABLE = \#include "modes/mode.h"\n$(MODES_$*:%=extern const tc_mode tc_mode_%;)\n \
  const tc_mode *const tc_modes[] = {$(MODES_$*:%=&tc_mode_%,) NULL};
build/generated/modes_%.c: FORCE
	@$(call write_if_changed,$(MODE_TABLE))

# ---- Objects: one source list, and a folder for each variant

# The engine is a module of its own, and brings its own list.
CORE_SOURCES := $(filter-out src/engine/%,$(wildcard src/*/*.c src/*/*/*.c src/*/*/*/*.c))
INCLUDES := -Isrc -isystem build/generated $(LIBRARY_FLAGS)
WARNINGS := -std=c11 -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers $(WERROR)
objects_of = $(patsubst %.c,build/$(1)/%.o,$(CORE_SOURCES) $(GENERATED) $(LIBRARY_SOURCES:%=cache/%))

# $(1): the variant; $(2): the name of its compiler's variable; $(3): its flags; $(4): what must be installed first
define variant
build/$(1)/cache/%.o: | $(LIBRARIES_READY) $(4)
	@mkdir -p $$(@D)
	@$$($(2)) $(3) $$(FOR_SIZE) -w -DNDEBUG $$(LIBRARY_FLAGS) -c $(CACHE)/$$*.c -o $$@
build/$(1)/%.o: %.c | $(LIBRARIES_READY) $(GENERATED) $(4)
	@mkdir -p $$(@D)
	@echo "$(1) $$<"
	@$$($(2)) $(3) $$(FOR_SIZE) $$(WARNINGS) $$(INCLUDES) -MD -MP -c $$< -o $$@
endef

WASM := $(if $(QUICK),wasm-quick,wasm)
WASM_FLAGS := -msimd128 $(if $(QUICK),-O1,-O3 -flto)
SANITIZERS := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
$(eval $(call variant,$(WASM),EMCC,$(WASM_FLAGS),$(EMCC_READY)))
$(eval $(call variant,sanitized,NATIVE_CC,$(SANITIZERS)))
$(eval $(call variant,optimised,NATIVE_CC,-g -O2))

# What no profile shows is compiled for size.
COLD := cache/cjson-% cache/protobuf-c-% cache/zlib-1.3.1/deflate.o cache/zlib-1.3.1/trees.o build/% src/job/% \
  src/modes/job.o src/profile/symbols/% src/pipeline/convert.o src/pipeline/load.o src/timeline/cut/selection.o \
  src/timeline/cut/held.o src/wire/schema.o src/output/json/file.o src/input/track_event/track_table.o \
  src/input/kernel/cpu_tracks.o \
  $(addprefix src/input/perfetto/,annexes.o system.o timed.o descriptions.o memory_dumps.o process_tree.o)
$(addprefix build/wasm/,$(COLD)): FOR_SIZE := -Oz

# ---- wasm modules

# The glue is only ever given a compiled module, so the one made for a Worker serves Node too.
# Binaryen would undo TC_NOINLINE for a function with one caller.
WASM_LINK_FLAGS := --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sINCOMING_MODULE_JS_API=instantiateWasm \
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sINITIAL_MEMORY=8MB -sSTACK_SIZE=1MB -sABORTING_MALLOC=0 -sASSERTIONS=0 \
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40 \
  $(if $(QUICK)$(NAMES),--profiling-funcs)
LINK_FLAGS_traceconv := -sFORCE_FILESYSTEM -lworkerfs.js -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString,FS,WORKERFS
LINK_FLAGS_traceconv_tools := -sFILESYSTEM=0 -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString

build/wasm-variant: FORCE
	@$(call write_if_changed,$(WASM) $(NAMES))

# C++ mode links the runtime that has __cxa_demangle.
dist/%.wasm: build/$(WASM)/wasm/exports.o build/$(WASM)/build/generated/modes_%.o $(call objects_of,$(WASM)) build/wasm-variant
	@mkdir -p $(@D)
	@echo "link $@"
	@$(EMCC) $(WASM_FLAGS) -sDEFAULT_TO_CXX $(WASM_LINK_FLAGS) $(LINK_FLAGS_$*) $(filter %.o,$^) -o build/$(WASM)/$*.js
	@cp build/$(WASM)/$*.js dist/$*_glue.js
	@cp build/$(WASM)/$*.wasm $@

# ---- JavaScript

JS_SOURCES := $(wildcard js/*.js js/*/*.js js/*/*/*.js)
ESBUILD := node_modules/.bin/esbuild --bundle --platform=browser --target=es2022 --log-level=warning

dist/traceconv_bundle.js: $(JS_SOURCES) dist/traceconv.wasm | $(PACKAGES)
	$(ESBUILD) --format=iife --minify --define:import.meta.url=self.location.href js/worker/main.js --outfile=$@

dist/traceconv.js: $(JS_SOURCES) | $(PACKAGES)
	$(ESBUILD) --format=esm js/index.js --outfile=$@

all: dist/traceconv.wasm dist/traceconv_tools.wasm dist/traceconv_bundle.js dist/traceconv.js

# ---- Native builds

NATIVE_SOURCES := tests/native/main.c tests/native/host.c build/generated/modes_native.c
NATIVE_LIBS := -lm -lstdc++

build/sanitized/traceconv-native: $(NATIVE_SOURCES:%.c=build/sanitized/%.o) $(call objects_of,sanitized)
	@$(NATIVE_CC) $(SANITIZERS) $^ $(NATIVE_LIBS) -o $@
build/optimised/traceconv-native: $(NATIVE_SOURCES:%.c=build/optimised/%.o) $(call objects_of,optimised)
	@$(NATIVE_CC) $^ $(NATIVE_LIBS) -o $@
native: build/sanitized/traceconv-native

# ---- Checks

test: all native
	node --test --test-concurrency=2 $(TESTS)

conform: all
	@test -x $(SHARED)/tools/conform.py || { echo "error: no conformance kit in $(SHARED); set SHARED=DIR" >&2; exit 1; }
	$(SHARED)/tools/conform.py --cli 'node js/cli.js' $(SUITES)

C_FILES := $(wildcard src/*/*.[ch] src/*/*/*.[ch] src/*/*/*/*.[ch] wasm/*.[ch] tests/*/*.[ch])
TIDY_FILES := $(filter-out wasm/%,$(filter %.c,$(C_FILES)))

build/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES)) | $(LIBRARIES_READY) $(GENERATED)
	@clang-tidy --quiet $< -- -std=c11 $(INCLUDES) 2>/dev/null
	@mkdir -p $(@D) && touch $@

lint: lint-c lint-js
lint-c: $(TIDY_FILES:%.c=build/tidy/%.ok)
	clang-format --dry-run --Werror $(C_FILES)
lint-js: all
	node_modules/.bin/prettier --check --log-level=warn .
	node_modules/.bin/eslint .
	node_modules/.bin/tsc --project .

format: | $(PACKAGES)
	clang-format -i $(C_FILES)
	node_modules/.bin/prettier --write --log-level=warn .

clean:
	rm -rf build dist

# Parts with rules of their own: the engine, the demo, the benchmark and so on.
include $(wildcard */*.mk tests/*/*.mk)
-include $(shell find build -name '*.d' 2>/dev/null)
