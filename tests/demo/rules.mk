.PHONY: demo
demo: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" tests/demo/run
