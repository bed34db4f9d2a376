# Tests, linters, the demo and the benchmark. ./setup installs what each needs.
.PHONY: test e2e demo bench bench-sweep format lint lint-format lint-python

e2e: all
	OFFLANE_BUILD=$(BUILD) $(PYTHON) -m pytest -q

# One after the other, so that their reports do not mingle.
test: unit
	@$(MAKE) --no-print-directory e2e

demo: all
	@$(PYTHON) -B bench/demo.py $(BUILD)/offlane examples/elliptic_factor.py

# BENCH takes filters and options (`make bench BENCH=--help`); without it the simulator follows.
bench: all
	@$(PYTHON) -B bench/compare.py --offlane $(BUILD)/offlane $(BENCH)
	$(if $(BENCH),,@echo && $(MAKE) --no-print-directory bench-simulator)

# SWEEP takes options (`make bench-sweep SWEEP=--help`).
SWEEP ?= --plot $(BUILD)/sweep.svg
bench-sweep: all
	@$(PYTHON) -B bench/sweep.py --offlane $(BUILD)/offlane $(SWEEP)

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
C_FILES = $(shell find src tests bench -name '*.[ch]')
TIDY_CHECKS = $(patsubst %.c,$(BUILD)/obj/%.tidy,$(filter-out bench/workloads/%,$(filter %.c,$(C_FILES))))

format:
	$(CLANG_FORMAT) -i $(C_FILES)
	ruff format --quiet

lint: lint-format lint-python $(TIDY_CHECKS)

lint-format:
	$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

lint-python:
	ruff check --quiet
	ruff format --quiet --diff
	mypy --no-error-summary

# A file is checked again when it, or a header that it includes, has changed.
$(BUILD)/obj/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(CPPFLAGS) $(TIDY_INCLUDES) -MM -MP -MT $@ -MF $@.d $<
	$(CLANG_TIDY) --quiet $< -- -std=gnu23 -fno-caret-diagnostics $(CPPFLAGS) $(TIDY_INCLUDES)
	@touch $@

TIDY_INCLUDES = -Itests -isystem $(shell $(LLVM_CONFIG) --includedir) -isystem $(PYTHON_INCLUDE)
