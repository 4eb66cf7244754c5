JULIA_FILES := $(patsubst hooks/%,$(PRIVATE)/%,$(wildcard hooks/julia/*.jl))
PRODUCTS += $(JULIA_FILES)

$(JULIA_FILES): $(PRIVATE)/%: hooks/%
	@mkdir -p $(@D)
	cp $< $@
