#!/usr/bin/env bats
# An installation, used from where it is and moved; and the manual's examples.

load common
load compilers

setup_file() {
    export INSTALLED=$BATS_FILE_TMPDIR/prefix
    make -s -C "$PROJECT" BUILD="$(realpath --relative-to="$PROJECT" "$PROFCTL_BUILD")" install PREFIX="$INSTALLED"
}

@test "an installed profctl opens no file of the checkout" {
    need strace
    fixture calc
    PATH=$INSTALLED/bin:/usr/bin:/bin XDG_CACHE_HOME=$HOME/cache \
        strace -f --seccomp-bpf -qq -e trace=%file -o ../calls profctl auto --train ./calc -- make
    equal "$(status_field matched)" 1
    grep -q "$INSTALLED/lib/profctl/runtime" ../calls
    run -1 grep -F "\"$PROJECT/" ../calls
}

@test "DESTDIR gets everything, and uninstall takes it away again" {
    local make=(make -s -C "$PROJECT" BUILD="$(realpath --relative-to="$PROJECT" "$PROFCTL_BUILD")" PREFIX=/usr DESTDIR="$PWD/image")
    "${make[@]}" install
    grep -qx prefix=/usr image/usr/lib/pkgconfig/libprof.pc
    image/usr/bin/profctl doctor
    "${make[@]}" uninstall
    equal "$(find image ! -type d)" image/etc/profctl.conf
}

@test "libprof links through pkg-config, and exports its versioned interface alone" {
    need pkg-config
    fixture calc
    profctl instrument -- make
    ./calc 30
    profctl export app -o early.bundle
    ./calc 10
    # shellcheck disable=SC2046
    cc -std=c11 -Wall -Wextra -Werror "$FIXTURES/programs/use_libprof.c" -o reader \
        $(PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig pkg-config --cflags --libs libprof)
    run -0 env LD_LIBRARY_PATH="$INSTALLED/lib" ./reader app copy.profile early.bundle
    equal "${lines[*]}" "app ready 2 cc in $PWD pick in operations.c: 40 pick in operations.c: 30 copy.profile.none: No such file or directory"
    equal "$(max_count pick copy.profile)" 40
    equal "$(nm -D --defined-only "$INSTALLED/lib/libprof.so" | awk '$2 == "T" { print $3 }' | sort)" \
        "$(grep -ohE '\bprof_[a-z_]+\(' "$INSTALLED"/include/prof/*.h | sed 's/(/@@LIBPROF_1.0/' | sort -u)"
}

@test "the wrapper loads neither libarchive nor libdw" {
    run -0 ldd "$INSTALLED/lib/profctl/profctl-cc"
    [[ $output != *libarchive* && $output != *libdw* ]]
}

@test "profctl(1) has every command and every option" {
    local command option
    while read -r command; do
        grep -qF "*$command*" "$PROJECT/docs/man/profctl.1.scd" || equal missing "$command"
        # shellcheck disable=SC2086
        for option in $(profctl $command --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+'); do
            grep -qF -- "*$option*" "$PROJECT/docs/man/profctl.1.scd" || equal missing "$command $option"
        done
    done < <(profctl --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  +[A-Z].*/\1/p')
}

@test "every profctl command line in the manual is one that profctl accepts" {
    local line count=0
    while read -r line; do
        # Options are parsed in order, so a --help at the end is reached only if they are valid.
        line=$(sed -E "s/'[^']*'/text/g; s/ PID/ 1/; s/ +(#|[|>&;]|-- ).*//" <<<"$line")
        [[ $line != 'profctl emerge'* ]] || continue
        run -0 xargs sh -c 'exec "$@" --help' - <<<"$line"
        contains "$output" "Usage: profctl"
        count=$((count + 1))
    done < <(cat "$PROJECT/README.md" "$PROJECT"/docs/*.md "$PROJECT"/docs/man/*.scd |
        awk '/^```/ { inside = !inside } inside || /^    /' |
        sed -nE 's/^ *(sudo )?(profctl [a-z]+ .*[^\\])$/\2/p')
    [ "$count" -gt 30 ]
}

# examples FILE: the lines of its code blocks that are marked `sh`.
examples() {
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$PROJECT/$1"
}

@test "the examples of the README and of the guide work as written" {
    local page
    for page in README.md docs/building.md; do
        rm -rf ../app/* "$PROFCTL_STORE" && fixture calc
        examples "$page" >../examples
        grep -q 'profctl auto' ../examples
        sh -ex ../examples
    done
}

@test "so do those of profctl(1)" {
    fixture calc
    awk '/^# / { chapter = $2 } /^```/ { inside = !inside; next } inside && chapter == "EXAMPLES"' \
        "$PROJECT/docs/man/profctl.1.scd" >../examples
    grep -q 'profctl auto' ../examples
    sh -ex ../examples
}

# bash_completes WORD...: the last word is the one being typed.
bash_completes() {
    # shellcheck disable=SC2016
    bash -c 'source "$0"; COMP_WORDS=(profctl "$@") COMP_CWORD=$#; _profctl; echo "${COMPREPLY[*]}"' \
        "$INSTALLED/share/bash-completion/completions/profctl" "$@"
}

@test "bash completes commands, options and packages" {
    echo 'int main(void) { return 0; }' >a.c
    # shellcheck disable=SC2016
    profctl instrument -p 'pkg$(touch x)' -- cc a.c
    equal "$(bash_completes opt)" optimize
    equal "$(bash_completes trace re)" "record report"
    equal "$(bash_completes trace merge --min)" --min-duration
    # shellcheck disable=SC2016
    equal "$(bash_completes show pk)" 'pkg$(touch x)'
    [ ! -e x ]
}

@test "zsh completes commands, options and packages" {
    need zsh
    echo 'int main(void) { return 0; }' >a.c
    profctl instrument -p pkg-one -- cc a.c
    run -0 timeout 60 zsh -f "$FIXTURES/programs/complete.zsh" "$INSTALLED/share/zsh/site-functions" \
        'profctl opti' 'profctl trace mer' 'profctl trace merge --min' 'profctl show pkg'
    equal "$(xargs <<<"$output")" \
        "profctl optimize profctl trace merge profctl trace merge --min-duration profctl show pkg-one"
}
