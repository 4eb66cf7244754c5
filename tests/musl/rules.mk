# profctl built against musl, and the tests tagged `musl` run with it, on programs that use musl too.

MUSL_ROOT := $(abspath $(BUILD))/musl/root

$(MUSL_ROOT)/bin/musl-gcc: tests/musl/make-root tests/musl/glibc_names.c | $(AFTER_SETUP)
	tests/musl/make-root $(MUSL_ROOT)

# Debian's static libraries cannot go into libprof.so, so its code is only compiled.
.PHONY: check-musl
check: check-musl
check-musl: $(MUSL_ROOT)/bin/musl-gcc
	$(MAKE) -s -j$$(nproc) BUILD=$(BUILD)/musl CC=$< CFLAGS='-O0 -Werror' SHARED_LIBRARY= \
		LDFLAGS='-L$(MUSL_ROOT)/lib $(MUSL_ROOT)/lib/glibc_names.ld' all
	PATH="$(MUSL_ROOT)/bin:$$PATH" PROFCTL_BUILD=$(abspath $(BUILD))/musl COMPILERS=musl-gcc \
		tests/e2e/run --tag musl tests/e2e
