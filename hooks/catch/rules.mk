# The library that catches compilers; see protocol.h. It is loaded into other people's programs, so
# it never has a sanitizer.

CATCHER := $(PRIVATE)/catch/libprofctl-catch
PRODUCTS += $(CATCHER).so
LIB_OBJECTS += $(call objects,hooks/catch/names.c hooks/catch/inspect.c)

$(CATCHER).so: $(filter-out %/absent.c,$(wildcard hooks/catch/*.[ch]))
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all \
		-fvisibility=hidden -fPIC -shared -Wl,-z,now -o $@ $(filter %.c,$^) -ldl

# One file for each value that glibc gives $PLATFORM.
ifeq ($(lastword $(shell echo __x86_64__ __GLIBC__ | $(CC) -include limits.h -E -P - | tr ' ' -)),1-2)
PRODUCTS += $(CATCHER)-i686.so

$(CATCHER)-i686.so: hooks/catch/absent.c $(CATCHER).so
	$(CC) -m32 -Os -fno-stack-protector -fPIC -shared -nostdlib -Wl,--build-id -o $@ $<
	for platform in x86_64 haswell xeon_phi; do ln -sf $(notdir $(CATCHER)).so $(CATCHER)-$$platform.so; done
endif
