# SQLite, compiled once into the cache.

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
SQLITE_SANITIZED := $(call SQLITE_OBJECT,sanitized,$(FUZZ_CC) $(SANITIZERS))
$(SQLITE_WASM): | $(SQLITE)/sqlite3.c $(EMCC_READY)
	@echo "wasm sqlite3.c"
	@$(EMCC) -O2 $(SQLITE_FLAGS) -c $(SQLITE)/sqlite3.c -o $@.$$$$ && mv $@.$$$$ $@
$(SQLITE_NATIVE): | $(SQLITE)/sqlite3.c
	@echo "native sqlite3.c"
	@$(NATIVE_CC) -O1 -fPIC $(filter-out -DHAVE_MALLOC%,$(SQLITE_FLAGS)) -c $(SQLITE)/sqlite3.c -o $@.$$$$ && mv $@.$$$$ $@
$(SQLITE_SANITIZED): | $(SQLITE)/sqlite3.c
	@echo "sanitized sqlite3.c"
	@$(FUZZ_CC) $(SANITIZERS) -gline-tables-only $(filter-out -DHAVE_MALLOC%,$(SQLITE_FLAGS)) -c $(SQLITE)/sqlite3.c -o $@.$$$$ && mv $@.$$$$ $@
