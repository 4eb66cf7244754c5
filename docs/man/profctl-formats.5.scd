profctl-formats(5)

# NAME

profctl-formats - the files that profctl stores and exchanges

# DESCRIPTION

Every format carries a version, and whatever one release has written opens in
every later one. This page says what each file is for. The byte layouts are in
_formats.md_, and the pages that it links to, in _/usr/share/doc/profctl_.

# THE STORE

_runs/UID/NAME-ID.prof_
	A run file: the counts of one executable or shared library, for one user. It
	begins with "PROFRUN", and has a header, the layout of the counters, and one
	checksummed record for each run, which the program now and then merges down.
	It holds the compiler's identifiers, so reading it takes the package's
	records. While it is being folded, its name ends in _.sealed_.

_packages/PKG/record_
	The package's state, its recent builds, its instrumented binaries, and how a
	package manager can build it again. Text, in rows of tab-separated fields. In
	_PKG_, a slash is written %2F.

_packages/PKG/profile_, _packages/PKG/imports/\*.profile_
	Profiles: the folded runs, and each import. A profile begins with the byte
	0x89 and "PROFILE". It is a sorted tree of target, source, function, shape and
	counters, with an index and a checksum for each source, and lists the origins
	of its runs so that none counts twice.

_packages/PKG/builds/N.log_
	Every compiler call of one build, and what became of it. Text, as the record.

_packages/PKG/units/ID_, _packages/PKG/binaries/ID_
	The functions of one instrumented compile, as a profile without counts; and
	what else is needed to read one binary's runs.

_packages/PKG/traces/N/_
	One build's compile-time trace: a gzipped Chrome Trace Event file for each
	call, whose version is its "profctlTrace" member.

# OTHER FILES

Bundle
	What *export*, *merge* and *publish* write: a compressed *tar*(1) archive with
	a readable manifest and a profile. It has no user names, host names or
	absolute paths, and equal inputs give equal bytes.

Repository
	A folder of public bundles, with an index that holds their checksums and may
	be signed.

Recording
	What *sample record* writes. It begins with "PROFSAMP", and holds a compressed
	tree of stacks with their functions and lines.

ELF note
	The allocated section _.note.profctl_ of an instrumented binary, which holds
	its ID, its package and its store.

# SEE ALSO

*profctl*(1), *profctl.conf*(5)
