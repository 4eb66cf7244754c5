# For dev-util/profctl. docs/gentoo.md says how to install it.

EAPI=8

inherit toolchain-funcs

DESCRIPTION="Profile-guided builds for installed software"
SRC_URI="${P}.tar.gz"

LICENSE="MIT 0BSD"
SLOT="0"
KEYWORDS="~amd64 ~arm64"
# The tests need compilers and package managers of other distributions.
RESTRICT="fetch test"

RDEPEND="
	app-arch/libarchive:=[zstd]
	app-arch/libdeflate
	dev-libs/elfutils
	dev-libs/inih
	virtual/zlib:=
"
DEPEND="
	${RDEPEND}
	dev-libs/xxhash
	sys-libs/binutils-libs
"
BDEPEND="app-text/scdoc"

pkg_nofetch() {
	einfo "In profctl's source folder, run:"
	einfo "  git archive --prefix=${P}/ -o \"\$(portageq distdir)/${P}.tar.gz\" HEAD"
}

# A plugin fits one exact GCC, so each gets its own on first use.
profctl_make() {
	emake CC="$(tc-getCC)" AR="$(tc-getAR)" PLUGIN_GCCS= PREFIX="${EPREFIX}/usr" \
		LIBDIR="${EPREFIX}/usr/$(get_libdir)" SYSCONFDIR="${EPREFIX}/etc" "$@"
}

src_compile() {
	profctl_make
}

src_install() {
	profctl_make install DESTDIR="${D}"
	mv "${ED}"/usr/share/doc/{profctl,${PF}} || die
}

pkg_postinst() {
	[[ ${REPLACING_VERSIONS} ]] || elog "Run 'profctl hooks install portage' to begin."
}
