# make test       all tests
# make conform    the conformance suites of the shared folder

.PHONY: test test-git-install conform
TESTS ?= $(call files_in,tests,*.test.js)

test: all native sample demo-site build/fuzz/fuzzer
	node --test --test-concurrency=2 $(TESTS)

# Apart from `make test`, since it builds the last commit from nothing.
test-git-install: | $(PACKAGES)
	INSTALL_FROM=git node --test tests/package/install.test.js

conform: all
	@test -x $(SHARED)/tools/conform.py || { echo "error: no conformance kit in $(SHARED); set SHARED=DIR" >&2; exit 1; }
	$(SHARED)/tools/conform.py --cli 'node js/cli.js' $(SUITES)
