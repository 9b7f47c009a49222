# The SQL engine: dist/engine.wasm, its Worker, the WebSocket library of `serve`, and a native build for tests.

# ---- SQLite

SQLITE_TREE := $(CACHE)/sqlite-3.46.1
SQLITE := $(SQLITE_TREE)-amalgamation
# It has no operating system (src/engine/sql/no_files.c stands in), and can attach no other database.
SQLITE_FLAGS := -w -DNDEBUG $(addprefix -DSQLITE_,OS_OTHER=1 MAX_ATTACHED=0 TEMP_STORE=3 THREADSAFE=0 DEFAULT_MEMSTATUS=0 \
  ENABLE_MATH_FUNCTIONS LIKE_DOESNT_MATCH_BLOBS OMIT_DEPRECATED OMIT_DESERIALIZE OMIT_LOAD_EXTENSION OMIT_LOCALTIME \
  OMIT_SHARED_CACHE OMIT_UTF16 OMIT_WAL UNTESTABLE) -DHAVE_MALLOC_H -DHAVE_MALLOC_USABLE_SIZE -DHAVE_ISNAN

# The makers' tarball has sqlite3.c ready. Debian's has the sources from which Tcl makes it.
$(SQLITE)/sqlite3.c: | $(SQLITE_TREE)/.complete
	@test -e $(SQLITE_TREE)/sqlite3.c || command -v tclsh >/dev/null || \
	  { echo "error: building SQLite needs tclsh; install the package tcl" >&2; exit 1; }
	@echo "amalgamate $@"
	@set -e; work=$$(mktemp -d $(CACHE)/sqlite.XXXXXX); trap 'rm -rf "$$work"' EXIT; cd "$$work"; \
	  if test -e $(SQLITE_TREE)/sqlite3.c; then cp $(SQLITE_TREE)/sqlite3.[ch] .; \
	  else { $(SQLITE_TREE)/configure --disable-tcl && MAKEFLAGS= make sqlite3.c; } >log 2>&1 || { cat log >&2; exit 1; }; fi; \
	  mkdir -p $(@D); mv sqlite3.h sqlite3.c $(@D)

# SQLite takes longer to compile than all the rest, so its objects stay in the cache, named for their flags.
SQLITE_OBJECT = $(SQLITE)/$(1)-$(firstword $(shell echo '$(SQLITE_FLAGS) $(2)' | cksum)).o
SQLITE_WASM := $(call SQLITE_OBJECT,wasm,$(EMCC))
SQLITE_NATIVE := $(call SQLITE_OBJECT,native,$(NATIVE_CC))
$(SQLITE_WASM): | $(SQLITE)/sqlite3.c $(EMCC_READY)
	@echo "wasm sqlite3.c"
	@$(EMCC) -O2 $(SQLITE_FLAGS) -c $(SQLITE)/sqlite3.c -o $@.$$$$ && mv $@.$$$$ $@
$(SQLITE_NATIVE): | $(SQLITE)/sqlite3.c
	@echo "native sqlite3.c"
	@$(NATIVE_CC) -O1 -fPIC $(filter-out -DHAVE_MALLOC%,$(SQLITE_FLAGS)) -c $(SQLITE)/sqlite3.c -o $@.$$$$ && mv $@.$$$$ $@

# ---- The engine

IMPORT_SOURCES := $(wildcard $(patsubst %,src/%/*.c,base wire timeline timeline/store input/* engine/import)) \
  src/profile/heap_dumps.c src/profile/stacks.c
build/generated/anomalies.c: tools/list-anomalies.js $(IMPORT_SOURCES)
	@mkdir -p $(@D)
	@node $^ >$@

ENGINE_SOURCES := $(wildcard src/engine/*.c src/engine/*/*.c) build/generated/anomalies.c
# The job and its modes stay out, since they need a table of modes.
engine_objects_of = $(ENGINE_SOURCES:%.c=build/$(1)/%.o) \
  $(filter-out build/$(1)/src/modes/%,$(call objects_of,$(1)))

ENGINE_INCLUDES := -isystem $(SQLITE) -DTC_VERSION='"$(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' package.json)"'
ENGINE_C := $(basename $(ENGINE_SOURCES) wasm/engine_exports.c $(wildcard tests/engine/*.c))
# $(1): a folder of build/; $(2): the suffix of what is made there from a C file
define engine_variant
$(ENGINE_C:%=build/$(1)/%.$(2)): private INCLUDES += $$(ENGINE_INCLUDES)
$(ENGINE_C:%=build/$(1)/%.$(2)): | $(SQLITE)/sqlite3.c
endef
$(foreach name,$(WASM) sanitized optimised,$(eval $(call engine_variant,$(name),o)))
$(eval $(call engine_variant,tidy,ok))

# SQLite recurses over a statement's text. The host's own stack runs out, and says so, before this one can.
ENGINE_LINK_FLAGS := -sFILESYSTEM=0 -sEXPORTED_RUNTIME_METHODS=HEAPU8 -sSTACK_SIZE=16MB -sINITIAL_MEMORY=24MB

dist/engine.wasm: build/$(WASM)/wasm/engine_exports.o $(call engine_objects_of,$(WASM)) $(SQLITE_WASM) build/wasm-variant
	@mkdir -p $(@D)
	@echo "link $@"
	@$(EMCC) $(WASM_FLAGS) -sDEFAULT_TO_CXX $(WASM_LINK_FLAGS) $(ENGINE_LINK_FLAGS) $(filter %.o,$^) -o build/$(WASM)/engine.js
	@cp build/$(WASM)/engine.js dist/engine_glue.js
	@cp build/$(WASM)/engine.wasm $@

dist/engine_bundle.js: $(JS_SOURCES) dist/engine.wasm | $(PACKAGES)
	$(ESBUILD) --format=iife --minify --define:import.meta.url=self.location.href js/engine/browser-worker.js --outfile=$@

# The package has no runtime dependencies, so `serve` brings its own copy. The two add-ons are optional.
dist/websocket.cjs: $(PACKAGES)
	node_modules/.bin/esbuild --bundle --platform=node --log-level=warning --external:bufferutil --external:utf-8-validate \
	  node_modules/ws/index.js --outfile=$@

engine: dist/engine.wasm dist/engine_bundle.js dist/websocket.cjs
.PHONY: engine
all: engine

ENGINE_NATIVE_SOURCES := tests/engine/main.c tests/engine/stream.c
build/sanitized/engine-native: $(ENGINE_NATIVE_SOURCES:%.c=build/sanitized/%.o) $(call engine_objects_of,sanitized) $(SQLITE_NATIVE)
	@$(NATIVE_CC) $(SANITIZERS) $^ $(NATIVE_LIBS) -o $@
build/optimised/engine-native: $(ENGINE_NATIVE_SOURCES:%.c=build/optimised/%.o) $(call engine_objects_of,optimised) $(SQLITE_NATIVE)
	@$(NATIVE_CC) $^ $(NATIVE_LIBS) -o $@
native: build/sanitized/engine-native
