# Like the runtime, the picker is installed as source, and a build's own compiler compiles it.

PRODUCTS += $(patsubst hooks/%,$(PRIVATE)/%,$(wildcard hooks/picker/*.[ch]))

$(PRIVATE)/picker/%: hooks/picker/%
	install -D -m 644 $< $@
