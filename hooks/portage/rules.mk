PORTAGE_FILES := $(patsubst hooks/%,$(PRIVATE)/%,$(wildcard hooks/portage/*.sh hooks/portage/*.in))
PRODUCTS += $(PORTAGE_FILES)

$(PORTAGE_FILES): $(PRIVATE)/%: hooks/%
	@mkdir -p $(@D)
	cp $< $@
