# Tests and linters.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(filter-out %_test.o,$(call objects,tests/unit/*.c))
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
E2E ?= tests/e2e
# The files to lint; all of them when empty. make has a default of its own for this name.
LINT :=

.PHONY: check check-unit check-e2e check-long check-sanitized check-sanitized-unit lint unit-tests

$(BUILD)/obj/tests/%.o: WARNINGS := -Wall -Wextra

$(BUILD)/tests/%_test: $(BUILD)/obj/tests/unit/%_test.o $(UNIT_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcmocka $(LIBS)

check: check-unit check-e2e check-sanitized-unit

unit-tests: $(UNIT_TESTS)

check-unit: unit-tests
	@for test in $(UNIT_TESTS); do $$test || exit; done

check-e2e: all
	PROFCTL_BUILD=$(abspath $(BUILD)) tests/e2e/run $(E2E)

# The slow tests that CI has no time for, mostly on real packages or with real package managers.
check-long: all check-sanitized
	PROFCTL_BUILD=$(abspath $(BUILD)) COMPILERS=gcc-12 tests/e2e/run --tag long tests/e2e

# The unit tests, and the end-to-end files tagged `sanitize`, under ASan and UBSan.
SANITIZED := BUILD=$(BUILD)/sanitized CFLAGS='-O0 -g $(SANITIZE)'
check-sanitized-unit: | $(AFTER_SETUP)
	$(MAKE) -s -j$$(nproc) $(SANITIZED) all unit-tests
	$(MAKE) $(SANITIZED) check-unit

check-sanitized: check-sanitized-unit
	$(MAKE) $(SANITIZED) COMPILERS=gcc-12 E2E='--tag sanitize tests/e2e' check-e2e

lint: $(ASSETS) | $(AFTER_SETUP)
	tests/lint $(LINT) -- $(PROJECT_FLAGS) $(WARNINGS)

-include $(wildcard tests/*/rules.mk)
