# make bench                  our worker against the reference's; see docs/performance.md
# make bench BENCH=--quick    passes options: --help lists them

.PHONY: bench
bench: all
	@CACHE="$(CACHE)" SHARED="$(SHARED)" node bench/run.js $(BENCH)
