# The runtime is installed as source, and each compiler builds its own copy on first use.

RUNTIME_SOURCES := $(sort $(wildcard hooks/runtime/*.[ch])) hooks/runtime/LICENSE
PRODUCTS += $(PRIVATE)/runtime/checksum

# Cached copies are named after the checksum.
$(PRIVATE)/runtime/checksum: $(RUNTIME_SOURCES)
	rm -rf $(@D)
	mkdir -p $(@D)
	cp $^ $(@D)
	cat $^ | cksum >$@

# libprof reads run files, and flushes running programs, with the runtime's own code.
LIB_OBJECTS += $(call objects,$(patsubst %,hooks/runtime/%.c,append compact folder snapshot system))
