# info names the kinds of packet without the full schema, which is too big for the worker.
build/generated/packet_names.h: tools/generate-packet-names.js $(wildcard protos/trace/*.proto) | $(PACKAGES)
	@mkdir -p $(@D)
	@node $< >$@
build/generated/schemas.c: build/generated/packet_names.h
