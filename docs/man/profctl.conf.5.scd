profctl.conf(5)

# NAME

profctl.conf - settings of profctl

# SYNOPSIS

_/etc/profctl.conf_, then _$XDG_CONFIG_HOME/profctl.conf_; or only the file that
*PROFCTL_CONFIG* names.

# DESCRIPTION

Each line is _KEY_ = _VALUE_, a section, or a comment that begins with *#* or
*;*. Letter case, blanks, quotes around a value, CRLF and a byte-order mark make
no difference. An unknown key or a bad value is an error that names the file and
the line.

Keys before any section, or under *[defaults]*, apply to every package. Those
under *[package* _GLOB_*]* override them for the packages whose names match, with
or without a Portage slot. Of two such keys the later one counts.

*skip* and *runs_from* are lists. Commas or any spaces separate their items, and
repeated lines add up, until an empty value starts the list afresh. The user's
file adds to the system's *skip*, but replaces its *runs_from*.

# SETTINGS OF THE STORE

*store* = _DIR_
	Where runs and profiles go; _/var/cache/profile_ by default. A user who
	cannot write there gets _$XDG_CACHE_HOME/profile_. *--store* and
	*PROFCTL_STORE* go before this.

*runs_from* = all | _USER_ | _UID_ | @_GROUP_ ...
	Whose runs count. The default is all.

*max_store_size* = _SIZE_
	Above this size, *profctl gc* folds all runs and drops old traces. It takes
	K, M, G or T, and is 2G by default.

*training_budget* = _SHARE_
	How much slower the adaptive mode may make a package, and so the machine, while
	it trains. The default of 5% means one run in 32; with 0, nothing is trained.

# SETTINGS OF A PACKAGE

*min_runs* = _N_
	How often an executable must run for its package to be ready; 1 by default.

*min_match* = _SHARE_
	A package whose last build used less of its profile is stale. The default
	is 0.7, which may also be written 70%.

*require_match* = _SHARE_
	*optimize*, or a package's build that has a profile, fails if less of the
	profile applies. An unreadable bundle counts as 0%. The default is 0.

*max_instrumented_days* = _N_
	After this many days *status* warns, and *evaluate* rebuilds the package with
	what there is, or plainly. The default is 30.

*counters* = auto | atomic | single
	Atomic counters are exact in threaded programs, and slow. With auto, the
	default, the compiler chooses; GCC takes atomic ones with -pthread.

*one_in* = _N_
	Above 1, the default, an instrumented build runs at full speed, and about
	one run in _N_ is taken by an instrumented twin inside the binary. Libraries
	count for 1/_N_ of the time, during *profctl training window*. Twins have
	*single* counters unless *counters* is *atomic*.

*restart* = _COMMAND_
	A shell command that starts the package's services again. It runs when a
	window opens and when it closes. Without it, services are not trained.

*full_counters* = yes | no
	Whether the adaptive mode trains the package by counting every run, whatever
	the budget. It is for packages that cannot have twins, and is off by default.

*save_on_signal* = yes | no
	Whether programs instrumented from now on save on SIGTERM and SIGINT. It is
	off by default, because a program can see the handler.

*train_on_tests* = yes | no
	Whether runs of a package's binaries during its own build, as by its test
	suite, count as use. It is off by default, and concerns package hooks only.

*skip* = _GLOB_ ... | yes | no
	More packages for the hooks to leave alone. A pattern may leave out the
	category or the slot. It adds to the built-in list, which is in
	_package-hooks.md_: C libraries, kernels, cryptography, GCC and the like. In a
	package's section, yes skips the package and no takes it off both lists.

*effort* = standard | high | max
	How much an optimised build spends. *standard* is PGO as done by hand. *high*,
	the default, also inlines more in hot code. *max* adds link-time optimisation,
	which can expose a program's own undefined behaviour, such as type punning
	across files. *--effort* and *PROFCTL_EFFORT* go before this.

*interposition* = yes | no
	With no, shared libraries are compiled with -fno-semantic-interposition. They
	then call their own exported functions directly, and ignore a program's or
	*LD_PRELOAD*'s overrides. The default is yes. Train again after changing it.

*bench* = _CMD_
	A shell command that uses the package. *evaluate* and *auto* time it on a plain
	and an optimised build, and keep the plain one if that is clearly faster. A # or
	; after a blank begins a comment here too.

*trace_level* = off | spans | detail | time-report | fine
	What every build records of its compile time. *spans* is one span a call.
	*detail*, the default, adds the compiler's own steps of 0.5 ms or more, except
	where that would defeat ccache. *time-report* adds -ftime-report for a GCC
	without plugin headers, which can double its compile time. *fine* adds the
	shortest steps.

*traces_kept* = _N_
	How many builds' traces a package keeps; 3 by default.

*repository* = _URL_
	A web folder that *profctl publish* filled. *fetch* and the package hooks take
	bundles from it. There is none by default.

*keyring* = _FILE_
	The repository's index must be signed with a key in this file that is
	neither revoked nor expired; see *gpgv*(1).

# EXAMPLE

```
runs_from = root, @users

[package dev-lang/*]
min_runs = 20
counters = atomic
```

# SEE ALSO

*profctl*(1), *profctl-formats*(5)
