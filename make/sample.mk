# make sample     builds, and converts the sample trace

.PHONY: sample
sample: all
	node js/cli.js json samples/gallery.pftrace build/gallery.json
