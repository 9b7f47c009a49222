# make            dist/: the wasm modules, the Workers, the browser module and its types
# make test       all tests          make lint     linters and the type checker
# QUICK=1 builds without link-time optimisation, for fast turnaround. Each part in make/ names its own targets.

ifneq ($(filter 3.%,$(MAKE_VERSION)),)
$(error this is GNU make $(MAKE_VERSION), and the build needs 4.0 or later. On macOS: brew install make, then run gmake)
endif

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/traceconv-wasm
SHARED ?= ../shared
WERROR ?=

.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all package clean FORCE
MAKEFLAGS += --jobs=$(shell getconf _NPROCESSORS_ONLN) --no-builtin-rules

all:
# npm runs this before a pack, and for an install from git.
package: all
clean:
	rm -rf build dist

# The files named like $(2), at any depth below the folders $(1).
files_in = $(sort $(shell find $(1) -type f -name '$(2)'))

# Replaces the target with $(1) only if that differs, so that an unchanged list rebuilds nothing.
write_if_changed = mkdir -p $(@D) && printf '%b\n' '$(1)' >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

# A part may use what those before it define.
include make/toolchain.mk
include make/libraries.mk
include make/generated.mk
include make/objects.mk
include make/wasm.mk
include make/javascript.mk
include make/sqlite.mk
include make/engine.mk
include make/native.mk
include make/sample.mk
include make/demo.mk
include make/bench.mk
include make/fuzz.mk
include make/test.mk
include make/coverage.mk
include make/lint.mk

-include $(if $(wildcard build),$(call files_in,build,*.d))
