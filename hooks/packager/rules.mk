# The hooks of the tools that build a package and leave installing it to the user.

PACKAGER_SOURCES := $(filter-out %/rules.mk,$(wildcard $(patsubst %,hooks/%/*,packager debian makepkg rpm)))
PACKAGER_FILES := $(patsubst hooks/%,$(PRIVATE)/%,$(PACKAGER_SOURCES))
PRODUCTS += $(PACKAGER_FILES)

$(PACKAGER_FILES): $(PRIVATE)/%: hooks/%
	@mkdir -p $(@D)
	cp $< $@
