# binary and compact_reencode compress packets again. zstd's slower strategies, which they never use, are left out.
ZSTD_COMPRESSOR := $(addprefix zstd-1.5.7/lib/compress/,fse_compress.c hist.c huf_compress.c zstd_compress.c \
  zstd_compress_literals.c zstd_compress_sequences.c zstd_compress_superblock.c zstd_double_fast.c zstd_fast.c \
  zstd_ldm.c zstd_preSplit.c)
LIBRARY_SOURCES += $(ZSTD_COMPRESSOR)
LIBRARY_FLAGS += $(foreach strategy,GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA,-DZSTD_EXCLUDE_$(strategy)_BLOCK_COMPRESSOR)

# These rules were read before the list grew.
dist/traceconv_tools.wasm: $(ZSTD_COMPRESSOR:%.c=build/$(WASM)/cache/%.o)
build/sanitized/traceconv-native: $(ZSTD_COMPRESSOR:%.c=build/sanitized/cache/%.o)
build/optimised/traceconv-native: $(ZSTD_COMPRESSOR:%.c=build/optimised/cache/%.o)
