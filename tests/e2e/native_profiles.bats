#!/usr/bin/env bats
# The compilers' own profile files, in and out.

load common
load compilers
load sharing

is_gcc() {
    [[ $TEST_COMPILER == gcc* ]]
}

# train_by_hand FLAGS [ROUNDS]
train_by_hand() {
    fixture calc
    make -s CFLAGS="-O2 $1"
    ./calc "${2:-5000}"
}

# Fails unless the compiler finds a profile that fits each source exactly.
build_by_hand() {
    local strict="-Werror=missing-profile"
    is_gcc || strict="-Werror=profile-instr-out-of-date -Werror=profile-instr-unprofiled -Werror=backend-plugin"
    make -s -B CFLAGS="-O2 -Werror $strict $1" "${@:2}"
}

# bats test_tags=compilers,sanitize
@test "a folder of a stock build's profiles is imported once, and optimises a moved tree" {
    train_by_hand -fprofile-generate
    run -0 profctl import .
    contains "$output" "added 1 run to app"
    run -0 profctl import "$PWD"
    contains "$output" already
    equal "$(rounds) $(status_field state)" "5000 ready"
    mkdir ../moved
    cd ../moved
    fixture calc
    profctl optimize -p app -- make -s
    equal "$(status_field matched)" 1
    equal "$(./calc 99)" "$(../app/calc 99)"
}

# bats test_tags=compilers,sanitize
@test "what is exported in the compiler's format is accepted by a build by hand" {
    instrument_calc
    ./calc 5000
    if is_gcc; then
        profctl export app --format gcda -o .
        build_by_hand -fprofile-use
        run -1 profctl export app --format profdata -o app.profdata
    else
        profctl export app --format profdata -o app.profdata
        build_by_hand -fprofile-use=app.profdata
        run -1 profctl export app --format gcda -o .
    fi
    contains "$output" "has counts for"
    readelf -SW main.o | grep -F .text.hot
}

@test "exported .gcda files give the machine code of a stock profile, wherever the objects are" {
    fixture calc
    mkdir out
    for places in "-C out -f ../Makefile S=.." "S=$PWD O=$PWD/out"; do
        read -r -a build <<<"$places"
        make -s -B "${build[@]}" CFLAGS="-O2 -fprofile-generate"
        out/calc 5000
        build_by_hand -fprofile-use "${build[@]}"
        stock=$(machine_code out/calc)
        rm -rf out/* "$PROFCTL_STORE"
        profctl instrument -- make -s "${build[@]}"
        out/calc 5000
        profctl export app --format gcda -o .
        equal "$(gcov-dump-12 -l out/*.gcda 2>&1 >/dev/null)" ""
        build_by_hand -fprofile-use "${build[@]}"
        equal "$(machine_code out/calc)" "$stock"
        rm out/*
    done
}

# Every checksum and counter in a .gcda file, in no order.
gcda_numbers() {
    gcov-dump-12 -l "$1" | tail -n +4 | sed -E '/COUNTERS [a-z_0-9]+ 0 counts/d; s/ \(all zero\)//' |
        cut -d : -f 2- | tr -s ' ' '\n' | sort
}

# bats test_tags=sanitize
@test ".gcda files round-trip, and need one more flag after a bundle" {
    train_by_hand "-fprofile-generate -ftest-coverage"
    profctl import .
    profctl export app --format gcda -o again
    for file in main operations text; do
        equal "$(gcda_numbers again/$file.gcda)" "$(gcda_numbers $file.gcda)"
    done
    build_by_hand -fprofile-use
    stock=$(machine_code calc)
    profctl export app -o app.bundle
    on hub profctl import app.bundle
    run -0 on hub profctl export app --format gcda -o .
    contains "$output" -Wno-coverage-mismatch
    build_by_hand "-fprofile-use -Wno-coverage-mismatch"
    equal "$(machine_code calc)" "$stock"
}

# bats test_tags=sanitize
@test "archives and single files are imported, with the names beside them or in the tree" {
    train_by_hand --coverage
    tar -cJf ../whole.tar.xz -C .. app
    tar -cf ../bare.tar ./*.gcda
    profctl import ../bare.tar
    profctl import ./*.gcda ../whole.tar.xz
    equal "$(rounds)" 5000
    cd ..
    rm -r app
    on hub profctl import -p app whole.tar.xz
    equal "$(on hub rounds) $(on hub function_field source step)" "5000 main.c"
    run -1 on hub profctl import -p other bare.tar
    contains "$output" "bare.tar: main.gcda: naming its functions needs main.gcno"
}

@test "stock counts add up with those of profctl's own build" {
    train_by_hand -fprofile-generate 300
    tar -cf ../stock.tar ./*.gcda ./*.o
    profctl instrument --clean 'make -s clean' -- make -s
    ./calc 20
    profctl import ../stock.tar
    equal "$(rounds)" 320
}

# bats test_tags=sanitize
@test "good .gcda files survive a truncated one, an absurd one and one of another compile" {
    train_by_hand --coverage
    cp text.gcda cut.gcda
    truncate -s -4 cut.gcda
    cp main.gcda stranger.gcda
    cp text.gcno stranger.gcno
    # The high byte of the first counter, after the header, the summary and two records' heads.
    put_bytes operations.gcda 67 '\x7f'
    run -1 profctl import .
    contains "$output" "cut.gcda: the .gcda file is truncated"
    contains "$output" "stranger.gcda: it is from another compile"
    [[ $output =~ operations.gcda:\ [a-z]+\ has\ an\ absurd\ count ]]
    equal "$(rounds) $(max_count add)" "5000 "
}

# bats test_tags=sanitize
@test "an archive's entries cannot escape or expand without bound" {
    train_by_hand --coverage
    tar -cPf up.tar --transform 's,^,../../../,' main.gcda
    run -1 profctl import up.tar
    contains "$output" "leads out of the archive"
    mkdir outside
    ln -s "$PWD/outside" link
    tar -cPf linked.tar --transform 's,^main,link/main,' --transform "s,^text,$PWD/outside/text," \
        link main.gc* text.gc*
    profctl import linked.tar
    equal "$(rounds) $(ls -A outside)" "5000 "
    truncate -s 8G huge.gcda
    tar -czSf huge.tar.gz huge.gcda
    run -1 timeout 20 profctl import huge.tar.gz
    contains "$output" limit
    run -1 profctl import Makefile outside
    contains "$output" "Makefile: "
    contains "$output" "outside: it holds no"
    equal "$(ls -A "$TMPDIR")" ""
}
