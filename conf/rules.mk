# Installing. profctl finds its own files relative to itself, so only the pkg-config file and the
# service files hold PREFIX.

DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
UNITS := $(notdir $(wildcard conf/systemd/*))
# profctl reads /etc/profctl.conf; any other PREFIX gets the commented file in its documents only.
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),/etc)

# install_as FILE,DESTINATION: a plain file, with PREFIX and its like filled in.
install_as = install -d "$(dir $(DESTDIR)$2)" && sed -e 's|@PREFIX@|$(PREFIX)|g' \
	-e 's|@LIBDIR@|$(LIBDIR)|g' -e 's|@VERSION@|$(VERSION)|g' $1 >"$(DESTDIR)$2" && \
	chmod 644 "$(DESTDIR)$2"

.PHONY: install uninstall
install: all
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/bin/profctl $(BUILD)/bin/profctl-remote
	rm -rf "$(DESTDIR)$(PREFIX)/lib/profctl"
	install -d "$(DESTDIR)$(PREFIX)/lib/profctl"
	cp -R $(PRIVATE)/. "$(DESTDIR)$(PREFIX)/lib/profctl"
	chmod -R u=rwX,go=rX "$(DESTDIR)$(PREFIX)/lib/profctl"
	install -D -t "$(DESTDIR)$(LIBDIR)" $(SHARED_LIBRARY)
	ln -sf libprof.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/libprof.so.$(ABI)"
	ln -sf libprof.so.$(ABI) "$(DESTDIR)$(LIBDIR)/libprof.so"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/prof" libprof/include/prof/*.h
	$(call install_as,libprof/api/libprof.pc.in,$(LIBDIR)/pkgconfig/libprof.pc)
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man1" $(filter %.1,$(MAN_PAGES))
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/man/man5" $(filter %.5,$(MAN_PAGES))
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/doc/profctl" README.md docs/*.md conf/profctl.conf
	$(call install_as,conf/completions/profctl.bash,$(DATADIR)/bash-completion/completions/profctl)
	$(call install_as,conf/completions/profctl.zsh,$(DATADIR)/zsh/site-functions/_profctl)
	$(call install_as,conf/profctl.cron,$(DATADIR)/doc/profctl/profctl.cron)
	$(foreach unit,$(UNITS),$(call install_as,conf/systemd/$(unit),$(UNITDIR)/$(unit)) &&) true
	$(if $(SYSCONFDIR),test -e "$(DESTDIR)$(SYSCONFDIR)/profctl.conf" || \
		install -D -m 644 -t "$(DESTDIR)$(SYSCONFDIR)" conf/profctl.conf)

# The configuration and the store stay.
uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/profctl bin/profctl-remote lib/profctl include/prof
	rm -f $(addprefix "$(DESTDIR)$(UNITDIR)"/,$(UNITS))
	cd "$(DESTDIR)$(LIBDIR)" && rm -f libprof.so libprof.so.* pkgconfig/libprof.pc
	cd "$(DESTDIR)$(DATADIR)" && rm -rf doc/profctl bash-completion/completions/profctl \
		zsh/site-functions/_profctl $(addprefix man/man?/,$(notdir $(MAN_PAGES)))
