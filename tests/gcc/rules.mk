# Debian's GCC source through the whole cycle. It takes hours of CPU time, and can be resumed.

GCC_WORK ?= $(BUILD)/gcc-cycle

.PHONY: gcc-cycle
gcc-cycle: all
	PROFCTL_BUILD=$(abspath $(BUILD)) tests/gcc/run $(abspath $(GCC_WORK)) $(STEPS)
