# make package    all that the npm package ships; npm runs it before a pack and for an install from git

.PHONY: package test-git-install

dist/types/index.d.ts: $(JS_SOURCES) tsconfig.json tools/tsconfig.types.json | $(PACKAGES)
	@rm -rf $(@D)
	node_modules/.bin/tsc --project tools/tsconfig.types.json

package: all dist/types/index.d.ts
test: package

# Apart from `make test`, since it builds the last commit from nothing.
test-git-install: | $(PACKAGES)
	INSTALL_FROM=git node --test tests/package/install.test.js
