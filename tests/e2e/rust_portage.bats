#!/usr/bin/env bats

load common
load compilers
load portage

@test "portage: a crate is instrumented, run and evaluated" {
    local rust=$PROFCTL_TOOLS/rust-newest/bin answer
    need "$rust/cargo"
    cp -R "$FIXTURES/programs/crates" "$EPREFIX_DIR/sources"
    # Rust may be in a home that no other user can enter. conda's rustc links with its own compiler.
    # shellcheck disable=SC2016
    make_conf "RUST_BIN=\"$rust\"" 'RUSTFLAGS="-Clinker=gcc"' 'FEATURES="${FEATURES} -userpriv"'
    profctl hooks install portage --root "$EPREFIX_DIR"
    profctl emerge --profile app-misc/orbit
    is_instrumented "$BIN/orbit"
    answer=$("$BIN/orbit")
    equal "$(state app-misc/orbit) $(runs_of app-misc/orbit orbit)" "ready 1"
    profctl evaluate
    run ! is_instrumented "$BIN/orbit"
    equal "$("$BIN/orbit")" "$answer"
    equal "$(state app-misc/orbit) $(status_field matched app-misc/orbit)" "optimized 1"
}
