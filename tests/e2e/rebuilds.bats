#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031
# What evaluate runs, as whom, and what it then reports. A script that calls the hook's steps stands
# in for emerge.

load common
load compilers

# The stand-in builds app-misc/foo. It fails once if there is a file "hiccup", keeps its objects if
# there is a file "stale", and installs only text if there is a file "no-code".
instrumented_and_run() {
    mkdir bin
    echo 'int main(int n, char **v) { return n > 5; }' >main.c
    cat >bin/emerge <<'END'
#!/bin/sh -e
echo "$(id -u) $*" >>calls
[ ! -e hiccup ] || { rm hiccup; exit 1; }
[ -e stale ] || rm -f foo
rm -rf image && mkdir image
profctl hook begin stage --manager portage -p app-misc/foo --version "${VERSION:-1}" atom=foo
eval "$(profctl hook env stage)"
[ -e foo ] || cc -O2 -o foo main.c
if [ -e no-code ]; then cp main.c image; else cp foo image; fi
profctl hook installed stage image
profctl hook commit stage
END
    chmod 755 bin/emerge
    PATH=$PWD/bin:$PATH
    PROFCTL_MODE=instrument emerge
    image/foo
    : >calls
}

state() {
    status_field state app-misc/foo
}

@test "evaluate: after one failure, --force or the next version tries again with the profile" {
    instrumented_and_run
    touch hiccup
    profctl evaluate
    equal "$(state)" skipped
    PROFCTL_MODE=auto emerge
    equal "$(state)" skipped
    contains "$(status_field next app-misc/foo)" "'profctl evaluate --force'"
    cp -R "$PROFCTL_STORE" skipped-store
    profctl evaluate --force foo
    equal "$(state) $(max_count main app-misc/foo)" "optimized 1"
    export PROFCTL_STORE=$PWD/skipped-store
    VERSION=2 PROFCTL_MODE=auto emerge
    equal "$(state) $(max_count main app-misc/foo)" "optimized 1"
}

@test "evaluate: a rebuild whose files still count is a failure, and one without code is not optimised" {
    instrumented_and_run
    touch stale
    run -1 profctl evaluate
    contains "$output" "still holds instrumented code"
    equal "$(state)" ready
    run -0 env PROFCTL_MODE=off emerge
    contains "$output" "counters of an earlier build"
    mv stale no-code
    profctl evaluate
    equal "$(state): $(status_field reason app-misc/foo)" "skipped: it installs nothing that was compiled"
}

@test "evaluate: root rebuilds as the store's owner, through emerge too, and runs no record of another's" {
    need_root
    go_public
    instrumented_and_run
    printf '#!/bin/sh\nid -u >>calls\n' >bin/emerge
    chown 61001 calls "$PROFCTL_STORE"/packages/*/record
    run -1 profctl evaluate
    contains "$output" "another user can edit this record"
    chown -R 61001 "$PROFCTL_STORE"
    cp "$PROFCTL_CONFIG" conf
    PROFCTL_CONFIG=$PWD/conf run -1 profctl evaluate
    PROFCTL_CONFIG=$PWD/conf run -1 profctl emerge --profile-evaluate
    equal "$(xargs <calls)" "61001 61001"
}

teardown() {
    rm -rf "${public:-}"
}

@test "emerge: an option's value goes to emerge" {
    instrumented_and_run
    profctl emerge --profile-evaluate --with-bdeps y --quiet =app-misc/foo-1::gentoo -j 2 --exclude a/b
    contains "$(cat calls)" " --with-bdeps y --quiet -j 2 --exclude a/b foo"
}

@test "emerge: a word is taken for a package exactly when Portage's own parser takes it so" {
    need "$PROFCTL_TOOLS/portage/bin/emerge"
    "$PROFCTL_TOOLS/portage/bin/python3" - >cases 2>/dev/null <<'END'
import argparse
from _emerge.main import parse_opts

options = ["-av", "-va", "-1a", "-aq1", "-Dj", "-jv", "-j4", "-1X", "--backtr", "--with-bdeps=y"]
add = argparse.ArgumentParser.add_argument
argparse.ArgumentParser.add_argument = lambda self, *names, **rest: (
    options.extend(name for name in names if name[0] == "-"), add(self, *names, **rest))[1]
parse_opts([])
argparse.ArgumentParser.add_argument = add
for option in options:
    for word in "y", "3", "rdeps", "json":
        try:
            if option not in ("-h", "--help"):
                print(option, word, len(parse_opts([option, word])[2]))
        except (SystemExit, Exception):
            pass
END
    [ "$(wc -l <cases)" -gt 400 ]
    # shellcheck disable=SC2016
    bash -c 'while read -r option word _; do
        profctl emerge --profile-evaluate "$option" "$word" 2>/dev/null; echo "$option $word $?"
    done' <cases >ours
    diff cases ours
}
