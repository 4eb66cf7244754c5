profctl(1)

# NAME

profctl - profile-guided optimisation for any build

# SYNOPSIS

*profctl* _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

profctl builds a C, C++ or Rust package with counters, collects the runs of its
binaries in a store, and builds it again with what was learned. It works with
stock GCC 11 to 16, Clang 14 to 23 and rustc, in unmodified trees and under Portage,
dpkg-buildpackage, makepkg and rpmbuild. It also traces compile times and samples
uninstrumented programs.

Results go to standard output and messages to standard error. Every command
takes these options:

*--store* _DIR_
	Use this store.

*--json*
	Report in JSON, and in full. A build's own output then goes to standard error.

*-h*, *--help*
	List the command's options.

# BUILDING

*auto* *--train* _CMD_ [*--bench* _CMD_] [_OPTION_...] -- _BUILD_...
	Instrument, run the shell command that *--train* gives, and optimise. Training
	runs as part of the instrumented build, so it can link test programs.

	*--bench* _CMD_
		Time this shell command on the plain and optimised builds in turn, and
		print the gain with a 95% confidence interval. If the optimised build is
		clearly slower, the plain one is left in place.

*instrument* [_OPTION_...] -- _BUILD_...
	Run a build so that its binaries record their runs. In an instrumented tree,
	continue that build.

	*--atomic*
		Count exactly in threaded programs, which is slower. *auto* takes it too.
	*--one-in* _N_
		Leave the binaries plain or optimised, and put an instrumented twin into
		each, which takes about one run in _N_. Overrides the setting *one_in*.

*optimize* [_OPTION_...] -- _BUILD_...
	Set aside what earlier builds made, run the build with the profile, and say
	how much of it applied. It warns if the profile is thin.

	*--force*
		Build even if the package has not run enough.
	*--bundle* _FILE_
		Use this bundle instead of the store's profile. No store is needed.
	*--effort* standard|high|max
		Override the setting *effort*. *auto*, *evaluate* and *emerge* take it too.
		After a build at *max*, *auto* runs the training again, and steps down one
		effort if that fails.

All three take:

*-p*, *--package* _PKG_
	The package's name; that of the source root by default.

*--root* _DIR_
	The source root; the current folder by default.

*--clean* _CMD_
	A shell command to run first, for a tree that was built without profctl.

# TRAINING WITH TWINS

These steer packages that were instrumented with *one_in*; all of them, unless
some are named. *status* names each binary that has no twin, or cannot use it.

*training stop* [_PKG_...]
	Let no further run take a twin. Needs no rebuild.

*training resume* [_PKG_...]
	Undo that. So does a new build with twins.

*training window* [*--seconds* _S_] [_PKG_...]
	Exchange libraries with their twins, and start services as theirs with the
	setting *restart*; wait for 1/*one_in* of an hour, or _S_ seconds; and undo it.
	_profctl-window.timer_ runs this hourly.

*training close* [_PKG_...]
	Close windows that a crash has left open.

# LOOKING AT PROFILES

*status* [*--names*] [_PKG_...]
	Show each package's state, the runs of its binaries, the share of its profile
	that the last build used, and what to do next. The states are *instrumented*,
	*ready*, *optimized*, *stale*, *skipped* and *plain*. A profile's evidence is
	*thin* below 64 runs, then *growing*, and *settled* once two weeks or more bring
	nothing new. *--names* lists the packages alone.

*show* _PKG_|_FILE_ [_OPTION_...]
	Show the hot functions of a package, bundle, run file or instrumented binary.

	*--commands*
		Show the last build's compiler calls instead, and what became of each.
	*--html* _FILE_
		Write a self-contained page.
	*-n*, *--top* _N_
		List _N_ functions; 30 by default.

*diff* _A_ _B_ [*--top* _N_]
	Show how far two profiles overlap, and the functions in which they differ most.

# SHARING PROFILES

*export* _PKG_ *-o* _FILE_ [_OPTION_...]
	Write a package's profile. A machine that only ran the binaries exports its
	runs, for the one that built them to import.

	*-o*, *--output* _FILE_
		The file to write; for gcda, a folder.
	*--format* *bundle*|*gcda*|*profdata*
		A bundle is the default.
	*--public*
		Leave out the counters that can hold a user's data.
	*--root* _DIR_, *--compiler* _CC_
		The source root and the compiler that gcda or profdata files are for.

*import* _FILE_... [_OPTION_...]
	Add bundles, folders or archives of .gcda files, and .profraw or .profdata
	files. Each run counts once, however often it is imported.

	*-p*, *--package* _PKG_
		By default the bundle's own, else the name of the source root.
	*--weight* _W_
		Multiply the counts by _W_.
	*--root* _DIR_, *--compiler* _CC_
		The source root and the compiler of a compiler's own files.

*merge* *-o* _FILE_ _FILE_... [*--normalize*]
	Combine bundles, with no store. *--normalize* gives each the same weight.

*publish* _DIR_ _PKG_|_FILE_... [*--sign* _KEY_]
	Write public bundles and their index into a folder for a static web server,
	and sign the index with a key of *gpg*(1).

*fetch* _PKG_...
	Take the packages' profiles from the configured repository.

# PACKAGE MANAGERS

*hooks install* _MANAGER_ [*--root* _DIR_], *hooks remove* _MANAGER_ [*--root* _DIR_]
	Add or remove the drop-in files for *portage*, *debian*, *makepkg* or *rpm*.
	They do nothing until *PROFCTL_MODE* is set.

*rebuild* _PKG_... [*--install*] [*--mode* _MODE_] [*--pretend*]
	Build a package that apt, pacman or dnf installed, from the distribution's
	source. _MODE_ is *auto*, *instrument* or *optimize*. *--install* installs what
	the build needs, the result, and what *evaluate* builds of it later, updates
	included.

*restore* _PKG_...
	Put the distribution's own build back. The profile is kept.

*survey* [*--seconds* _S_ | *--forever*] [*--root* _DIR_]
	Measure which installed packages use the CPU, and add that to the store. It
	watches for 60 seconds by default, or with *--forever* until a signal. Without
	root or CAP_PERFMON it reads _/proc_, which misses libraries and short
	processes. *--root* names the system whose package databases are asked.

*plan* [*--html* _FILE_]
	Show, busiest first, which packages the adaptive mode trains, rebuilds or
	leaves, and why. It changes nothing. *--html* writes a self-contained page.

*evaluate* [_PKG_...] [*--force*] [*--install*] [*--pretend*]
	Flush running programs, then rebuild each ready package as it was built, with
	its profile. One failure does not stop the rest. *--force* takes the named
	packages even if some of their executables never ran, or their last build failed.
	*--install* installs the new packages with apt, pacman or rpm.
	*--pretend* only shows the plan, with the reason for each package left out.
	In the adaptive mode it does what *plan* shows.

*emerge* [*--profile* | *--profile-evaluate* | *--force-profile-evaluate*] _ARG_...
	Run *emerge*(1). *--profile* instruments what it builds; the other two are
	*evaluate* and *evaluate --force*. A package that fails only under profctl is
	built plainly, and tried again at its next version.

# COMPILE-TIME TRACES

*trace record* [*-p* _PKG_] [*--root* _DIR_] [*--clean* _CMD_] [*--level* _LEVEL_] -- _BUILD_...
	Run a build with no profile work, and store where its compile time went: one
	span for each compile and link, and detail from inside GCC, Clang, lld, opt,
	llc, GHC and Julia. ccache is turned off for the compiles that are looked
	into. The exit status is the build's.

	*--level* _LEVEL_
		*spans*, *detail*, *time-report* or *fine*; overrides *trace_level*.

	With *--json*, prints {"package", "calls"}.

*trace report* [*--by* _WHAT_] [*--top* _N_] [*--csv*] [*--html* _FILE_] _PKG_|_PATH_...
	Show where a build's compile time went: phases, files, modules, functions,
	headers with their include chains, templates, passes and parallelism. _PKG_
	is a package's latest traced build and _PKG_~_N_ the _N_th before it. _PATH_
	is a folder or a file, which may be compressed: Chrome Trace Event JSON, a
	GHC eventlog or timing dump, a GCC time report (text or SARIF) or a
	.ninja_log. In a folder, unrelated files are ignored, and damaged and merged
	traces are named and skipped.

	*--by* *file*|*module*|*function*
		What the rows below each phase stand for. The default is *module*.
	*--top* _N_
		Show _N_ rows of each table. The default is 10.
	*--csv*
		Write every row as CSV.
	*--html* _FILE_
		Write one self-contained page with a timeline, a flame graph and
		sortable tables.

*trace merge* [*--min-duration* _US_] _PKG_|_PATH_... *-o* _FILE_
	Write the traces as one Chrome Trace Event file, for Perfetto,
	chrome://tracing or speedscope, in as many lanes as ran at once.

	*-o*, *--output* _FILE_
		The file to write. It is compressed if its name ends in .gz.
	*--min-duration* _US_
		Leave out spans shorter than _US_ microseconds.

*trace diff* [*--threshold* _PERCENT_] [*--top* _N_] _A_ _B_
	Show what takes longer to compile in build _B_ than in build _A_.

	*--threshold* _PERCENT_
		Exit with status 1 if the whole build's work grew by more than _PERCENT_.
	*--top* _N_
		Show _N_ rows of each table. The default is 10.

# SAMPLING

*sample record* *-o* _FILE_ [_OPTION_...] (*--* _COMMAND_... | *--pid* _PID_)
	Sample an uninstrumented command or running process, with its threads and
	children, through perf events. Only time in user code is counted. Exits with
	the command's status. If the command dies of a signal, its stack is recorded.

	*-o*, *--output* _FILE_
		Write the recording here.
	*--pid* _PID_
		Sample a running process until it ends, or until Ctrl-C.
	*--duration* _SECONDS_
		With *--pid*, stop after this long.
	*-F*, *--frequency* _HZ_
		Samples for each second of CPU time; 1000 by default.
	*--stack-size* _BYTES_
		How much of the stack to unwind, from 512 to 65000; 32768 by default.
	*--frame-pointers*
		Follow frame pointers instead of DWARF.
	*--debug-dir* _DIR_
		Look for debug files here, as well as in _/usr/lib/debug_. May be
		repeated.
	*--no-crash-trace*
		Do not ptrace the command. A debugger can then attach, and signals and
		new threads cost less, but a fatal signal is recorded without a stack.

*sample report* _FILE_... [_OPTION_...]
	Show hot functions, hot lines and the call tree. Several recordings are
	added up by source and function.

	*--folded*
		Print one line for each stack, for other flame graph tools.
	*--html* _FILE_
		Write a self-contained page with a flame graph.
	*--by* *function*|*package*
		With *package*, show which installed packages the time went to, by the
		databases of dpkg, Portage, pacman and rpm.
	*--root* _DIR_
		With *--by package*, the system whose databases are read.
	*--limit* _N_
		Rows in each list; 20 by default, and 0 shows everything.

# UPKEEP

*flush* _PKG_ | *--pid* _PID_
	Take the counts of programs that are still running, without disturbing them.

*verify*
	Read everything in the store, and name each damaged file.

*gc*
	Fold the runs of binaries that are gone, drop what no recent build has a use
	for, and keep the store under *max_store_size*.

*reset* _PKG_...
	Forget packages, with their runs, profiles, records and traces.

*doctor* [_FILE_...]
	Check the set-up, and name each fix. With files, tell whether those binaries or
	package archives hold instrumented code, and exit with 1 if any does.

*version*
	Print the version.

# ENVIRONMENT

*PROFCTL_STORE*
	The store. It also overrides the one that a binary was linked for, except in a
	setuid program.

*PROFCTL_CONFIG*
	The only configuration file to read.

*PROFCTL_ARCH_RECIPES*
	The URL below which *rebuild* finds _PKG_.git, instead of Arch's.

*PROFCTL_EFFORT*
	Overrides the setting *effort*, also in package hooks.

*PROFCTL_MODE*
	What package hooks do: *off* (the default), *adaptive* (recommended), *auto*,
	*instrument*, *optimize* or *trace*.

*PROFCTL_NOW*
	Seconds since the epoch, to take for the date when timing training.

*PROFCTL_CATCH*
	With *no*, builds load no library of profctl's, and compilers are reached only
	through *PATH*, *CC* and *CXX*.

*NO_COLOR*
	Turns colour off.

# FILES

_/var/cache/profile_
	The store. A user who cannot write to it gets _~/.cache/profile_.

_/etc/profctl.conf_, _~/.config/profctl.conf_
	See *profctl.conf*(5).

_~/.cache/profctl_
	The wrapper's links, and the runtime and plugin as built for each compiler.

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage, and 3 if there is no usable profile
yet. A failed build passes on its own status.

# EXAMPLES

Optimise the tree _app_, trained on its tests:

```
profctl auto --train 'make check' -- make -j2
```

Share its profile, and build from that file alone:

```
profctl export app --public -o ../app.bundle
profctl optimize --bundle ../app.bundle -- make
```

See what made that build slow:

```
profctl trace report app
```

# SEE ALSO

*profctl.conf*(5), *profctl-formats*(5), and the pages in _/usr/share/doc/profctl_.
