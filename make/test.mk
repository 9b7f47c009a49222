# make test       all tests; with TESTS=FILES only those, after building only what they need
# make conform    the conformance suites of the shared folder

.PHONY: test test-git-install conform
TESTS ?= $(call files_in,tests,*.test.js)

CONVERTER := dist/traceconv.wasm build/sanitized/traceconv-native
BOTH_MODULES := $(CONVERTER) dist/traceconv_tools.wasm
IN_BROWSER := dist/traceconv.wasm dist/traceconv.js dist/traceconv_bundle.js

# What the tests of a folder, or of one file, need. A folder that has no row gets all of dist/ and the native programs.
NEEDS_api := $(IN_BROWSER) engine
NEEDS_api/firefox := $(IN_BROWSER)
NEEDS_api/node := dist/traceconv.wasm dist/engine.wasm
NEEDS_check := $(BOTH_MODULES)
NEEDS_cli := all
NEEDS_cli/report := all $(CONVERTER)
NEEDS_convert := $(CONVERTER)
NEEDS_cut := $(BOTH_MODULES) engine
NEEDS_demo := demo-site
NEEDS_demo/flame-tree := $(PACKAGES)
NEEDS_engine := engine build/sanitized/engine-native
NEEDS_engine/browser := engine dist/traceconv.js
NEEDS_faults/cli := dist/traceconv.wasm
NEEDS_faults/core := build/sanitized/faults
NEEDS_fuzz := build/fuzz/fuzzer build/sanitized/traceconv-native
NEEDS_helpers := $(CONVERTER)
NEEDS_info := $(CONVERTER)
NEEDS_install-ui := dist/traceconv_bundle.js
NEEDS_layers := $(PACKAGES)
NEEDS_merge := $(BOTH_MODULES) $(IN_BROWSER) engine build/sanitized/engine-native
NEEDS_package := all sample
NEEDS_package/sample := $(CONVERTER)
NEEDS_packets := $(BOTH_MODULES)
NEEDS_profiles := $(BOTH_MODULES) dist/traceconv_symbols.wasm build/sanitized/lender
NEEDS_profiles/browser := $(IN_BROWSER)
NEEDS_profiles/viewers := $(IN_BROWSER)
NEEDS_properties/order := $(CONVERTER) engine build/sanitized/engine-native
NEEDS_surface := all
NEEDS_symbols := $(NEEDS_profiles) $(IN_BROWSER)
NEEDS_symbols/tar-writer := $(PACKAGES)
NEEDS_text-input := $(BOTH_MODULES)
NEEDS_unwrap := $(BOTH_MODULES)
NEEDS_worker := $(IN_BROWSER) dist/traceconv_tools.wasm

# $(1): a test file's name, such as api/node
needs_of = $(or $(NEEDS_$(1)),$(NEEDS_$(firstword $(subst /, ,$(1)))),all native)
TEST_NAMES := $(patsubst $(CURDIR)/tests/%.test.js,%,$(abspath $(TESTS)))

test: $(PACKAGES) $(foreach name,$(TEST_NAMES),$(call needs_of,$(name)))
	node --test --test-concurrency=2 $(TESTS)

# Apart from `make test`, since it builds the last commit from nothing.
test-git-install: | $(PACKAGES)
	INSTALL_FROM=git node --test tests/package/install.test.js

conform: all
	@test -x $(SHARED)/tools/conform.py || { echo "error: no conformance kit in $(SHARED); set SHARED=DIR" >&2; exit 1; }
	$(SHARED)/tools/conform.py --cli 'node js/cli.js' $(SUITES)
