# Each C file here is a libFuzzer target, with its first inputs in seeds/NAME.

FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
FUZZ_OPTIMIZE ?= -O1
FUZZ_CC ?= clang-14

$(addprefix $(BUILD)/fuzzers/,$(FUZZ_TARGETS)): $(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# Inputs that reach new code collect in the build folder; so does one that fails.
run-fuzzer-%: $(BUILD)/fuzzers/%
	@mkdir -p $<.inputs
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=60 -artifact_prefix=$<- $<.inputs \
		tests/fuzz/seeds/$* >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

.PHONY: fuzz
fuzz: | $(AFTER_SETUP)
	@$(MAKE) -s BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) WARNINGS= \
		CFLAGS='$(FUZZ_OPTIMIZE) -g $(SANITIZE) -fsanitize=fuzzer-no-link' $(addprefix run-fuzzer-,$(FUZZ))
