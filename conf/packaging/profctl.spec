Name:           profctl
Version:        1.0.0
Release:        1%{?dist}
Summary:        Profile-guided builds for installed software
License:        MIT AND 0BSD
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  binutils-devel elfutils-devel gcc inih-devel libarchive-devel libdeflate-devel make scdoc
BuildRequires:  xxhash-devel zlib-devel
Recommends:     curl gnupg2

# A plugin fits one exact GCC, so each gets its own on first use.
%global settings PREFIX=%{_prefix} LIBDIR=%{_libdir} PLUGIN_GCCS=

%description
profctl builds a package instrumented, collects its profile from real use, and
rebuilds it with what was learned. It works with GCC and Clang, under plain
build commands, rpmbuild, dpkg-buildpackage, makepkg and Portage, and needs no
edit to the package.

%package devel
Summary:        Files for compiling against libprof
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
libprof opens the profiles that profctl collects, and the stores that hold them.

%prep
%autosetup

%build
%set_build_flags
%make_build %{settings}

%install
%make_install %{settings}

%files
%license LICENSE
%config(noreplace) %{_sysconfdir}/profctl.conf
%{_bindir}/profctl
%{_bindir}/profctl-remote
%{_prefix}/lib/profctl/
%{_prefix}/lib/systemd/system/profctl-*
%{_libdir}/libprof.so.*
%{_datadir}/bash-completion/
%{_datadir}/zsh/
%doc %{_datadir}/doc/profctl/
%{_mandir}/man?/profctl*

%files devel
%{_includedir}/prof/
%{_libdir}/libprof.so
%{_libdir}/pkgconfig/libprof.pc
