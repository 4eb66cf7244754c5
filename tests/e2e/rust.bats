#!/usr/bin/env bats
# Rust, on a workspace with a build script, a procedural macro, a C part and two versions of a crate.

load common
load compilers

ORBIT=target/release/orbit

use_rust() {
    need "$PROFCTL_TOOLS/$1/bin/cargo"
    export PATH=$PROFCTL_TOOLS/$1/bin:$PATH CARGO_HOME=$HOME/cargo CARGO_NET_OFFLINE=true
}

setup() {
    scratch_setup
    unset RUSTFLAGS RUST_BACKTRACE RUSTC RUSTC_WRAPPER CARGO_TARGET_DIR
    use_rust rust-newest
    fixture crates
}

# counts_in SOURCE-PREFIX: the largest count of each function there, in order.
counts_in() {
    profctl show app --json |
        jq -r --arg in "$1" '[.functions[] | select(.source | startswith($in)) | .max_count] | sort | join(" ")'
}

cycle() {
    cargo build -q --release
    local answer plain
    answer=$($ORBIT) plain=$(machine_code $ORBIT)

    profctl instrument -- cargo build --release
    is_instrumented $ORBIT
    equal "$($ORBIT 2>&1)" "$answer"
    equal "$(status_field 'binaries | map(.runs) | join(" ")')" 1
    equal "$(find "$BATS_TEST_TMPDIR" -name '*.profraw')" ""
    for helper in target/release/build/steps-*/build-script-build target/release/deps/librounds-*.so; do
        run -1 grep -q __wrap_ "$helper"
    done
    equal "$(counts_in mix/)" "250 1000"
    [ "$(max_count count_bits)" -gt 250 ]
    contains "$(profctl show app)" " steps::length"

    run -0 profctl optimize -- cargo build --release
    contains "$output" "100.0% of the profile applied"
    run ! is_instrumented $ORBIT
    equal "$($ORBIT)" "$answer"
    [ "$(machine_code $ORBIT)" != "$plain" ]
    run -0 profctl optimize -- cargo build --release
    [[ $output != *Compiling* ]]
    equal "$(status_field matched)" 1

    cargo build -q --release
    equal "$(machine_code $ORBIT)" "$plain"
}

@test "the newest rustc: a built tree is instrumented, trained, optimised, and built plainly again" {
    cycle
}

@test "rustc 1.85: the same" {
    use_rust rust-1.85
    cycle
}

@test "counts survive a move and new versions of the crate and of its dependencies" {
    profctl instrument -- cargo build --release
    $ORBIT
    profctl export app -o ../app.bundle
    mkdir ../moved && cd ../moved && fixture crates
    sed -i 's/^version = "1.0.0"/version = "3.0.0"/' Cargo.toml
    sed -i 's/^version = "0.1.0"/version = "0.2.0"/' steps/Cargo.toml
    sed -i 's/^version = "2.0.0"/version = "2.1.0"/' mix-2/Cargo.toml
    echo 'pub fn added() -> u32 { length(27) }' >>steps/src/lib.rs
    PROFCTL_STORE=$HOME/other run -0 profctl optimize --bundle ../app.bundle -- cargo build --release
    contains "$output" "100.0% of the profile applied"
}

@test "a newer profile rebuilds every crate, and a changed function is reported as lost" {
    profctl instrument -- cargo build --release
    cp $ORBIT counting && ./counting
    profctl optimize -- cargo build --release
    ./counting
    sed -i 's/while n != 1 {/while n != 1 \&\& std::hint::black_box(steps) != 999 {/' steps/src/lib.rs
    run -0 profctl optimize -- cargo build --release
    contains "$output" "Compiling mix"
    contains "$output" "lost: steps::length"
}

@test "the user's flags, wrapper, configuration and LTO keep their effect" {
    printf '#!/bin/sh\necho "$*" >>"%s/calls"\nexec "$@"\n' "$HOME" >"$HOME/noting"
    chmod +x "$HOME/noting"
    mkdir .cargo && printf '[profile.release]\nlto = true\nstrip = true\n' >.cargo/config.toml
    export RUSTFLAGS='--cfg loud' RUSTC_WRAPPER=$HOME/noting CARGO_TARGET_DIR=$HOME/target
    profctl instrument -- cargo build --release
    "$HOME/$ORBIT"
    run -0 profctl optimize -- cargo build --release
    contains "$output" "100.0% of the profile applied"
    contains "$("$HOME/$ORBIT")" LOUD
    grep -q 'crate-name orbit.* lto' "$HOME/calls"
    equal "$(counts_in mix/)" "250 1000"
}

@test "make can call rustc, and a C program can link its static library" {
    printf '#[no_mangle] pub extern "C" fn odd(n: u32) -> u32 { (0..n).filter(|i| std::hint::black_box(*i) %% 2 == 1).count() as u32 }\n' >odd.rs
    echo 'unsigned odd(unsigned); int main(void) { return odd(1000) != 500; }' >user.c
    echo 'fn main() { println!("{}", (0..700).map(std::hint::black_box).sum::<u32>()); }' >sum.rs
    printf 'all: user sum\nuser: user.c libodd.a\n\tcc -O2 -o $@ $^\nlibodd.a: odd.rs\n\trustc -O --crate-type staticlib $<\nsum: sum.rs\n\trustc -O $<\n' >Makefile
    run -0 profctl auto --train './user && ./sum' -- make
    contains "$output" "100.0% of the profile applied"
    equal "$(max_count odd)" 1000
    contains "$(counts_in sum.rs)" 700
    run ! is_instrumented user
    profctl trace report app --json | jq -e '.events[] | select(.name == "Compile") | .calls == 3'
}

@test "Meson can call rustc" {
    need meson ninja
    printf '%s\n' "project('sum', 'rust')" "executable('sum', 'sum.rs')" >meson.build
    echo 'fn main() { println!("{}", (0..700).map(std::hint::black_box).sum::<u32>()); }' >sum.rs
    meson setup b --buildtype release
    profctl auto --train b/sum -- ninja -C b
    equal "$(status_field matched) $(status_field effort)" "1 high"
    contains "$(counts_in sum.rs)" 700
}

@test "doctor finds rustc usable" {
    contains "$(profctl doctor)" "ok       rustc: rust-1."
}

@test "a missing tool is named, and an unknown rustc builds plainly" {
    echo 'fn main() { println!("{}", std::env::args().count()); }' >one.rs
    local real=$PROFCTL_TOOLS/rust-newest/bin/rustc
    mkdir "$HOME/bin"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$1" = -vV ] || exec "%s" "$@"\n"%s" -vV | sed "s/^LLVM version: .*/LLVM version: $LLVM/"\n' \
        "$real" "$real" >"$HOME/bin/rustc"
    chmod +x "$HOME/bin/rustc"
    LLVM=99.0 PATH=$HOME/bin:$PATH run profctl instrument -- rustc -O one.rs
    contains "$output" "rustc's LLVM 99 is unknown"
    run ! is_instrumented one
    equal "$(./one)" 1

    profctl instrument -- rustc -O one.rs
    ./one && ./one
    equal "$(find "$PROFCTL_STORE/runs" -type f | wc -l)" 1
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$1" != --print=target-libdir ] && exec "%s" "$@"\n' "$real" >"$HOME/bin/rustc"
    for tool in cc as ld; do ln -s "$(command -v $tool)" "$HOME/bin"; done
    PATH=$HOME/bin run "$PROFCTL_BUILD/bin/profctl" optimize -- rustc -O -Clinker=cc one.rs
    contains "$output" "rustup component add llvm-tools"
    equal "$(./one)" 1
}

@test "auto works twice in one tree, the second time with LTO at the effort max" {
    profctl auto --effort standard --train $ORBIT -- cargo build --release
    [[ $(profctl show app --commands) != *-pgso* ]]
    local answer
    answer=$($ORBIT)
    run -0 profctl auto --effort max --train $ORBIT -- cargo build --release
    contains "$output" "100.0% of the profile applied"
    equal "$($ORBIT)" "$answer"
    contains "$(profctl show app --commands)" -Clto=fat
}

@test "one run in two takes the twin, unless it asks for backtraces" {
    profctl instrument --one-in 2 -- cargo build --release
    for _ in $(seq 40); do RUST_BACKTRACE=1 $ORBIT; done >answers
    equal "$(status_field 'binaries[0].runs')" 0
    for _ in $(seq 40); do $ORBIT; done >>answers
    equal "$(sort -u answers | wc -l)" 1
    local runs
    runs=$(status_field 'binaries[0].runs')
    [ "$runs" -gt 0 ]
    [ "$runs" -lt 40 ]
    equal "$(counts_in mix/)" "$((250 * runs)) $((1000 * runs))"
    run -0 profctl optimize -- cargo build --release
    contains "$output" "100.0% of the profile applied"

    echo 'fn main() { println!("{}", std::backtrace::Backtrace::force_capture()); }' >trace.rs
    run profctl instrument -p trace --one-in 2 -- rustc -O trace.rs
    contains "$output$(profctl status trace)" "it takes backtraces"
}
