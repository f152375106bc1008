# `make` builds build/hoistd and build/hoistctl. `make help` lists the other targets.

VERSION := 0.2.1

# release: what is installed. asan: what the tests run. fuzz: libFuzzer targets. coverage: gcov.
VARIANT ?= release
OUT := $(if $(filter release,$(VARIANT)),build,build/$(VARIANT))
GEN := build/gen
CORES := $(shell nproc 2>/dev/null || echo 1)
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(CORES))

COMMON_PACKAGES := glib-2.0 libcjson yaml-0.1
DAEMON_PACKAGES := $(COMMON_PACKAGES) libevent libcurl sqlite3 libsystemd inih
CTL_PACKAGES := $(COMMON_PACKAGES) smartcols
MINIMUM_VERSIONS := 'glib-2.0 >= 2.70' 'libevent >= 2.1' 'libcurl >= 7.87' 'sqlite3 >= 3.38'
pkg = $(shell pkg-config $(1) 2>/dev/null)

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FLAGS_release := -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fPIE
LINK_release := -pie -Wl,-z,relro,-z,now
FLAGS_asan := -O1 -g $(SANITIZE) -DHOIST_CRASH_POINTS
FLAGS_fuzz := -O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link
FLAGS_coverage := -O0 -g --coverage -DHOIST_CRASH_POINTS
ifeq ($(VARIANT),fuzz)
CC := clang
endif

# A newer compiler's new warning must not stop a user's build.
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-unused-parameter -Wno-missing-field-initializers $(if $(filter release,$(VARIANT)),,-Werror)
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DHOIST_VERSION='"$(VERSION)"' -I. -I$(GEN) \
	$(patsubst -I%,-isystem %,$(call pkg,--cflags $(DAEMON_PACKAGES) $(CTL_PACKAGES)))
DAEMON_LIBS = $(call pkg,--libs $(DAEMON_PACKAGES)) -lcsv -lm
CTL_LIBS = $(call pkg,--libs $(CTL_PACKAGES)) -lm
LINK = $(CC) $(FLAGS_$(VARIANT)) $(LINK_$(VARIANT)) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@

sources = $(sort $(shell find $(1) -name '*.c' ! -name main.c))
objects = $(patsubst %.c,$(OUT)/obj/%.o,$(1))
programs = $(patsubst %.c,$(OUT)/%,$(wildcard $(1)))

UNIT_TESTS := $(call programs,tests/unit/test_*.c)
TEST_TOOLS := $(call programs,tests/tools/*.c)
FUZZERS := $(call programs,tests/fuzz/fuzz_*.c)
ARCHIVES := $(OUT)/libdaemon.a $(OUT)/libctl.a $(OUT)/libcommon.a

.PHONY: all binaries test-binaries fuzzers asan clean help FORCE
.SECONDARY:

all: ## Build hoistd and hoistctl
	@scripts/need build
	@$(MAKE) --no-print-directory $(JOBS) binaries

binaries: $(OUT)/hoistd $(OUT)/hoistctl
test-binaries: binaries $(UNIT_TESTS) $(TEST_TOOLS)
fuzzers: $(FUZZERS)

asan: ## Build the programs and unit tests with sanitizers, into build/asan
	@scripts/need build
	@$(MAKE) --no-print-directory $(JOBS) VARIANT=asan test-binaries

$(OUT)/hoistd: $(OUT)/obj/daemon/main.o $(OUT)/libdaemon.a $(OUT)/libcommon.a
	$(LINK) $^ $(DAEMON_LIBS)

$(OUT)/hoistctl: $(OUT)/obj/ctl/main.o $(OUT)/libctl.a $(OUT)/libcommon.a
	$(LINK) $^ $(CTL_LIBS)

$(OUT)/tests/%: $(OUT)/obj/tests/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) $(if $(filter fuzz,$(VARIANT)),-fsanitize=fuzzer) $^ $(DAEMON_LIBS) $(CTL_LIBS)

$(OUT)/libcommon.a: $(call objects,$(call sources,common))
$(OUT)/libdaemon.a: $(call objects,$(call sources,daemon))
$(OUT)/libctl.a: $(call objects,$(call sources,ctl))
$(ARCHIVES):
	@rm -f $@
	@$(AR) rcs $@ $^

$(OUT)/obj/%.o: %.c $(GEN)/flags | generated
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) @$(GEN)/flags $(WARNINGS) $(FLAGS_$(VARIANT)) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Generated files are rewritten only when they change, so that nothing is rebuilt for nothing.
.PHONY: generated
generated:
	@scripts/generate $(GEN)
$(GEN)/%.inc: generated ;

$(GEN)/flags: Makefile
	@pkg-config --print-errors --exists $(DAEMON_PACKAGES) $(CTL_PACKAGES) $(MINIMUM_VERSIONS)
	@mkdir -p $(@D)
	@printf '%s\n' $(subst ",\",$(SOURCE_FLAGS)) > $@

clean: ## Remove everything that was built
	rm -rf build

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sort | sed -E 's/:.*## /\t/' | expand -t 18

include $(wildcard mk/*.mk)
-include $(shell find $(OUT)/obj -name '*.d' 2>/dev/null)
