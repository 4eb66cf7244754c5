# Each C file here is a small tool for the benchmarks.

BENCH_TOOLS := $(patsubst tests/bench/%.c,$(BUILD)/tests/%,$(wildcard tests/bench/*.c))
BENCH ?= $(basename $(notdir $(wildcard tests/bench/*.bench)))

$(BENCH_TOOLS): $(BUILD)/tests/%: $(BUILD)/obj/tests/bench/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)

.PHONY: bench
bench: all $(BENCH_TOOLS)
	@status=0; for name in $(BENCH); do \
		PROFCTL_BUILD=$(abspath $(BUILD)) tests/bench/$$name.bench || status=1; \
	done; exit $$status
