# The SQL engine: dist/engine.wasm, its Worker, and the WebSocket library of `serve`.

# What runs while a trace is loaded.
IMPORT_SOURCES := $(call files_in,$(addprefix src/,base wire job timeline input pipeline engine),*.c) \
  $(call files_in,src/profile,heap_dumps.c) $(call files_in,src/profile,stacks.c) src/profile/cpu_samples.c
build/generated/anomalies.c: tools/list-anomalies.js $(IMPORT_SOURCES)
	@mkdir -p $(@D)
	@node $^ >$@

# The folder is a prerequisite so that removing a module counts too.
build/generated/sql_modules.c: tools/embed-modules.js $(sort $(wildcard src/engine/modules/*.sql)) src/engine/modules
	@mkdir -p $(@D)
	@node $< $(filter %.sql,$^) >$@

ENGINE_SOURCES := $(call files_in,src/engine,*.c) build/generated/anomalies.c build/generated/sql_modules.c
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
# Memory grows in big steps, since each makes V8 collect its garbage, and pages that stay unused cost nothing.
ENGINE_LINK_FLAGS := -sFILESYSTEM=0 -sEXPORTED_RUNTIME_METHODS=HEAPU8 -sSTACK_SIZE=16MB -sINITIAL_MEMORY=24MB \
  -sMEMORY_GROWTH_GEOMETRIC_STEP=1 -sMEMORY_GROWTH_GEOMETRIC_CAP=256MB

dist/engine.wasm: build/$(WASM)/wasm/engine_exports.o $(call engine_objects_of,$(WASM)) $(SQLITE_WASM) build/wasm-variant
	@mkdir -p $(@D)
	@echo "link $@"
	@$(EMCC) $(WASM_FLAGS) -sDEFAULT_TO_CXX $(WASM_LINK_FLAGS) $(ENGINE_LINK_FLAGS) $(filter %.o,$^) -o build/$(WASM)/engine.js
	@cp build/$(WASM)/engine.js dist/engine_glue.js
	@cp build/$(WASM)/engine.wasm $@

dist/engine_bundle.js: $(JS_SOURCES) dist/engine.wasm | $(PACKAGES)
	$(ESBUILD) --format=iife --minify --define:import.meta.url=self.location.href js/worker/engine-main.js --outfile=$@

# The package has no runtime dependencies, so `serve` brings its own copy. The two add-ons are optional.
dist/websocket.cjs: $(PACKAGES)
	node_modules/.bin/esbuild --bundle --platform=node --log-level=warning --external:bufferutil --external:utf-8-validate \
	  node_modules/ws/index.js --outfile=$@

engine: dist/engine.wasm dist/engine_bundle.js dist/websocket.cjs
.PHONY: engine
all: engine
