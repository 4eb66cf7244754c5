# The GCC plugin. Its source is installed, because a GCC that arrives later gets its own build on
# first use; those in PLUGIN_GCCS get theirs now, if they have plugin headers.

PLUGIN_GCCS ?= $(notdir \
	$(foreach dir,$(subst :, ,$(PATH)),$(wildcard $(dir)/gcc $(dir)/gcc-[0-9]*)))
PLUGIN_DIR := $(PRIVATE)/gcc-plugin
PLUGIN_FILES := $(addprefix $(PLUGIN_DIR)/,find-plugin plugin.cc protocol.h gmp.h)
PRODUCTS += $(PLUGIN_FILES) $(BUILD)/obj/gcc-plugins.stamp

$(PLUGIN_FILES): $(PLUGIN_DIR)/%: hooks/gcc-plugin/%
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/obj/gcc-plugins.stamp: $(PLUGIN_FILES)
	@mkdir -p $(@D)
	rm -f $(PLUGIN_DIR)/*.so
	for gcc in $(sort $(PLUGIN_GCCS)); do \
		$(PLUGIN_DIR)/find-plugin $$gcc $(PLUGIN_DIR) $(CXX) || echo "no plugin for $$gcc"; \
	done
	touch $@
