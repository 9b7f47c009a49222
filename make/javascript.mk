# The converter's Worker, the module for browsers, and the package's types.

JS_SOURCES := $(call files_in,js,*.js)
ESBUILD := node_modules/.bin/esbuild --bundle --platform=browser --target=es2022 --log-level=warning

dist/traceconv_bundle.js: $(JS_SOURCES) dist/traceconv.wasm dist/traceconv_tools.wasm dist/traceconv_symbols.wasm | $(PACKAGES)
	$(ESBUILD) --format=iife --minify --define:import.meta.url=self.location.href js/worker/main.js --outfile=$@

dist/traceconv.js: $(JS_SOURCES) | $(PACKAGES)
	$(ESBUILD) --format=esm js/index.js --outfile=$@

TYPES := dist/types/index.d.ts
$(TYPES): $(JS_SOURCES) tsconfig.json tools/tsconfig.types.json | $(PACKAGES)
	@rm -rf $(@D)
	node_modules/.bin/tsc --project tools/tsconfig.types.json

all: dist/traceconv_bundle.js dist/traceconv.js $(TYPES)
