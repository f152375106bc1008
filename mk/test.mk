# The tests: C unit tests, and pytest on the binaries built with sanitizers.

# For example: make test-memory PYTEST_ARGS='-k mapping'
PYTEST_ARGS ?=
PYTEST = $$(scripts/venv)/bin/pytest -q --durations=10

# Most tests wait more than they compute, so there are more workers than cores.
WORKERS ?= $(shell expr $(CORES) + 1)

# Every list of packages but those that only another target needs.
TEST_PACKAGES = $(filter-out lint fuzz,$(basename $(notdir $(wildcard packages/*.txt))))

.PHONY: test test-setup test-unit test-memory test-spark

test: ## Run every test, installing what they need
	@$(MAKE) --no-print-directory -j3 --keep-going test-spark test-memory test-unit

test-setup:
	@scripts/need $(TEST_PACKAGES)
	@scripts/venv >/dev/null & venv=$$!; \
		MAKEFLAGS= $(MAKE) --no-print-directory -j$(CORES) VARIANT=asan test-binaries && wait $$venv

test-unit: test-setup ## Run only the C unit tests
	@for test in $(patsubst %.c,build/asan/%,$(wildcard tests/unit/test_*.c)); do \
		G_SLICE=always-malloc $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; \
		echo "$$test: $$(grep -c '^ok' $$test.log) passed"; \
	done

# Behind Spark, which is one process and takes the longest.
test-memory: test-setup ## Run only the tests that need no Spark
	nice -n 5 $(PYTEST) -m 'not spark' -n $(WORKERS) --dist loadgroup $(PYTEST_ARGS)

test-spark: test-setup ## Run only the tests on Spark
	$(PYTEST) -m spark -o cache_dir=.pytest_cache/spark $(PYTEST_ARGS)
