.PHONY: corpus
corpus: all
	PROFCTL_BUILD=$(abspath $(BUILD)) tests/corpus/run $(CORPUS)
