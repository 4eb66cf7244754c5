# The shared library holds the public functions and what they need of the archive.

SHARED_LIBRARY := $(BUILD)/lib/libprof.so.$(VERSION)
PRODUCTS += $(SHARED_LIBRARY)

$(SHARED_LIBRARY): $(call objects,libprof/api/*.c) $(ARCHIVE) libprof/api/libprof.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,libprof.so.$(ABI) -Wl,--version-script=libprof/api/libprof.map \
		-o $@ $(filter %.o %.a,$^) $(LIBS)
