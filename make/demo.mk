# make demo       builds the demo and serves it on loopback
# make demo-site  only builds it, as static files in build/demo

.PHONY: demo demo-site
LEGACY_VIEWER ?= $(CACHE)/catapult-viewer-v47
VITE := node_modules/.bin/vite --config web-demo/vite.config.js

$(CACHE)/catapult-viewer-v47/catapult_trace_viewer.js:
	@web-demo/fetch-viewer.sh $(CACHE) $(@D)

demo-site: all $(LEGACY_VIEWER)/catapult_trace_viewer.js
	$(VITE) build --logLevel warn
	@for file in "$(LEGACY_VIEWER)"/catapult_trace_viewer.html "$(LEGACY_VIEWER)"/catapult_trace_viewer.js; do \
	  test ! -e "$$file" || { mkdir -p build/demo/legacy && cp "$$file" build/demo/legacy; }; done

demo: demo-site
	$(VITE) preview
