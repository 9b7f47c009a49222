# Objects: one source list, and a folder of build/ for each variant.

# The engine is a module of its own, and brings its own list.
CORE_SOURCES := $(filter-out src/engine/%,$(call files_in,src,*.c))
INCLUDES := -Isrc -isystem build/generated $(LIBRARY_FLAGS)
WARNINGS := -std=c11 -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers $(WERROR)
objects_of = $(patsubst %.c,build/$(1)/%.o,$(CORE_SOURCES) $(GENERATED) $(LIBRARY_SOURCES:%=cache/%)) \
  build/$(1)/src/profile/symbols/demangle_cpp.o

# Nearly all of the one C++ file is LLVM's demangler, from Emscripten's tree, so it is compiled as a library is.
CXXABI := $(EMSCRIPTEN)/system/lib/libcxxabi
CXX_FLAGS := -std=c++20 -Os -DNDEBUG -fno-exceptions -fno-rtti -fno-sanitize=all -Isrc -isystem $(CXXABI)/src \
  -isystem $(CXXABI)/include

# $(1): the variant; $(2): the name of its compiler's variable; $(3): its flags; $(4): what must be installed first
define variant
build/$(1)/cache/%.o: | $(LIBRARIES_READY) $(4)
	@mkdir -p $$(@D)
	@$$($(2)) $(3) $$(FOR_SIZE) -w -DNDEBUG $$(LIBRARY_FLAGS) -c $(CACHE)/$$*.c -o $$@
build/$(1)/%.o: %.c | $(LIBRARIES_READY) $(GENERATED) $(4)
	@mkdir -p $$(@D)
	@echo "$(1) $$<"
	@$$($(2)) $(3) $$(FOR_SIZE) $$(WARNINGS) $$(INCLUDES) -MD -MP -c $$< -o $$@
build/$(1)/%.o: %.cc | $(EMCC_READY)
	@mkdir -p $$(@D)
	@echo "$(1) $$<"
	@$$($(2)) $(3) $$(CXX_FLAGS) $$(FOR_SIZE) -MD -MP -c $$< -o $$@
endef

WASM := $(if $(QUICK),wasm-quick,wasm)
# The hot paths say what to inline. With -O3 they ran no faster, and a small trace waited for more code to compile.
WASM_FLAGS := -msimd128 $(if $(QUICK),-O1,-Os -flto)
SANITIZERS := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
$(eval $(call variant,$(WASM),EMCC,$(WASM_FLAGS),$(EMCC_READY)))
$(eval $(call variant,sanitized,NATIVE_CC,$(SANITIZERS)))
$(eval $(call variant,optimised,NATIVE_CC,-g -O2))

# What no profile shows is compiled for size: these, and each source that has the line "// Compiled for size."
COLD := cache/cjson-% cache/protobuf-c-% cache/zlib-1.3.1/deflate.o cache/zlib-1.3.1/trees.o build/% \
  src/job/% src/profile/symbols/% src/input/perfetto/data/% src/timeline/origins/% \
  $(patsubst %.c,%.o,$(shell grep -lx '// Compiled for size.' $(CORE_SOURCES)))
$(addprefix build/wasm/,$(COLD)): FOR_SIZE := -Oz -DTC_COMPILED_FOR_SIZE
