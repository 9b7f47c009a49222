# The C libraries, which tools/libraries.txt pins.

$(CACHE)/%/.complete:
	@tools/fetch-library.sh $(CACHE) $*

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

# binary and compact_reencode compress packets again. zstd's slower strategies, which they never use, are left out.
LIBRARY_SOURCES += $(addprefix zstd-1.5.7/lib/compress/,fse_compress.c hist.c huf_compress.c zstd_compress.c \
  zstd_compress_literals.c zstd_compress_sequences.c zstd_compress_superblock.c zstd_double_fast.c zstd_fast.c \
  zstd_ldm.c zstd_preSplit.c)
LIBRARY_FLAGS += $(foreach strategy,GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA,-DZSTD_EXCLUDE_$(strategy)_BLOCK_COMPRESSOR)
