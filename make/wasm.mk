# The converter's wasm modules.

# The glue is only ever given a compiled module, so the one made for a Worker serves Node too.
# Binaryen would undo TC_NOINLINE for a function with one caller.
WASM_LINK_FLAGS := --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sINCOMING_MODULE_JS_API=instantiateWasm \
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sINITIAL_MEMORY=8MB -sSTACK_SIZE=1MB -sABORTING_MALLOC=0 -sASSERTIONS=0 \
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=40 \
  $(if $(QUICK)$(NAMES),--profiling-funcs)
LINK_FLAGS_traceconv := -sFORCE_FILESYSTEM -lworkerfs.js -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString,FS,WORKERFS
LINK_FLAGS_traceconv_tools := -sFILESYSTEM=0 -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString
LINK_FLAGS_traceconv_symbols := $(LINK_FLAGS_traceconv_tools)

build/wasm-variant: FORCE
	@$(call write_if_changed,$(WASM) $(NAMES))

# The demangler needs a little of the C++ runtime.
dist/%.wasm: build/$(WASM)/wasm/exports.o build/$(WASM)/build/generated/modes_%.o $(call objects_of,$(WASM)) build/wasm-variant
	@mkdir -p $(@D)
	@echo "link $@"
	@$(EMCC) $(WASM_FLAGS) -sDEFAULT_TO_CXX $(WASM_LINK_FLAGS) $(LINK_FLAGS_$*) $(filter %.o,$^) -o build/$(WASM)/$*.js
	@cp build/$(WASM)/$*.js dist/$*_glue.js
	@cp build/$(WASM)/$*.wasm $@

all: dist/traceconv.wasm dist/traceconv_tools.wasm dist/traceconv_symbols.wasm
