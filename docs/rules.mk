MAN_PAGES := $(patsubst docs/man/%.scd,$(BUILD)/man/%,$(wildcard docs/man/*.scd))
PRODUCTS += $(MAN_PAGES)

$(BUILD)/man/%: docs/man/%.scd | $(AFTER_SETUP)
	@mkdir -p $(@D)
	scdoc <$< >$@
