# Goals: all (default), install, uninstall, setup, check, lint, demo, bench, corpus, fuzz, clean.
# The build folder has the layout of an installation, so its programs run in place.

VERSION := 1.0.0
ABI := 1

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPROFCTL_VERSION='"$(VERSION)"' \
	-Ilibprof -Ilibprof/include -Ihooks -I$(BUILD)/generated
COMPILE = $(CC) $(PROJECT_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP
LINK = $(CC) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)
# The wrapper runs thousands of times a build, so it loads neither libarchive nor libdw.
WRAPPER_LIBS := -lelf -liberty -lz -lm
LIBS := -larchive -ldeflate -ldw -linih -pthread $(WRAPPER_LIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))
LIB_OBJECTS := $(call objects,libprof/*/*.c libprof/*/*/*.c)
CLI_OBJECTS := $(call objects,cli/*.c)
WRAPPER_OBJECTS := $(call objects,cli/cc/*.c)
PRIVATE := $(BUILD)/lib/profctl
ARCHIVE := $(BUILD)/obj/libprof.a

# What `all` makes. Each hooks/*/rules.mk adds its own files below $(PRIVATE).
PRODUCTS := $(BUILD)/bin/profctl $(BUILD)/bin/profctl-remote $(PRIVATE)/profctl-cc

.PHONY: all clean setup
.DELETE_ON_ERROR:
.SECONDARY:
all:

-include $(wildcard libprof/rules.mk hooks/*/rules.mk conf/rules.mk docs/rules.mk tests/rules.mk)

all: $(PRODUCTS)

# Installs what the goals beside it need, before any of them starts.
setup:
	tests/setup/run $(filter-out setup,$(MAKECMDGOALS))
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))
$(PRODUCTS): | $(AFTER_SETUP)

# A web page's parts are compiled in: #include "libprof/report/page.css.inc" gives the file's bytes
# and a NUL, for an array of unsigned char.
ASSETS := $(patsubst %,$(BUILD)/generated/%.inc,$(wildcard $(addprefix libprof/*/*.,css js html)))
$(BUILD)/generated/%.inc: %
	@mkdir -p $(@D)
	{ od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } >$@

$(BUILD)/obj/%.o: %.c | $(ASSETS) $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(ARCHIVE): $(LIB_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/profctl: $(CLI_OBJECTS) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)

$(PRIVATE)/profctl-cc: $(WRAPPER_OBJECTS) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(WRAPPER_LIBS)

$(BUILD)/bin/profctl-remote: $(call objects,cli/remote/*.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(WRAPPER_LIBS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
