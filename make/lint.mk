# make lint       linters and the type checker
# make format     applies the formatters

.PHONY: lint lint-c lint-js format

C_FILES := $(call files_in,src wasm tests,*.[ch]) $(call files_in,src,*.cc)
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
