# libFuzzer targets: tests/fuzz/fuzz_NAME.c, with seeds in tests/fuzz/seeds/NAME/.

FUZZ_SECONDS ?= 600
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzz
fuzz: ## Fuzz each parser for FUZZ_SECONDS (FUZZ=name picks some)
	@scripts/need build fuzz
	@$(MAKE) --no-print-directory $(JOBS) VARIANT=fuzz $(FUZZ:%=build/fuzz/tests/fuzz/fuzz_%)
	@set -e; for name in $(FUZZ); do \
		mkdir -p build/fuzz/corpus/$$name; \
		G_SLICE=always-malloc build/fuzz/tests/fuzz/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) \
			-artifact_prefix=build/fuzz/$$name- -verbosity=0 -print_final_stats=1 \
			build/fuzz/corpus/$$name $$(ls -d tests/fuzz/seeds/$$name 2>/dev/null); \
	done
